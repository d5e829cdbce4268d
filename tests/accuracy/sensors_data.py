"""Loads the logs of real sensors, and lays recorded faults over them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

ASNX_COLUMNS = {"T_air": 3, "T_soil": 4, "H_air": 5, "H_soil": 6}
# Readings from the start of one laid-over fault to the next.
FAULT_SPACING = 97


@dataclass
class Series:
    quantity: str
    times: list[float]
    values: list[float]
    # The positions of the values that are not to be believed.
    faulty: set[int] = field(default_factory=set)


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8") as lines:
        return list(csv.reader(lines))[1:]


def _asnx(folder: Path) -> Iterator[Series]:
    for path in sorted((folder / "base_datasets").glob("*.csv")):
        rows = _rows(path)
        for quantity, column in ASNX_COLUMNS.items():
            values = [float(row[column]) for row in rows]
            if any(values):  # A probe that the node lacks is all zeros.
                yield Series(quantity, [float(row[1]) for row in rows], values)


def _motes(folder: Path) -> Iterator[Series]:
    rows = _rows(folder / "data.csv")
    for mote in sorted({row[1] for row in rows}):
        own = [row for row in rows if row[1] == mote]
        for quantity, column in (("H_air", 3), ("T_air", 4)):
            times = [5 * float(row[0]) for row in own]
            yield Series(quantity, times, [float(row[column]) for row in own])


def _loggers(folder: Path) -> Iterator[Series]:
    line = re.compile(r"^\s*(\d{4}-\d\d-\d\d \d\d:\d\d)\t(-?\d+\.\d)", re.MULTILINE)
    for path in sorted(folder.glob("*/*.txt")):
        rows = line.findall(path.read_text(encoding="latin-1"))
        times = [datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp() for time, _ in rows]
        yield Series("T_air", times, [float(value) for _, value in rows])


def healthy(folder: Path) -> list[Series]:
    """Sensors without a fault, some with real events: an opened door, steam, rain."""
    return [
        *_asnx(folder / "asnx-faults"),
        *_motes(folder / "suthaharan-single-hop"),
        *_loggers(folder / "berlinger-loggers"),
    ]


def with_fault(folder: Path, name: str, bases: list[Series]) -> Iterator[Series]:
    """Adds a recorded fault's offsets, again and again, to each series of a quantity it upsets."""
    rows = _rows(folder / "asnx-faults" / "fault_signatures" / f"fault_-_{name}.csv")
    for base in bases:
        offsets = [float(row[ASNX_COLUMNS[base.quantity]]) for row in rows]
        marked = [at for at, row in enumerate(rows) if row[-1] == "1" and offsets[at] != 0]
        if not marked:
            continue
        series = Series(base.quantity, base.times, list(base.values))
        for start in range(FAULT_SPACING, len(base.values) - len(rows), FAULT_SPACING):
            for at, offset in enumerate(offsets, start):
                series.values[at] += offset
            series.faulty.update(start + at for at in marked)
        yield series


def frozen(base: Series) -> Series:
    """Stuck from half way."""
    half = len(base.values) // 2
    values = base.values[:half] + [base.values[half]] * (len(base.values) - half)
    return Series(base.quantity, base.times, values, set(range(half, len(values))))
