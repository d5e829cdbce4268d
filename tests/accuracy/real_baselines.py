"""The usual ways to clean reads. Each gives events like the agent's, so one scorer judges all."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from statistics import fmean, mode

from real_logs import Case, Event, port_of

Choose = Callable[[list[Event]], str]


def visits(reads: list[Event], gap: float) -> Iterator[list[Event]]:
    """One tag's reads, cut wherever it was silent for longer than `gap`."""
    first = 0
    for index in range(1, len(reads) + 1):
        if index == len(reads) or reads[index]["time"] - reads[index - 1]["time"] > gap:
            yield reads[first:index]
            first = index


def fixed_timeout(case: Case, timeout: float) -> list[Event]:
    return [
        {"stream": "departure", "epc": epc, "time": visit[-1]["time"] + timeout}
        for epc, reads in case.reads.items()
        for visit in visits(reads, timeout)
    ]


def smurf(case: Case, epoch: float = 1.0, miss_chance: float = 0.05) -> list[Event]:
    """After Jeffery, Garofalakis and Franklin (VLDB 2006). The logs do not count interrogations,
    so an epoch's read rate is taken against the log's busiest epochs."""
    counts = {
        epc: Counter(int(read["time"] // epoch) for read in reads)
        for epc, reads in case.reads.items()
    }
    busiest = sorted(count for tag in counts.values() for count in tag.values())
    full = max(busiest[len(busiest) * 99 // 100], 2)
    departures = []
    for epc, tag in counts.items():
        now, last, size, present = min(tag), max(tag), 1, False
        while now <= last or present:
            rates = [min(tag[at] / full, 1) for at in range(now - size + 1, now + 1) if at in tag]
            if present and not rates:
                departures.append({"stream": "departure", "epc": epc, "time": (now + 1) * epoch})
            present = bool(rates)
            size = _next_smurf_window(size, rates, miss_chance)
            now += 1
    return departures


def _next_smurf_window(size: int, rates: list[float], miss_chance: float) -> int:
    if not rates:
        return 1
    rate = sum(rates) / len(rates)
    needed = math.ceil(math.log(1 / miss_chance) / rate)
    if needed > size:
        return min(size + 2, needed)
    changed = abs(len(rates) - size * rate) > 2 * math.sqrt(size * rate * (1 - rate))
    return max(min(size // 2, needed), 1) if changed else size


def trigger_window(case: Case, floor: float = -math.inf) -> list[Event]:
    """A load is what the portal read, at `floor` or above, while the photocell was blocked."""
    (portal,) = case.site["portals"].values()
    loads, start, epcs = [], None, set[str]()
    for line in case.lines:
        if line["stream"] == "read":
            if port_of(line) in portal["antennas"] and line["rssi"] >= floor:
                epcs.add(line["epc"])
        elif line["state"]:
            start, epcs = line["time"], set()
        elif start is not None:
            times = {"start": start, "end": line["time"], "time": line["time"]}
            loads.append({"stream": "load", "epcs": list(epcs), **times})
    return loads


def every_visit(case: Case, floor: float = -math.inf) -> list[Event]:
    """A pass is any run of reads at `floor` or above."""
    return [
        {"stream": "pass", "epc": epc, "end": max(visit, key=itemgetter("rssi"))["time"]}
        for epc, reads in case.reads.items()
        for visit in visits([read for read in reads if read["rssi"] >= floor], 2)
    ]


def first_read(reads: list[Event]) -> str:
    return port_of(reads[0])


def strongest_read(reads: list[Event]) -> str:
    return port_of(max(reads, key=itemgetter("rssi")))


def _doors(case: Case) -> dict[str, str]:
    return {port: name for name, at in case.site["portals"].items() for port in at["antennas"]}


def door_by(case: Case, choose: Choose) -> list[Event]:
    doors = _doors(case)
    return [
        {"stream": "pass", "epc": epc, "portal": doors[choose(reads)]}
        for epc, reads in case.reads.items()
    ]


def door_by_most_reads(case: Case) -> list[Event]:
    doors = _doors(case)
    return [
        {"stream": "pass", "epc": epc, "portal": mode(doors[port_of(read)] for read in reads)}
        for epc, reads in case.reads.items()
    ]


def direction_by(case: Case, choose: Choose) -> list[Event]:
    """A tag comes from the side that `choose` picks from the first half of its reads."""
    leaving = {
        port: direction
        for portal in case.site["portals"].values()
        for side, direction in (("inside", "out"), ("outside", "in"))
        for port in portal[side]
    }
    passes = []
    for epc, reads in case.reads.items():
        heard = [read for read in reads if port_of(read) in leaving]
        direction = leaving[choose(heard[: len(heard) // 2 + 1])]
        passes.append({"stream": "pass", "epc": epc, "direction": direction})
    return passes


def _arrivals(case: Case, locate: Callable[[list[Event]], Iterator[Event]]) -> list[Event]:
    """`locate` gives the reads that put one tag at their antenna."""
    zones = {port: name for name, at in case.site["zones"].items() for port in at["antennas"]}
    return [
        {"stream": "arrival", "epc": epc, "zone": zones[port], "time": next(run)["time"]}
        for epc, reads in case.reads.items()
        for port, run in groupby(locate(reads), port_of)
    ]


def strongest_each_second(case: Case) -> list[Event]:
    def locate(reads: list[Event]) -> Iterator[Event]:
        for second, some in groupby(reads, lambda read: int(read["time"])):
            strongest = max(some, key=itemgetter("rssi"))
            yield {**strongest, "time": second + 1}

    return _arrivals(case, locate)


def edgex_location(case: Case) -> list[Event]:
    """The rule of EdgeX's RFID inventory service: the mean of 20 reads, with a fading margin."""

    def locate(reads: list[Event]) -> Iterator[Event]:
        latest: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=20))
        home = reads[0]
        for read in reads:
            heard = latest[port_of(read)]
            heard.append(read["rssi"])
            margin = min(6, 6 - 8 * (read["time"] - home["time"] - 0.5))
            if port_of(read) == port_of(home) or (
                len(heard) >= 2 and fmean(heard) > fmean(latest[port_of(home)]) + margin
            ):
                home = read
                yield read

    return _arrivals(case, locate)
