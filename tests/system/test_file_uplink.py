"""The file uplink, and several uplinks that each take their own messages."""

import json
import shutil

import pytest

from system.agent import run_agent
from system.repository import Reply, Repository
from system.uplink_site import (
    EVENT_FOR_EACH_READ,
    committed,
    first_deliveries,
    outbox,
    read_tags,
    site_with,
    wait_until_committed,
)
from system.waiting import wait_until

FILE = '[uplinks.log]\ntype = "file"\nfolder = "out/log"\n'
RULES = f"""{EVENT_FOR_EACH_READ}
CREATE RULE odd AS SELECT epc FROM read WHERE antenna = 2 EMIT Alert;
CREATE RULE quiet AS SELECT epc, antenna FROM read WHERE antenna = 3;
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "out/log"


def finished(folder):
    return sorted(folder.glob("*.jsonl"))


def lines_in(files):
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def serials_in(files):
    return first_deliveries(line["event"] for line in lines_in(files))


def wait_until_delivered(agent, count):
    wait_until_committed(agent, count)
    wait_until(lambda: not outbox(agent), "the outbox to be emptied")


def test_files_roll_and_their_names_sort_in_order(make_agent, reader, folder):
    agent = make_agent(site_with(FILE + 'roll_size = "8KB"', reader), RULES)
    agent.start()
    read_tags(reader, range(300))
    wait_until_delivered(agent, 300)
    assert len(list(folder.glob(".dock.log.*.jsonl.part"))) == 1
    assert agent.stop() == 0
    files = finished(folder)
    assert sorted(folder.iterdir()) == files
    assert len(files) > 5 and max(file.stat().st_size for file in files) <= 8192
    assert serials_in(files) == list(range(300)) and len(lines_in(files)) == 300


def test_a_file_is_finished_by_age(make_agent, reader, folder):
    make_agent(site_with(FILE + 'roll_after = "100ms"', reader), RULES).start()
    read_tags(reader, [7])
    wait_until(lambda: finished(folder), "a finished file")
    assert serials_in(finished(folder)) == [7]


@pytest.mark.parametrize("tail", [b'{"stream":"epc', b'{"str' + bytes(4096) + b'1"}}\n'], ids=len)
def test_what_a_crash_tore_is_mended(tail, make_agent, reader, folder):
    agent = make_agent(site_with(FILE, reader), RULES)
    agent.start()
    read_tags(reader, range(20))
    wait_until_delivered(agent, 20)
    read_tags(reader, range(20, 40))
    wait_until_committed(agent, 40)
    agent.kill()
    [unfinished] = folder.iterdir()
    unfinished.write_bytes(unfinished.read_bytes() + tail)
    agent.start()
    agent.wait_for_log("connected to")
    wait_until_delivered(agent, committed(agent))
    assert agent.stop() == 0
    assert sorted(folder.iterdir()) == finished(folder)
    assert serials_in(finished(folder)) == list(range(40))


@pytest.mark.parametrize("bound, most_files", [("max_files = 3", 3), ('max_size = "16KB"', 4)])
def test_only_its_own_oldest_files_make_way(bound, most_files, make_agent, reader, folder):
    folder.mkdir(parents=True)
    stranger = folder / "dock.log.notes.txt"
    stranger.write_text("mine")
    agent = make_agent(site_with(f'{FILE}roll_size = "4KB"\n{bound}', reader), RULES)
    agent.start()
    read_tags(reader, range(300))
    wait_until_delivered(agent, 300)
    agent.stop()
    serials = serials_in(finished(folder))
    assert serials == list(range(serials[0], 300))
    assert len(finished(folder)) == most_files and stranger.exists()


def test_a_full_folder_may_wait_for_its_reader(make_agent, reader, folder):
    keys = 'roll_size = "4KB"\nmax_files = 2\nwhen_full = "wait"'
    agent = make_agent(site_with(FILE + keys, reader), RULES)
    agent.start()
    read_tags(reader, range(50))
    agent.wait_for_log("until files are taken away")
    assert len(finished(folder)) == 2
    taken = serials_in(finished(folder))
    for file in finished(folder):
        file.unlink()
    wait_until_delivered(agent, 50)
    agent.stop()
    assert taken + serials_in(finished(folder)) == list(range(50))


def test_nothing_is_written_to_a_file_that_was_deleted(make_agent, reader, folder):
    agent = make_agent(site_with(FILE, reader), RULES)
    agent.start()
    read_tags(reader, [1])
    wait_until_delivered(agent, 1)
    shutil.rmtree(folder)
    read_tags(reader, [2])
    wait_until_delivered(agent, 2)
    agent.stop()
    assert serials_in(finished(folder)) == [2]


def test_a_forwarded_stream_is_a_recording(make_agent, reader, folder):
    site = site_with(FILE + 'kinds = "stream"', reader, 'forward = ["read"]')
    agent = make_agent(site, RULES)
    agent.start()
    read_tags(reader, range(5))
    wait_until_delivered(agent, 10)
    agent.stop()
    replayed = run_agent("replay", agent.site, *finished(folder), "--show", "epcis")
    assert replayed.returncode == 0, replayed.stderr
    events = [json.loads(line)["event"] for line in replayed.stdout.splitlines()]
    assert first_deliveries(events) == list(range(5))


def test_each_uplink_takes_its_own_and_a_dead_one_counts_only_those(
    make_agent, reader, broker, subscriber, folder, cleanup
):
    repository = cleanup.enter_context(Repository())
    repository.interfere = lambda _: Reply(503, "down for repairs")
    uplinks = f"""{FILE}rules = ["Odd", "quiet"]
        [uplinks.gs1]
        type = "epcis"
        url = "{repository.url}"
        [uplinks.plant]
        type = "mqtt"
        url = "{broker.url}"
        kinds = ["alert"]"""
    agent = make_agent(site_with(uplinks, reader, 'forward = ["quiet"]'), RULES)
    agent.start()
    for antenna, count in ((1, 30), (2, 20), (3, 10)):
        read_tags(reader, range(count), antenna)

    def figures():
        states = subscriber.wait_for("status")[-1].json.get("uplinks", {})
        return {name: (it["type"], it["delivered"], it["backlog"]) for name, it in states.items()}

    wanted = {"gs1": ("epcis", 0, 30), "log": ("file", 30, 0), "plant": ("mqtt", 20, 0)}
    wait_until(lambda: figures() == wanted, "the status")
    dead = subscriber.messages("status")[-1].json["uplinks"]["gs1"]
    assert not dead["connected"] and "down for repairs" in dead["last_error"]
    assert {message.kind for message in subscriber.messages()} == {"status", "alert"}

    repository.interfere = lambda _: None
    wait_until_delivered(agent, 60)
    agent.stop()
    assert first_deliveries(repository.stored) == list(range(30))
    assert [line["stream"] for line in lines_in(finished(folder))] == ["alert"] * 20 + [
        "quiet"
    ] * 10


def test_check_refuses_an_unknown_rule_and_makes_no_folder(make_agent, folder):
    result = run_agent("check", make_agent(site_with(FILE + 'rules = ["sen"]'), RULES).site)
    assert result.returncode != 0
    assert "no rule or forwarded stream 'sen'; did you mean 'seen'?" in result.stderr
    assert run_agent("check", make_agent(site_with(FILE), RULES).site).returncode == 0
    assert not folder.exists()
