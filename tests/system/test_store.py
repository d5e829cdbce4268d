"""A real agent on a store that is damaged, not its own, at its cap or on a full disk."""

import sqlite3
from contextlib import closing

import pytest

from system.agent import run_agent
from system.small_disk import small_disk
from system.uplink_site import (
    EVENT_FOR_EACH_READ,
    first_deliveries,
    read_tags,
    site,
    wait_until_committed,
)
from system.waiting import wait_until

QUEUED = 200


@pytest.fixture
def agent(make_agent, broker, reader, subscriber):
    """Not started, and its broker is down."""
    broker.stop()
    return make_agent(site(broker.url, reader), EVENT_FOR_EACH_READ)


@pytest.fixture
def queued(agent, reader):
    agent.start()
    read_tags(reader, range(QUEUED))
    wait_until_committed(agent, QUEUED)
    return agent


@pytest.fixture
def store(tmp_path):
    return tmp_path / "state/store.db"


def overwrite(file, offset, content):
    with open(file, "r+b") as opened:
        opened.seek(offset)
        opened.write(content)


def spoil_event(file, serial):
    overwrite(file, file.read_bytes().rindex(f'.{serial}"]'.encode()), b"#")


def restart(agent, reader):
    """So that the next reads go to the new process."""
    connections = reader.connections
    agent.start()
    wait_until(lambda: reader.connections > connections, "the agent to connect")


def arrived_up_to(subscriber, serial):
    wait_until(lambda: serial in first_deliveries(subscriber.events()), f"event {serial}")
    return first_deliveries(subscriber.events())


@pytest.mark.parametrize(
    "damage, saved",
    [
        (lambda store: overwrite(store, 0, b"x" * 4096), QUEUED),
        (lambda store: store.write_bytes(b""), 0),
        (lambda store: store.write_bytes(b"garbage\n" * 5000), 0),
    ],
    ids=["first page", "empty", "garbage"],
)
def test_a_damaged_store_is_moved_aside(damage, saved, queued, store, reader, broker, subscriber):
    queued.stop()
    damage(store)
    damaged = store.read_bytes()
    broker.start()
    restart(queued, reader)
    queued.wait_for_log(f"is kept as damaged.db; saved: {saved} undelivered")
    read_tags(reader, [QUEUED])
    assert arrived_up_to(subscriber, QUEUED) == [*range(saved), QUEUED]
    assert store.with_name("damaged.db").read_bytes() == damaged
    assert f"saved: {saved} undelivered" in store.with_name("repairs.log").read_text()


def test_a_damaged_log_does_not_take_the_backlog(queued, store, broker, subscriber):
    queued.kill()
    overwrite(store.with_name("store.db-wal"), 0, b"x" * 32)
    broker.start()
    queued.start()
    assert arrived_up_to(subscriber, QUEUED - 1) == list(range(QUEUED))
    assert "the header of its log is wrong" in queued.log


def test_damage_found_while_running_costs_one_event(queued, store, reader, broker, subscriber):
    queued.stop()
    spoil_event(store, 100)
    restart(queued, reader)
    read_tags(reader, [QUEUED])
    wait_until_committed(queued, QUEUED + 1)
    assert "damaged" not in queued.log
    broker.start()
    assert arrived_up_to(subscriber, QUEUED) == [n for n in range(QUEUED + 1) if n != 100]
    assert "1 undelivered are missing" in queued.log


@pytest.mark.parametrize("stopped", [False, True], ids=["running", "stopped"])
def test_damage_that_only_an_operator_meets_can_be_repaired(stopped, queued, store):
    queued.stop()
    spoil_event(store, 100)
    if not stopped:
        queued.start()
        queued.wait_for_log("started")
    assert "repair` saves what can be read" in run_agent("outbox", queued.site).stderr
    assert "saved: 199 undelivered" in run_agent("outbox", queued.site, "repair").stdout
    assert "199 for plant" in run_agent("outbox", queued.site).stdout
    assert run_agent("outbox", queued.site, "repair").stdout == "the store is sound\n"


def test_a_store_that_is_not_this_agents_is_refused_untouched(queued, make_agent, store):
    def check_refused(agent, cause):
        files = [file for file in store.parent.iterdir() if "shm" not in file.name]
        before = [file.read_bytes() for file in files]
        result = run_agent("run", agent.site)
        assert result.returncode == 1
        assert cause in result.stderr
        assert [file.read_bytes() for file in files] == before

    queued.kill()
    check_refused(make_agent('agent.id = "yard"', name="yard"), "belongs to agent 'dock', not")
    with closing(sqlite3.connect(store)) as newer:
        newer.execute("PRAGMA user_version = 99")
    check_refused(make_agent('agent.id = "dock"', name="older"), "the store has format 99")


def test_at_the_cap_the_oldest_go_after_a_warning(make_agent, broker, reader, subscriber):
    broker.stop()
    agent = make_agent(site(broker.url, reader, '[store]\nmax_size = "1MB"'), EVENT_FOR_EACH_READ)
    agent.start()
    for first in range(0, 4000, 200):
        read_tags(reader, range(first, first + 200))
        wait_until_committed(agent, first + 200)
    assert 0 < agent.log.find("% full; at 100%") < agent.log.find("have been dropped")
    broker.start()
    kept = arrived_up_to(subscriber, 3999)
    assert kept == list(range(kept[0], 4000))

    def dropped():
        return subscriber.wait_for("status")[-1].json.get("counters", {}).get("store.dropped.full")

    agent.stop()
    wait_until(lambda: dropped() == kept[0], "each dropped event to be counted")


@pytest.fixture
def disk(agent, store, cleanup):
    disk = cleanup.enter_context(small_disk(store.parent, "32m"))
    agent.prefix = disk.entry
    return disk


def test_a_full_disk_is_reported_and_ends_by_itself(agent, disk, reader, broker, subscriber):
    agent.start()
    agent.wait_for_log("started")
    disk.fill()
    read_tags(reader, range(QUEUED))
    agent.wait_for_log("the disk is full")
    # Whatever room the agent has freed is taken as well.
    disk.fill()
    broker.start()
    assert arrived_up_to(subscriber, QUEUED - 1) == list(range(QUEUED))

    broker.stop()
    for first in range(QUEUED, 5000, 200):
        read_tags(reader, range(first, first + 200))
    agent.wait_for_log("cannot write, and will keep trying")
    disk.empty()
    agent.wait_for_log("the disk has room again")
    broker.start()
    assert arrived_up_to(subscriber, 4999) == list(range(5000))
    assert "damaged" not in agent.log


@pytest.mark.parametrize("damaged", [False, True], ids=["no store", "damaged store"])
def test_the_agent_starts_on_a_full_disk(damaged, agent, disk, reader, broker, subscriber):
    if damaged:
        disk.path("store.db").write_bytes(b"garbage\n" * 5000)
    disk.fill()
    broker.start()
    agent.start()
    agent.wait_for_log("the disk is full")
    read_tags(reader, range(10))
    disk.empty()
    assert arrived_up_to(subscriber, 9) == list(range(10))
    agent.wait_for_log("the disk has room again")
    assert ("is kept as damaged.db" in agent.log) == damaged
