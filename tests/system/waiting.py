"""Waiting for something that another process does."""

import time
from collections.abc import Callable

# Only a failing test waits this long, so it can allow for a very busy machine.
PATIENCE = 120.0


def wait_until(condition: Callable[[], object], what: str, timeout: float = PATIENCE) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(0.01)
