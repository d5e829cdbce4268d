"""Measures speed, memory and latency, each beside its baseline. Run it through `./dev bench`."""

import argparse
import os
import statistics
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from bench.drain.measure import bare_seconds, drain
from bench.endurance.measure import restart_seconds
from bench.spine.measure import EPCIS_RULES, Load, bare_delays, bare_memory, run_agent
from bench.tier.measure import merge
from bench.wear.measure import IDLE, agent_wear, bare_wear

MEGA = 1e6


def show(name: str, figure: str) -> None:
    print(f"  {name:34} {figure}", flush=True)


def throughput(programs: Path) -> None:
    print("Socket to broker, 10,000 tags in view, each cleaned event published as EPCIS")
    print("Target: 2 million reads/s")
    load = Load(reads=20_000_000, tags=10_000, reads_per_tag=180)
    runs = [run_agent(programs, load, EPCIS_RULES) for _ in range(3)]
    runs.sort(key=lambda each: each.ended - each.started)
    best, middle, worst = (f"{load.reads / (r.ended - r.started) / MEGA:.2f}" for r in runs)
    run = runs[1]
    show("agent", f"{middle} million reads/s (3 runs: {worst} to {best})")
    show("baseline: decode only", f"{run.decode_rate / MEGA:.2f} million reads/s")
    show("events delivered", f"1 for {load.reads / run.events_by_end:.0f} reads; nothing dropped")
    show("agent's CPU", f"{run.cpu / load.reads * 1e9:.0f} ns a read")
    show("resident at the peak", f"{run.peak_memory / MEGA:.1f} MB")


def memory(programs: Path) -> None:
    print("Resident memory, with a reader and a broker connected")
    print("Targets: 20 MB idle, and 250 bytes for each of a million tags present")
    burst = Load(reads=5_000_000, tags=10_000, reads_per_tag=180)
    run = run_agent(programs, burst, EPCIS_RULES, rest=12)
    show("idle", f"{run.idle_memory / MEGA:.1f} MB")
    show("idle again after a full-speed run", f"{run.memory_afterwards / MEGA:.1f} MB")
    show("baseline: an empty site", f"{bare_memory(programs) / MEGA:.1f} MB")

    tags = 1_000_000
    run = run_agent(programs, Load(5 * tags, tags, reads_per_tag=0, zone_timeout="1h"), "")
    assert run.counters["pipeline.cleaned_events"] == tags, run.counters
    size = (run.peak_memory - run.idle_memory) / tags
    show("a million tags, at the peak", f"{size:.0f} bytes a tag")
    show("baseline: a map of last reads", f"{run.plain_bytes_per_tag:.0f} bytes a tag")


def scaling(programs: Path) -> None:
    print("The agent's CPU for each read, with every tag read 20 times and timeouts that adapt")
    print("Target: the same at a million tags as at 100,000")
    for name, tags in (("baseline: 100,000 tags", 100_000), ("a million tags", 1_000_000)):
        load = Load(20 * tags, tags, reads_per_tag=0, zone_timeout=None)
        run = min((run_agent(programs, load, "") for _ in range(3)), key=lambda each: each.cpu)
        assert run.counters["pipeline.cleaned_events"] == tags, run.counters
        show(name, f"{run.cpu / load.reads * 1e9:.0f} ns (the least of 3 runs)")


def latency(programs: Path) -> None:
    def show_delays(name: str, delays: list[float]) -> None:
        cuts = statistics.quantiles(delays, n=100)
        show(name, f"median {cuts[49] * 1e3:.1f} ms, p99 {cuts[98] * 1e3:.1f} ms of {len(delays)}")

    def measure(name: str, load: Load, rules: str) -> None:
        # With no wait for late reads, an alert's own time is the moment of its match.
        run = run_agent(programs, replace(load, max_delay="0s"), rules)
        show_delays(name, run.delays)
        show(
            f"  {load.tags:,} arrivals at once",
            f"the last after {max(run.opening_delays) * 1e3:.0f} ms",
        )

    print("From a rule's match to a subscriber of the broker")
    print("Target: 50 ms at p99")
    alert = "CREATE RULE told AS SELECT epc FROM arrival WHERE SERIAL(epc) LIKE '{}' EMIT Alert;"
    light = Load(reads=200_000, tags=100, reads_per_tag=100, reads_per_second=10_000)
    measure("at 10,000 reads/s", light, alert.format("%"))
    heavy = Load(reads=20_000_000, tags=10_000, reads_per_tag=180, reads_per_second=1_000_000)
    measure("at a million reads/s, with EPCIS", heavy, EPCIS_RULES + alert.format("%00"))
    show_delays("baseline: sync, then publish", bare_delays(programs, count=1000, interval=0.01))


def outage(programs: Path) -> None:
    print("Emptying a full outbox into a broker")
    print("Target: in order, in constant memory, and close to the broker's own speed")
    for kind, count in (("epcis", 1_000_000), ("alert", 200_000)):
        run = drain(programs, count, kind)
        bare = bare_seconds(programs, run.publishes, run.size // run.publishes)
        pace = f"{count / run.seconds:,.0f} a second, in {run.publishes:,} publishes"
        show(f"{count:,} {kind} messages", f"{run.seconds:.1f} s: {pace}")
        show("baseline: a bare Paho loop", f"{bare:.1f} s for as many publishes and bytes")
        show("the agent's CPU time", f"{run.cpu:.1f} s")
        show("resident at the peak", f"{run.peak_memory / MEGA:.1f} MB")
    small = drain(programs, 50_000, "epcis")
    show("baseline: peak for 50,000 events", f"{small.peak_memory / MEGA:.1f} MB")
    drain(programs, 1_000_000, "epcis", check_order=True)
    show("a million events at a subscriber", "each once, in order")


def restart(programs: Path) -> None:
    print("Starting after a crash")
    print("Target: a few seconds with a million tags")
    for name, tags in (("a million tags present", 1_000_000), ("baseline: none", 0)):
        show(name, f"{restart_seconds(programs, tags):.2f} s")


def week(programs: Path) -> None:
    print("Seven days of virtual time, 100 new tags a minute, and a day of history")
    print("Target: flat. The baseline is day 3", flush=True)
    with tempfile.TemporaryDirectory(dir=programs) as folder:
        subprocess.run([programs / "endurance", "week", folder, "100"], check=True)


def tier(programs: Path) -> None:
    print("A site server with 200 simulated gateways, each sending 250 passes a second")
    run = merge(programs, gateways=200, events_a_second=250, seconds=20)
    show("merged, each counted once", f"{run.events:,} events in {run.seconds:.1f} s")
    show("server's CPU", f"{run.cpu / run.events * MEGA:.1f} us an event")
    show("baseline: replay of one file", f"{run.replay_cpu / run.events * MEGA:.1f} us an event")
    delay = f"median {statistics.median(run.delays):.2f} s, at most {max(run.delays):.2f} s"
    show("a window's end to its alert", delay)
    show("resident at the peak", f"{run.peak_memory / MEGA:.1f} MB")


def wear(programs: Path) -> None:
    print("Bytes sent to the disk for each EPCIS event, from its journal entry to its deletion")
    print("Target: nothing while idle")
    idle = 0
    loads = (1, 30, "10ms"), (100, 20, "10ms"), (5000, 10, "10ms"), (100, 20, "1s")
    for per_second, seconds, interval in loads:
        run = agent_wear(programs, per_second, seconds, interval)
        idle += run.while_idle
        show(f"{per_second:,} a second, interval {interval}", f"{run.per_event:,.0f}")
    show("the event itself", f"{run.event_size}")
    show("baseline: append and sync each", f"{bare_wear(programs, run.event_size):,.0f}")
    show(f"idle for {IDLE:g} s after each", f"{idle}")


def engine(programs: Path) -> None:
    subprocess.run([programs / "engine-bench"], check=True)


def workers(programs: Path) -> None:
    options = ["--workers", "--events", "400000", "--runs", "3"]
    subprocess.run([str(programs / "engine-bench"), *options], check=True)


def main() -> None:
    in_order = (
        throughput,
        memory,
        scaling,
        latency,
        outage,
        wear,
        restart,
        week,
        tier,
        engine,
        workers,
    )
    parts = {part.__name__: part for part in in_order}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the built programs")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    os.environ["EDGE_AGENT"] = str(arguments.programs / "edge-agent")
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments.programs.resolve())
            print(flush=True)


if __name__ == "__main__":
    main()
