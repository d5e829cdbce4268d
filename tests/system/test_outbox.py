"""The `outbox` command, on a running agent and on a stopped one."""

import json

import pytest

from system.agent import run_agent
from system.scripted_broker import ACCEPTED, NOT_AUTHORIZED, ScriptedBroker
from system.uplink_site import (
    EVENT_FOR_EACH_READ,
    first_deliveries,
    read_tags,
    serial_of,
    site,
    wait_until_committed,
)
from system.waiting import wait_until

RULES = f"""{EVENT_FOR_EACH_READ}
CREATE RULE told AS SELECT epc FROM read WHERE antenna = 2 EMIT Alert;
CREATE RULE wrong AS SELECT epc, reader FROM read WHERE antenna = 3
  EMIT ObjectEvent (action = reader, epcList = epc);
"""
either_way = pytest.mark.parametrize("stopped", [False, True], ids=["running", "stopped"])


def outbox(agent, *words):
    result = run_agent("outbox", agent.site, *words)
    assert result.returncode == 0, result.stderr
    return result.stdout


def lines(agent, *words):
    return [json.loads(line) for line in outbox(agent, *words, "--json").splitlines()]


@pytest.fixture
def cut_off(make_agent, broker, reader, subscriber):
    """An agent with ten events and two alerts for a broker that is down."""
    broker.stop()
    agent = make_agent(site(broker.url, reader), RULES)
    agent.start()
    read_tags(reader, range(10))
    read_tags(reader, range(2), antenna=2)
    wait_until_committed(agent, 12)
    return agent


@either_way
def test_refused_messages_are_listed_exported_and_retried(stopped, make_agent, reader, cleanup):
    answers = [NOT_AUTHORIZED]
    broker = cleanup.enter_context(ScriptedBroker(lambda _: answers[-1]))
    agent = make_agent(site(broker.url, reader), RULES)
    agent.start()
    read_tags(reader, range(5))
    wait_until_committed(agent, 5)
    wait_until(lambda: len(lines(agent, "list")) == 5, "five refusals")
    if stopped:
        agent.stop()

    assert "5 of seen, refused by plant: " in outbox(agent)
    listed = lines(agent, "list")
    assert [entry["id"] for entry in listed] == [1, 2, 3, 4, 5]
    assert listed[0]["uplinks"] == ["plant"]
    assert "Not authorized" in listed[0]["reason"]
    assert "epcis/seen  plant" in outbox(agent, "list", "--id", "2")
    exported = [line["event"] for line in lines(agent, "export")]
    assert exported == [entry["message"] for entry in listed]

    answers.append(ACCEPTED)
    assert outbox(agent, "discard", "--id", "2-3") == "2 discarded\n"
    assert lines(agent, "retry") == [{"retried": 3}]
    assert lines(agent, "list") == []
    if stopped:
        agent.start()

    def events():
        return [event for message in list(broker.accepted) for event in message.events]

    wait_until(lambda: len(events()) >= 3, "the retried events")
    assert events() == [exported[0], *exported[3:]]


@either_way
def test_undelivered_messages_are_listed_exported_and_discarded(
    stopped, cut_off, broker, subscriber
):
    if stopped:
        cut_off.stop()
    [summary] = lines(cut_off)
    assert [(group["uplink"], group["count"]) for group in summary["undelivered"]] == [
        ("plant", 12)
    ]
    assert "12 for plant, since " in outbox(cut_off)
    exported = lines(cut_off, "export", "--undelivered", "--name", "seen")
    assert [serial_of(line["event"]) for line in exported] == list(range(10))

    assert outbox(cut_off, "discard", "--undelivered", "--name", "told") == "2 discarded\n"
    assert outbox(cut_off, "discard", "--undelivered", "--id", "3-9") == "7 discarded\n"
    assert [entry["id"] for entry in lines(cut_off, "list", "--undelivered")] == [1, 2, 10]
    broker.start()
    if stopped:
        cut_off.start()
    wait_until(lambda: len(first_deliveries(subscriber.events())) >= 3, "the rest")
    assert first_deliveries(subscriber.events()) == [0, 1, 9]
    wait_until(lambda: "0 for plant" in outbox(cut_off), "an empty outbox")


def test_an_invalid_event_is_shown_and_never_retried(cut_off, reader):
    read_tags(reader, [1], antenna=3)
    wait_until(lambda: lines(cut_off, "list"), "the event to be set aside")
    assert "1 of wrong, invalid: " in outbox(cut_off)
    assert [line["stream"] for line in lines(cut_off, "export")] == ["invalid"]
    result = run_agent("outbox", cut_off.site, "retry")
    assert result.stdout == "0 retried\n"
    assert "1 stay set aside" in result.stderr
    assert outbox(cut_off, "discard", "--all") == "1 discarded\n"


def test_mistakes_are_refused_and_change_nothing(cut_off, make_agent):
    for words, cause in [
        ("lst", "did you mean 'list'"),
        ("discard --undelivered", "say what to discard"),
        ("discard --undelivered --uplink plant --name seen", "go all together"),
        ("discard --undelivered --uplink plnt", "did you mean 'plant'"),
        ("discard --undelivered --id 9-3", "no id or range"),
        ("discard --name ../x", "cannot be the name"),
        ("retry --undelivered", "retried by themselves"),
    ]:
        result = run_agent("outbox", cut_off.site, *words.split())
        assert (result.returncode, result.stdout) == (1, "")
        assert cause in result.stderr
    for text, cause in [
        ('agent.id = "yard"', "belongs to agent 'dock'"),
        ('agent.id = "dock"\nagent.data_dir = "elsewhere"', "there is no store yet"),
    ]:
        other = make_agent(text, RULES, name="other")
        assert cause in run_agent("outbox", other.site, "discard", "--all").stderr
    assert not (cut_off.site.parent / "elsewhere").exists()
    assert len(lines(cut_off, "list", "--undelivered")) == 12
