"""`record` against scripted readers, and `replay` of what it wrote."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager
from datetime import datetime

import pytest

from system import fake_reader as llrp
from system.agent import agent_program
from system.fake_reader import FakeReader
from system.waiting import PATIENCE, wait_until

CASE, PALLET, LONG = "3074257BF7194E4000001A85", "3174257BF4499602D2000000", "E2" * 18
YEAR_2000 = 946_684_800


def write_site(folder, **readers):
    site = '[agent]\nid = "dc1"\nmax_delay = "50ms"\n'
    for name, reader in readers.items():
        site += f'[readers.{name}]\ndriver = "llrp"\naddress = "{reader.address}"\n'
        site += f'[zones.by-{name}]\nantennas = ["{name}:1", "{name}:2"]\n'
    (folder / "site.toml").write_text(site)
    return folder / "site.toml"


def command(*arguments, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(
        [agent_program(), *arguments],
        stderr=subprocess.PIPE,
        text=True,
        timeout=PATIENCE,
        **options,
    )


@contextmanager
def recording(site, stop=signal.SIGINT):
    """Records for the length of the block. The log is kept beside the recording."""
    path = site.with_name("day.jsonl")
    with open(path.with_suffix(".log"), "w") as log:
        run = subprocess.Popen([agent_program(), "record", site, "--out", path], stderr=log)
    try:
        wait_until(path.exists, "the recording to begin")
        yield path
        run.send_signal(stop)
        assert run.wait(PATIENCE) == (-stop if stop == signal.SIGKILL else 0)
    finally:
        run.kill()
        run.wait()


def wait_for(path, text, count=1):
    wait_until(lambda: path.read_text().count(text) >= count, f"{text} in the recording")


def lines(text, stream=None):
    return [it for it in map(json.loads, text.splitlines()) if stream in (None, it["stream"])]


def seconds(line):
    return datetime.fromisoformat(line["time"]).timestamp()


def test_a_recording_of_two_readers_replays(tmp_path, cleanup):
    at_dock = llrp.report(llrp.tag(CASE, rssi=-61), llrp.tag(LONG, antenna=2))
    dock = cleanup.enter_context(FakeReader(at_dock + llrp.gpi_event(2, True)))
    rack = cleanup.enter_context(FakeReader(llrp.report(llrp.tag(PALLET))))
    site = write_site(tmp_path, dock=dock, rack=rack)
    with recording(site) as path:
        for text in (CASE, LONG, PALLET, '"input"'):
            wait_for(path, text)
    assert not dock.reading and not rack.reading

    recorded = path.read_text()
    assert (lines(recorded)[0]["event"], lines(recorded)[-1]["event"]) == ("start", "stop")
    reads = lines(recorded, "read")
    assert sorted((it["epc"], it["reader"], it["antenna"], it["rssi"]) for it in reads) == [
        (CASE, "dock", 1, -61),
        (PALLET, "rack", 1, -55),
        (LONG, "dock", 2, -55),
    ]

    replayed = command("replay", site, path, "--show", "read,input,arrival")
    assert (replayed.returncode, replayed.stderr) == (0, "")
    for stream, fields in [("read", ("epc", "reader", "rssi")), ("input", ("port", "state"))]:
        before, after = (
            sorted([it[field] for field in fields] for it in lines(text, stream))
            for text in (recorded, replayed.stdout)
        )
        assert before == after != []
    arrivals = [(it["epc"], it["zone"]) for it in lines(replayed.stdout, "arrival")]
    assert sorted(arrivals) == [(CASE, "by-dock"), (PALLET, "by-rack"), (LONG, "by-dock")]


def test_an_unset_clock_is_recorded_on_the_gateways_with_its_spacing(tmp_path):
    began = time.time()
    tags = llrp.tag(CASE, at=YEAR_2000), llrp.tag(PALLET, at=YEAR_2000 + 0.125)
    with FakeReader(llrp.report(*tags)) as reader:
        with recording(write_site(tmp_path, dock=reader), signal.SIGTERM) as path:
            wait_for(path, PALLET)
    first, second = map(seconds, lines(path.read_text(), "read"))
    assert began - 1 < second < time.time() + 1
    assert second - first == pytest.approx(0.125, abs=0.002)


def test_an_outage_is_recorded_and_recording_goes_on(tmp_path, reader):
    with recording(write_site(tmp_path, dock=reader)) as path:
        for count, epc in enumerate((CASE, PALLET), 1):
            wait_for(path, '"up"', count)
            reader.send(llrp.report(llrp.tag(epc)))
            wait_for(path, epc)
            if epc == CASE:
                reader.hang_up()
    story = [it.get("state") or it.get("epc") or it["event"] for it in lines(path.read_text())]
    assert story == ["start", "up", CASE, "down", "up", PALLET, "stop"]


def test_a_bad_frame_is_placed_and_counted_and_its_neighbours_are_recorded(tmp_path):
    greeting, first = llrp.connect_event(), llrp.report(llrp.tag(CASE))
    frames = first + llrp.report(llrp.tag(LONG))[:-9] + llrp.report(llrp.tag(PALLET))
    with FakeReader(frames, answers=False, greeting=greeting) as reader:
        with recording(write_site(tmp_path, dock=reader)) as path:
            wait_for(path, PALLET)
    assert [it["epc"] for it in lines(path.read_text(), "read")] == [CASE, PALLET]
    log = path.with_suffix(".log").read_text()
    assert f"reader dock: dropped at byte {len(greeting + first)} of the connection" in log
    assert "recorded 2 reads" in log and "readers.dropped.bad_frame: 1\n" in log


def test_a_recording_that_was_killed_replays(tmp_path):
    with FakeReader(llrp.report(llrp.tag(CASE))) as reader:
        site = write_site(tmp_path, dock=reader)
        with recording(site, signal.SIGKILL) as path:
            wait_for(path, CASE)
    replayed = command("replay", site, path, "--show", "arrival")
    assert [it["epc"] for it in lines(replayed.stdout)] == [CASE]


def test_it_writes_to_standard_output_and_ends_by_itself(tmp_path):
    with FakeReader(llrp.report(llrp.tag(CASE))) as reader:
        result = command("record", write_site(tmp_path, dock=reader), "--duration", "3s")
    assert result.returncode == 0
    assert [it["epc"] for it in lines(result.stdout, "read")] == [CASE]


def test_a_file_that_exists_is_kept_and_the_reader_is_left_alone(tmp_path, reader):
    kept = tmp_path / "monday.jsonl"
    kept.write_text("precious")
    result = command("record", write_site(tmp_path, dock=reader), "--out", kept)
    assert (result.returncode, result.stderr) == (1, f"{kept}: File exists\n")
    assert (kept.read_text(), reader.connections) == ("precious", 0)


def test_it_fails_and_leaves_no_file_when_no_reader_answers(tmp_path):
    with FakeReader() as gone:
        site = write_site(tmp_path, dock=gone)
    result = command("record", site, "--duration", "1s", "--out", tmp_path / "day.jsonl")
    assert result.returncode == 1 and "no reader could be reached" in result.stderr
    assert not (tmp_path / "day.jsonl").exists()


def test_a_site_without_readers_is_refused(tmp_path):
    result = command("record", write_site(tmp_path), "--out", tmp_path / "day.jsonl")
    assert result.returncode == 1 and "there are no [readers]" in result.stderr
    assert not (tmp_path / "day.jsonl").exists()


def test_a_full_disk_ends_it_with_the_cause(tmp_path, reader):
    with open("/dev/full", "w") as full:
        result = command("record", write_site(tmp_path, dock=reader), stdout=full)
    assert result.returncode == 1
    assert result.stderr.endswith("No space left on device\n")
