"""What a restarted agent, and `query`, find in the store."""

import json
from datetime import datetime, timezone
from glob import glob

from system.agent import run_agent
from system.fake_reader import gpi_event
from system.uplink_site import outbox, site, wait_until_committed
from system.waiting import wait_until

PRESSED = "CREATE RULE pressed AS SELECT port FROM input EMIT Alert;"


def press(agent, reader, port, committed):
    reader.wait_until_reading()
    reader.send(gpi_event(port, True))
    wait_until_committed(agent, committed)


def query(agent, *arguments):
    done = run_agent("query", agent.site, *arguments)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_query_reads_a_running_a_killed_and_a_stopped_agent(make_agent, broker, reader):
    agent = make_agent(site(broker.url, reader), PRESSED)
    agent.start()
    press(agent, reader, 1, 1)
    press(agent, reader, 2, 2)
    ports = "SELECT port FROM input"
    rows = query(agent, ports, "--since", "24h")
    assert [row["port"] for row in rows] == [1, 2]
    agent.kill()
    assert query(agent, ports) == rows
    agent.start()
    agent.wait_for_log("started")
    assert agent.stop() == 0
    assert query(agent, ports, "--limit", "1") == rows[:1]
    assert query(agent, ports, "--since", rows[1]["time"]) == rows[1:]
    assert query(agent, ports, "--until", rows[0]["time"]) == rows[:1]


def test_query_names_the_cause_of_a_refusal(make_agent):
    agent = make_agent('agent.id = "gw"')
    for arguments, cause in (
        (["SELECT epc FROM arrival"], "the agent has not run there"),
        (["SELECT epc FROM arival"], "query:1:17: "),
        (["SELECT epc FROM arrival", "--since", "yesterday"], "neither an age such as 24h"),
    ):
        done = run_agent("query", agent.site, *arguments)
        assert done.returncode != 0 and cause in done.stderr


def test_a_restart_reloads_a_table_file_only_if_it_changed(
    make_agent, broker, subscriber, reader, tmp_path
):
    rules = """CREATE TABLE door (port INTEGER PRIMARY KEY, name TEXT) FROM 'door.csv';
        CREATE RULE named AS SELECT name FROM input i JOIN door d ON d.port = i.port EMIT Alert;"""
    (tmp_path / "door.csv").write_text("port,name\n1,filed\n")
    agent = make_agent(site(broker.url, reader), rules)
    agent.start()
    subscriber.wait_for("status")
    change = {"id": 1, "op": "upsert", "rows": [{"port": 1, "name": "sent"}]}
    subscriber.publish("edge/dock/table/door", json.dumps(change))
    subscriber.wait_for("ack")

    for name in ("sent", "refiled"):
        agent.kill()
        wait_until(lambda: not reader.reading, "the reader to notice")
        if name == "refiled":
            (tmp_path / "door.csv").write_text("port,name\n1,refiled\n")
        agent.start()
        reader.wait_until_reading()
        reader.send(gpi_event(1, True))
        wait_until(
            lambda: any(it.json["data"]["name"] == name for it in subscriber.messages("alert")),
            name,
        )


def test_a_boot_in_1970_fires_nothing_and_its_messages_are_corrected(
    make_agent, broker, reader, tmp_path
):
    late = """CREATE RULE late AS SELECT a.port FROM SEQ(input a, NOT input b) WITHIN 1 HOUR
        WHERE b.port = 9 EMIT Alert;"""
    agent = make_agent(site(broker.url, reader), PRESSED + late)
    broker.stop()
    agent.start()
    press(agent, reader, 1, 1)
    agent.kill()
    wait_until(lambda: not reader.reading, "the reader to notice")

    clock = tmp_path / "clock"
    clock.write_text(f"-{int(datetime.now().timestamp()) - 86400}")
    agent.environment = {
        "LD_PRELOAD": glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
        "FAKETIME_TIMESTAMP_FILE": str(clock),
        "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        # The sanitizer's allocator must not read the clock, as libfaketime allocates to tell it.
        "ASAN_OPTIONS": "verify_asan_link_order=0:allocator_release_to_os_interval_ms=-1",
    }
    agent.start()
    press(agent, reader, 2, 2)
    marked = outbox(agent)[1]
    assert marked["clock_unset"] and marked["time"].startswith("1970-01-02")

    (tmp_path / "set").write_text("+0")
    (tmp_path / "set").replace(clock)
    wait_until(lambda: "clock_unset" not in outbox(agent)[1], "the correction")
    press(agent, reader, 3, 3)
    _, corrected, _ = alerts = outbox(agent)
    assert corrected["id"] == marked["id"]
    times = [datetime.fromisoformat(alert["time"]) for alert in alerts]
    assert times == sorted(times) and times[-1] <= datetime.now(timezone.utc)
    assert [row["time"] for row in query(agent, "SELECT port FROM input")] == [
        alert["time"] for alert in alerts
    ]
