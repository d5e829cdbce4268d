"""Brokers that refuse messages: for good, for now, or by hanging up."""

import pytest

from system.broker import Broker
from system.scripted_broker import (
    ACCEPTED,
    PACKET_TOO_LARGE,
    QUOTA_EXCEEDED,
    HangUp,
    ScriptedBroker,
)
from system.subscriber import Subscriber
from system.uplink_site import (
    EVENT_FOR_EACH_READ,
    first_deliveries,
    outbox,
    read_tags,
    site,
)
from system.waiting import wait_until

# A read at antenna 2 gives an alert of over 5,000 bytes.
RULES = f"""{EVENT_FOR_EACH_READ}
CREATE RULE bulky AS SELECT epc, '{"x" * 5000}' AS padding FROM read WHERE antenna = 2 EMIT Alert;
"""


def read_around_an_alert(reader):
    read_tags(reader, range(100))
    read_tags(reader, [9999], antenna=2)
    read_tags(reader, range(100, 200))


def check_only_the_alert_was_set_aside(agent, events, reason):
    wait_until(lambda: len(first_deliveries(events())) >= 200, "200 events")
    assert first_deliveries(events()) == list(range(200))
    wait_until(lambda: not outbox(agent), "the outbox to be emptied")
    [row] = agent.query_store("SELECT uplink, name, reason, body FROM set_aside")
    assert row[:2] == ("plant", "bulky")
    assert reason in row[2]
    assert "x" * 5000 in row[3]
    assert reason in agent.log


def events_at(broker):
    return [event for message in list(broker.accepted) for event in message.events]


@pytest.mark.parametrize(
    "setting, reason",
    [
        ("acl_file {acl}", "Not authorized"),
        ("max_packet_size 3000", "too large: "),  # Announced to the client.
        ("message_size_limit 3000", "Packet too large"),  # Not announced.
    ],
)
def test_a_refused_message_is_set_aside_and_blocks_nothing(
    setting, reason, make_agent, reader, cleanup, tmp_path
):
    acl = tmp_path / "acl"
    acl.write_text("topic read edge/#\ntopic write edge/+/epcis/#\ntopic write edge/+/status\n")
    broker = cleanup.enter_context(Broker(tmp_path / "broker", [setting.format(acl=acl)]))
    subscriber = cleanup.enter_context(Subscriber(broker))
    agent = make_agent(site(broker.url, reader), RULES)
    agent.start()
    read_around_an_alert(reader)
    check_only_the_alert_was_set_aside(agent, subscriber.events, reason)
    assert agent.log.count("connected to mqtt") == 1


def test_a_broker_that_hangs_up_on_a_large_message_causes_no_loop(make_agent, reader, cleanup):
    def script(message):
        if message.kind == "alert":
            raise HangUp(PACKET_TOO_LARGE)
        return ACCEPTED

    broker = cleanup.enter_context(ScriptedBroker(script))
    agent = make_agent(site(broker.url, reader), RULES)
    agent.start()
    read_around_an_alert(reader)
    check_only_the_alert_was_set_aside(agent, lambda: events_at(broker), "Packet too large")


def test_a_message_refused_for_now_is_sent_again(make_agent, reader, cleanup):
    answers = [QUOTA_EXCEEDED]
    broker = cleanup.enter_context(ScriptedBroker(lambda _: answers.pop() if answers else ACCEPTED))
    agent = make_agent(site(broker.url, reader), RULES)
    agent.start()
    read_tags(reader, [7])
    wait_until(lambda: events_at(broker), "the event")
    assert first_deliveries(events_at(broker)) == [7]
    assert agent.query_store("SELECT * FROM set_aside") == []
    assert "Quota exceeded" in agent.log
    states = [message.json["state"] for message in broker.accepted if message.kind == "status"]
    assert "down" in states and states[-1] == "up"


def test_a_refused_subscription_is_told_and_stops_no_delivery(make_agent, reader, cleanup):
    broker = cleanup.enter_context(ScriptedBroker(lambda _: ACCEPTED))
    agent = make_agent(site(broker.url, reader), RULES)
    agent.start()
    agent.wait_for_log("the broker refused edge/dock/table/+: Not authorized")
    read_tags(reader, [7])
    wait_until(lambda: events_at(broker), "the event")
    assert agent.log.count("connected to mqtt") == 1


def test_an_event_is_stored_before_it_is_sent_and_a_repeat_is_the_same(make_agent, reader, cleanup):
    sent, stored = [], []

    def script(message):
        sent.append(message.events)
        stored.append(outbox(agent))
        if len(sent) == 1:
            agent.kill()
        return ACCEPTED

    broker = cleanup.enter_context(ScriptedBroker(script))
    agent = make_agent(site(broker.url, reader), RULES)
    agent.start()
    read_tags(reader, [7])
    assert agent.wait() < 0
    agent.start()
    wait_until(lambda: len(stored) == 2, "the repeat")
    assert sent == stored
    assert sent[0] == sent[1]
    assert first_deliveries(sent[0]) == [7]


def test_a_broker_that_takes_one_message_at_a_time_is_not_overrun(
    make_agent, reader, cleanup, tmp_path
):
    broker = cleanup.enter_context(Broker(tmp_path / "broker", ["max_inflight_messages 1"]))
    subscriber = cleanup.enter_context(Subscriber(broker))
    agent = make_agent(site(broker.url, reader), RULES)
    agent.start()
    # Left to itself, Paho would send these at one a second, and the wait would run out.
    read_tags(reader, range(200), antenna=2)
    assert len({alert.json["id"] for alert in subscriber.wait_for("alert", 200)}) == 200
    assert agent.log.count("connected to mqtt") == 1
