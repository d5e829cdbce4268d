"""Status, live streams and tables over HTTP. Every response is held to the OpenAPI file."""

import os
import re
import socket
from contextlib import suppress
from http.client import IncompleteRead

import pytest

from system.api_client import HTTP, reload, serve
from system.fake_reader import antenna_event
from system.uplink_site import read_tags, site_with
from system.waiting import wait_until

PLACES = """
[zones.staging]
antennas = ["dock:1"]
location = "urn:epc:id:sgln:0614141.00777.10"
[outputs.red]
port = "dock:1"
"""
RULES = """
CREATE TABLE manifest (epc EPC PRIMARY KEY, door TEXT);
CREATE RULE seen AS SELECT r.epc, m.door FROM read r LEFT JOIN manifest m ON m.epc = r.epc
  WHERE r.antenna = 1
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'receiving')
  EMIT Alert
  EMIT Output (name = 'red', hold = 5 MINUTES);
"""


def uri(serial):
    return f"urn:epc:id:sgtin:0614141.812345.{serial}"


@pytest.fixture
def api(make_agent, reader):
    return serve(make_agent(site_with(PLACES + HTTP, reader), RULES))


def test_every_described_operation_exists(api):
    for template, operations in api.spec["paths"].items():
        for method in operations.keys() - {"parameters"}:
            body = {} if "requestBody" in operations[method] else None
            answer = api.change(method.upper(), re.sub(r"\{\w+\}", "none", template), body)
            assert answer.status not in (405, 500) and "no such path" not in answer.text, template
    assert api.call("GET", "nothing").error == (
        404,
        "there is no such path; see /api/v1/openapi.json",
    )
    refused = api.call("DELETE", "tables/manifest")
    assert (refused.status, refused.headers["Allow"]) == (405, "GET, POST")
    head = api.call("HEAD", "status")
    assert (head.status, head.text) == (200, "")


def test_health_names_what_is_wrong_but_not_an_unused_antenna(api, reader):
    def problems():
        answer = api.call("GET", "health")
        assert answer.status == (503 if answer.json["problems"] else 200)
        return answer.json["problems"]

    wait_until(lambda: problems() == [], "the reader to be up")
    reader.send(antenna_event(2, False) + antenna_event(1, False))
    wait_until(problems, "the antenna to be down")
    assert problems() == ["dock:1 is down: not connected"]
    status = api.get("status")
    assert (status["agent"], status["problems"]) == ("dock", problems())
    assert status["devices"]["dock:2"]["state"] == "down"


def test_reads_rules_and_what_is_published_can_be_followed(api, reader):
    kinds = {it["name"]: it["kind"] for it in api.get("streams")["streams"]}
    assert (kinds["read"], kinds["seen"], kinds["epcis"]) == ("built-in", "rule", "published")
    reader.wait_until_reading()
    events = api.follow("streams=READ,se*,epcis,alert,output")
    read_tags(reader, [7])
    lines = {line["stream"]: line for line in events.take(5)}
    assert lines["read"]["epc"] == lines["seen"]["epc"] == "3074257BF7194E4000000007"
    assert (lines["read"]["reader"], lines["read"]["rssi"]) == ("dock", -55)
    assert lines["epcis"]["event"]["epcList"] == [uri(7)]
    assert lines["alert"]["rule"] == "seen"
    assert (lines["output"]["name"], lines["output"]["state"]) == ("red", True)


def test_one_tag_can_be_followed_by_any_spelling(api, reader):
    events = api.follow(f"streams=read,epcis&epc={uri(2)}")
    read_tags(reader, [1, 2, 3, 4])
    assert [line["stream"] for line in events.take(2)] == ["read", "epcis"]
    read_tags(reader, [2])
    assert events.next()[1]["epc"] == "3074257BF7194E4000000002"


def test_a_stream_goes_on_through_a_reload_that_renumbers_it(api, reader, tmp_path):
    events = api.follow("streams=seen,later*")
    (tmp_path / "rules.sql").write_text("CREATE RULE later AS SELECT antenna FROM read;" + RULES)
    reload(api.agent)
    read_tags(reader, [1])
    later, seen = events.take(2)
    assert (later["stream"], later["antenna"]) == ("later", 1)
    assert (seen["stream"], seen["door"]) == ("seen", None)
    assert api.agent.stop() == 0
    with pytest.raises((EOFError, IncompleteRead)):
        events.next()


def test_what_cannot_be_followed_is_refused(api):
    assert api.call("GET", "events?streams=pas").error == (
        404,
        "there is no stream 'pas'; did you mean 'pass'?",
    )
    assert api.call("GET", "events").status == 400
    assert api.call("GET", "events?streams=read&epc=nonsense").status == 400
    viewers = [api.follow("streams=pass") for _ in range(16)]
    assert api.call("GET", "events?streams=pass").status == 429
    assert api.get("status")["state"] == "up"
    viewers.pop().response.close()
    wait_until(lambda: api.call("HEAD", "events?streams=pass").status == 200, "a free place")


def test_a_viewer_that_does_not_read_holds_up_nothing(make_agent, reader):
    wide = f"CREATE RULE wide AS SELECT '{'x' * 20_000}' AS filler FROM read;"
    api = serve(make_agent(site_with(HTTP, reader), wide))
    with socket.create_connection(("127.0.0.1", api.port)) as stalled:
        stalled.sendall(b"GET /api/v1/events?streams=wide HTTP/1.0\r\nHost: localhost\r\n\r\n")
        assert b" 200 " in stalled.recv(100)
        for _ in range(4):
            read_tags(reader, range(1000))
        wait_until(lambda: api.get("rules")["rules"][0]["rows_out"] == 4000, "every read")

        lines = 0
        for line in (text := stalled.makefile()):
            lines += line.startswith('data: {"stream"')
            if line == "event: dropped\n":
                lines += int(re.findall(r"\d+", text.readline())[0])
            if lines >= 4000:
                break
    assert lines == 4000
    assert api.get("status")["counters"]["http.missed_lines"] > 0


def test_the_server_gives_way_to_the_pipeline(api):
    pid = api.agent.pid
    priority_of = {}
    for thread in map(int, os.listdir(f"/proc/{pid}/task")):
        with suppress(ProcessLookupError):
            priority_of[thread] = os.getpriority(os.PRIO_PROCESS, thread)
    assert priority_of[pid] == os.getpriority(os.PRIO_PROCESS, 0)
    assert max(priority_of.values()) == min(priority_of[pid] + 5, 19)


def test_a_table_change_is_used_and_outlasts_a_crash(api, reader):
    rows = [{"epc": uri(serial), "door": f"door-{serial}"} for serial in range(5)]
    change = {"id": "a", "op": "replace", "rows": rows}
    assert api.change("POST", "tables/Manifest", change).json == {
        "ok": True,
        "table": "manifest",
        "repeat": False,
    }
    api.agent.kill()
    api = serve(api.agent)
    assert api.change("POST", "tables/manifest", change).json["repeat"]
    assert api.change("POST", "tables/manifest", {**change, "rows": []}).error == (
        400,
        "this id was used for another change",
    )
    page = api.get("tables/manifest?offset=3&limit=1")
    assert (page["total"], page["rows"]) == (5, [rows[3]])
    [table] = [it for it in api.get("tables")["tables"] if it["name"] == "manifest"]
    assert (table["rows"], table["writable"]) == (5, True)

    wait_until(lambda: api.call("GET", "health").status == 200, "the reader to be back")
    events = api.follow("streams=seen")
    read_tags(reader, [3])
    assert events.next()[1]["door"] == "door-3"


def test_a_bad_table_change_changes_nothing(api):
    good = {"epc": uri(1), "door": "door-1"}
    api.change("POST", "tables/manifest", {"op": "upsert", "rows": [good]})
    for body, cause in [
        ({"op": "replace", "rows": [good, {"door": "x"}]}, "row 2: 'epc' is missing"),
        ({"op": "replace", "were": {}, "rows": []}, "did you mean 'where'?"),
        (b'{"op": "replace", "rows": [', "JSON"),
    ]:
        status, error = api.change("POST", "tables/manifest", body).error
        assert status == 400 and cause in error
    assert api.get("tables/manifest")["rows"] == [good]
    assert api.call("GET", "tables/manifests").status == 404
    assert api.call("GET", "tables/manifest?limit=10001").status == 400
