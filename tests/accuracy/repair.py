"""Scores repair and the ghost filter on simulated warehouses, whose truth is known."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from figure import Figure
from repair_runs import Line, Simulated

SCENARIOS = {"storage": "5m", "dock": "10m"}
# Seconds by which a pass or a stay may miss the true one.
MARGIN = 4


def is_pass_of(event: Line, load: Line) -> bool:
    """A pass that a route gave has no load, and claims only to have happened after its `start`."""
    if event["load_id"] is None:
        on_time = event["start"] - MARGIN <= load["end"] and abs(event["end"] - load["end"]) < 60
    else:
        on_time = load["start"] - MARGIN <= event["end"] <= load["end"] + MARGIN
    where = event["portal"], event["direction"]
    return on_time and where == (load["portal"], load["direction"]) and event["epc"] in load["epcs"]


def by_epc(lines: list[Line], stream: str) -> dict[str, list[Line]]:
    found = defaultdict(list)
    for line in lines:
        if line["stream"] == stream:
            found[line["epc"]].append(line)
    return found


def count_passes(truth: list[Line], events: list[Line], counts: Counter[str]) -> None:
    passes = by_epc(events, "pass")
    loads = [fact for fact in truth if fact["truth"] == "load"]
    for load in (it for it in loads if len(it["epcs"]) > 1):
        kind = "blind" if load["situation"] == "blind_checkpoint" else "pallet"
        found = [[it for it in passes[epc] if is_pass_of(it, load)] for epc in load["epcs"]]
        seen = [any(not it["inferred"] for it in own) for own in found]
        counts.update({f"{kind}s": 1, f"{kind} tags": len(found)})
        counts.update({f"{kind} tags seen": sum(seen), f"{kind}s seen": int(all(seen))})
        once = [len(own) == 1 for own in found]
        counts.update({f"{kind} tags found": sum(once), f"{kind}s found": int(all(once))})

    true_loads = {
        it["load_id"]
        for load in loads
        for epc in load["epcs"]
        for it in passes[epc]
        if not it["inferred"] and is_pass_of(it, load)
    }
    for event in (it for own in passes.values() for it in own if it["inferred"]):
        true = any(is_pass_of(event, load) for load in loads)
        counts.update({"inferred passes": 1, "inferred passes true": int(true)})
        counts["inferred in false loads"] += event["load_id"] not in true_loads | {None}

    for fact in (it for it in truth if it["situation"] == "case_taken_off"):
        counts["taken off"] += 1
        later = [it for it in passes[fact["epcs"][0]] if it["end"] > fact["start"]]
        counts["taken off, inferred"] += any(it["inferred"] for it in later)


def count_stays(truth: list[Line], events: list[Line], counts: Counter[str]) -> None:
    """Each tag's stay is checked at its middle."""
    departures = by_epc(events, "departure")
    for stay in (fact for fact in truth if fact["truth"] == "stay"):
        middle = (stay["start"] + stay["end"]) / 2
        for epc in stay["epcs"]:
            right = [
                it
                for it in departures[epc]
                if it["zone"] == stay["zone"] and it["start"] <= middle <= it["end"]
            ]
            counts.update({"stays": 1, "stays found": int(bool(right))})
            counts["stays seen"] += any(not it["inferred"] for it in right)


def count_ghosts(run: Simulated, counts: Counter[str]) -> None:
    ghosts, *replays = run.haunted()
    filtered, unfiltered = ({line["epc"] for line in lines} for lines in replays)
    counts["ghosts"] += len(ghosts)
    counts["ghosts reported"] += len(ghosts & filtered)
    counts["ghosts reported unfiltered"] += len(ghosts & unfiltered)
    counts["real tags"] += len(unfiltered - ghosts)
    counts["real tags lost"] += len(unfiltered - ghosts - filtered)


def score_seed(agent: Path, seed: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for scenario, duration in SCENARIOS.items():
        run = Simulated(agent, scenario, seed, duration)
        events = run.repaired()
        count_passes(run.truth, events, counts)
        count_stays(run.truth, events, counts)
        if scenario == "storage":
            count_ghosts(run, counts)
    return counts


def figures(agent: Path, seeds: Iterable[int]) -> list[Figure]:
    """Each bound sits a little below what is reached today, to catch a step back."""
    with ProcessPoolExecutor() as pool:
        counts = sum(pool.map(partial(score_seed, agent), seeds), Counter[str]())

    def percent(part: str, whole: str) -> float:
        return 100 * counts[part] / counts[whole] if counts[whole] else math.nan

    def found(name: str, whole: str, at_least: float) -> Figure:
        plain = {"no repair": percent(f"{whole} seen", whole)}
        value = percent(f"{whole} found", whole)
        return Figure("repair", f"{name}, of {counts[whole]}", value, "%", at_least, None, plain)

    def slips(case: str, name: str, part: str, whole: str, most: float, **usual: float) -> Figure:
        others = {method.replace("_", " "): value for method, value in usual.items()}
        value = percent(part, whole)
        return Figure(case, f"{name}, of {counts[whole]}", value, "%", None, most, others)

    true = percent("inferred passes true", "inferred passes")
    in_false_loads = percent("inferred in false loads", "inferred passes")
    unfiltered = percent("ghosts reported unfiltered", "ghosts")
    return [
        found("pallets with a pass for each tag", "pallets", 97.5),
        found("their tags with one pass", "pallet tags", 99.6),
        found("tags through a blind checkpoint", "blind tags", 62),
        found("tags in their zone", "stays", 95),
        Figure("repair", f"true inferred passes, of {counts['inferred passes']}", true, "%", 74),
        Figure("repair", "inferred passes that are in a false load", in_false_loads, "%"),
        slips(
            "repair",
            "removed cases inferred",
            "taken off, inferred",
            "taken off",
            35,
            packing_list=100,
        ),
        slips("ghosts", "reported as tags", "ghosts reported", "ghosts", 6, no_filter=unfiltered),
        slips("ghosts", "real tags lost", "real tags lost", "real tags", 0),
    ]
