"""Scores the cleaning on simulated warehouses, whose truth is known.

usage: python3 tests/accuracy/simulated.py AGENT [--seeds N] [--failures]
"""

import argparse
import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean

from figure import Figure
from simulated_runs import run_scenario
from simulated_scores import Scorer, Scores

DEFAULT_SEEDS = 6
# What each seed runs, and for how long.
SCENARIOS = {"dock": "10m", "storage": "4m", "conveyor": "3m", "bench": "4m"}
CONFIDENCE_EDGES = (0.0, 0.6, 0.8, 0.9, 0.97, 0.99, math.inf)


def score_run(agent: Path, scenario: str, seed: int) -> Scores:
    return Scorer(run_scenario(agent, scenario, seed, SCENARIOS[scenario])).score()


def score(agent: Path, seeds: Iterable[int], scenarios: Iterable[str] = SCENARIOS) -> Scores:
    scores = Scores()
    with ProcessPoolExecutor() as pool:
        runs = [pool.submit(score_run, agent, name, seed) for seed in seeds for name in scenarios]
        for run in runs:
            scores.add(run.result())
    return scores


def percent(trials: Sequence[float]) -> float:
    """Not a number without trials, which keeps no bound."""
    return 100 * fmean(trials) if trials else math.nan


def quantile(values: Sequence[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1] if values else math.nan


def reliability(bets: list[tuple[float, bool]]) -> list[tuple[int, float, float]]:
    """For each band of confidence that was used: how often, its mean, and the share right."""
    rows = []
    for low, high in zip(CONFIDENCE_EDGES, CONFIDENCE_EDGES[1:]):
        if band := [bet for bet in bets if low <= bet[0] < high]:
            claimed, right = zip(*band)
            rows.append((len(band), percent(claimed), percent(right)))
    return rows


def calibration_error(bets: list[tuple[float, bool]]) -> float:
    """How many points the claimed confidence is from the share right, on average."""
    gaps = [count * abs(claimed - right) for count, claimed, right in reliability(bets)]
    return sum(gaps) / len(bets) if bets else math.nan


def baselines(scores: Scores, kind: str) -> dict[str, float]:
    shares = {
        measure.removeprefix("baseline "): percent(trials)
        for (measure, where), trials in scores.samples.items()
        if measure.startswith("baseline ") and where == kind
    }
    floors = [share for method, share in shares.items() if method.startswith("RSSI floor")]
    others = {method: share for method, share in shares.items() if "RSSI floor" not in method}
    return {"best RSSI floor": max(floors, default=math.nan), **others}


def figures(scores: Scores) -> list[Figure]:
    """Each bound sits a little below what is reached today, to catch a step back."""

    def share(kind: str, measure: str, name: str, at_least: float) -> Figure:
        others = baselines(scores, kind) if measure == "exact" else {}
        value = percent(scores.samples[measure, kind])
        return Figure(kind, name, value, "%", at_least=at_least, baselines=others)

    def delay(kind: str, stream: str, at_most: float) -> Figure:
        value = quantile(scores.samples[f"{stream} delay", kind], 0.99)
        return Figure(kind, f"delay of a {stream}, p99", value, " s", at_most=at_most)

    def miscalibration(stream: str, at_most: float) -> Figure:
        value = calibration_error(scores.bets[stream])
        return Figure("all", f"error of a {stream}'s confidence", value, "%", at_most=at_most)

    def sighted(who: str, name: str, at_most: float) -> Figure:
        value = percent(scores.samples[f"{who} sighted", "door"])
        return Figure("door", name, value, "%", at_most=at_most)

    def with_antennas(count: str, at_least: float) -> Figure:
        value = percent(scores.samples["exact", f"door of {count}"])
        return Figure("door", f"  at doors with {count} antennas", value, "%", at_least=at_least)

    return [
        share("door", "exact", "loads exactly right", 96.5),
        with_antennas("four", 96.5),
        with_antennas("two", 95),
        share("door", "pass found", "tags given their pass", 99.8),
        share("door", "pass true", "passes that are true", 99.75),
        share("door", "direction", "passes in the right direction", 99.95),
        share("door", "own portal", "passes at the right door", 99.9),
        share("door", "rejected", "strays that give no pass", 99),
        share("door", "turn-back rejected", "turn-backs that give no pass", 97),
        share("door", "sighted", "moving tags sighted", 99.8),
        sighted("parked", "parked tags sighted", 0.5),
        sighted("passer-by", "passers-by sighted", 25),
        delay("door", "sighting", 1.3),
        delay("door", "pass", 15),
        delay("door", "load", 10),
        share("aisle", "exact", "loads exactly right", 95),
        share("belt", "exact", "loads exactly right", 95),
        delay("belt", "load", 8.5),
        share("bench", "exact", "loads exactly right", 95),
        delay("bench", "load", 6),
        share("zone", "in zone", "time in the right zone", 94),
        miscalibration("pass", 0.2),
        miscalibration("load", 3.5),
    ]


def details(scores: Scores) -> list[str]:
    """Tables that say where the failures are, and how far `confidence` can be trusted."""
    lines = []
    for measure, title in [
        ("exact by situation", "True loads exactly right"),
        ("rejected by situation", "Strays that give no pass"),
    ]:
        lines += ["", title]
        for (its_measure, where), trials in sorted(scores.samples.items()):
            if its_measure == measure:
                counts = f"{sum(trials):.0f} of {len(trials)}"
                lines.append(f"  {where:<32}{percent(trials):6.1f}%  {counts}")
    false_loads = [
        f"{len(trials)} at {where}"
        for (measure, where), trials in sorted(scores.samples.items())
        if measure == "false load"
    ]
    lines += ["", f"False loads: {', '.join(false_loads) or 'none'}"]
    for stream, bets in sorted(scores.bets.items()):
        lines += ["", f"Confidence of a {stream}    claimed    right"]
        for count, claimed, right in reliability(bets):
            lines.append(f"  {count:>18} {claimed:9.1f}% {right:7.1f}%")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description="Traces the failures on simulated warehouses.")
    parser.add_argument("agent", type=Path)
    parser.add_argument("--seeds", type=int, default=DEFAULT_SEEDS, help="how many seeds")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--scenario", choices=SCENARIOS, action="append", help="only this one")
    parser.add_argument("--failures", action="store_true", help="list each with seed and time")
    arguments = parser.parse_args()

    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    scores = score(arguments.agent, seeds, arguments.scenario or SCENARIOS)
    if arguments.failures:
        print("To see one again: edge-agent simulate --scenario S --seed N --duration D --out DIR")
        print(f"with D from {SCENARIOS}", *scores.failures, "", sep="\n")
    for figure in figures(scores):
        if not math.isnan(figure.value):
            print(f"{figure.case:<6}{figure.name:<34}{figure.value:7.2f}{figure.unit}")
    print(*details(scores), sep="\n")


if __name__ == "__main__":
    main()
