"""Draws the plots of the docs, from made-up or simulated inputs that go through the real agent.

usage: python3 tests/accuracy/plots.py AGENT FOLDER [--only NAME] [--format png]
"""

import argparse
import json
import math
import random
import subprocess
import tempfile
from collections.abc import Iterable
from datetime import datetime, timezone
from operator import itemgetter
from pathlib import Path
from typing import Any

import simulated
from matplotlib import pyplot
from simulated_runs import START, Fact, run_scenario, seconds

# A line of a recording or of replay's output, with its times in seconds.
Line = dict[str, Any]

BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#999999"
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    # Text stays text and ids are fixed, so that the files are small and change only with the plot.
    "svg.fonttype": "none",
    "svg.hashsalt": "edge",
}
BESIDE = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}


def replay(agent: Path, site: Path, recording: Path, show: str) -> list[Line]:
    output = subprocess.check_output([agent, "replay", site, recording, "--show", show], text=True)
    lines = [json.loads(line) for line in output.splitlines()]
    for line in lines:
        line.update({key: seconds(line[key]) for key in line.keys() & {"time", "start", "end"}})
    return lines


def clean(agent: Path, site: str, inputs: Iterable[Line], show: str) -> list[Line]:
    with tempfile.TemporaryDirectory() as folder:
        site_file, recording = Path(folder, "site.toml"), Path(folder, "recording.jsonl")
        site_file.write_text(f'agent.id = "plot"\n{site}')
        with recording.open("w") as file:
            for line in sorted(inputs, key=itemgetter("time")):
                time = datetime.fromtimestamp(START + line["time"], timezone.utc)
                print(json.dumps({**line, "time": time.isoformat()}), file=file)
        return replay(agent, site_file, recording, show)


def simulate(agent: Path, scenario: str, duration: str, show: str) -> list[Line]:
    with tempfile.TemporaryDirectory() as name:
        flags = ["--scenario", scenario, "--seed", "1", "--duration", duration, "--out", name]
        subprocess.run([str(agent), "simulate", *flags], check=True, capture_output=True)
        return replay(agent, Path(name, "site.toml"), Path(name, "recording.jsonl"), show)


def read(time: float, tag: int, antenna: int = 1, rssi: float = -55) -> Line:
    where = {"reader": "r", "antenna": antenna}
    return {"stream": "read", "time": time, **where, "epc": epc_of(tag), "rssi": round(rssi, 1)}


def epc_of(tag: int) -> str:
    return f"3074257BF7194E40{(tag + 1) * 0x9E3779B1 % 2**32:08X}"


def having(lines: Iterable[Line], **fields: object) -> list[Line]:
    return [line for line in lines if fields.items() <= line.items()]


def column(lines: Iterable[Line], field: str) -> list[Any]:
    return [line[field] for line in lines]


def panels(count: int = 1, height: float = 2.4, **options: object) -> Any:
    return pyplot.subplots(1, count, figsize=(7.5, height), layout="constrained", **options)[1]


def adaptive_timeout(agent: Path) -> None:
    chance = random.Random(2)
    gaps = {"read well": (0.4, 1.2), "read seldom": (2, 4), "at the field's edge": (1, 13)}
    reads = []
    for tag, (shortest, longest) in enumerate(gaps.values()):
        time = 80.0
        while time > 0:
            reads.append(read(time, tag))
            time -= chance.uniform(shortest, longest)
    site = 'zones.shelf.antennas = ["r:1"]\n'
    adaptive = clean(agent, site, reads, "departure")
    fixed = clean(agent, site + 'zones.shelf.timeout = "5s"', reads, "departure")

    axes = panels()
    for tag in range(len(gaps)):
        times = column(having(reads, epc=epc_of(tag)), "time")
        axes.vlines(times, -tag + 0.12, -tag + 0.32, "black", lw=0.7, label="_" * tag + "reads")
        for departures, drop, colour, name in (
            (adaptive, 0.04, BLUE, "present, adaptive"),
            (fixed, 0.22, GREY, "present, fixed 5 s"),
        ):
            stays = having(departures, epc=epc_of(tag))
            bars = [(stay["start"], stay["time"] - stay["start"]) for stay in stays]
            axes.broken_barh(bars, (-tag - drop, 0.12), color=colour, label="_" * tag + name)
    axes.axvline(80, color=RED, lw=1, ls=":", label="tags taken away")
    axes.set_yticks([-tag for tag in range(len(gaps))], list(gaps))
    axes.set_xlabel("seconds")
    axes.legend(**BESIDE)


def location(agent: Path) -> None:
    chance = random.Random(1)
    zones = {"left": (0, BLUE), "right": (4, ORANGE)}
    reads = []
    for step in range(240):
        time, antenna = step / 4, step % 2
        # It lies near the middle, and from 35 s to 37 s is carried to the right.
        position = 1.9 + 1.2 * min(max((time - 35) / 2, 0), 1)
        distance = math.hypot(position - list(zones.values())[antenna][0], 1)
        reads.append(read(time, 0, antenna + 1, chance.gauss(-46 - 40 * math.log10(distance), 2.2)))
    site = 'zones.left.antennas = ["r:1"]\nzones.right.antennas = ["r:2"]'
    arrivals = clean(agent, site, reads, "arrival")

    axes = panels(height=2.8)
    each_second = [reads[at : at + 4] for at in range(0, len(reads), 4)]
    strongest = [max(some, key=itemgetter("rssi"))["antenna"] for some in each_second]
    stays = list(zip(arrivals, column(arrivals[1:], "time") + [60]))
    for antenna, (zone, (_, colour)) in enumerate(zones.items(), 1):
        own = having(reads, antenna=antenna)
        axes.plot(column(own, "time"), column(own, "rssi"), ".", ms=3, color=colour, label=zone)
        bars = [(it["time"], end - it["time"]) for it, end in stays if it["zone"] == zone]
        axes.broken_barh(bars, (-40, 2), color=colour, lw=0)
        bars = [(second, 1) for second, best in enumerate(strongest) if best == antenna]
        axes.broken_barh(bars, (-43, 2), color=colour, lw=0)
    axes.text(60.5, -39, "the agent's zone", va="center")
    axes.text(60.5, -42, "strongest each second", va="center")
    axes.axvspan(35, 37, color=GREY, alpha=0.25, lw=0, label="carried over")
    axes.set(xlabel="seconds", ylabel="RSSI (dBm)", xlim=(0, 60))
    axes.legend(**BESIDE)


def verdicts(agent: Path) -> None:
    facts = run_scenario(agent, "dock", 1, "10m").facts
    evidence = simulate(agent, "dock", "10m", "evidence")

    def example(verdict: str, truths: list[Fact], situation: str) -> Line:
        """Of the tags whose verdict agrees with the truth, one that was read more than most."""
        agreeing = [
            line
            for line in having(evidence, verdict=verdict)
            for fact in truths
            if (fact.situation, fact.place) == (situation, line["portal"])
            and line["epc"] in fact.epcs
            and fact.distance(line["start"], line["end"]) == 0
        ]
        return sorted(agreeing, key=itemgetter("reads"))[len(agreeing) * 9 // 10]

    examples = {
        "went out": example("pass", facts["load"], "ship"),
        "stood beside the door": example("parked", facts["stray"], "parked"),
        "came up and reversed": example("turned_back", facts["stray"], "turn_back"),
    }
    for axes, (title, line) in zip(panels(3, sharey=True), examples.items()):
        for side, colour in (("inside", BLUE), ("outside", ORANGE)):
            points = zip(line["offsets"], line["rssi"], line["sides"])
            own = [point for point in points if point[2] == side]
            offsets, strengths = [point[0] for point in own], [point[1] for point in own]
            axes.plot(offsets, strengths, ".-", lw=0.8, ms=4, color=colour, label=side)
        axes.set_title(f"{title}\nverdict: {line['verdict']}")
        axes.set(xlabel="seconds", ylabel="RSSI (dBm)")
        axes.label_outer()
    axes.legend(**BESIDE)


def trigger_offset(agent: Path) -> None:
    lines = simulate(agent, "conveyor", "3m", "read,input,load")
    loads = having(lines, stream="load")[8:12]
    axes = panels(height=2.8)
    for number, (load, colour) in enumerate(zip(loads, (BLUE, ORANGE, GREEN, RED))):
        # The strongest read of the carton in each fifth of a second.
        peaks: dict[float, float] = {}
        for one in having(lines, stream="read"):
            if one["epc"] in load["epcs"]:
                moment = round(one["time"] * 5) / 5
                peaks[moment] = max(peaks.get(moment, -math.inf), one["rssi"])
        hidden = "_" * number
        axes.plot(*zip(*peaks.items()), ".", ms=3, color=colour, label=hidden + "a load's reads")
        label = hidden + "its photocell window"
        axes.axvspan(load["start"], load["end"], color=colour, alpha=0.25, lw=0, label=label)
    axes.set_xlim(loads[0]["start"] - 3, loads[-1]["end"] + 8)
    axes.set(xlabel="seconds", ylabel="RSSI (dBm)")
    axes.legend(**BESIDE)


def calibration(agent: Path) -> None:
    bets = simulated.score(agent, range(1, simulated.DEFAULT_SEEDS + 1)).bets
    for axes, stream in zip(panels(2, height=3, sharey=True), ("pass", "load")):
        axes.plot([0, 100], [0, 100], ":", color=GREY, label="perfect")
        for band, (count, claimed, right) in enumerate(simulated.reliability(bets[stream])):
            low, high = wilson_interval(right / 100, count)
            label = "_" * band + "measured, with its\n95% interval"
            axes.plot([claimed] * 2, [100 * low, 100 * high], color=BLUE, lw=1)
            axes.plot(claimed, right, "o", ms=4, color=BLUE, label=label)
        axes.set(title=stream, xlabel="confidence (%)", ylabel="right (%)")
        axes.label_outer()
    axes.legend(**BESIDE)


def wilson_interval(share: float, count: int, z: float = 1.96) -> tuple[float, float]:
    centre = share + z * z / (2 * count)
    spread = z * math.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2)
    scale = 1 + z * z / count
    return (centre - spread) / scale, (centre + spread) / scale


def sensor_spike(agent: Path) -> None:
    chance = random.Random(1)
    readings = []
    for step in range(90):
        value = chance.gauss(4, 0.05) + (14 if step == 20 else 0)
        if step >= 45:
            value += 14 * math.exp(-max(step - 55, 0) / 10)
        readings.append({"stream": "reading", "time": 5 * step, "sensor": "s", "value": value})
    samples = clean(agent, "", readings, "sample")

    axes = panels()
    axes.plot(column(readings, "time"), column(readings, "value"), lw=0.8, c=GREY, label="readings")
    for quality, field, mark, colour in (("good", "value", ".", BLUE), ("spike", "raw", "x", RED)):
        own = having(samples, quality=quality)
        axes.plot(column(own, "end"), column(own, field), mark, color=colour, label=quality)
    axes.text(108, 17.5, "a bad contact", va="center")
    axes.text(290, 17.5, "an opened door", va="center")
    axes.set(xlabel="seconds", ylabel="°C")
    axes.legend(**BESIDE)


def main() -> None:
    drawings = (adaptive_timeout, location, verdicts, trigger_offset, calibration, sensor_spike)
    plots = {draw.__name__.replace("_", "-"): draw for draw in drawings}
    parser = argparse.ArgumentParser(description="Draws the plots of the docs.")
    parser.add_argument("agent", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=plots, action="append")
    parser.add_argument("--format", choices=("svg", "png"), default="svg")
    arguments = parser.parse_args()

    pyplot.switch_backend("agg")
    pyplot.rcParams.update(STYLE)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.only or plots:
        plots[name](arguments.agent)
        file = arguments.folder / f"{name}.{arguments.format}"
        pyplot.savefig(file, metadata={"Date": None})
        pyplot.close()
        print(file)


if __name__ == "__main__":
    main()
