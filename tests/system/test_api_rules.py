"""Rules that are listed, tried, added and removed over HTTP."""

import pytest

from system.agent import run_agent
from system.api_client import HTTP, reload, serve
from system.uplink_site import read_tags, site, site_with
from system.waiting import wait_until

ZONE = '[zones.staging]\nantennas = ["dock:1"]\n'
SEEN = "CREATE RULE seen AS SELECT epc FROM read"


@pytest.fixture
def api(make_agent, reader):
    return serve(make_agent(site_with(ZONE + HTTP, reader), SEEN))


def put(api, name, text):
    return api.change("PUT", f"rules/{name}", {"text": text})


def origins(api):
    return {rule["name"]: rule["origin"] for rule in api.get("rules")["rules"]}


def set_aside(api):
    return {rule["name"]: rule["error"] for rule in api.get("rules")["set_aside"]}


def test_a_rule_shows_its_text_counts_and_latest_rows(api, reader):
    read_tags(reader, range(25))
    wait_until(lambda: api.get("rules/SEEN")["rows_out"] == 25, "the rows")
    rule = api.get("rules/seen")
    assert (rule["text"], rule["rows_in"]) == (SEEN, 25) and "read" in rule["plan"]
    assert [int(row["epc"][-4:], 16) for row in rule["recent"]] == list(range(5, 25))
    put(api, "other", "SELECT epc FROM pass")
    assert api.get("rules/seen")["recent"] == rule["recent"]
    assert api.call("GET", "rules/sean").error == (404, "no rule 'sean' runs; did you mean 'seen'?")


def test_an_added_rule_publishes_until_it_is_removed(make_agent, reader, broker, subscriber):
    api = serve(make_agent(site(broker.url, reader, HTTP), SEEN))
    assert put(api, "told-1", "-- a remark\nselect epc FROM seen EMIT Alert").status == 201
    api.agent.kill()
    api = serve(api.agent)
    reload(api.agent)
    assert origins(api) == {"seen": "file", "told-1": "api"}
    checked = run_agent("check", api.agent.site)
    assert "2 rules" in checked.stdout and "told-1 was added through the API" in checked.stderr
    wait_until(lambda: api.call("GET", "health").status == 200, "the reader and the broker")
    read_tags(reader, [1])
    assert subscriber.wait_for("alert")[0].topic == "edge/dock/alert/told-1"

    assert put(api, "TOLD-1", 'CREATE RULE "told-1" AS SELECT 1 AS one FROM seen').status == 200
    assert api.change("DELETE", "rules/told-1").status == 200
    assert api.change("DELETE", "rules/told-1").status == 404
    api.agent.kill()
    assert origins(serve(api.agent)) == {"seen": "file"}


def test_a_rule_that_does_not_fit_is_refused_and_not_kept(api, tmp_path):
    (tmp_path / "secret.csv").write_text("word\nswordfish\n")
    table = "CREATE TABLE t (word TEXT) FROM 'secret.csv'"
    for name, text, status, cause in [
        ("a", "SELECT epx FROM pass", 400, "a:1:8: "),
        ("a", "CREATE RULE b AS SELECT epc FROM pass", 400, "must be called 'a'"),
        ("a", f"{table}; CREATE RULE a AS SELECT epc FROM pass", 400, "only a rule file"),
        ("a", f"SELECT epc FROM pass; {table}", 400, "no stream or table"),
        ("a", "SELECT epc FROM pass; CREATE RULE b AS SELECT epc FROM pass", 400, "one rule"),
        ("a", "-- nothing", 400, "no rule here"),
        ("a", "SELECT epc FROM pass" + " " * 300_000, 413, "256 KiB"),
        ("a.b", "SELECT epc FROM pass", 400, "a name is"),
        ("seen", "SELECT epc FROM pass", 409, "in a rule file"),
        ("Load", "SELECT epc FROM pass", 409, "built in"),
        ("alert", "SELECT epc FROM pass", 409, "built in"),
        ("presence", "SELECT epc FROM pass", 409, "built in"),
        ("Stays", "SELECT epc FROM pass", 409, "built in"),
    ]:
        answer = put(api, name, text)
        assert answer.status == status and cause in answer.json["error"], text[:80]
    assert api.call("POST", "query", {"text": f"{table}; SELECT epc FROM pass"}).status == 400
    assert api.change("DELETE", "rules/seen").status == 409
    assert origins(api) == {"seen": "file"}
    assert not (tmp_path / "state/added-rules").exists()


def test_a_rule_that_another_reads_stays(api):
    put(api, "first", "SELECT epc FROM seen")
    put(api, "second", "SELECT epc FROM first")
    assert api.change("DELETE", "rules/first").status == 409
    assert put(api, "first", "SELECT 1 AS one FROM seen").status == 400
    reload(api.agent)
    assert "SELECT epc" in api.get("rules/first")["text"]


def test_adding_a_rule_does_not_take_up_an_unfinished_edit(api, tmp_path):
    (tmp_path / "rules.sql").write_text("CREATE RULE half")
    reload(api.agent, "the reload failed")
    assert put(api, "a", "SELECT epc FROM seen").status == 201
    assert "rules.sql:1:" in api.get("status")["reload_error"]


def test_a_rule_that_cannot_be_kept_does_not_run(api, tmp_path):
    (tmp_path / "state/added-rules").write_text("in the way")
    status, error = put(api, "a", "SELECT epc FROM seen").error
    assert status == 503 and "cannot write" in error
    assert origins(api) == {"seen": "file"}


def test_kept_rules_that_no_longer_fit_are_set_aside(api, tmp_path):
    put(api, "needs_seen", "SELECT epc FROM seen")
    put(api, "further", "SELECT epc FROM needs_seen")
    put(api, "taken", "SELECT epc FROM pass")
    put(api, "good", "SELECT epc FROM pass")
    assert api.agent.stop() == 0
    (tmp_path / "rules.sql").write_text("CREATE RULE taken AS SELECT id, count FROM load")
    kept = tmp_path / "state/added-rules"
    (kept / "damaged.sql").write_bytes(b"\0\xff")
    # As if a later version had built in a stream of this name, and the site's rules read it.
    (kept / "load.sql").write_text("CREATE RULE load AS SELECT epc FROM pass")

    checked = run_agent("check", api.agent.site)
    assert checked.returncode == 0 and "the added rule needs_seen is set aside" in checked.stderr
    api = serve(api.agent)
    assert origins(api) == {"taken": "file", "good": "api"}
    assert set_aside(api).keys() == {"needs_seen", "further", "taken", "damaged", "load"}
    assert "'seen'" in set_aside(api)["needs_seen"]
    assert any("needs_seen is set aside" in line for line in api.get("status")["problems"])

    for name in ("damaged", "load", "taken"):
        assert api.change("DELETE", f"rules/{name}").status == 200
    (tmp_path / "rules.sql").write_text(SEEN)
    reload(api.agent)
    assert origins(api).keys() == {"seen", "needs_seen", "further", "good"} and not set_aside(api)


def test_a_fault_of_the_site_is_not_blamed_on_an_added_rule(api, tmp_path):
    put(api, "good", "SELECT epc FROM pass")
    (tmp_path / "rules.sql").write_text("CREATE RULE seen AS SELECT epx FROM read")
    checked = run_agent("check", api.agent.site)
    assert checked.returncode == 1 and "rules.sql:1:28: " in checked.stderr
    assert "^" in checked.stderr and "set aside" not in checked.stderr


def test_a_draft_runs_over_history_and_publishes_nothing(api, reader):
    def tried(**more):
        return api.call("POST", "query", {"text": "SELECT epc FROM arrival EMIT Alert", **more})

    def three_arrived():
        read_tags(reader, [1, 2, 3])
        return len(tried().json["rows"]) == 3

    wait_until(three_arrived, "the arrivals to be history")
    assert not tried(since="1h", limit=3).json["truncated"]
    cut = tried(limit=2).json
    assert (len(cut["rows"]), cut["truncated"]) == (2, True)
    assert tried(until="2001-01-01T00:00:00Z").json["rows"] == []
    assert "alert" not in api.agent.output and origins(api) == {"seen": "file"}

    assert tried(text="SELECT epx FROM pass").json["excerpt"].endswith("^")
    for more, cause in [
        ({"since": "yesterday"}, "since: 'yesterday' is neither"),
        ({"since": "1m", "until": "1h"}, "later than until"),
        ({"limt": 1}, "did you mean 'limit'?"),
        ({"text": "CREATE RULE a MEMORY 3 GB AS SELECT epc FROM pass"}, "at most 64 MB"),
        ({"text": "SELECT epc FROM read"}, "raw reads are not kept"),
    ]:
        status, error = tried(**more).error
        assert status == 400 and cause in error


def test_a_draft_cannot_make_large_values(api, reader):
    def rows(text):
        read_tags(reader, [1])
        return api.call("POST", "query", {"text": text}).json["rows"]

    def sixteenfold(times):
        # From a field, as a constant would be worked out, and refused, before the draft runs.
        return "REPLACE(" * times + "REPLACE(zone, zone, 'a')" + f", 'a', '{'a' * 16}')" * times

    wait_until(lambda: rows("SELECT epc FROM arrival"), "an arrival to be history")
    grown = f"SELECT LENGTH({sixteenfold(3)}) AS n FROM arrival"
    assert rows(grown)[0]["n"] == 4096
    too_long = f"SELECT LENGTH({sixteenfold(4)}) AS n FROM arrival"
    assert rows(too_long)[0].get("n") is None
    status, error = api.call("POST", "query", {"text": grown + " " * 17_000}).error
    assert status == 413 and "16 KiB" in error

    assert put(api, "grown", too_long).status == 201
    read_tags(reader, [2])
    wait_until(lambda: api.get("rules/grown")["recent"], "the added rule's row")
    assert api.get("rules/grown")["recent"][0]["n"] == 16**4
