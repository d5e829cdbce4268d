"""The whole agent, from a reader's socket to a subscriber of a real Mosquitto."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from subprocess import PIPE

import paho.mqtt.client as mqtt
from system.agent import Agent
from system.broker import HOST, Broker
from system.subscriber import Received, Subscriber
from system.waiting import wait_until

SITE = """
[agent]
id = "bench"
rules = ["rules.sql"]
max_delay = "{max_delay}"
[readers.dock]
driver = "llrp"
address = "127.0.0.1:{reader_port}"
[uplinks.broker]
type = "mqtt"
url = "{broker_url}"
"""
ZONE = """
[zones.rack-{number}]
antennas = ["dock:{number}"]
location = "urn:epc:id:sgln:0614141.00777.{number}"
{timeout}
"""
END_RULE = "CREATE RULE done AS SELECT port FROM input WHERE state EMIT Alert;"
EPCIS_RULES = """
CREATE RULE came AS SELECT epc FROM arrival
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'arriving');
CREATE RULE went AS SELECT epc FROM departure
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'departing');
"""
LONGEST_RUN = 300.0


@dataclass
class Load:
    reads: int
    tags: int
    reads_per_tag: int
    reads_per_second: int = 0
    zone_timeout: str | None = "500ms"
    max_delay: str = "1s"


@dataclass
class Run:
    """What one run showed. Times are seconds and sizes bytes."""

    decode_rate: float = 0
    plain_bytes_per_tag: float = 0
    started: float = 0
    ended: float = 0
    events: int = 0
    events_by_end: int = 0
    # In the first second every tag in view arrives at once, so its delays are kept apart.
    opening_delays: list[float] = field(default_factory=list)
    delays: list[float] = field(default_factory=list)
    idle_memory: int = 0
    peak_memory: int = 0
    memory_afterwards: int = 0
    cpu: float = 0
    counters: dict[str, int] = field(default_factory=dict)

    def take(self, message: Received) -> None:
        if message.kind == "epcis":
            self.events += message.payload.count(b'"eventID"')
        elif message.kind == "status":
            if message.json["state"] == "down":
                self.counters = message.json.get("counters", {})
        elif message.json["rule"] == "done":
            # Delivery keeps order, so all that the reads caused so far has arrived too.
            self.events_by_end, self.ended = self.events, message.time
        else:
            matched = datetime.fromisoformat(message.json["time"]).timestamp()
            steady = self.started and matched >= self.started + 1
            (self.delays if steady else self.opening_delays).append(message.time - matched)


def memory_of(pid: int, name: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(name))


def cpu_of(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def workplace(programs: Path) -> Iterator[tuple[Path, Broker]]:
    # Beside the build, since /tmp may be in memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=programs.parent) as name, Broker(Path(name)) as broker:
        yield Path(name), broker


@contextmanager
def read_source(programs: Path, load: Load) -> Iterator["subprocess.Popen[str]"]:
    sizes = (load.reads, load.tags, load.reads_per_tag, load.reads_per_second)
    command = [str(programs / "read-source"), *map(str, sizes)]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as source:
        try:
            yield source
        finally:
            source.kill()


def run_agent(programs: Path, load: Load, rules: str, rest: float = 2) -> Run:
    """Stops it `rest` seconds after the last read. Fails if any read or event was lost."""
    run = Run()
    with ExitStack() as stack:
        folder, broker = stack.enter_context(workplace(programs))
        source = stack.enter_context(read_source(programs, load))
        assert source.stdin and source.stdout
        port, *baselines = source.stdout.readline().split()
        run.decode_rate, run.plain_bytes_per_tag = map(float, baselines)
        timeout = f'timeout = "{load.zone_timeout}"' if load.zone_timeout else ""
        zones = [ZONE.format(number=number, timeout=timeout) for number in range(1, 5)]
        site = SITE.format(reader_port=port, broker_url=broker.url, max_delay=load.max_delay)
        (folder / "site.toml").write_text(site + "".join(zones))
        (folder / "rules.sql").write_text(END_RULE + rules)
        stack.enter_context(Subscriber(broker, on_message=run.take))
        agent = stack.enter_context(Agent(folder / "site.toml"))
        agent.wait_for_log("connected to mqtt")
        time.sleep(1)
        run.idle_memory = memory_of(agent.pid, "VmRSS")
        print(file=source.stdin, flush=True)
        run.started = float(source.stdout.readline())
        wait_until(lambda: run.ended, "the end of the reads", LONGEST_RUN)
        run.cpu = cpu_of(agent.pid)
        time.sleep(rest)
        run.peak_memory = memory_of(agent.pid, "VmHWM")
        run.memory_afterwards = memory_of(agent.pid, "VmRSS")
        agent.stop()
        wait_until(lambda: run.counters, "the last status")
    dropped = {name: total for name, total in run.counters.items() if ".dropped." in name}
    assert not dropped, dropped
    assert run.counters["pipeline.reads"] == load.reads, run.counters
    assert run.counters.get("pipeline.epcis_events", 0) == run.events, (run.counters, run.events)
    return run


def bare_memory(programs: Path) -> int:
    """The resident size of an agent with no reader, rule or uplink: its code and libraries."""
    with tempfile.TemporaryDirectory(dir=programs.parent) as name:
        site = Path(name, "site.toml")
        site.write_text('agent.id = "bare"')
        with Agent(site) as agent:
            agent.wait_for_log("started")
            return memory_of(agent.pid, "VmRSS")


def bare_delays(programs: Path, count: int, interval: float) -> list[float]:
    """The least that durable delivery costs: sync a message to disk, then publish it."""
    delays: list[float] = []

    def take(message: Received) -> None:
        delays.append(message.time - float(message.payload))

    with workplace(programs) as (folder, broker), Subscriber(broker, on_message=take):
        client = mqtt.Client()
        client.connect(HOST, broker.port)
        client.loop_start()
        with open(folder / "log", "wb", buffering=0) as log:
            for _ in range(count):
                time.sleep(interval)
                payload = f"{time.time():400}".encode()
                log.write(payload)
                os.fdatasync(log.fileno())
                client.publish("edge/bare/alert", payload, qos=1)
        wait_until(lambda: len(delays) == count, "the messages")
        client.disconnect()
        client.loop_stop()
    return delays
