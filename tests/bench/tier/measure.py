"""Simulated gateways publish through a real Mosquitto to a real site server."""

import json
import resource
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

import paho.mqtt.client as mqtt

from bench.spine.measure import memory_of, workplace
from system.agent import Agent, agent_program
from system.broker import HOST
from system.subscriber import Subscriber
from system.waiting import wait_until

RULES = """
CREATE RULE counted AS SELECT COUNT(*) AS n FROM pass [RANGE 1 SECOND SLIDE 1 SECOND] EMIT Alert;
CREATE RULE moved AS SELECT a.epc FROM SEQ(pass a, pass b) BY epc WITHIN 5 SECONDS
  WHERE a.direction = 'out' AND b.direction = 'in';
"""
BATCHES_A_SECOND = 5


@dataclass
class Merge:
    events: int
    seconds: float
    cpu: float
    replay_cpu: float
    peak_memory: int
    delays: list[float]  # From the end of a second to its count at a subscriber.


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def now_text() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


def batch_of(gateway: int, first: int, count: int) -> str:
    """Each tag leaves by one gateway's door, and comes in by the next one's."""
    start = f'{{"stream":"pass","time":"{now_text()}","portal":"door-{gateway}","run":"r"'
    return "\n".join(
        f'{start},"epc":"3074257BF7194E40{(gateway + seq % 2) << 20 | (seq + 1) // 2:08X}",'
        f'"direction":"{"out" if seq % 2 else "in"}","agent":"g{gateway}","seq":{seq}}}'
        for seq in range(first, first + count)
    )


def merge(programs: Path, gateways: int, events_a_second: int, seconds: int) -> Merge:
    """`events_a_second` is each gateway's."""
    size = events_a_second // BATCHES_A_SECOND
    events = gateways * size * BATCHES_A_SECOND * seconds
    with ExitStack() as stack:
        folder, broker = stack.enter_context(workplace(programs))
        (folder / "rules.sql").write_text(RULES)
        (folder / "site.toml").write_text(
            f"""agent = {{ id = "site", rules = "rules.sql" }}
            gateways.url = "{broker.url}"
            gateways.agents = {json.dumps([f"g{number}" for number in range(gateways)])}
            uplinks.up = {{ type = "mqtt", url = "{broker.url}" }}"""
        )
        listener = stack.enter_context(Subscriber(broker, "edge/site/alert/#"))
        agent = stack.enter_context(Agent(folder / "site.toml"))
        agent.wait_for_log("listening at")
        client = mqtt.Client()
        client.connect(HOST, broker.port)
        client.loop_start()
        stack.callback(client.loop_stop)

        began = time.monotonic()
        with open(folder / "merged.jsonl", "w") as recording:
            for turn in range(BATCHES_A_SECOND * seconds):
                time.sleep(max(0, began + turn / BATCHES_A_SECOND - time.monotonic()))
                for gateway in range(gateways):
                    batch = batch_of(gateway, turn * size + 1, size)
                    client.publish(f"edge/g{gateway}/stream/pass", batch, qos=1)
                    print(batch, file=recording)
        elapsed = time.monotonic() - began
        counts = listener.messages("alert")
        time.sleep(1)
        for gateway in range(gateways):
            beat = {"agent": f"g{gateway}", "run": "r", "seq": events // gateways}
            client.publish(f"edge/g{gateway}/heartbeat", json.dumps(beat | {"time": now_text()}), 1)
        wait_until(
            lambda: sum(it.json["data"]["n"] for it in listener.messages("alert")) == events,
            "every event to be counted once",
        )
        peak = memory_of(agent.pid, "VmHWM")
        before = children_cpu()
        agent.stop()
        cpu = children_cpu() - before
        replay = [str(agent_program()), "replay", str(agent.site), str(folder / "merged.jsonl")]
        subprocess.run(replay, check=True, stdout=subprocess.DEVNULL)
        replay_cpu = children_cpu() - before - cpu
    delays = [it.time - datetime.fromisoformat(it.json["time"]).timestamp() for it in counts]
    return Merge(events, elapsed, cpu, replay_cpu, peak, delays)
