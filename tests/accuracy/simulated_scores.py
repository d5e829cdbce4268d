"""Compares what the agent concluded in one run with the truth."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from simulated_baselines import HALF_WINDOW, guesses, reads_between
from simulated_runs import Fact, Run

# A conclusion belongs to a fact that it comes within this many seconds of.
NEAR = 5.0
# Loads at adjacent doors that cross within this many seconds of each other are simultaneous.
SIMULTANEOUS = 3.0
# A tag has this long to settle in its zone, or after its pallet was parked.
SETTLING = 5.0
# These have four antennas and a reader each. The other doors have two, and share a reader.
WELL_EQUIPPED = ("door-1", "door-2")


@dataclass
class Scores:
    """Samples by what they measure and where: a boolean for each trial, or a number."""

    samples: dict[tuple[str, str], list[float]] = field(default_factory=lambda: defaultdict(list))
    # For each stream, each conclusion's confidence and whether it was right.
    bets: dict[str, list[tuple[float, bool]]] = field(default_factory=lambda: defaultdict(list))
    failures: list[str] = field(default_factory=list)

    def add(self, other: "Scores") -> None:
        for key, values in other.samples.items():
            self.samples[key] += values
        for stream, bets in other.bets.items():
            self.bets[stream] += bets
        self.failures += other.failures


def kind_of(portal: str) -> str:
    return portal.split("-")[0]


def is_exact(epcs: set[str], load: Fact) -> bool:
    return load.readable <= epcs <= load.epcs


class Scorer:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.scores = Scores()
        self.loads = [load for load in run.facts["load"] if load.readable]
        self.loads_of = self._by_tag(run.facts["load"])
        self.strays_of = self._by_tag(run.facts["stray"])

    def score(self) -> Scores:
        self._score_loads()
        self._score_baselines()
        self._score_passes()
        self._score_strays()
        self._score_sightings()
        self._score_stays()
        return self.scores

    @staticmethod
    def _by_tag(facts: list[Fact]) -> dict[str, list[Fact]]:
        by_tag = defaultdict(list)
        for fact in facts:
            for epc in fact.epcs:
                by_tag[epc].append(fact)
        return by_tag

    def _events_by_tag(self, *streams: str) -> dict[str, list[Any]]:
        by_tag = defaultdict(list)
        for stream in streams:
            for event in self.run.events[stream]:
                by_tag[event["epc"]].append(event)
        return by_tag

    def _note(self, measure: str, where: str, value: float) -> None:
        self.scores.samples[measure, where].append(value)

    def _fail(self, time: float, place: str, what: str) -> None:
        clock = f"08:{time // 60:02.0f}:{time % 60:04.1f}"
        self.scores.failures.append(
            f"{self.run.scenario} seed {self.run.seed} {clock} {place}: {what}"
        )

    def _true_load(self, epc: str, event: Any) -> Fact | None:
        for load in self.loads_of[epc]:
            if (
                load.place == event["portal"]
                and load.distance(event["start"], event["end"]) <= NEAR
            ):
                return load
        return None

    def _origin(self, epc: str, event: Any) -> str:
        """What the tag was really doing when it was wrongly reported."""
        facts = [(load, f"{load.situation} at {load.place}") for load in self.loads_of[epc]]
        facts += [(stray, stray.situation) for stray in self.strays_of[epc]]
        near = [(fact.distance(event["start"], event["end"]), words) for fact, words in facts]
        distance, words = min(near, default=(NEAR + 1, ""))
        return words if distance <= NEAR else "elsewhere"

    def _origins(self, epcs: set[str], event: Any) -> str:
        return ", ".join(sorted({self._origin(epc, event) for epc in epcs}))

    def _has_neighbour(self, load: Fact) -> bool:
        def door(fact: Fact) -> int:
            return int(fact.place.removeprefix("door-"))

        return any(
            kind_of(other.place) == "door"
            and abs(door(other) - door(load)) == 1
            and load.distance(other.start, other.end) <= SIMULTANEOUS
            for other in self.loads
        )

    def _fault(self, load: Fact, events: list[Any]) -> str:
        """Why the reported loads are not exactly the true one, or "" when they are."""
        if not events:
            return "no load"
        faults = [f"split in {len(events)}"] if len(events) > 1 else []
        epcs = {epc for event in events for epc in event["epcs"]}
        if missing := load.readable - epcs:
            faults.append(f"missing {len(missing)} ({min(missing)})")
        if foreign := epcs - load.epcs:
            origins = self._origins(foreign, events[0])
            faults.append(f"foreign {len(foreign)} ({min(foreign)}: {origins})")
        if any(event["direction"] != load.direction for event in events):
            faults.append("wrong direction")
        return "; ".join(faults)

    def _score_loads(self) -> None:
        reported: dict[Fact | None, list[Any]] = defaultdict(list)
        for event in self.run.events["load"]:
            if votes := [self._true_load(epc, event) for epc in event["epcs"]]:
                true = [load for load in votes if load]
                reported[max(true, key=true.count) if true else None].append(event)

        for event in reported[None]:
            origins = self._origins(set(event["epcs"]), event)
            what = f"false load of {event['count']} ({min(event['epcs'])}: {origins})"
            self._fail(event["end"], event["portal"], what)
            self._note("exact", kind_of(event["portal"]), False)
            if kind_of(event["portal"]) == "door":
                antennas = "four" if event["portal"] in WELL_EQUIPPED else "two"
                self._note("exact", f"door of {antennas}", False)
            self._note("false load", event["portal"], True)
            self.scores.bets["load"].append((event["confidence"], False))

        for load in self.loads:
            kind, fault = kind_of(load.place), self._fault(load, reported[load])
            if fault:
                self._fail(load.end, load.place, f"{load.situation} of {len(load.epcs)}: {fault}")
            self._note("exact", kind, not fault)
            self._note("exact by situation", f"{kind}: {load.situation}", not fault)
            if kind == "door":
                antennas = "four" if load.place in WELL_EQUIPPED else "two"
                self._note("exact", f"door of {antennas}", not fault)
                self._note("exact by situation", f"door: any, at {load.place}", not fault)
                if self._has_neighbour(load):
                    self._note("exact by situation", "door: any, next door in use", not fault)
            for event in reported[load]:
                self._note("load delay", kind, event["time"] - load.end)
                self.scores.bets["load"].append((event["confidence"], not fault))

    def _score_baselines(self) -> None:
        for load in self.loads:
            for method, epcs in guesses(self.run, load).items():
                self._note(f"baseline {method}", kind_of(load.place), is_exact(epcs, load))

    def _score_passes(self) -> None:
        found = set()
        for event in self.run.events["pass"]:
            if event["inferred"]:
                continue
            kind, load = kind_of(event["portal"]), self._true_load(event["epc"], event)
            right = load is not None and event["direction"] == load.direction
            self.scores.bets["pass"].append((event["confidence"], right))
            self._note("pass true", kind, load is not None)
            if load:
                found.add((load, event["epc"]))
                self._note("pass delay", kind, event["time"] - load.end)
                self._note("direction", kind, right)
                self._note("own portal", kind, True)
            elif " at door" in self._origin(event["epc"], event):
                self._note("own portal", kind, False)
        for load in self.loads:
            for epc in load.readable:
                self._note("pass found", kind_of(load.place), (load, epc) in found)

    def _score_strays(self) -> None:
        passes = self._events_by_tag("pass")
        for stray in self.run.facts["stray"]:
            if not stray.readable:
                continue
            fooled = any(
                event["portal"] == stray.place
                and stray.distance(event["start"], event["end"]) <= NEAR
                and not self._true_load(epc, event)
                for epc in stray.epcs
                for event in passes[epc]
            )
            self._note("rejected", "door", not fooled)
            self._note("rejected by situation", f"door: {stray.situation}", not fooled)
            if stray.situation.startswith("turn_back"):
                self._note("turn-back rejected", "door", not fooled)

    def _score_sightings(self) -> None:
        sightings = self._events_by_tag("sighting")
        for load in self.loads:
            if kind_of(load.place) != "door":
                continue
            reads = reads_between(self.run, load.start - HALF_WINDOW, load.end + HALF_WINDOW)
            first_read = {r.epc: r.time for r in reversed(reads) if r.portal == load.place}
            for epc in load.readable & first_read.keys():
                times = [
                    event["time"]
                    for event in sightings[epc]
                    if event["portal"] == load.place
                    and load.distance(event["time"], event["time"]) <= 2 * NEAR
                ]
                self._note("sighted", "door", bool(times))
                if times:
                    entry = max(load.start, first_read[epc])
                    self._note("sighting delay", "door", max(0.0, min(times) - entry))

        for passer in self.run.facts["stray"]:
            if passer.situation == "passer_by" and passer.readable:
                places = [event["portal"] for epc in passer.epcs for event in sightings[epc]]
                self._note("passer-by sighted", "door", passer.place in places)

        for parked in self.run.facts["stray"]:
            if parked.situation != "parked":
                continue
            for epc in sorted(parked.readable):
                start = parked.start + SETTLING
                false = [event for event in sightings[epc] if start < event["time"] < parked.end]
                self._note("parked sighted", "door", bool(false))
                if false:
                    self._fail(false[0]["time"], false[0]["portal"], f"sighting of parked {epc}")

    def _score_stays(self) -> None:
        moves = self._events_by_tag("departure", "arrival")
        for stay in self.run.facts["stay"]:
            for epc in stay.readable:
                # The sort is stable, so a departure stays before the arrival of the same moment.
                history = sorted(moves[epc], key=itemgetter("time"))
                times = [event["time"] for event in history]
                for second in range(int(stay.start + SETTLING), int(stay.end)):
                    latest = history[: bisect_right(times, second)][-1:]
                    there = [(event["stream"], event["zone"]) for event in latest]
                    self._note("in zone", "zone", there == [("arrival", stay.place)])
