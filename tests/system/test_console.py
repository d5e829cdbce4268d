"""The console in a real browser, on an agent that has seen one load and some hostile text."""

import json
import os
import re
import signal
import time
import urllib.error
import urllib.request
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import quote, urlencode

import pytest

from system.agent import Agent
from system.api_client import Api
from system.broker import free_port
from system.browser import LAPTOP, PHONE, Browser
from system.fake_reader import FakeReader, antenna_event, gpi_event, report, tag
from system.waiting import PATIENCE, wait_until

CASES = [f"3074257BF7194E4000001A8{digit}" for digit in "567"]
FIRST_CASE = "sgtin:0614141.812345.6789"
STRAY = "3074257BF7194E4000001B00"
HOSTILE = "<img src=x onerror=alert(1)><b id=evil>\"'&amp;"
HOSTILE_TAG = "(01)80614141123458(21)<b>evil</b>"
TOKEN = "a-token-for-reading"

SITE = """
[agent]
id = "dock"
rules = ["rules.sql"]

[readers.gate]
driver = "llrp"
address = "{reader}"

[readers.hook]
driver = "json"
listen = {hook}
map = [
  {{ stream = "reading", when = {{ "/is" = "value" }}, fields = {{sensor = "/a", value = "/b"}} }},
  {{ stream = "note", when = {{ "/is" = "note" }}, fields = {{ words = "/a" }} }},
  {{ stream = "read", when = {{ "/is" = "read" }}, fields = {{ epc = "/a" }} }},
]

[portals.door]
inside = ["gate:1"]
outside = ["gate:2"]
trigger = "gate:1"

[zones.rack]
antennas = ["gate:3", "hook:1"]
timeout = "1h"

[sensors.chiller]
unit = "CEL"
max = 50

[http]
listen = "127.0.0.1:{port}"
"""
RULES = """
CREATE STREAM note (words TEXT);
CREATE RULE shipped AS SELECT epcs FROM load WHERE direction = 'out'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs);
CREATE RULE noted AS SELECT words FROM note
  EMIT Alert (message = words, key = words, severity = words);
CREATE RULE too_warm AS SELECT sensor, value FROM sample WHERE quality = 'good' GROUP BY sensor
  RAISE WHEN value > 8 EMIT Alert (severity = 'critical', message = sensor || ' is too warm');
"""


def fetch(address, body=None):
    with urllib.request.urlopen(address, body, PATIENCE) as answer:
        return answer.read()


def ask(site, view, **parameters):
    return json.loads(fetch(f"{site.address}api/v1/console/{view}?{urlencode(parameters)}"))


def carry_a_load_out(reader):
    """Three cases go from inside to outside. A fourth is heard only inside, some way off."""
    start = time.time()
    for step in range(41):
        at = start + step / 10
        time.sleep(max(0, at - time.time()))
        inside, outside = (round(-42 - 16 * (step / 10 - peak) ** 2) for peak in (1.5, 2.5))
        reads = [(epc, 1, inside) for epc in CASES] + [(epc, 2, outside) for epc in CASES]
        reads.append((STRAY, 1, -72))
        heard = [tag(epc, antenna, dbm, at) for epc, antenna, dbm in reads if dbm > -76]
        beam = gpi_event(1, step == 15, at) if step in (15, 25) else b""
        reader.send(report(*heard) + beam)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    with ExitStack() as running:
        reader = running.enter_context(FakeReader())
        hook = free_port()
        (folder / "rules.sql").write_text(RULES)
        path = folder / "site.toml"
        path.write_text(SITE.format(reader=reader.address, hook=hook, port=free_port()))
        agent = running.enter_context(Agent(path))
        site = SimpleNamespace(agent=agent, address=agent.http_address, reader=reader)
        reader.wait_until_reading()
        wait_until(lambda: b'"hook"' in fetch(f"{site.address}api/v1/status"), "the webhook")

        messages = [("value", "chiller", value) for value in (4, 99, 6.5, 9.25)]
        messages += [("value", HOSTILE, 1), ("note", HOSTILE, 0), ("read", HOSTILE_TAG, 0)]
        for message in messages:
            body = json.dumps(dict(zip(("is", "a", "b"), message))).encode()
            fetch(f"http://127.0.0.1:{hook}/hook", body)
        carry_a_load_out(reader)
        site.browser = running.enter_context(Browser(folder / "profile"))
        wait_until(lambda: ask(site, "loads")["loads"], "the load")
        reader.send(report(tag(CASES[0], 3), tag(CASES[0], 3, -50)))
        wait_until(lambda: len(ask(site, "history", epc=CASES[0])["events"]) == 2, "the journal")
        yield site


@pytest.fixture
def browser(site):
    site.browser.become(LAPTOP)
    site.browser.driver.get("about:blank")
    yield site.browser
    assert site.browser.faults() == []


def test_the_overview_has_devices_drops_and_raised_alerts(site, browser):
    site.reader.send(report(tag(CASES[1], 7)) + antenna_event(2, False))
    browser.open(site.address, "chiller is too warm", "unassigned antenna", "1 problem")
    assert "raised since" in browser.texts(".alerts .standing")[0]
    assert browser.texts(".tile strong")[3] == "1"
    assert "door outside" in browser.texts(".antennas li:has(.bad)")[0]
    assert "9.25 °C" in browser.texts("td")

    site.reader.send(antenna_event(2, True))
    browser.wait_for("Healthy")
    antennas = {it["name"]: it for it in ask(site, "overview")["readers"][0]["antennas"]}
    assert (antennas["gate:2"]["reads"]["total"], antennas["gate:7"]["portal"]) == (87, None)


def test_two_clicks_tell_why_a_tag_was_counted(site, browser):
    browser.open(site.address, "Recent loads")
    browser.driver.find_element("css selector", "a[href^='#/load']").click()
    browser.click("6790")
    wait_until(lambda: "6790" in browser.texts("tr[aria-current]")[0], "the tag to be chosen")

    browser.wait_for("3 tags at door", "Why was this tag counted?", "from inside to outside")
    browser.wait_for("peaked inside at −42 dBm", "later outside at −42 dBm")
    legend = ["gate:1 inside", "gate:2 outside", "trigger blocked", "crossing"]
    assert browser.texts(".legend li") == legend
    assert [len(browser.texts(it)) for it in (".dot.c0", ".dot.c2", "rect.beam")] == [29, 29, 1]

    browser.click("Left out 1")
    browser.wait_for("Why was this tag left out?", "812345.6912", "Only the inside antennas")


@pytest.mark.parametrize(
    "spelling",
    [
        CASES[0].lower(),
        f"urn:epc:id:{FIRST_CASE}",
        "urn:epc:tag:sgtin-96:3.0614141.812345.6789",
        "https://id.gs1.org/01/80614141123458/21/6789",
        " (01)80614141123458(21)6789 ",
        "812345.6789",
    ],
)
def test_any_spelling_finds_a_tag_and_its_history(site, browser, spelling):
    browser.open(site.address, "Overview")
    browser.fill("#search input", spelling)
    browser.wait_for(FIRST_CASE, "In rack since", CASES[0])
    assert browser.texts(".timeline .group") == ["Arrived in rack", "Went out by door"]


def test_a_search_lists_several_matches_or_says_why_there_are_none(site, browser):
    browser.open(f"{site.address}#/search?q=001A8", "3 tags")
    browser.fill("#search input", "urn:epc:id:sgtin:nonsense")
    browser.wait_for("0 tags", "it is no whole EPC")


def test_history_goes_on_where_a_page_ended(site):
    first = ask(site, "history", epc=CASES[0], limit=1)
    rest = ask(site, "history", epc=CASES[0], before=first["before"])
    streams = [event["stream"] for event in first["events"] + rest["events"]]
    assert (len(first["events"]), streams, rest["before"]) == (1, ["arrival", "pass"], None)


def test_a_sensor_is_charted_without_its_rejected_reading(site, browser):
    browser.open(f"{site.address}#/sensors", "chiller", "1 reading")
    assert browser.texts("[aria-label='chiller, from 4 °C to 9.25 °C']")


def test_a_rule_shows_its_output_and_a_draft_publishes_nothing(site, browser):
    browser.open(f"{site.address}#/rules", "too_warm")
    browser.click("shipped")
    browser.wait_for("CREATE RULE shipped AS", ", ".join(CASES))
    assert browser.texts(".tile strong")[1] == "1"

    published = site.agent.output
    browser.click("Edit as a draft")
    browser.click("Run")
    browser.wait_for("1 row", CASES[0])
    browser.fill("textarea", "SELECT epx FROM pass", enter=False)
    browser.click("Run")
    browser.wait_for("did you mean 'epc'")
    assert site.agent.output == published


def test_text_from_devices_and_addresses_stays_text(site, browser):
    pages = [
        ("", HOSTILE),
        ("sensors", HOSTILE),
        ("rule?name=noted", HOSTILE),
        ("zones", "812345"),
        (f"tag?epc={quote(HOSTILE_TAG)}", "evil"),
        (f"search?q={quote(HOSTILE)}", HOSTILE),
        (f"portals?portal={quote(HOSTILE)}", "there is no portal '<img"),
        (f"load?id={quote(HOSTILE)}", "is not among the recent ones"),
    ]
    for page, text in pages:
        browser.open(f"{site.address}#/{page}", text)
        assert browser.texts("main img, #evil") == []
        assert "evil" not in browser.texts("main b")


def test_every_view_fits_a_phone_and_follows_its_dark_mode(site, browser):
    [load] = ask(site, "loads")["loads"]
    browser.become(PHONE, "dark")
    for page, text in [
        ("", "Pipeline"),
        ("portals?show=left-out", "6912"),
        (f"load?id={load['id']}", "crossing"),
        ("zones", "In rack"),
        (f"tag?epc={CASES[0]}", "Spellings"),
        ("sensors", "Lowest"),
        ("rules", "too_warm"),
        ("rule?name=shipped", "Recent output"),
        ("draft", "Runs a SELECT"),
    ]:
        browser.open(f"{site.address}#/{page}", text)
        assert browser.run("return document.documentElement.scrollWidth") <= PHONE[0], page
    background = browser.run("return getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 40


def test_the_answers_are_as_the_openapi_file_says(site):
    api = Api(site.agent)
    [load] = ask(site, "loads")["loads"]
    [verdict] = ask(site, "tag", epc=CASES[0])["verdicts"]
    paths = [path for path in api.spec["paths"] if "/console/" in path]
    assert len(paths) == 12
    for path in paths:
        view = path.split("/console/")[1].format(id=load["id"], name="rack")
        query = urlencode({"epc": CASES[0], "id": verdict["verdict_id"], "q": "001"})
        assert api.call("GET", f"console/{view}?{query}").status == 200


@pytest.mark.parametrize(
    "path, status",
    [
        ("api/v1/console/tag?epc=nonsense", 400),
        ("api/v1/console/tag", 400),
        ("api/v1/console/sensors?span=3h", 400),
        ("api/v1/console/loads?limit=201", 400),
        ("api/v1/console/zones/rack?after=%FF", 400),
        ("api/v1/console/zones/door", 404),
        (f"api/v1/console/verdict?id=999&epc={CASES[0]}", 404),
        ("console/..%2Fopenapi.json", 404),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(site, path, status):
    with pytest.raises(urllib.error.HTTPError) as refusal:
        fetch(site.address + path)
    assert refusal.value.code == status
    assert json.load(refusal.value)["error"]


def test_evidence_outlasts_a_reload(site, browser):
    [load] = ask(site, "loads")["loads"]
    text = site.agent.site.read_text()
    site.agent.site.write_text(text.replace("[zones.rack]", "[zones.annex]\n[zones.rack]"))
    os.kill(site.agent.pid, signal.SIGHUP)
    browser.open(f"{site.address}#/zones", "2 tags in 2 zones", "In rack")
    browser.open(f"{site.address}#/load?id={load['id']}", "gate:1 inside")


# It comes last, as it leaves the agent wanting a token.
def test_after_a_restart_a_token_shows_what_the_journal_has(site, browser):
    browser.open(f"{site.address}#/portals", "3 tags")
    site.agent.kill()
    browser.wait_for("The agent does not answer")
    (site.agent.site.parent / "token").write_text(TOKEN)
    site.agent.site.write_text(site.agent.site.read_text() + 'read_token_file = "token"\n')
    site.agent.start()

    browser.wait_for("Sign in")
    browser.fill("[name=token]", "not-the-right-token")
    browser.wait_for("did not accept that token")
    browser.fill("[name=token]", TOKEN)
    browser.wait_for("3 tags")
    assert len(browser.texts("tbody tr")) == 1
    browser.driver.find_element("css selector", "a[href^='#/load']").click()
    browser.wait_for(FIRST_CASE, "Its reads are no longer kept")
    browser.open(f"{site.address}#/sensors", "9.25 °C", "1 reading")
    browser.open(site.address + "#/", "chiller is too warm")
    browser.click("Sign out")
    browser.wait_for("Sign in")
