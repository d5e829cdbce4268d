"""A real file system of a few megabytes, which needs no root and is gone with its process."""

import errno
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

MOUNT = 'mount -t tmpfs -o size="$1" tmpfs "$2" && echo mounted && read -r _'


class SmallDisk:
    def __init__(self, holder: int, folder: Path) -> None:
        self.folder = folder
        # The folder is the small disk only for a command that starts with this.
        self.entry = [
            "nsenter",
            f"--target={holder}",
            "--user",
            "--mount",
            "--preserve-credentials",
        ]
        self._filler = Path(f"/proc/{holder}/root{folder}/filler")

    def fill(self) -> None:
        """Takes all the room that is left, as another program's log would."""
        with open(self._filler, "ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(1 << 16))
            except OSError as error:
                assert error.errno == errno.ENOSPC

    def empty(self) -> None:
        self._filler.unlink()

    def path(self, name: str) -> Path:
        """How the test itself reaches a file on it."""
        return self._filler.parent / name


@contextmanager
def small_disk(folder: Path, size: str) -> Iterator[SmallDisk]:
    """Skips the test where the kernel gives no mount namespace."""
    folder.mkdir()
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, "sh", size, str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout
        if not holder.stdout.readline():
            pytest.skip("cannot mount a small file system here")
        yield SmallDisk(holder.pid, folder)
