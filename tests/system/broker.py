"""A real Mosquitto on a free loopback port."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path

from system.waiting import wait_until

HOST = "127.0.0.1"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


class Broker:
    """Keeps its port and its saved sessions across stop() and start().

    `settings` are lines of mosquitto.conf; all else is at Mosquitto's default. A `with` block
    starts it and leaves nothing running.
    """

    def __init__(self, folder: Path, settings: Sequence[str] = ()) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.port = free_port()
        self.url = f"mqtt://{HOST}:{self.port}"
        self.settings = list(settings)
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Broker":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def pid(self) -> int:
        assert self._process, "the broker is not running"
        return self._process.pid

    @property
    def log(self) -> str:
        return (self.folder / "mosquitto.log").read_text(errors="replace")

    def start(self) -> None:
        """Returns once it is listening."""
        lines = [
            # Started by root, it would otherwise become a user who cannot read the folder.
            f"user {pwd.getpwuid(os.geteuid()).pw_name}",
            "persistence true",
            f"persistence_location {self.folder}/",
            f"listener {self.port} {HOST}",
            "allow_anonymous true",
            *self.settings,
        ]
        configuration = self.folder / "mosquitto.conf"
        configuration.write_text("\n".join(lines) + "\n")
        # Debian puts it in /usr/sbin, which is not on an ordinary user's path.
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        with open(self.folder / "mosquitto.log", "wb") as log:
            # In its own session, so that Ctrl-C reaches its owner and not it.
            self._process = subprocess.Popen(
                [program, "-c", configuration], stdout=log, stderr=log, start_new_session=True
            )
        try:
            wait_until(self._is_listening, "Mosquitto to listen")
        except BaseException:
            self.kill()
            raise

    def stop(self) -> None:
        """An orderly stop, which saves sessions, their queues and retained messages."""
        self._end(signal.SIGTERM)

    def kill(self) -> None:
        self._end(signal.SIGKILL)

    def freeze(self) -> None:
        """Its connections stay open, and it answers nothing."""
        os.kill(self.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED | os.WNOWAIT)

    def thaw(self) -> None:
        os.kill(self.pid, signal.SIGCONT)

    def _end(self, how: signal.Signals) -> None:
        if self._process:
            self._process.send_signal(how)
            self._process.wait()
            self._process = None

    def _is_listening(self) -> bool:
        assert self._process
        if self._process.poll() is not None:
            raise RuntimeError(f"Mosquitto did not start:\n{self.log}")
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0
