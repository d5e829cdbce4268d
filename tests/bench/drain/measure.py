"""The end of an outage: the real agent empties a full outbox into a real Mosquitto."""

import re
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from bench.spine.measure import LONGEST_RUN, cpu_of, memory_of, workplace
from system.agent import Agent
from system.subscriber import Received, Subscriber
from system.waiting import wait_until

SITE = 'agent.id = "bench"\n[uplinks.broker]\ntype = "mqtt"\nurl = "{url}"\n'
NUMBER = re.compile(rb"-8000-(\d{12})")


@dataclass
class Drain:
    seconds: float
    cpu: float
    peak_memory: int
    publishes: int
    size: int  # Of all the messages, in bytes.


def drain(programs: Path, count: int, kind: str, check_order: bool = False) -> Drain:
    """From the agent's connection until its store has recorded the last acknowledgement.

    A subscriber would be timed with it, so only a run that checks the order has one.
    """
    numbers: list[int] = []

    def take(message: Received) -> None:
        numbers.extend(map(int, NUMBER.findall(message.payload)))

    with ExitStack() as stack:
        folder, broker = stack.enter_context(workplace(programs))
        fill = ["fill", str(folder / "state"), str(count), kind]
        size = int(subprocess.check_output([programs / "outbox-drain", *fill]))
        (folder / "site.toml").write_text(SITE.format(url=broker.url))
        if check_order:
            stack.enter_context(Subscriber(broker, on_message=take))
        status = stack.enter_context(Subscriber(broker, "edge/+/status"))
        agent = stack.enter_context(Agent(folder / "site.toml"))
        agent.wait_for_log("connected to mqtt")
        started = time.monotonic()
        while agent.query_store("SELECT sequence FROM position") != [(count,)]:
            assert time.monotonic() < started + LONGEST_RUN, agent.log
            time.sleep(0.05)
        seconds = time.monotonic() - started
        cpu, peak = cpu_of(agent.pid), memory_of(agent.pid, "VmHWM")
        agent.stop()
        wait_until(lambda: status.wait_for("status")[-1].json["state"] == "down", "the last status")
        counters = status.messages()[-1].json["counters"]
        assert counters["uplink.broker.delivered"] == count, counters
        if check_order:
            wait_until(lambda: len(numbers) >= count, "every message")
            assert numbers == list(range(count))
    return Drain(seconds, cpu, peak, counters["uplink.broker.publishes"], size)


def bare_seconds(programs: Path, publishes: int, size: int) -> float:
    """How long a bare Paho loop takes, with nothing to read or record."""
    with workplace(programs) as (_, broker):
        bare = ["bare", str(broker.port), str(publishes), str(size)]
        return float(subprocess.check_output([programs / "outbox-drain", *bare]))
