"""Disturbs a real log in ways that leave its answers true, to show what the defaults rest on."""

import copy
import json
import random
from collections.abc import Callable
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path

from real_logs import Case, Event, by_tag

# Gives the lines of the disturbed log.
Variant = Callable[[list[Event]], list[Event]]


def thinned(share: float, seed: int) -> Variant:
    """Loses this share of the reads, as a busier reader would."""

    def thin(lines: list[Event]) -> list[Event]:
        chance = random.Random(seed)
        return [line for line in lines if line["stream"] != "read" or chance.random() >= share]

    return thin


def louder(decibels: float) -> Variant:
    """As with other cables, antennas or tags."""
    return lambda lines: [
        {**line, "rssi": line["rssi"] + decibels} if "rssi" in line else line for line in lines
    ]


def trigger_moved(seconds: float) -> Variant:
    """As with the photocell farther along the belt."""
    return lambda lines: sorted(
        (
            {**line, "time": line["time"] + seconds} if line["stream"] == "input" else line
            for line in lines
        ),
        key=itemgetter("time"),
    )


def started_at(time: float) -> Variant:
    """As when the agent starts in the middle of work, having learnt nothing."""
    return lambda lines: [line for line in lines if line["time"] >= time]


def disturbed(case: Case, variant: Variant, folder: Path) -> Case:
    """The same case with its recording changed, and written to `folder`."""
    changed = copy.copy(case)
    changed.lines = variant(case.lines)
    changed.reads = by_tag(changed.lines, "read")
    changed.recording = folder / "recording.jsonl"
    with changed.recording.open("w") as file:
        for line in changed.lines:
            time = datetime.fromtimestamp(line["time"], UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
            print(json.dumps({**line, "time": time}), file=file)
    return changed
