"""Scores the sensor checks on real logs, with no settings, beside common filters."""

import json
import math
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Any

import sensors_data
from figure import Figure
from sensors_data import Series

# In the sensor's own unit: a real change of this size counts as a step.
STEP = 4
SHORT_FAULTS = ("bad_connection", "sensor_communication")
LONG_FAULTS = ("short_circuit_air", "short_circuit_soil", "humidity_sensor")

# For each reading, whether its value came through unchanged.
Kept = list[bool]
Sample = dict[str, Any]


def step_limit(values: list[float]) -> Kept:
    return [abs(value - before) <= STEP for before, value in zip(values[:1] + values, values)]


def hampel(values: list[float]) -> Kept:
    """Three deviations from the median of seven. It looks three readings ahead, and is given the
    same least jump as the agent, without which it rejects a quiet probe's last digit."""
    kept = []
    for at, value in enumerate(values):
        window = values[slice(max(0, at - 3), at + 4)]
        middle = median(window)
        deviation = 1.4826 * median(abs(other - middle) for other in window)
        kept.append(abs(value - middle) <= max(STEP, 3 * deviation))
    return kept


BASELINES: dict[str, Callable[[list[float]], Kept]] = {"step limit": step_limit, "Hampel": hampel}


def replay(agent: Path, all_series: list[Series]) -> list[list[Sample]]:
    """Each series is a sensor of its own. They end together, so that none is left to go stale."""
    end = datetime.fromisoformat("2026-03-02T08:00:00Z").timestamp()
    readings = sorted(
        (end - series.times[-1] + time, number, value)
        for number, series in enumerate(all_series)
        for time, value in zip(series.times, series.values)
    )
    with tempfile.TemporaryDirectory(prefix="edge-accuracy-") as name:
        site, recording = Path(name, "site.toml"), Path(name, "recording.jsonl")
        site.write_text('agent.id = "sensors"\n')
        with recording.open("w") as lines:
            for time, number, value in readings:
                stamp = datetime.fromtimestamp(time, UTC).isoformat()
                line = {"stream": "reading", "time": stamp, "sensor": str(number), "value": value}
                print(json.dumps(line), file=lines)
        output = subprocess.check_output([agent, "replay", site, recording, "--show", "sample"])
    samples: list[list[Sample]] = [[] for _ in all_series]
    for sample in map(json.loads, output.splitlines()):
        samples[int(sample["sensor"])].append(sample)
    return samples


def of_readings(samples: list[Sample]) -> list[Sample]:
    return [sample for sample in samples if sample["quality"] != "stale"]


class Trial:
    """What each method kept of some series."""

    def __init__(self, agent: Path, all_series: list[Series]) -> None:
        self.all_series = all_series
        self.samples = replay(agent, all_series)
        self.kept = {
            name: [method(series.values) for series in all_series]
            for name, method in BASELINES.items()
        }
        self.kept["agent"] = [
            [
                it["value"] == value
                for it, value in zip(of_readings(own), series.values, strict=True)
            ]
            for own, series in zip(self.samples, all_series)
        ]

    def count(
        self, name: str, chosen: Callable[[Series, int], bool], kept: bool, **bound: float
    ) -> Figure:
        """How many of the chosen readings were kept, or were not."""
        picks = [
            (number, at)
            for number, series in enumerate(self.all_series)
            for at in range(len(series.values))
            if chosen(series, at)
        ]
        counts: dict[str, float] = {
            method: sum(results[number][at] == kept for number, at in picks)
            for method, results in self.kept.items()
        }
        value = counts.pop("agent")
        limits = bound.get("at_least"), bound.get("at_most")
        return Figure("sensors", f"{name}, of {len(picks)}", value, "", *limits, counts)


def is_step(series: Series, at: int) -> bool:
    return at > 0 and abs(series.values[at] - series.values[at - 1]) > STEP


def is_faulty(series: Series, at: int) -> bool:
    return at in series.faulty


def repeats_before_stuck(series: Series, samples: list[Sample]) -> float:
    stuck = (at for at, it in enumerate(of_readings(samples)) if it["quality"] == "stuck")
    return next(stuck, math.inf) - min(series.faulty)


def stuck_figures(agent: Path, healthy: Trial) -> list[Figure]:
    def flagged_by_count(series: Series) -> int:
        run = flagged = 0
        for before, value in zip(series.values, series.values[1:]):
            run = run + 1 if value == before else 0
            flagged += run >= 20
        return flagged

    false = sum(it["quality"] == "stuck" for own in healthy.samples for it in own)
    usual = {"20 repeats": float(sum(map(flagged_by_count, healthy.all_series)))}
    frozen = [sensors_data.frozen(it) for it in healthy.all_series if len(it.values) > 500]
    delays = list(map(repeats_before_stuck, frozen, replay(agent, frozen)))
    found = sum(delay < math.inf for delay in delays)
    return [
        Figure("sensors", "healthy readings called stuck", false, at_most=0, baselines=usual),
        Figure("sensors", f"frozen sensors found, of {len(frozen)}", found, at_least=len(frozen)),
        Figure("sensors", "readings until found stuck, median", median(delays), at_most=150),
    ]


def stale_figure(healthy: Trial) -> Figure:
    """An alarm is right after a gap of more than four times the series' median."""
    outages = missed = 0
    for series in healthy.all_series:
        gaps = [after - before for before, after in zip(series.times, series.times[1:])]
        usual = median(gaps)
        outages += sum(gap > 4 * usual for gap in gaps)
        missed += sum(gap > 1.5 * usual for gap in gaps)
    alarms = sum(it["quality"] == "stale" for own in healthy.samples for it in own)
    name = f"stale alarms, for {outages} outages"
    return Figure("sensors", name, alarms, "", outages, outages, {"one missed reading": missed})


def figures(agent: Path, data: Path) -> list[Figure]:
    """`data` holds `data/sensors/`."""
    folder = data / "data" / "sensors"
    bases = sensors_data.healthy(folder)

    def upset_by(faults: Iterable[str]) -> Trial:
        return Trial(
            agent, [it for name in faults for it in sensors_data.with_fault(folder, name, bases)]
        )

    healthy, short, long = Trial(agent, bases), upset_by(SHORT_FAULTS), upset_by(LONG_FAULTS)
    return [
        healthy.count("healthy readings lost", lambda series, at: True, False, at_most=0),
        healthy.count("real steps kept", is_step, True, at_least=168),
        short.count("readings of short faults removed", is_faulty, False, at_least=1280),
        short.count("good ones lost beside them", lambda *it: not is_faulty(*it), False, at_most=0),
        long.count("readings of long faults removed", is_faulty, False),
        *stuck_figures(agent, healthy),
        stale_figure(healthy),
    ]
