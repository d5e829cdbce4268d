"""`edge-agent probe` or `record` as a process whose output a test can wait for."""

import json
import re
import signal
import subprocess
from pathlib import Path
from typing import Any

from system.agent import agent_program
from system.waiting import PATIENCE, wait_until


class Watch:
    """Runs the command for the length of a `with` block, keeping its output in `folder`."""

    def __init__(self, folder: Path, *arguments: str | Path) -> None:
        self._output, self._log = folder / "watch.out", folder / "watch.log"
        with open(self._output, "wb") as output, open(self._log, "wb") as log:
            self._process = subprocess.Popen(
                [agent_program(), *arguments], stdout=output, stderr=log
            )

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        print(self.log)

    @property
    def output(self) -> str:
        return self._output.read_text()

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def events(self, stream: str) -> list[Any]:
        lines = map(json.loads, self.output.split("\n")[:-1])
        return [line for line in lines if line["stream"] == stream]

    def wait_for(self, text: str, count: int = 1) -> None:
        """In its output or its log."""

        def is_there() -> bool:
            ended = self._process.poll() is not None
            found = max(self.output.count(text), self.log.count(text)) >= count
            assert found or not ended, f"it ended without {text!r}"
            return found

        wait_until(is_there, repr(text))

    def listening_port(self) -> int:
        self.wait_for("waiting for it to connect to")
        return int(re.findall(r"connect to 127\.0\.0\.1:(\d+)", self.log)[0])

    def wait(self) -> int:
        """Its exit status."""
        return self._process.wait(PATIENCE)

    def stop(self) -> int:
        self._process.send_signal(signal.SIGINT)
        return self.wait()
