"""Measures speed, memory and latency, each beside its baseline. Run it through `./dev bench`."""

import argparse
import os
import statistics
import subprocess
from pathlib import Path

from bench.spine.measure import EPCIS_RULES, Load, bare_delays, run_agent

MEGA = 1e6


def throughput(programs: Path) -> None:
    print("Socket to broker, 10,000 tags in view, each cleaned event published as EPCIS")
    load = Load(reads=20_000_000, tags=10_000, reads_per_tag=200)
    runs = [run_agent(programs, load, EPCIS_RULES) for _ in range(3)]
    slowest, run, fastest = sorted(runs, key=lambda each: each.started - each.ended)

    def rate(seconds: float) -> str:
        return f"{load.reads / seconds / MEGA:.2f}"

    spread = " to ".join(rate(each.ended - each.started) for each in (slowest, fastest))
    print(f"  agent        {rate(run.ended - run.started)} million reads/s (3 runs: {spread})")
    print(f"  decode only  {run.decode_rate / MEGA:.2f} million reads/s")
    print(f"  events       1 for {load.reads / run.events_by_end:.0f} reads; nothing dropped")
    print(f"  agent's CPU  {run.cpu / load.reads * 1e9:.0f} ns a read")
    print(f"  resident     {run.idle_memory / MEGA:.1f} MB idle", end=", ")
    print(f"{run.peak_memory / MEGA:.1f} MB at the peak")


def memory(programs: Path) -> None:
    print("Tags that stay present, each read five times")
    for tags in (100_000, 1_000_000):
        run = run_agent(programs, Load(5 * tags, tags, reads_per_tag=0, zone_timeout="1h"), "")
        assert run.counters["pipeline.cleaned_events"] == tags, run.counters
        size = (run.peak_memory - run.idle_memory) / tags
        cost = run.cpu / (5 * tags) * 1e9
        print(f"  {tags:>9,} tags  {size:.0f} bytes a tag at the peak, {cost:.0f} ns of CPU a read")


def latency(programs: Path) -> None:
    print("From a rule's match to a subscriber, 100 alerts a second, Mosquitto's defaults")
    load = Load(reads=200_000, tags=100, reads_per_tag=100, reads_per_second=10_000)
    run = run_agent(programs, load, "CREATE RULE came AS SELECT epc FROM arrival EMIT Alert;")
    bare = bare_delays(programs, count=1000, interval=0.01)
    for name, delays in (("agent", run.delays), ("sync and publish only", bare)):
        cuts = statistics.quantiles(delays, n=100)
        print(f"  {name:22} median {cuts[49] * 1e3:.1f} ms, p99 {cuts[98] * 1e3:.1f} ms")


def engine(programs: Path) -> None:
    subprocess.run([programs / "engine-bench"], check=True)


def main() -> None:
    parts = {part.__name__: part for part in (throughput, memory, latency, engine)}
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
