"""`edge-agent run` as a process."""

import os
import re
import signal
import sqlite3
import subprocess
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from system.waiting import PATIENCE, wait_until


def agent_program() -> Path:
    built = Path(__file__).parents[2] / "build/bin/edge-agent"
    return Path(os.environ.get("EDGE_AGENT", built)).resolve()


def run_agent(*arguments: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    """One command that ends by itself."""
    return subprocess.run(
        [agent_program(), *arguments], cwd=cwd, capture_output=True, text=True, timeout=PATIENCE
    )


class Agent:
    """Runs a site file, any number of times. A `with` block starts it and leaves nothing running.

    `log` and `output` are those of the latest run, and are kept in files beside the site file.
    """

    def __init__(self, site: Path, environment: Mapping[str, str] | None = None) -> None:
        self.site = site
        self.environment = dict(environment or {})
        # A command that ends by executing the agent, such as nsenter.
        self.prefix: list[str] = []
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "Agent":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def pid(self) -> int:
        assert self._process, "the agent was not started"
        return self._process.pid

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def log(self) -> str:
        path = self.site.with_suffix(".log")
        return path.read_text(errors="replace") if path.exists() else ""

    @property
    def output(self) -> str:
        return self.site.with_suffix(".out").read_text()

    @property
    def http_address(self) -> str:
        """Such as "http://127.0.0.1:8080/". It waits until the agent serves."""
        self.wait_for_log("info: serving ")
        return str(re.findall(r"info: serving (\S+/)", self.log)[-1])

    def start(self) -> None:
        assert not self.running
        with (
            open(self.site.with_suffix(".out"), "wb") as output,
            open(self.site.with_suffix(".log"), "wb") as log,
        ):
            self._process = subprocess.Popen(
                [*self.prefix, agent_program(), "run", self.site],
                stdout=output,
                stderr=log,
                env={**os.environ, **self.environment},
            )

    def wait(self) -> int:
        """Its exit status."""
        assert self._process, "the agent was not started"
        return self._process.wait(PATIENCE)

    def stop(self) -> int:
        os.kill(self.pid, signal.SIGTERM)
        return self.wait()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def wait_for_log(self, text: str, count: int = 1) -> None:
        def is_logged() -> bool:
            ended = not self.running
            if self.log.count(text) >= count:
                return True
            assert not ended, f"the agent ended without logging {text!r}:\n{self.log}"
            return False

        wait_until(is_logged, f"{text!r} in the agent's log")

    def query_store(self, sql: str, data_dir: str = "state") -> list[Any]:
        """Rows from its store, which is opened read-only."""
        store = (self.site.parent / data_dir / "store.db").resolve()
        with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(sql).fetchall()
