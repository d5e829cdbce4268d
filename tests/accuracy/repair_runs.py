"""Replays a simulated warehouse with packing lists, routes and ghost reads added."""

import json
import random
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

Line = dict[str, Any]

DOORS = [f"door-{number}" for number in range(1, 5)]
RACKS = ["rack-a", "rack-b", "rack-c"]
# Every way between the dock and the racks leads through the aisle.
ROUTES = [
    *([f"{door}:in", "aisle", rack] for door in DOORS for rack in RACKS),
    *([rack, "aisle", f"{door}:out"] for door in DOORS for rack in RACKS),
]
GHOST_SHARE = 0.0005


def _parse(text: str) -> list[Line]:
    lines = [json.loads(line) for line in text.splitlines()]
    for line in lines:
        line.update(
            {key: datetime.fromisoformat(line[key]).timestamp() for key in ("start", "end")}
        )
    return lines


def _haunt(recording: list[str], real: set[str], seed: int) -> tuple[list[str], set[str]]:
    """Flips a bit, picked at random, in a few of the reads."""
    chance = random.Random(seed)
    lines, ghosts = [], set()
    for line in recording:
        if chance.random() < GHOST_SHARE and (epc := json.loads(line).get("epc")):
            # Bits 85 to 87 are the filter value, which is no part of a tag's identity.
            bit = chance.choice([*range(85), *range(88, 96)])
            ghost = f"{int(epc, 16) ^ 1 << bit:024X}"
            if ghost not in real:
                ghosts.add(ghost)
                line = line.replace(epc, ghost)
        lines.append(line)
    return lines, ghosts


class Simulated:
    """One seed of a scenario, with its packing lists. Times are in seconds."""

    def __init__(self, agent: Path, scenario: str, seed: int, duration: str) -> None:
        self.agent, self.seed = agent, seed
        flags = ["--scenario", scenario, "--seed", str(seed), "--duration", duration, "--contents"]
        with tempfile.TemporaryDirectory(prefix="edge-accuracy-") as name:
            subprocess.run(
                [agent, "simulate", *flags, "--out", name], check=True, capture_output=True
            )
            self.site = Path(name, "site.toml").read_text()
            self.truth = _parse(Path(name, "truth.jsonl").read_text())
            self.recording = Path(name, "recording.jsonl").read_text().splitlines()

    def repaired(self) -> list[Line]:
        routes = "".join(
            f"[routes.route-{number}]\ncheckpoints = {json.dumps(checkpoints)}\n"
            for number, checkpoints in enumerate(ROUTES)
        )
        return self._replay(routes if "[portals.aisle]" in self.site else "", self.recording)

    def haunted(self) -> tuple[set[str], list[Line], list[Line]]:
        """The ghosts, and the events with the ghost filter on and off. There are no packing lists,
        which would vouch for the real tags."""
        real = {epc for fact in self.truth for epc in fact["epcs"]}
        raw = [line for line in self.recording if '"stream":"table"' not in line]
        lines, ghosts = _haunt(raw, real, self.seed)
        return ghosts, self._replay("", lines), self._replay("[filters]\nghosts = false", lines)

    def _replay(self, settings: str, recording: list[str]) -> list[Line]:
        with tempfile.TemporaryDirectory(prefix="edge-accuracy-") as name:
            site, lines = Path(name, "site.toml"), Path(name, "recording.jsonl")
            site.write_text(f"{self.site}\n{settings}")
            lines.write_text("\n".join(recording))
            command = ["replay", str(site), str(lines), "--show", "pass,arrival,departure"]
            return _parse(subprocess.check_output([self.agent, *command], text=True))
