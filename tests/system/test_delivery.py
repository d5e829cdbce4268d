"""The promise, against real processes: what is committed arrives, in order, under one id."""

import random
import time
from pathlib import Path

import pytest

from system.broker import Broker
from system.subscriber import Subscriber
from system.uplink_site import (
    EVENT_FOR_EACH_READ,
    committed,
    first_deliveries,
    outbox,
    read_tags,
    site,
    wait_until_committed,
)
from system.waiting import wait_until


@pytest.fixture
def agent(make_agent, broker, reader):
    return make_agent(site(broker.url, reader), EVENT_FOR_EACH_READ)


def arrived(subscriber, count):
    wait_until(lambda: len(first_deliveries(subscriber.events())) >= count, f"{count} events")
    return first_deliveries(subscriber.events())


def states(subscriber):
    return [message.json["state"] for message in subscriber.messages("status")]


def wait_for_state(subscriber, state):
    wait_until(lambda: states(subscriber)[-1:] == [state], f"the status {state}")


def test_a_backlog_from_before_the_broker_was_up_survives_a_restart(
    agent, broker, reader, subscriber
):
    broker.stop()
    agent.start()
    read_tags(reader, range(3000))
    wait_until_committed(agent, 3000)
    assert agent.stop() == 0
    stored = outbox(agent)

    agent.start()
    agent.wait_for_log("will keep trying")
    broker.start()
    assert arrived(subscriber, 3000) == list(range(3000))
    assert subscriber.events() == stored
    documents = subscriber.messages("epcis")
    assert {(message.topic, message.qos) for message in documents} == {("edge/dock/epcis/seen", 1)}
    assert len(documents) < 100
    wait_until(lambda: not outbox(agent), "the outbox to be emptied")


def test_an_outage_in_mid_run_loses_nothing(agent, broker, reader, subscriber):
    agent.start()
    read_tags(reader, range(100))
    arrived(subscriber, 100)
    broker.stop()
    read_tags(reader, range(100, 200))
    wait_until_committed(agent, 200)
    broker.start()
    read_tags(reader, range(200, 300))
    assert arrived(subscriber, 300) == list(range(300))


def test_killing_the_broker_with_messages_on_the_way_loses_nothing(
    agent, broker, reader, subscriber
):
    # An orderly stop saves the subscriber's session, for the broker to find after each kill.
    broker.stop()
    broker.start()
    agent.start()
    for done in range(0, 1000, 500):
        read_tags(reader, range(done, done + 250))
        arrived(subscriber, done + 250)
        broker.freeze()
        read_tags(reader, range(done + 250, done + 500))
        wait_until_committed(agent, done + 500)
        broker.kill()
        broker.start()
    assert arrived(subscriber, 1000) == list(range(1000))


def test_killing_the_agent_under_load_loses_nothing_that_was_committed(agent, reader, subscriber):
    draw = random.Random(1)
    serial = 0
    for _ in range(6):
        agent.start()
        agent.wait_for_log("connected to mqtt")
        target = committed(agent) + draw.randrange(100, 1000)
        while committed(agent) < target:
            read_tags(reader, range(serial, serial + 20))
            serial += 20
            time.sleep(0.005)
        agent.kill()
        wait_until(lambda: not reader.reading, "the agent to stop the reader")

    agent.start()
    agent.wait_for_log("connected to mqtt")
    serials = arrived(subscriber, committed(agent))
    assert len(serials) == committed(agent)
    assert serials == sorted(set(serials))


def test_a_frozen_broker_is_noticed_and_delivery_resumes(make_agent, broker, reader, subscriber):
    agent = make_agent(site(broker.url, reader, 'keepalive = "1s"'), EVENT_FOR_EACH_READ)
    agent.start()
    wait_for_state(subscriber, "up")
    broker.freeze()
    read_tags(reader, range(50))
    agent.wait_for_log("connection lost")
    broker.thaw()
    read_tags(reader, range(50, 100))
    assert arrived(subscriber, 100) == list(range(100))


def test_a_dead_uplink_holds_up_no_other(make_agent, broker, reader, subscriber, cleanup, tmp_path):
    cloud = cleanup.enter_context(Broker(tmp_path / "cloud"))
    cloud_subscriber = cleanup.enter_context(Subscriber(cloud))
    cloud.stop()
    second = f'[uplinks.cloud]\ntype = "mqtt"\nurl = "{cloud.url}"'
    agent = make_agent(site(broker.url, reader, second), EVENT_FOR_EACH_READ)
    agent.start()
    read_tags(reader, range(200))
    assert arrived(subscriber, 200) == list(range(200))
    assert len(outbox(agent)) == 200
    cloud.start()
    arrived(cloud_subscriber, 200)
    assert cloud_subscriber.events() == subscriber.events()


def test_the_status_is_retained_and_follows_a_stop_and_a_kill(agent, broker, subscriber):
    def retained():
        with Subscriber(broker) as latecomer:
            message = latecomer.wait_for("status")[0]
        assert (message.topic, message.retained) == ("edge/dock/status", True)
        return message.json

    agent.start()
    wait_for_state(subscriber, "up")
    assert retained()["state"] == "up"
    wait_until(lambda: all(it["connected"] for it in retained()["uplinks"].values()), "the link")
    assert retained()["clock"] == {"set": True, "stepped": 0}
    assert agent.stop() == 0
    wait_for_state(subscriber, "down")
    assert retained()["state"] == "down"
    assert "version" in retained()

    agent.start()
    wait_for_state(subscriber, "up")
    agent.kill()
    wait_for_state(subscriber, "down")
    assert retained() == {"state": "down"}


def test_an_idle_agent_writes_nothing(agent, reader, subscriber, tmp_path):
    def files():
        paths = Path(tmp_path, "state").glob("store.db*")
        return {path.name: path.stat().st_mtime_ns for path in paths if "shm" not in path.name}

    agent.start()
    read_tags(reader, range(10))
    arrived(subscriber, 10)
    wait_until(lambda: not outbox(agent), "the outbox to be emptied")
    before = files()
    time.sleep(2.5)
    assert set(before) == {"store.db", "store.db-wal"}
    assert files() == before


def test_a_second_agent_and_another_id_are_refused(agent, make_agent, broker, reader, subscriber):
    agent.start()
    wait_for_state(subscriber, "up")
    second = make_agent(site(broker.url), EVENT_FOR_EACH_READ, name="second")
    second.start()
    assert second.wait() != 0
    assert "another agent is running on this data_dir" in second.log
    read_tags(reader, range(5))
    assert arrived(subscriber, 5) == list(range(5))
    assert "down" not in states(subscriber)

    agent.stop()
    renamed = make_agent(site(broker.url).replace('"dock"', '"yard"'), name="renamed")
    renamed.start()
    assert renamed.wait() != 0
    assert "the store belongs to agent 'dock', not 'yard'" in renamed.log
