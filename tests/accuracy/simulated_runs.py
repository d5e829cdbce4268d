"""Runs one seed of a scenario through `simulate` and `replay`, and loads what they wrote."""

import json
import subprocess
import tempfile
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

START = datetime.fromisoformat("2026-03-02T08:00:00Z").timestamp()
SHOWN = "load,pass,sighting,arrival,departure"


class Read(NamedTuple):
    time: float
    portal: str
    epc: str
    rssi: float


@dataclass(frozen=True, eq=False)
class Fact:
    """A line of the truth file. Times, here and below, are seconds from the simulation's start."""

    place: str
    situation: str
    direction: str | None
    start: float
    end: float
    epcs: frozenset[str]
    # Those that the place's own antennas read.
    readable: frozenset[str]

    def distance(self, start: float, end: float) -> float:
        return max(0.0, start - self.end, self.start - end)


@dataclass
class Run:
    scenario: str
    seed: int
    # By the value of `truth`.
    facts: dict[str, list[Fact]] = field(default_factory=lambda: defaultdict(list))
    # What the agent concluded, by stream.
    events: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    # At portals only, in order of time.
    reads: list[Read] = field(default_factory=list)
    # When each portal's photocell was blocked.
    windows: dict[str, list[tuple[float, float]]] = field(default_factory=lambda: defaultdict(list))


def seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp() - START


def run_scenario(agent: Path, scenario: str, seed: int, duration: str) -> Run:
    run = Run(scenario, seed)
    with tempfile.TemporaryDirectory(prefix="edge-accuracy-") as name:
        folder = Path(name)
        flags = ["--scenario", scenario, "--seed", str(seed), "--duration", duration]
        _output_of(agent, "simulate", *flags, "--out", folder)
        site, recording = folder / "site.toml", folder / "recording.jsonl"
        for line in _output_of(agent, "replay", site, recording, "--show", SHOWN).splitlines():
            event = json.loads(line)
            event.update({key: seconds(event[key]) for key in ("time", "start", "end")})
            run.events[event["stream"]].append(event)
        _load_truth(run, folder / "truth.jsonl")
        _load_recording(run, tomllib.loads(site.read_text())["portals"], recording)
    return run


def _output_of(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} failed: {result.stderr}")
    return result.stdout


def _load_truth(run: Run, path: Path) -> None:
    for line in map(json.loads, path.read_text().splitlines()):
        epcs = frozenset(line["epcs"])
        fact = Fact(
            place=line.get("portal") or line["zone"],
            situation=line["situation"],
            direction=line.get("direction"),
            start=seconds(line["start"]),
            end=seconds(line["end"]),
            epcs=epcs,
            readable=epcs.difference(line["unread"]),
        )
        run.facts[line["truth"]].append(fact)


def _load_recording(run: Run, portals: dict[str, Any], path: Path) -> None:
    antennas = {
        antenna: name
        for name, portal in portals.items()
        for side in ("antennas", "inside", "outside")
        for antenna in portal.get(side, [])
    }
    triggers = {portal.get("trigger"): name for name, portal in portals.items()}
    blocked_since: dict[str, float] = {}
    with path.open() as lines:
        for line in map(json.loads, lines):
            time = seconds(line["time"])
            if line["stream"] == "read":
                if portal := antennas.get(f"{line['reader']}:{line['antenna']}"):
                    run.reads.append(Read(time, portal, line["epc"], line["rssi"]))
            elif line["stream"] == "input":
                portal = triggers[f"{line['reader']}:{line['port']}"]
                if line["state"]:
                    blocked_since[portal] = time
                else:
                    run.windows[portal].append((blocked_since[portal], time))
    run.reads.sort()
