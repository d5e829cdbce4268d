"""What a real agent writes to its disk for each event, by the kernel's count."""

import json
import os
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bench.spine.measure import EPCIS_RULES, workplace
from system.agent import Agent
from system.fake_reader import FakeReader
from system.subscriber import Subscriber
from system.uplink_site import outbox, read_tags, site
from system.waiting import wait_until

TABLES = """
[zones.rack]
antennas = ["dock:1"]
timeout = "1h"
[store]
commit_interval = "{}"
"""
# Past the second for which a position or the journal may wait.
SETTLING = 2.0
IDLE = 10.0


@dataclass
class Wear:
    """In bytes."""

    per_event: float
    event_size: int
    while_idle: int


def written_by(pid: int) -> int:
    counts = dict(line.split(": ") for line in Path(f"/proc/{pid}/io").read_text().splitlines())
    return int(counts["write_bytes"])


def agent_wear(programs: Path, per_second: int, seconds: int, interval: str) -> Wear:
    """Each event is a new tag's arrival: journalled, stored, delivered and then deleted."""
    total = per_second * seconds
    at_once = max(per_second // 100, 1)
    with ExitStack() as stack:
        folder, broker = stack.enter_context(workplace(programs))
        reader = stack.enter_context(FakeReader())
        subscriber = stack.enter_context(Subscriber(broker))
        (folder / "site.toml").write_text(site(broker.url, reader, TABLES.format(interval)))
        (folder / "rules.sql").write_text(EPCIS_RULES)
        agent = stack.enter_context(Agent(folder / "site.toml"))
        reader.wait_until_reading()
        time.sleep(SETTLING)
        before, started = written_by(agent.pid), time.monotonic()
        for first in range(0, total, at_once):
            time.sleep(max(started + first / per_second - time.monotonic(), 0))
            read_tags(reader, 3 * list(range(first, first + at_once)))
        wait_until(lambda: len(subscriber.events()) >= total, "every event")
        wait_until(lambda: not outbox(agent), "an empty outbox")
        time.sleep(SETTLING)
        after = written_by(agent.pid)
        time.sleep(IDLE)
        while_idle = written_by(agent.pid) - after
    size = len(json.dumps(subscriber.events()[-1], separators=(",", ":")))
    return Wear((after - before) / total, size, while_idle)


def bare_wear(programs: Path, event_size: int, count: int = 1000) -> float:
    """The plainest durable queue: append each event to a file, and sync it."""
    with workplace(programs) as (folder, _broker), open(
        folder / "queue", "wb", buffering=0
    ) as queue:
        before = written_by(os.getpid())
        for _ in range(count):
            queue.write(bytes(event_size))
            os.fdatasync(queue.fileno())
        return (written_by(os.getpid()) - before) / count
