"""`simulate`: a seeded recording with its truth, and the same warehouse served over LLRP."""

import json
import subprocess
import tomllib
from collections import Counter

import pytest

from system.agent import agent_program
from system.simulator import Simulator
from system.waiting import PATIENCE, wait_until

FILES = ("site.toml", "recording.jsonl", "truth.jsonl")


def run(*arguments):
    command = [agent_program(), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=4 * PATIENCE)


def record(folder, *options):
    done = run("simulate", "--out", folder, *options)
    assert done.returncode == 0, done.stderr
    return [(folder / name).read_text() for name in FILES]


def parsed(text, **wanted):
    lines = map(json.loads, text.splitlines())
    return [line for line in lines if wanted.items() <= line.items()]


def test_the_seed_alone_decides_what_happens(tmp_path):
    first, again, other = (
        record(tmp_path / name, "--scenario", "conveyor", "--duration", "10s", "--seed", seed)
        for name, seed in (("first", "7"), ("again", "7"), ("other", "8"))
    )
    assert first == again
    assert [mine == its for mine, its in zip(first, other)] == [True, False, False]


def test_the_truth_tells_what_the_recording_shows(tmp_path):
    site, recording, truth = record(tmp_path, "--scenario", "demo", "--contents")
    loads = parsed(truth, truth="load")
    assert sorted((load["situation"], load["direction"]) for load in loads) == [
        ("by_hand", "out"),
        ("put_away", None),
        ("receive", "in"),
        ("ship", "out"),
    ]
    reads = parsed(recording, stream="read")
    for load in loads:
        portal = tomllib.loads(site)["portals"][load["portal"]]
        antennas = [*portal.get("antennas", []), *portal.get("inside", [])]
        antennas += portal.get("outside", [])
        heard = {r["epc"] for r in reads if f"{r['reader']}:{r['antenna']}" in antennas}
        assert set() != set(load["epcs"]) - set(load["unread"]) <= heard

    [shipped] = parsed(truth, situation="ship")
    rows = [row for change in parsed(recording, stream="table") for row in change["rows"]]
    pallet, *cases = shipped["epcs"]
    assert [row["child"] for row in rows if row["parent"] == pallet] == cases


def test_a_recording_replays_against_its_own_site_file(tmp_path):
    _, _, truth = record(tmp_path, "--scenario", "conveyor", "--duration", "20s")
    done = run("replay", tmp_path / "site.toml", tmp_path / "recording.jsonl", "--show", "load")
    assert (done.returncode, done.stderr) == (0, "")
    passed = {epc for load in parsed(done.stdout) for epc in load["epcs"]}
    true = {epc for load in parsed(truth, truth="load") for epc in load["epcs"]}
    assert passed <= true and len(passed) > 0.8 * len(true)


def test_an_agent_hears_over_llrp_what_the_recording_holds(tmp_path, make_agent, cleanup):
    def tally(reads):
        return Counter((read["reader"], read["antenna"], read["epc"]) for read in reads)

    def heard():
        return tally(parsed(agent.output.rpartition("\n")[0], stream="read"))

    _, recording, _ = record(tmp_path / "recorded", "--scenario", "demo")
    reads = parsed(recording, stream="read")
    opening = tally(read for read in reads if read["time"] < "2026-03-02T08:00:02")
    assert len({reader for reader, _, _ in opening}) >= 3

    simulator = cleanup.enter_context(Simulator(tmp_path, "--scenario", "demo"))
    agent = make_agent(simulator.site.replace("[agent]\n", '[agent]\nforward = "read"\n'))
    agent.start()
    wait_until(lambda: opening <= heard(), "the reads of the first two seconds")
    assert agent.stop() == 0
    assert heard() <= tally(reads)


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--scenario dok --out {}", "did you mean 'dock'?"),
        ("--duration 5 --out {}", "give a duration such as 30s"),
        ("--out {} --listen 127.0.0.1:0", "not both"),
        ("--contents", "--contents needs --out"),
        ("--out {}/file/folder", "cannot make"),
    ],
)
def test_wrong_options_are_refused(tmp_path, options, cause):
    (tmp_path / "file").touch()
    done = run("simulate", *(word.format(tmp_path) for word in options.split()))
    assert done.returncode != 0
    assert cause in done.stderr


def test_a_port_that_is_taken_is_named(reader):
    done = run("simulate", "--scenario", "bench", "--listen", reader.address)
    assert done.returncode == 1
    assert reader.address in done.stderr and "in use" in done.stderr
