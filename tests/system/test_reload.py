"""SIGHUP, with a real reader's socket and a real broker."""

import os
import signal

import pytest

from system.agent import run_agent
from system.broker import Broker, free_port
from system.fake_reader import FakeReader, gpi_event
from system.json_devices import post
from system.subscriber import Subscriber
from system.uplink_site import site
from system.waiting import wait_until

COUNTED = "CREATE RULE counted AS SELECT COUNT(*) AS n FROM input [ROWS 99] EMIT Alert;\n"
SUMMED = "CREATE RULE summed AS SELECT SUM(port) AS n FROM input [RANGE 1 HOUR] EMIT Alert;\n"


def hang_up(agent, outcome="reloaded the site"):
    before = agent.log.count(outcome)
    os.kill(agent.pid, signal.SIGHUP)
    agent.wait_for_log(outcome, before + 1)


def press(reader, port):
    reader.wait_until_reading()
    reader.send(gpi_event(port, True))


def wait_for_told(subscriber, rule, expected):
    def told():
        alerts = [each.json for each in subscriber.messages("alert")]
        return [alert["data"]["n"] for alert in alerts if alert["rule"] == rule]

    wait_until(lambda: len(told()) >= len(expected), f"{expected} from {rule}")
    assert told() == expected


def wait_for_status(subscriber, holds):
    wait_until(lambda: holds(subscriber.wait_for("status")[-1].json), "a status")
    return subscriber.messages("status")[-1].json


@pytest.fixture
def agent(make_agent, broker, subscriber, reader):
    agent = make_agent(site(broker.url, reader), COUNTED)
    agent.start()
    press(reader, 1)
    press(reader, 2)
    wait_for_told(subscriber, "counted", [1, 2])
    return agent


def test_what_is_unchanged_goes_on_and_a_new_rule_warms_up(agent, subscriber, reader, tmp_path):
    first = wait_for_status(subscriber, lambda status: True)
    (tmp_path / "rules.sql").write_text(SUMMED + COUNTED)
    hang_up(agent)
    press(reader, 3)
    wait_for_told(subscriber, "counted", [1, 2, 3])
    wait_for_told(subscriber, "summed", [6])
    assert reader.connections == 1
    assert agent.log.count("connected to mqtt") == 1
    assert len({each.json["id"] for each in subscriber.messages("alert")}) == 4
    wait_for_status(subscriber, lambda status: status["config_hash"] != first["config_hash"])


@pytest.mark.parametrize(
    "file, before, after, cause",
    [
        ("rules.sql", "FROM input", "FROM inptu", "did you mean 'input'"),
        ("site.toml", "max_delay", "max_dely", "did you mean 'max_delay'"),
        ("site.toml", 'id = "dock"', 'id = "yard"', "cannot change while the agent runs"),
        ("site.toml", '"llrp"', '"lrp"', "did you mean 'llrp'"),
        ("site.toml", '"mqtt"', '"mqt"', "did you mean 'mqtt'"),
        ("rules.sql", "CREATE", "CREATE TABLE t (a TEXT) FROM 'gone.csv'; CREATE", "gone.csv"),
    ],
)
def test_any_error_keeps_the_old_set_up(
    agent, subscriber, reader, tmp_path, file, before, after, cause
):
    good = (tmp_path / file).read_text()
    (tmp_path / file).write_text(good.replace(before, after))
    hang_up(agent, "the reload failed")
    assert cause in wait_for_status(subscriber, lambda it: it["reload_error"])["reload_error"]
    press(reader, 3)
    wait_for_told(subscriber, "counted", [1, 2, 3])

    (tmp_path / file).write_text(good)
    hang_up(agent)
    wait_for_status(subscriber, lambda status: status["reload_error"] is None)
    assert reader.connections == 1


def test_readers_come_and_go_beside_one_that_stays(agent, broker, subscriber, reader, cleanup):
    other = cleanup.enter_context(FakeReader())
    alone = agent.site.read_text()
    agent.site.write_text(f'{alone}[readers.annex]\ndriver = "llrp"\naddress = "{other.address}"')
    hang_up(agent)
    press(other, 1)
    wait_for_told(subscriber, "counted", [1, 2, 3])

    agent.site.write_text(alone)
    hang_up(agent)
    last = "SELECT state FROM health WHERE source = 'annex' AND state = 'removed'"
    wait_until(lambda: run_agent("query", agent.site, last).stdout, "the reader's last state")
    wait_for_status(subscriber, lambda status: "annex" not in status["devices"])
    wait_until(lambda: not other.reading, "the reader to be let go")
    press(reader, 3)
    wait_for_told(subscriber, "counted", [1, 2, 3, 4])
    assert reader.connections == 1


def test_a_changed_uplink_goes_on_where_it_was(agent, broker, reader, tmp_path, cleanup):
    second = cleanup.enter_context(Broker(tmp_path / "second"))
    listener = cleanup.enter_context(Subscriber(second))
    wait_until(lambda: agent.query_store("SELECT * FROM outbox") == [], "delivery to be recorded")
    agent.site.write_text(site(second.url, reader))
    hang_up(agent)
    press(reader, 3)
    wait_for_told(listener, "counted", [3])


def test_a_changed_webhook_takes_over_its_port(make_agent):
    port = free_port()
    hook = f"""agent = {{ id = "gw", rules = "rules.sql", forward = "noted" }}
        [readers.wms]
        driver = "json"
        listen = {port}
        map = [{{ stream = "noted", fields = {{ text = "/old" }} }}]"""
    agent = make_agent(hook, "CREATE STREAM noted (text TEXT);")
    agent.start()
    agent.wait_for_log("reader wms is up")
    agent.site.write_text(hook.replace("/old", "/new"))
    hang_up(agent)
    agent.wait_for_log("reader wms is up", 2)
    assert post(port, "/wms", {"old": "stale", "new": "fresh"})[0] == 200
    wait_until(lambda: '"fresh"' in agent.output, "the event")


def test_a_lamp_stays_lit_through_a_reload_of_its_reader(make_agent, broker, reader):
    lamp = '\n[outputs.red]\nport = "dock:2"'
    rule = "CREATE RULE r AS SELECT port FROM input EMIT Output (name = 'red', hold = 1 HOUR);"
    agent = make_agent(site(broker.url, reader) + lamp, rule)
    agent.start()
    press(reader, 1)
    wait_until(lambda: reader.outputs.get(2), "the lamp to be lit")
    reader.outputs.clear()
    agent.site.write_text(agent.site.read_text().replace('"llrp"', '"llrp"\ntimeout = "1m"'))
    hang_up(agent)
    wait_until(lambda: reader.connections == 2 and reader.outputs.get(2), "the new driver's lamp")
