"""Clean roots of any architecture, and commands that run inside them. It needs root."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from system.waiting import wait_until

REPOSITORY = Path(__file__).parents[2]
ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
EMULATORS = {"amd64": "qemu-x86_64", "arm64": "qemu-aarch64", "armhf": "qemu-arm"}


def output_of(*command: str | Path, environment: Mapping[str, str] | None = None) -> str:
    """Standard output and error together. A failure shows them."""
    done = subprocess.run(
        command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} gave {done.returncode}:\n{done.stdout}")
    return done.stdout


class Root:
    """An empty folder, which a `with` block removes again.

    Its commands run in a user and a mount namespace of their own. The host therefore never sees
    its mounts, nor the rule that hands ARM programs to qemu-user.
    """

    def __init__(self, folder: Path, arch: str) -> None:
        self.folder = folder
        self.arch = arch

    def __enter__(self) -> "Root":
        self.folder.mkdir(mode=0o755)
        # It lasts until its input ends, which the end of this process brings about too.
        self._holder = subprocess.Popen(
            ["unshare", "--user", "--mount", "cat"], stdin=subprocess.PIPE
        )
        process = Path(f"/proc/{self._holder.pid}")
        wait_until(lambda: (process / "comm").read_text() == "cat\n", "the namespaces", 20)
        for ids in ("uid_map", "gid_map"):
            (process / ids).write_text("0 0 65536")
        self._enter = ["nsenter", f"--target={self._holder.pid}", "--user", "--mount"]
        if self.arch != output_of("dpkg", "--print-architecture").strip():
            self._emulate()
        return self

    def __exit__(self, *_: object) -> None:
        self._holder.communicate()
        shutil.rmtree(self.folder)

    def bootstrap(self, *options: str, release: str = "") -> None:
        script = REPOSITORY / "tests/packages/make-root"
        environment = {**os.environ, "EDGE_RELEASE": release}
        output_of(*self._enter, script, self.arch, self.folder, *options, environment=environment)
        for name in ("dev", "proc"):
            self.path(name).mkdir(exist_ok=True)
            output_of(*self._enter, "mount", "--rbind", f"/{name}", self.path(name))

    def path(self, inside: str) -> Path:
        return self.folder / inside.lstrip("/")

    def write(self, inside: str, text: str) -> None:
        self.path(inside).parent.mkdir(parents=True, exist_ok=True)
        self.path(inside).write_text(text)

    def command(self, *words: str, user: str = "root") -> list[str]:
        """For subprocess, with ENVIRONMENT. The process becomes the program itself."""
        accounts = [line.split(":") for line in self.path("/etc/passwd").read_text().splitlines()]
        [ids] = [f"{fields[2]}:{fields[3]}" for fields in accounts if fields[0] == user]
        return [*self._enter, "chroot", f"--userspec={ids}", "--groups=", str(self.folder), *words]

    def run(self, *words: str, user: str = "root") -> str:
        return output_of(*self.command(*words, user=user), environment=ENVIRONMENT)

    def _emulate(self) -> None:
        rule = f"/usr/lib/binfmt.d/{EMULATORS[self.arch]}.conf"
        table = "/proc/sys/fs/binfmt_misc"
        # Before Linux 6.7 this fails, and the host's own rules apply: qemu-user-static adds them.
        script = f"mount -t binfmt_misc none {table} && cat {rule} >{table}/register"
        subprocess.run([*self._enter, "sh", "-c", script])
