"""The usual ways to tell which tags are in a load.

Each is told when and where the load truly crossed, is not asked for a direction, and is not charged
for the loads it would make of strays. The agent has none of these favours.
"""

from bisect import bisect_left

from simulated_runs import Fact, Read, Run

RSSI_FLOORS = (-70, -65, -60, -55, -50, -45)
# Half the time between two cartons, and about a forklift's time within a door's main lobes.
HALF_WINDOW = 3.0


def reads_between(run: Run, start: float, end: float) -> list[Read]:
    return run.reads[bisect_left(run.reads, (start,)) : bisect_left(run.reads, (end,))]


def guesses(run: Run, load: Fact) -> dict[str, set[str]]:
    """The tags that each method would put in the load."""
    start, end = load.start - HALF_WINDOW, load.end + HALF_WINDOW
    here = [read for read in reads_between(run, start, end) if read.portal == load.place]
    found = {f"RSSI floor {dbm}": {r.epc for r in here if r.rssi >= dbm} for dbm in RSSI_FLOORS}

    around = reads_between(run, start - HALF_WINDOW, end + HALF_WINDOW)
    strongest = {read.epc: read for read in sorted(around, key=lambda read: read.rssi)}
    found["strongest read"] = {
        epc
        for epc, read in strongest.items()
        if read.portal == load.place and start <= read.time <= end
    }

    if windows := run.windows.get(load.place):
        opens, closes = min(windows, key=lambda window: load.distance(*window))
        during = reads_between(run, opens, closes)
        found["trigger window"] = {read.epc for read in during if read.portal == load.place}
    return found
