"""A serial cable that can be pulled: two pseudo-terminals joined by socat."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from system.waiting import wait_until


@contextmanager
def serial_cable(port: Path) -> Iterator[int]:
    """`port` exists for the length of the block. Gives the descriptor of the device's end."""
    far_end = port.with_name(port.name + "-far")
    ends = [f"pty,raw,echo=0,link={end}" for end in (far_end, port)]
    with subprocess.Popen(["socat", *ends]) as socat:
        try:
            wait_until(lambda: port.exists() and far_end.exists(), "socat's terminals")
            with open(os.open(far_end, os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0) as device:
                yield device.fileno()
        finally:
            socat.terminate()
