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
        worse += show("\nREAL SENSORS", sensors.figures(arguments.agent, Path(data)))
    else:
        print("REAL LOGS: skipped, as EDGE_TEST_DATA names no folder")

    scores = simulated.score(arguments.agent, range(1, arguments.seeds + 1))
    worse += show(f"\nSIMULATED, {arguments.seeds} seeds", simulated.figures(scores))
    print(*simulated.details(scores), sep="\n")
    repaired = repair.figures(arguments.agent, range(1, arguments.seeds + 1))
    worse += show(f"\nSIMULATED REPAIR, {arguments.seeds} seeds", repaired)
    if worse:
        sys.exit("\nWorse than its bound: " + "; ".join(f"{it.case}, {it.name}" for it in worse))


if __name__ == "__main__":
    main()
