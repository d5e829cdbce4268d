"""A Flink job manager and two task managers, as processes on loopback."""

import json
import os
import subprocess
import urllib.request
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from system.broker import free_port
from system.waiting import wait_until

TASK_MANAGERS = 2
OPENED = ["lang", "net", "io", "nio", "text", "time", "util", "util.concurrent.atomic"]
JAVA = [
    "java",
    # The jobs are too short to repay the optimising compiler.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Xmx1g",
    "-Dlog4j2.level=WARN",
    *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in OPENED),
]
# Flink's start scripts, which the package lacks, would work these out.
MEMORY = {
    "framework.heap.size": "128m",
    "framework.off-heap.size": "128m",
    "task.heap.size": "768m",
    "task.off-heap.size": "0m",
    "managed.size": "512m",
    "network.min": "256m",
    "network.max": "256m",
    "jvm-metaspace.size": "256m",
    "jvm-overhead.min": "192m",
    "jvm-overhead.max": "192m",
}


def find_jars() -> Path:
    home = Path(os.environ.get("FLINK_HOME", "/nonexistent"))
    for jar in home.glob("**/flink-dist-*.jar") if home.is_dir() else []:
        return jar.parent
    raise FileNotFoundError("FLINK_HOME must name a folder that holds Flink 2.2; see docs/flink.md")


class Cluster:
    """A `with` block starts it and leaves nothing running. Each process has a log in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._jars = find_jars()
        self._port = free_port()
        self._processes: dict[str, subprocess.Popen[str]] = {}

    def __enter__(self) -> "Cluster":
        (self._folder / "config.yaml").write_text(json.dumps(self._settings(), indent=1))
        with ExitStack() as stack:
            stack.callback(self.__exit__)
            runtime = "org.apache.flink.runtime"
            options = ["--configDir", str(self._folder)]
            self._start(
                "jobs", f"{runtime}.entrypoint.StandaloneSessionClusterEntrypoint", *options
            )
            for number in range(TASK_MANAGERS):
                self._start(
                    f"tasks-{number}", f"{runtime}.taskexecutor.TaskManagerRunner", *options
                )
            self._start("client", str(Path(__file__).with_name("Submit.java")), str(self._folder))
            wait_until(self._is_up, "the task managers to register", timeout=300)
            stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes.values():
            process.kill()
            process.communicate()

    def run(self, script: Path) -> None:
        """Returns when the script's job has read all its input."""
        client = self._processes["client"]
        assert client.stdin and client.stdout
        logged = len(self._log("client"))
        print(script, file=client.stdin, flush=True)
        answer = next((it for it in client.stdout if it in ("finished\n", "failed\n")), "")
        causes = [it for it in self._log("client")[logged:].splitlines() if not it.startswith("\t")]
        assert answer == "finished\n", "\n".join(cause[:2000] for cause in causes)

    def task_managers_of_last_job(self) -> set[str]:
        """Those that took in records."""
        job = max(self._get("jobs/overview")["jobs"], key=lambda it: int(it["start-time"]))["jid"]
        return {
            task["taskmanager-id"]
            for vertex in self._get(f"jobs/{job}")["vertices"]
            for task in self._get(f"jobs/{job}/vertices/{vertex['id']}")["subtasks"]
            if task["metrics"]["read-records"] > 0
        }

    def _settings(self) -> dict[str, Any]:
        hosts = ["jobmanager.rpc.address", "jobmanager.bind-host", "rest.address"]
        hosts += ["rest.bind-address", "taskmanager.host", "taskmanager.bind-host"]
        return {
            **{key: "127.0.0.1" for key in hosts},
            **{f"taskmanager.memory.{key}": size for key, size in MEMORY.items()},
            "jobmanager.rpc.port": free_port(),
            "rest.port": self._port,
            "io.tmp.dirs": str(self._folder),
            "web.tmpdir": str(self._folder),
            "execution.target": "remote",
            "taskmanager.cpu.cores": 1,
            "taskmanager.numberOfTaskSlots": 1,
            "parallelism.default": TASK_MANAGERS,
            # So that time moves while a small file is read, as it does for a live source.
            "pipeline.auto-watermark-interval": "1ms",
            "heartbeat.timeout": "10min",
            "pekko.ask.timeout": "5min",
        }

    def _start(self, name: str, *arguments: str) -> None:
        with open(self._folder / f"{name}.log", "w") as log:
            self._processes[name] = subprocess.Popen(
                [*JAVA, "-cp", f"{self._jars}/*", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE if name == "client" else log,
                stderr=log,
                text=True,
            )

    def _log(self, name: str) -> str:
        return (self._folder / f"{name}.log").read_text(errors="replace")

    def _get(self, path: str) -> Any:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self._port}/{path}", timeout=120) as response:
            return json.load(response)

    def _is_up(self) -> bool:
        for name, process in self._processes.items():
            assert process.poll() is None, f"{name} ended:\n{self._log(name)}"
        try:
            return bool(self._get("overview")["taskmanagers"] == TASK_MANAGERS)
        except OSError:
            return False
