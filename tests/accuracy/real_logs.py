"""Loads the logs of real readers, and replays them through the agent."""

import json
import subprocess
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

# A line of a recording or of replay's output, with its times in seconds.
Event = dict[str, Any]


def _with_seconds(fields: Event) -> Event:
    for key in fields.keys() & {"time", "start", "end"}:
        fields[key] = datetime.fromisoformat(fields[key]).timestamp()
    return fields


def _parse_lines(text: str) -> list[Event]:
    return [json.loads(line, object_hook=_with_seconds) for line in text.splitlines()]


def of_stream(events: list[Event], stream: str) -> list[Event]:
    return [event for event in events if event["stream"] == stream]


def by_tag(events: list[Event], stream: str) -> dict[str, list[Event]]:
    """Gives an empty list for any other tag."""
    tags = defaultdict(list)
    for event in of_stream(events, stream):
        tags[event["epc"]].append(event)
    return tags


def port_of(read: Event) -> str:
    return f"{read['reader']}:{read['antenna']}"


@dataclass
class Case:
    """A folder with a site file, a recording and, for most, the truth."""

    folder: Path

    def __post_init__(self) -> None:
        self.site = tomllib.loads((self.folder / "site.toml").read_text())
        self.recording = self.folder / "recording.jsonl"
        self.lines = _parse_lines(self.recording.read_text())
        self.reads = by_tag(self.lines, "read")
        truth = self.folder / "truth.json"
        self.truth: Any = (
            json.loads(truth.read_text(), object_hook=_with_seconds) if truth.exists() else None
        )

    def replay(self, agent: Path, site: Path | None = None) -> list[Event]:
        files = [site or self.folder / "site.toml", self.recording]
        shown = "arrival,departure,sighting,pass,load"
        done = subprocess.run(
            [agent, "replay", *files, "--show", shown], capture_output=True, text=True
        )
        if done.returncode != 0:
            raise RuntimeError(f"replay of {self.folder.name} failed: {done.stderr}")
        return _parse_lines(done.stdout)
