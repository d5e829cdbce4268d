"""The impinj, zebra and json drivers, in the real agent."""

import base64
import json
import re
import shutil
import ssl
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from system.agent import Agent, run_agent
from system.broker import Broker, free_port
from system.certificates import make_identity
from system.json_devices import StreamServer, post, publish
from system.probing import Watch
from system.waiting import wait_until

EXAMPLES = Path(__file__).parents[2] / "examples"
AGENT = """
[agent]
id = "test"
rules = "rules.sql"
forward = {}
"""
ZONE = """
[zones.shelf]
antennas = "dock:1"
timeout = "1s"
"""


def site(streams, tables):
    return AGENT.format(json.dumps(streams.split())) + tables


def printed(agent, stream):
    lines = [json.loads(line) for line in agent.output.split("\n")[:-1]]
    return [line for line in lines if line.get("stream") == stream]


def wait_for(agent, stream, field, values):
    def found():
        return [line[field] for line in printed(agent, stream)]

    wait_until(lambda: len(found()) >= len(values), f"{values} in {stream}")
    assert found() == values


def impinj_read(epc, age=0):
    stamp = datetime.now(timezone.utc) - timedelta(seconds=age)
    tag = {"epc": base64.urlsafe_b64encode(bytes.fromhex(epc)).decode(), "antennaPort": 1}
    return {"timestamp": stamp.isoformat(), "eventType": "tagInventory", "tagInventoryEvent": tag}


def zebra_read(epc):
    return {"type": "INVENTORY", "data": {"idHex": epc, "antenna": 1, "peakRssi": -50}}


def subscribed(driver, broker, more=""):
    return f'[readers.dock]\ndriver = "{driver}"\nurl = "{broker.url}"\ntopics = "dock/#"\n{more}\n'


def test_mqtt_skips_what_was_retained_and_outlasts_the_broker(make_agent, broker):
    publish(broker, "dock/events", impinj_read("0BAD"), retain=True)
    session = 'client_id = "dock-in"\nsession_expiry = "1h"'
    agent = make_agent(site("read", subscribed("impinj", broker, session)))
    agent.start()
    agent.wait_for_log("reader dock is up")
    publish(broker, "dock/events", b"[" * 1000)
    publish(broker, "dock/events", impinj_read("AAAA"))
    wait_for(agent, "read", "epc", ["AAAA"])
    assert "on 'dock/events': nested more than 32 deep" in agent.log

    broker.stop()
    agent.wait_for_log("reader dock is down")
    broker.start()
    publish(broker, "dock/events", impinj_read("BBBB"))
    wait_until(lambda: printed(agent, "read")[-1]["epc"] == "BBBB", "the read after the break")
    # The broker repeats a message whose acknowledgement it missed.
    assert {read["epc"] for read in printed(agent, "read")} == {"AAAA", "BBBB"}
    publish(broker, "dock/status", b"connection lost")
    agent.wait_for_log("it has left the broker")
    assert agent.stop() == 0


def test_a_tag_leaves_an_idle_zone_whose_reader_has_no_heartbeat(make_agent, broker):
    agent = make_agent(site("departure", subscribed("impinj", broker, 'idle_after = "1s"') + ZONE))
    agent.start()
    agent.wait_for_log("reader dock is up")
    for _ in range(5):
        publish(broker, "dock/events", impinj_read("AAAA"))
    wait_for(agent, "departure", "epc", ["AAAA"])


def test_a_stalled_reader_keeps_its_tags_until_heartbeats_resume(make_agent):
    port = free_port()
    reader = f'[readers.dock]\ndriver = "zebra"\nlisten = {port}\ntimeout = "3s"\n'
    agent = make_agent(site("arrival departure", reader + 'path = "/in"\n' + ZONE))
    agent.start()
    agent.wait_for_log("reader dock is up")
    for _ in range(5):
        assert post(port, "/in", [zebra_read("aaaa")])[0] == 200
    wait_for(agent, "arrival", "epc", ["AAAA"])
    agent.wait_for_log("reader dock is down: silent for 3s")
    assert printed(agent, "departure") == []

    def has_left():
        post(port, "/in", {"type": "heartbeat", "data": {}})
        time.sleep(0.1)
        return printed(agent, "departure")

    wait_until(has_left, "the tag to leave")


def test_webhooks_share_a_port_and_each_has_its_own_secret(make_agent, tmp_path):
    port = free_port()
    (tmp_path / "secret").write_bytes(b"s3cret\r\n")
    readers = f"""
        [readers]
        a = {{ driver = "impinj", listen = {port}, username = "root", password_file = "secret" }}
        b = {{ driver = "zebra", listen = {port}, token_file = "secret" }}
        c = {{ driver = "zebra", listen = {port} }}
        d = {{ driver = "zebra", listen = {port}, peer = "192.0.2.10" }}
    """
    agent = make_agent(site("read", readers))
    agent.start()
    agent.wait_for_log(" is up", 4)
    basic = {"Authorization": "Basic " + base64.b64encode(b"root:s3cret").decode()}
    bearer = {"Authorization": "Bearer s3cret"}
    assert post(port, "/a", [impinj_read("0BAD")])[0] == 401
    assert post(port, "/b", zebra_read("0BAD"), basic)[0] == 401
    assert post(port, "/c", zebra_read("0BAD"), {"Origin": "http://page.example"})[0] == 403
    assert post(port, "/d", zebra_read("0BAD"))[0] == 403
    assert post(port, "/e", zebra_read("0BAD"))[0] == 404
    assert post(port, "/c", b"", {"Content-Length": "5000000"})[0] == 413
    assert post(port, "/c", b"{")[0] == 400
    assert post(port, "/a", [impinj_read("AAAA")], basic)[0] == 200
    assert post(port, "/b/", zebra_read("BBBB"), bearer)[0] == 200
    latin_1 = b'{"data":{"idHex":"CCCC","antenna":1,"name":"S\xfcd"}}'
    assert post(port, "/c", latin_1)[0] == 200

    # What was answered with 200 is in the pipeline, even if the agent stops at once.
    assert agent.stop() == 0
    reads = {read["reader"]: read["epc"] for read in printed(agent, "read")}
    assert reads == {"a": "AAAA", "b": "BBBB", "c": "CCCC"}
    assert "s3cret" not in agent.log


def test_a_webhook_with_tls_feeds_a_declared_stream_and_a_sensor(make_agent, tmp_path):
    port = free_port()
    authority = make_identity(tmp_path, "authority")
    make_identity(tmp_path, "gateway", authority, "IP:127.0.0.1")
    reader = f"""
        [readers.wms]
        driver = "json"
        listen = "127.0.0.1:{port}"
        cert_file = "gateway.pem"
        key_file = "gateway.key"
        [[readers.wms.map]]
        stream = "note"
        when = {{ "/kind" = "note" }}
        fields = {{ words = "/text" }}
        [[readers.wms.map]]
        stream = "reading"
        when = {{ "/kind" = "weight" }}
        fields.sensor = {{ constant = "scale" }}
        fields.value = {{ pointer = "/g", scale = 0.001 }}
    """
    agent = make_agent(site("note reading", reader), "CREATE STREAM note (words TEXT NOT NULL);")
    agent.start()
    agent.wait_for_log("reader wms is up")
    tls = ssl.create_default_context(cafile=authority.certificate)
    batch = b'[{"kind":"note","text":"\\"\\n\xff"}, {"kind":"weight","g":12500}]'
    assert post(port, "/wms", batch, tls=tls)[0] == 200
    refusal = post(port, "/wms", {"kind": "weight", "g": "heavy"}, tls=tls)
    assert refusal == (400, "no reading was made: value: 'heavy' is not a number\n")
    wait_for(agent, "note", "words", ['"\n\ufffd'])
    wait_for(agent, "reading", "value", [12.5])


def test_an_impinj_stream_is_resumed_without_its_history(make_agent, tmp_path, cleanup):
    identity = make_identity(tmp_path, "r700")
    server = cleanup.enter_context(StreamServer(identity, "Basic cm9vdDpwdw=="))
    (tmp_path / "password").write_text("wrong")
    reader = f"""
        [readers.dock]
        driver = "impinj"
        url = "{server.url}"
        ca_file = "r700.pem"
        server_name = "r700"
        username = "root"
        password_file = "password"
    """
    agent = make_agent(site("read", reader))
    agent.start()
    agent.wait_for_log("it answered 401")
    (tmp_path / "password").write_text("pw")
    agent.wait_for_log("reader dock is up")
    history = [impinj_read("0BAD", age=600), impinj_read("AAAA")]
    server.send([*history, b"", b"x" * 4_300_000])
    agent.wait_for_log("refused a line of more than")
    server.hang_up()
    agent.wait_for_log("reader dock is up", 2)
    server.send([*history, impinj_read("BBBB")])
    wait_for(agent, "read", "epc", ["AAAA", "BBBB"])
    assert agent.stop() == 0


def test_a_refused_login_is_named(make_agent, tmp_path, cleanup):
    broker = cleanup.enter_context(Broker(tmp_path / "broker", ["allow_anonymous false"]))
    agent = make_agent(site("read", subscribed("zebra", broker)))
    agent.start()
    agent.wait_for_log(f"reader dock is down: {broker.url}")
    assert "authori" in agent.log.lower()


def test_check_finds_a_field_that_the_rules_do_not_declare(make_agent):
    reader = """[readers.wms]
        driver = "json"
        listen = 8081
        map = { stream = "note", fields = { wrods = "/text" } }
    """
    agent = make_agent(site("note", reader), "CREATE STREAM note (words TEXT);")
    result = run_agent("check", agent.site)
    assert result.returncode != 0
    assert "the stream note has no such field; did you mean 'words'?" in result.stderr


def test_check_finds_two_webhooks_with_one_path(make_agent):
    readers = """[readers]
        a = { driver = "zebra", listen = 8081, path = "/in" }
        b = { driver = "impinj", listen = 8081, path = "/in" }
    """
    result = run_agent("check", make_agent(site("read", readers)).site)
    assert result.returncode != 0
    assert "readers.b.listen: the reader a also has port 8081" in result.stderr


def test_probe_shows_a_subscription(broker):
    result = run_agent(
        "probe", "--driver", "zebra", f"url={broker.url}", "topics=dock/#", "--duration", "2s"
    )
    assert result.returncode == 0, result.stderr
    assert f"{broker.url} dock/#" in result.stdout


def test_probe_names_an_impinj_reader_and_outlasts_its_overflow(tmp_path, cleanup):
    identity = make_identity(tmp_path, "r700")
    server = cleanup.enter_context(StreamServer(identity, "Bearer t"))
    (tmp_path / "token").write_text("t")
    keys = [f"ca_file={identity.certificate}", "server_name=r700", f"token_file={tmp_path}/token"]
    with Watch(tmp_path, "probe", "--driver", "impinj", f"url={server.url}", *keys) as probe:
        server.send([impinj_read("AAAA") | {"hostname": "impinj-01"}])
        probe.wait_for("AAAA")
        server.send([{"eventType": "overflow", "overflowEvent": {"eventsPurged": 250}}])
        probe.wait_for("it lost 250 events")
        server.send([impinj_read("BBBB")])
        probe.wait_for("BBBB")
        assert probe.stop() == 0
    assert "Hostname  'impinj-01'" in probe.output
    assert probe.output.endswith("reads: 2\ntags: 2\nreaders.dropped.in_reader: 250\n")


@pytest.mark.parametrize("command", ["probe", "record"])
def test_a_guest_leaves_what_the_broker_keeps_for_the_agent(command, tmp_path, make_agent, broker):
    session = 'client_id = "dock-in"\nsession_expiry = "1h"'
    with make_agent(site("read", subscribed("zebra", broker, session))) as agent:
        agent.wait_for_log("reader dock is up")
        assert agent.stop() == 0
        publish(broker, "dock/data", zebra_read("AAAA"))
        with Watch(tmp_path, command, agent.site) as guest:
            guest.wait_for("reader dock is up")
            publish(broker, "dock/data", zebra_read("BBBB"))
            guest.wait_for("BBBB")
        agent.start()
        wait_for(agent, "read", "epc", ["AAAA", "BBBB"])


def live_example(name, tmp_path, streams, replacements):
    """A copy of the example, with a closed local port in place of each reader of tags."""
    folder = shutil.copytree(EXAMPLES / name, tmp_path / name)
    text = (folder / "site.toml").read_text()
    text = text.replace("[agent]\n", f"[agent]\nforward = {json.dumps(streams)}\n")
    absent = f"127.0.0.1:{free_port()}"
    text = re.sub(r"192\.0\.2\.\d+", absent, text)
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    (folder / "site.toml").write_text(text)
    return Agent(folder / "site.toml")


def test_the_examples_take_the_messages_that_their_site_files_show(tmp_path, broker):
    port = free_port()
    with live_example("shipping", tmp_path, ["truck_closed"], {"8081": str(port)}) as agent:
        agent.wait_for_log("reader wms is up")
        post(port, "/trucks", {"event": "closed", "door": "door-1", "shipment": 4711})
        wait_for(agent, "truck_closed", "shipment", ["4711"])

    local = {"mqtt://127.0.0.1:1883": broker.url}
    with live_example("operator", tmp_path, ["scan"], local) as agent:
        agent.wait_for_log("reader handhelds is up")
        scan = {"barcode": "(01)80614141123458(21)6789", "door": "door-1"}
        publish(broker, "handhelds/op-7/scan", scan)
        wait_for(agent, "scan", "operator", ["op-7"])

    with live_example("cold-chain", tmp_path, ["sample"], local) as agent:
        agent.wait_for_log("reader probes is up")
        publish(broker, "sensors/probe-2", {"temperature": 4.5})
        wait_for(agent, "sample", "value", [4.5])
