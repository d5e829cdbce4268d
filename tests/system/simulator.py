"""`edge-agent simulate` as a process, serving LLRP on free loopback ports."""

import subprocess
from pathlib import Path

from system.agent import agent_program
from system.waiting import wait_until


class Simulator:
    """A `with` block starts it and leaves nothing running. It works once it has a client."""

    def __init__(self, folder: Path, *options: str) -> None:
        self._options = options
        self._site = folder / "simulator.toml"
        self._log = folder / "simulator.log"

    def __enter__(self) -> "Simulator":
        command = [str(agent_program()), "simulate", "--listen", "127.0.0.1:0", *self._options]
        with self._site.open("wb") as site, self._log.open("wb") as log:
            self._process = subprocess.Popen(command, stdout=site, stderr=log)
        try:
            wait_until(self._is_listening, "the simulator to listen")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @property
    def site(self) -> str:
        """The site file that it printed, with the addresses of its readers."""
        return self._site.read_text()

    def _is_listening(self) -> bool:
        if not self.running:
            raise RuntimeError(f"the simulator did not start:\n{self._log.read_text()}")
        return "waiting for a client" in self._log.read_text()
