"""Scores the agent on logs of real readers whose answers are known, beside the usual methods."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median

import real_baselines as usual
from figure import Figure
import real_variants as variants
from real_logs import Case, Event, by_tag, of_stream

# How far a pass or the middle of a load may be from the truth, in seconds.
NEAR = 3.0
# A still tag may take this many seconds to find its zone.
SETTLING = 5.0


def _middle(span: Event) -> float:
    return float(span["start"] + span["end"]) / 2


def _scored(score: Callable[[list[Event]], float], **methods: list[Event]) -> dict[str, float]:
    return {name.replace("_", " "): score(events) for name, events in methods.items()}


def _loads_of_cartons(case: Case, events: list[Event]) -> list[tuple[Event, Event]]:
    """Each carton whose only load has exactly its tags, with that load."""
    pairs = []
    for carton in case.truth["cartons"]:
        loads = of_stream(events, "load")
        near = [load for load in loads if abs(_middle(load) - _middle(carton)) <= NEAR]
        if len(near) == 1 and sorted(near[0]["epcs"]) == sorted(carton["epcs"]):
            pairs.append((carton, near[0]))
    return pairs


def _other_loads(case: Case, events: list[Event]) -> int:
    """Loads of no carton. The log's first and last cartons are cut off, and are not scored."""
    middles = [_middle(carton) for carton in case.truth["cartons"]]
    return sum(
        middles[0] < _middle(load) < middles[-1]
        and all(abs(_middle(load) - middle) > NEAR for middle in middles)
        for load in of_stream(events, "load")
    )


def conveyor(agent: Path, case: Case) -> list[Figure]:
    def right(events: list[Event]) -> int:
        return len(_loads_of_cartons(case, events))

    def right_with(keys: str) -> int:
        with tempfile.TemporaryDirectory() as folder:
            site = Path(folder, "site.toml")
            site.write_text(f'[agent]\nid = "conveyor"\n[portals.belt]\n{keys}\n')
            return right(case.replay(agent, site))

    events = case.replay(agent)
    count = len(case.truth["cartons"])
    unit = f" of {count}"
    floors = [usual.trigger_window(case, floor) for floor in range(-70, -45, 5)]
    others = _scored(
        right, photocell_window=usual.trigger_window(case), best_RSSI_floor=max(floors, key=right)
    )
    delays = [load["time"] - carton["end"] for carton, load in _loads_of_cartons(case, events)]
    untriggered = right_with('antennas = ["belt:1"]')
    upstream = right_with('antennas = ["belt:1", "belt:3", "belt:4"]\ntrigger = "belt:1"')
    return [
        Figure("conveyor", "cartons exactly right", right(events), unit, count, baselines=others),
        Figure("conveyor", "other loads", _other_loads(case, events), at_most=0),
        Figure("conveyor", "median load delay", median(delays or [99]), " s", at_most=8),
        Figure("conveyor", "right with no trigger", untriggered, unit, at_least=count),
        Figure("conveyor", "right with the upstream antennas", upstream, unit, at_least=17),
    ]


def _right_passes(events: list[Event], field: str, truth: dict[str, str]) -> int:
    passes = by_tag(events, "pass")
    return sum([one[field] for one in passes[epc]] == [value] for epc, value in truth.items())


def doors(agent: Path, case: Case) -> list[Figure]:
    def right(events: list[Event]) -> int:
        return _right_passes(events, "portal", case.truth["portal"])

    count = len(case.truth["portal"])
    others = _scored(
        right,
        most_reads=usual.door_by_most_reads(case),
        strongest_read=usual.door_by(case, usual.strongest_read),
    )
    value = right(case.replay(agent))
    return [Figure("doors", "tags at their door", value, f" of {count}", count - 2, None, others)]


def direction(agent: Path, case: Case) -> list[Figure]:
    def right(events: list[Event]) -> int:
        return _right_passes(events, "direction", case.truth["direction"])

    count = len(case.truth["direction"])
    others = _scored(
        right,
        first_read=usual.direction_by(case, usual.first_read),
        strongest_read=usual.direction_by(case, usual.strongest_read),
    )
    value = right(case.replay(agent))
    return [Figure("direction", "walks right", value, f" of {count}", count - 2, None, others)]


def location(agent: Path, case: Case) -> list[Figure]:
    def false_moves(events: list[Event]) -> int:
        """A still tag that never arrives counts as one too."""
        arrivals = by_tag(events, "arrival")
        return sum(
            sum(one["time"] > case.reads[epc][0]["time"] + SETTLING for one in arrivals[epc])
            + (not arrivals[epc])
            for epc in case.truth["still"]
        )

    def share_right(events: list[Event]) -> float:
        arrivals = by_tag(events, "arrival")[case.truth["carried"]]
        return 100 * fmean(
            [one["zone"] for one in arrivals if one["time"] <= stay["start"] + second][-1:]
            == [stay["zone"]]
            for stay in case.truth["stays"]
            for second in range(int(stay["end"] - stay["start"]) + 1)
        )

    events = case.replay(agent)
    methods = {
        "strongest_read": usual.strongest_each_second(case),
        "EdgeX": usual.edgex_location(case),
    }
    moves, shares = _scored(false_moves, **methods), _scored(share_right, **methods)
    return [
        Figure("location", "false moves of still tags", false_moves(events), "", None, 1, moves),
        Figure("location", "carried tag in its zone", share_right(events), "%", 80, None, shares),
    ]


def strays(agent: Path, case: Case) -> list[Figure]:
    def passes_during(events: list[Event], listed: str, margin: float) -> list[list[Event]]:
        passes = by_tag(events, "pass")
        return [
            [p for p in passes[at["epc"]] if at["start"] - margin <= p["end"] <= at["end"] + margin]
            for at in case.truth[listed]
        ]

    def found(events: list[Event]) -> int:
        return sum(len(passes) == 1 for passes in passes_during(events, "passes", NEAR))

    def from_parked(events: list[Event]) -> int:
        return sum(map(len, passes_during(events, "parked", 0)))

    events = case.replay(agent)
    count = len(case.truth["passes"])
    methods = {"no_filter": usual.every_visit(case), "RSSI_floor": usual.every_visit(case, -65)}
    finds, falses = _scored(found, **methods), _scored(from_parked, **methods)
    delay = median(one["time"] - one["end"] for one in of_stream(events, "pass"))
    return [
        Figure("strays", "passes found", found(events), f" of {count}", 0.98 * count, None, finds),
        Figure("strays", "passes of parked tags", from_parked(events), "", None, 0, falses),
        Figure("strays", "median pass delay", delay, " s", at_most=4),
    ]


def _presence(
    agent: Path, case: Case, most_false: float, longest_delay: float, beats_fixed: bool
) -> list[Figure]:
    """Every tag is there from its first read to its last."""
    last_reads = {epc: reads[-1]["time"] for epc, reads in case.reads.items()}

    def false(events: list[Event]) -> int:
        return sum(one["time"] < last_reads[one["epc"]] for one in of_stream(events, "departure"))

    def delay(events: list[Event]) -> float:
        departures = by_tag(events, "departure")
        return fmean(departures[epc][-1]["time"] - last for epc, last in last_reads.items())

    events = case.replay(agent)
    methods = {
        "fixed_2_s": usual.fixed_timeout(case, 2),
        "SMURF": usual.smurf(case),
        "fixed_at_equal_delay": usual.fixed_timeout(case, delay(events)),
    }
    name, falses, delays = case.folder.name, _scored(false, **methods), _scored(delay, **methods)
    if beats_fixed:
        most_false = min(most_false, falses["fixed at equal delay"])
    return [
        Figure(name, "false departures", false(events), "", None, most_false, falses),
        Figure(name, "mean departure delay", delay(events), " s", None, longest_delay, delays),
    ]


def shelf(agent: Path, case: Case) -> list[Figure]:
    return _presence(agent, case, most_false=2, longest_delay=8, beats_fixed=True)


def worn(agent: Path, case: Case) -> list[Figure]:
    return _presence(agent, case, most_false=60, longest_delay=30, beats_fixed=False)


def disturbed(agent: Path, data: Path) -> list[Figure]:
    """The portal cases again, with logs that are changed but keep their answers."""
    cases = {name: Case(data / "cases" / name) for name in PORTAL_SCORERS}
    cartons = cases["conveyor"].truth["cartons"]

    def rescored(name: str, variant: variants.Variant, truth: Event | None = None) -> float:
        with tempfile.TemporaryDirectory() as folder:
            case = variants.disturbed(cases[name], variant, Path(folder))
            if name != "conveyor":
                return PORTAL_SCORERS[name](agent, case)[0].value
            case.truth = truth or case.truth
            return len(_loads_of_cartons(case, case.replay(agent)))

    def worst(name: str, what: str, changes: list[variants.Variant], at_least: float) -> Figure:
        value = min(rescored(name, variant) for variant in changes)
        return Figure(name, what, value, at_least=at_least)

    def with_trigger_moved(by: float) -> float:
        moved = [{**it, "start": it["start"] + by, "end": it["end"] + by} for it in cartons]
        return rescored("conveyor", variants.trigger_moved(by), {"cartons": moved})

    def lost_after_start(time: float) -> float:
        whole = [it for it in cartons if it["start"] > time + 5]
        return len(whole) - rescored("conveyor", variants.started_at(time), {"cartons": whole})

    thinned = [variants.thinned(0.2, seed) for seed in (1, 2)]
    shifted = [variants.louder(-6), variants.louder(6)]
    bounds = {"conveyor": (24, 24), "doors": (48, 48), "direction": (28, 30), "strays": (82, 82)}
    results = []
    for name, (when_thinned, when_shifted) in bounds.items():
        results.append(worst(name, "right with a fifth of the reads lost", thinned, when_thinned))
        results.append(worst(name, "right with RSSI 6 dB up or down", shifted, when_shifted))
    moved = min(map(with_trigger_moved, (-3, 3)))
    lost = sum(lost_after_start(cartons[0]["start"] + second) for second in range(0, 120, 20))
    return [
        *results,
        Figure("conveyor", "right with the photocell 3 s early or late", moved, at_least=23),
        Figure("conveyor", "cartons wrong over 6 later starts", lost, at_most=2),
    ]


PORTAL_SCORERS = {scorer.__name__: scorer for scorer in (conveyor, doors, direction, strays)}
SCORERS = (conveyor, doors, direction, location, strays, shelf, worn)


def figures(agent: Path, data: Path) -> list[Figure]:
    """`data` holds `cases/`, with a folder named after each scorer."""
    return [
        figure
        for scorer in SCORERS
        for figure in scorer(agent, Case(data / "cases" / scorer.__name__))
    ]
