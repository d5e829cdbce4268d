"""Runs a simulated warehouse through the agent and a real broker, and tells what arrives.

usage: PYTHONPATH=tests python3 tools/demo.py AGENT
"""

import argparse
import json
import os
import queue
import shutil
import signal
import sys
import tempfile
import time
import tomllib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from system.agent import Agent
from system.broker import Broker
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

Everything below arrived over MQTT.
"""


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
        self._reads = max(self._reads, reads)

    def _say(self, message: Received, what: str, words: str) -> None:
        print(f"{message.time - self._start:5.1f} s  {what:<9} {words}", flush=True)


def write_site(folder: Path, warehouse: Simulator, broker: Broker) -> Path:
    """A copy of the example, with this run's ports and an uplink."""
    shutil.copytree(EXAMPLE / "rules", folder / "rules")
    text = (EXAMPLE / "site.toml").read_text()
    served = tomllib.loads(warehouse.site)["readers"]
    for name, reader in tomllib.loads(text)["readers"].items():
        text = text.replace(f'"{reader["address"]}"', f'"{served[name]["address"]}"')
    site = folder / "agent.toml"
    site.write_text(f'{text}\n[uplinks.demo]\ntype = "mqtt"\nurl = "{broker.url}"\n')
    return site


def perform(folder: Path) -> None:
    inbox: queue.Queue[Received] = queue.Queue()
    with ExitStack() as running:
        broker = running.enter_context(Broker(folder / "broker"))
        running.enter_context(Subscriber(broker, on_message=inbox.put))
        warehouse = running.enter_context(Simulator(folder, "--scenario", "demo"))
        site = write_site(folder, warehouse, broker)
        print(INTRODUCTION, flush=True)
        story = Story(tomllib.loads(site.read_text()))
        agent = running.enter_context(Agent(site))

        deadline = time.monotonic() + LONGEST_SECONDS
        stopped = False
        while not (stopped and story.is_over):
            if time.monotonic() > deadline:
                raise DemoError(f"it was not over after {LONGEST_SECONDS:g} s")
            if not stopped and not agent.running:
                raise DemoError("the agent ended early")
            if not stopped and not (story.untold and warehouse.running):
                stopped = True
                if agent.stop() != 0:
                    raise DemoError("the agent failed")
            try:
                story.tell(inbox.get(timeout=0.1))
            except queue.Empty:
                pass
        story.end()


def main() -> None:
    parser = argparse.ArgumentParser(description="Shows the agent at work.")
    parser.add_argument("agent", type=Path)
    os.environ["EDGE_AGENT"] = str(parser.parse_args().agent.resolve())
    # Each raises KeyboardInterrupt, so that the same clean-up runs.
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)

    with tempfile.TemporaryDirectory(prefix="edge-demo-") as name:
        try:
            perform(Path(name))
        except KeyboardInterrupt:
            sys.exit(130)
        except (DemoError, OSError, RuntimeError) as error:
            for log in sorted(Path(name).glob("*.log")):
                print(f"--- {log.name}\n{log.read_text()}", file=sys.stderr)
            sys.exit(f"The demo failed: {error}")


if __name__ == "__main__":
    main()
