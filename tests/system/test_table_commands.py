"""Tables sent down on `table/<name>`, through a real Mosquitto."""

import json

import pytest

from system.broker import Broker
from system.subscriber import Subscriber
from system.uplink_site import read_tags, site
from system.waiting import wait_until

RULES = """
CREATE TABLE manifest (epc EPC PRIMARY KEY, door TEXT);
CREATE RULE told AS SELECT m.door FROM read r LEFT JOIN manifest m ON m.epc = r.epc EMIT Alert;
"""
TOPIC = "edge/dock/table/manifest"


def command(id, door, op="upsert"):
    rows = [{"epc": "urn:epc:id:sgtin:0614141.812345.1", "door": door}]
    return json.dumps({"id": id, "op": op, "rows": rows})


def acks(subscriber, count):
    return [message.json for message in subscriber.wait_for("ack", count)]


def door_now(reader, subscriber):
    before = len(subscriber.messages("alert"))
    read_tags(reader, [1])
    return subscriber.wait_for("alert", before + 1)[-1].json["data"].get("door")


@pytest.fixture
def start(make_agent, broker, reader):
    def start_agent(keys=""):
        agent = make_agent(site(broker.url, reader, keys), RULES)
        agent.start()
        agent.wait_for_log("takes tables on")
        return agent

    return start_agent


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_commands_are_answered_in_order_even_if_sent_while_the_agent_was_away(
    version, start, reader, subscriber
):
    agent = start(f'mqtt_version = "{version}"')
    subscriber.publish(TOPIC, command("a", "door-1"))
    [ack] = acks(subscriber, 1)
    assert subscriber.messages("ack")[0].topic == "edge/dock/ack"
    assert ack.pop("time") and ack == {"id": "a", "agent": "dock", "table": "manifest", "ok": True}
    assert door_now(reader, subscriber) == "door-1"

    assert agent.stop() == 0
    wait_until(lambda: not reader.reading, "the agent to stop the reader")
    for number in range(100):
        subscriber.publish(TOPIC, command(number, f"door-{number}"))
    agent.start()
    assert [(it["id"], it["ok"]) for it in acks(subscriber, 101)[1:]] == [
        (number, True) for number in range(100)
    ]
    assert door_now(reader, subscriber) == "door-99"


def test_a_refusal_has_its_cause_and_changes_nothing(start, reader, subscriber):
    start()
    subscriber.publish(TOPIC, command(1, "door-1"))
    subscriber.publish(TOPIC, command(2, "door-2", "replace").replace("sgtin", "nonsense"))
    subscriber.publish(TOPIC + "s", command(3, "door-3"))
    subscriber.publish(TOPIC, b"\xff\xfe")
    subscriber.publish(TOPIC, command(5, "x" * (4 << 20)))
    refusals = acks(subscriber, 5)[1:]
    assert [(it["id"], it["ok"]) for it in refusals] == [(it, False) for it in (2, 3, None, None)]
    causes = ["row 1: 'epc'", "did you mean 'manifest'?", "not JSON", "larger than 4 MiB"]
    assert all(cause in it["error"] for cause, it in zip(causes, refusals)), refusals
    assert door_now(reader, subscriber) == "door-1"


def test_a_retained_table_is_loaded_once_and_undoes_no_later_change(
    start, broker, reader, subscriber
):
    subscriber.publish(TOPIC, command("all", "door-1", "replace"), retain=True)
    agent = start()
    subscriber.publish(TOPIC, command("one", "door-2"))
    acks(subscriber, 2)
    broker.stop()
    broker.start()
    agent.wait_for_log("takes tables on", 2)
    assert door_now(reader, subscriber) == "door-2"
    assert {(it["id"], it["ok"], it.get("repeat")) for it in acks(subscriber, 2)} == {
        ("all", True, None),
        ("one", True, None),
    }


def test_a_prefix_moves_every_topic(start, broker, reader, cleanup):
    subscriber = cleanup.enter_context(Subscriber(broker, "#"))
    agent = start('topic_prefix = "acme/"')
    subscriber.publish("acme/dock/table/manifest", command(1, "door-1"))
    acks(subscriber, 1)
    assert door_now(reader, subscriber) == "door-1"
    agent.kill()
    wait_until(lambda: subscriber.messages("status")[-1].json == {"state": "down"}, "the will")
    levels = {"status", "table/manifest", "ack", "alert/told"}
    assert {it.topic for it in subscriber.messages()} == {f"acme/dock/{it}" for it in levels}


def test_other_uplinks_neither_take_commands_nor_carry_acks(
    start, reader, subscriber, cleanup, tmp_path
):
    partner = cleanup.enter_context(Broker(tmp_path / "partner"))
    outsider = cleanup.enter_context(Subscriber(partner))
    outsider.publish(TOPIC, command("theirs", "door-9", "replace"), retain=True)
    agent = start(
        f"""[uplinks.partner]
        type = "mqtt"
        url = "{partner.url}"
        tables = false
        [uplinks.log]
        type = "file"
        folder = "out" """
    )
    outsider.wait_for("status")
    subscriber.publish(TOPIC, command("ours", "door-1"))
    acks(subscriber, 1)
    assert door_now(reader, outsider) == "door-1"
    assert agent.stop() == 0
    assert [it["id"] for it in acks(subscriber, 1)] == ["ours"] and not outsider.messages("ack")
    [file] = (tmp_path / "out").iterdir()
    assert json.loads(file.read_text())["stream"] == "alert"
