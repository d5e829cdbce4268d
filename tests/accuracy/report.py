"""Prints the accuracy of the cleaning, and fails when a figure is worse than its bound.

usage: python3 tests/accuracy/report.py AGENT [--seeds N]
"""

import argparse
import os
import sys
from pathlib import Path

import real
import repair
import sensors
import simulated
from figure import Figure

# The defaults were worked out on lower seeds. Keep it so, or these figures will flatter them.
FIRST_SEED = 1001


def number(value: float, unit: str) -> str:
    return f"{round(value, 2):g}{unit}"


def line_of(figure: Figure) -> str:
    bounds = [
        f"{sign} {number(bound, '')}"
        for sign, bound in ((">=", figure.at_least), ("<=", figure.at_most))
        if bound is not None
    ]
    others = [f"{name}: {number(value, figure.unit)}" for name, value in figure.baselines.items()]
    return (
        f"{'ok' if figure.holds() else 'WORSE':<6}{figure.case:<10}{figure.name:<44}"
        f"{number(figure.value, figure.unit):>11}  {' '.join(bounds):<9} {'; '.join(others)}"
    ).rstrip()


def show(title: str, figures: list[Figure]) -> list[Figure]:
    """Gives the figures that broke their bounds."""
    heading = f"{'':<6}{'case':<10}{'figure':<44}{'agent':>11}  {'bound':<9} baselines"
    print(title, heading, *map(line_of, figures), sep="\n", flush=True)
    return [figure for figure in figures if not figure.holds()]


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores the cleaning beside its baselines.")
    parser.add_argument("agent", type=Path)
    parser.add_argument("--seeds", type=int, default=simulated.DEFAULT_SEEDS, help="how many seeds")
    arguments = parser.parse_args()

    worse = []
    data = os.environ.get("EDGE_TEST_DATA")
    if data and Path(data).is_dir():
        worse += show("REAL LOGS", real.figures(arguments.agent, Path(data)))
        worse += show("\nREAL LOGS, DISTURBED", real.disturbed(arguments.agent, Path(data)))
        worse += show("\nREAL SENSORS", sensors.figures(arguments.agent, Path(data)))
    else:
        print("REAL LOGS: skipped, as EDGE_TEST_DATA names no folder")

    seeds = range(FIRST_SEED, FIRST_SEED + arguments.seeds)
    scores = simulated.score(arguments.agent, seeds)
    worse += show(f"\nSIMULATED, {arguments.seeds} seeds", simulated.figures(scores))
    print(*simulated.details(scores), sep="\n")
    fewer = seeds[: max(len(seeds) // 3, 1)]
    worse += show(f"\nSIMULATED REPAIR, {len(fewer)} seeds", repair.figures(arguments.agent, fewer))
    if worse:
        sys.exit("\nWorse than its bound: " + "; ".join(f"{it.case}, {it.name}" for it in worse))


if __name__ == "__main__":
    main()
