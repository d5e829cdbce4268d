"""Runs a simulated warehouse through the agent and a real broker, and tells what arrives.

usage: PYTHONPATH=tests python3 tools/demo.py AGENT [--stay | --no-stay]
"""

import argparse
import json
import math
import os
import queue
import random
import shutil
import signal
import sys
import tempfile
import time
import tomllib
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from system.agent import Agent
from system.broker import Broker, free_port
from system.simulator import Simulator
from system.subscriber import Received, Subscriber

EXAMPLE = Path(__file__).parents[1] / "examples/warehouse"
# The rules that must speak for the story to be whole.
PLOT = {"received", "put_away", "shipped", "loose_case"}
# The scenario lasts 25 s, so only a broken demo waits this long.
LONGEST_SECONDS = 60.0

INTRODUCTION = """\
Twenty seconds in a simulated warehouse. Its readers speak LLRP to the agent, which runs the
rules in examples/warehouse/rules and publishes to Mosquitto.

One forklift unloads a trailer and takes the pallet to the racks. Another fetches a pallet from
staging and loads it. A third pallet is parked between two doors: both read it all the time, and
it must never count as shipped. And someone is about to walk off with a case.

Watch it in the console, at {console}
{afterwards}

Everything below arrived over MQTT.
"""
STAYS = "The warehouse goes on working after the story, until you press Ctrl-C."
LEAVES = "It closes when the story ends, unless you run ./dev demo --stay."

THERMOMETERS = """
[readers.climate]
driver = "json"
listen = {port}

[[readers.climate.map]]
stream = "reading"
fields = {{ sensor = "/sensor", value = "/value" }}

[sensors.chiller]
zone = "rack-c"
unit = "CEL"

[sensors.dock-air]
zone = "staging"
unit = "CEL"
"""
# Each one's mean, its swing and the seconds that a swing takes.
CLIMATE = {"chiller": (4.0, 1.5, 150.0), "dock-air": (14.0, 2.5, 420.0)}
# A proxy that the environment names cannot reach this machine's loopback.
LOCAL = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class DemoError(Exception):
    pass


def goods(epcs: list[str]) -> str:
    """Such as "pallet 0614141.0000001001 with 12 cases"."""
    pallets = [f"pallet {epc.rsplit(':', 1)[1]}" for epc in epcs if ":sscc:" in epc]
    count = len(epcs) - len(pallets)
    cases = [f"{count} case{'s' * (count != 1)}"] if count else []
    return " with ".join(pallets + cases)


class Story:
    """Prints a line for each message, and keeps what the ending needs."""

    def __init__(self, site: dict[str, Any]) -> None:
        places = {**site["zones"], **site["portals"]}
        self._place_names = {place["location"]: name for name, place in places.items()}
        self._start = time.time()
        self._events: list[Any] = []
        self._alerts = 0
        self.untold = set(PLOT)
        self._readers = set(site["readers"])
        self._connected = False
        self._reads = 0
        self.is_over = False

    def tell(self, message: Received) -> None:
        if message.kind == "status":
            self._tell_status(message)
            return
        rule = message.topic.rsplit("/", 1)[1]
        self.untold.discard(rule)
        for event in message.events:
            self._events.append(event)
            place = self._place_names[event["readPoint"]["id"]]
            self._say(message, rule.replace("_", " "), f"{goods(event['epcList'])} at {place}")
        if message.kind == "alert":
            self._alerts += 1
            self._say(message, "ALERT", message.json["message"])

    def note(self, status: Any) -> None:
        self._reads = max(self._reads, status.get("counters", {}).get("pipeline.reads", 0))

    def end(self) -> None:
        if self.untold:
            raise DemoError(f"nothing came from the rules {', '.join(sorted(self.untold))}")
        shortest = min(self._events, key=lambda event: len(event["epcList"]))
        print("\nOne of those EPCIS 2.0 events in full:", json.dumps(shortest, indent=2), sep="\n")
        alerts = f"{self._alerts} alert{'s' * (self._alerts != 1)}"
        print(f"\n{self._reads:,} raw reads became {len(self._events)} EPCIS events and {alerts}.")

    def _tell_status(self, message: Received) -> None:
        status = message.json
        up = {name for name, device in status.get("devices", {}).items() if device["state"] == "up"}
        reads = status.get("counters", {}).get("pipeline.reads", 0)
        self.is_over = status["state"] == "down"
        if not self._connected and up >= self._readers:
            self._connected = True
            self._say(message, "ready", f"{len(self._readers)} readers are connected and reading")
        elif self._connected and reads > self._reads and self.untold:
            self._say(message, "", f"({reads:,} raw reads so far)")
        self.note(status)

    def _say(self, message: Received, what: str, words: str) -> None:
        print(f"{message.time - self._start:5.1f} s  {what:<9} {words}", flush=True)


def write_site(folder: Path, warehouse: Simulator, broker: Broker, more: str = "") -> Path:
    """A copy of the example, with this run's ports, an uplink and the console."""
    shutil.copytree(EXAMPLE / "rules", folder / "rules", dirs_exist_ok=True)
    text = (EXAMPLE / "site.toml").read_text()
    served = tomllib.loads(warehouse.site)["readers"]
    for name, reader in tomllib.loads(text)["readers"].items():
        text = text.replace(f'"{reader["address"]}"', f'"{served[name]["address"]}"')
    text += f'\n[uplinks.demo]\ntype = "mqtt"\nurl = "{broker.url}"\n'
    site = folder / "agent.toml"
    site.write_text(f'{text}\n[http]\nlisten = "127.0.0.1:0"\n{more}')
    return site


def follow(
    story: Story, inbox: queue.Queue[Received], goes_on: Callable[[], object], deadline: float
) -> None:
    while goes_on():
        if time.monotonic() > deadline:
            raise DemoError(f"it was not over after {LONGEST_SECONDS:g} s")
        with suppress(queue.Empty):
            story.tell(inbox.get(timeout=0.1))


def report_temperatures(port: int) -> None:
    readings = []
    for sensor, (mean, swing, period) in CLIMATE.items():
        value = mean + swing * math.sin(math.tau * time.monotonic() / period)
        readings.append({"sensor": sensor, "value": round(random.gauss(value, 0.05), 2)})
    # The port is closed until the agent has reloaded, and the next readings will do as well.
    with suppress(OSError):
        LOCAL.open(f"http://127.0.0.1:{port}/climate", json.dumps(readings).encode(), 5).close()


def work_on(folder: Path, broker: Broker, agent: Agent) -> None:
    """Reloads the agent onto a warehouse that never rests, and that has thermometers."""
    with Simulator(folder, "--seed", "2") as warehouse:
        port = free_port()
        write_site(folder, warehouse, broker, THERMOMETERS.format(port=port))
        os.kill(agent.pid, signal.SIGHUP)
        print(f"\nThe warehouse works on. The console is at {agent.http_address}", flush=True)
        while agent.running and warehouse.running:
            report_temperatures(port)
            time.sleep(1)
        raise DemoError("the simulator ended" if agent.running else "the agent ended")


def perform(folder: Path, stays: bool) -> None:
    inbox: queue.Queue[Received] = queue.Queue()
    with ExitStack() as running:
        broker = running.enter_context(Broker(folder / "broker"))
        for_the_story = running.enter_context(ExitStack())
        for_the_story.enter_context(Subscriber(broker, on_message=inbox.put))
        warehouse = for_the_story.enter_context(Simulator(folder, "--scenario", "demo"))
        site = write_site(folder, warehouse, broker)
        story = Story(tomllib.loads(site.read_text()))
        agent = running.enter_context(Agent(site))
        afterwards = STAYS if stays else LEAVES
        print(INTRODUCTION.format(console=agent.http_address, afterwards=afterwards), flush=True)

        deadline = time.monotonic() + LONGEST_SECONDS
        follow(story, inbox, lambda: story.untold and warehouse.running and agent.running, deadline)
        if not agent.running:
            raise DemoError("the agent ended early")
        if stays:
            with LOCAL.open(f"{agent.http_address}api/v1/status") as status:
                story.note(json.load(status))
        elif agent.stop() != 0:
            raise DemoError("the agent failed")
        follow(story, inbox, lambda: not (stays or story.is_over), deadline)
        story.end()
        if stays:
            for_the_story.close()
            work_on(folder, broker, agent)


def main() -> None:
    parser = argparse.ArgumentParser(description="Shows the agent at work.")
    parser.add_argument("agent", type=Path)
    parser.add_argument(
        "--stay",
        action=argparse.BooleanOptionalAction,
        default=sys.stdin.isatty() and sys.stdout.isatty(),
        help="go on after the story, until Ctrl-C; at a terminal it does so unless told not to",
    )
    arguments = parser.parse_args()
    os.environ["EDGE_AGENT"] = str(arguments.agent.resolve())
    # Each raises KeyboardInterrupt, so that the same clean-up runs.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)

    with tempfile.TemporaryDirectory(prefix="edge-demo-") as name:
        try:
            perform(Path(name), arguments.stay)
        except KeyboardInterrupt:
            sys.exit(130)
        except (DemoError, OSError, RuntimeError) as error:
            for log in sorted(Path(name).glob("*.log")):
                print(f"--- {log.name}\n{log.read_text()}", file=sys.stderr)
            sys.exit(f"The demo failed: {error}")


if __name__ == "__main__":
    main()
