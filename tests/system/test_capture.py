"""The EPCIS uplink, against mocks of the standard's repository and of three real ones."""

import json
import re
import ssl
import threading
from dataclasses import replace

import jsonschema
import pytest
import yaml

from system.certificates import make_identity
from system.epcis_schema import validate
from system.repository import FASTNT, HANG_UP, OLIOT, OPENEPCIS, Manner, Reply, Repository, problem
from system.uplink_site import (
    EVENT_FOR_EACH_READ,
    outbox,
    read_tags,
    serial_of,
    site_with,
    wait_until_committed,
)
from system.waiting import wait_until

RULES = """
CREATE RULE plain AS SELECT epc FROM read WHERE SERIAL(epc) NOT LIKE '%3'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc);
CREATE RULE extended AS SELECT epc FROM read WHERE SERIAL(epc) LIKE '%3'
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, "acme:shift" = 'late', "site:gate" = 1)
  EMIT Alert;
"""
EPCIS = """
[epcis]
identifiers = "digital-link"
namespaces.acme = "https://acme.example/epcis/"
namespaces.site = "https://acme.example/site/"
"""
BEHIND_A_PROXY = Manner(most_events=64, job_address="http://localhost:1/inner/capture/")
LOGIN = 'username = "dock"\npassword_file = "secret"\n'


@pytest.fixture
def serve(cleanup):
    return lambda *arguments: cleanup.enter_context(Repository(*arguments))


@pytest.fixture
def start(make_agent, reader, tmp_path):
    """Starts an agent, and has it read `count` tags."""
    (tmp_path / "secret").write_text("correct horse\n")

    def start_agent(url, count, keys="", rules=RULES):
        uplink = f'[uplinks.gs1]\ntype = "epcis"\nurl = "{url}"\n{keys}\n{EPCIS}'
        agent = make_agent(site_with(uplink, reader), rules)
        agent.start()
        read_tags(reader, range(count))
        wait_until_committed(agent, count)
        return agent

    return start_agent


def outcome(agent, repository, count):
    """Waits for `count` events. Gives the serials stored, and those set aside with reasons."""

    def aside():
        rows = agent.query_store("SELECT body, reason FROM set_aside")
        return {serial_of(json.loads(body)): reason for body, reason in rows}

    wait_until(lambda: len(repository.stored) + len(aside()) >= count, "every event's fate")
    wait_until(lambda: not outbox(agent), "the outbox to be emptied")
    return [serial_of(event) for event in repository.stored], aside()


def once(method, reply):
    """Interferes with the first such request."""
    replies = [reply]
    return lambda request: replies.pop() if request.method == method and replies else None


@pytest.mark.parametrize("manner", [BEHIND_A_PROXY, OPENEPCIS, OLIOT, FASTNT])
def test_the_one_bad_event_is_set_aside_and_the_rest_are_stored_in_order(manner, serve, start):
    repository = serve(manner)
    repository.fault_in = lambda event: "no such product" if serial_of(event) == 321 else None
    agent = start(repository.url, 700, LOGIN)
    stored, aside = outcome(agent, repository, 700)
    assert stored == [serial for serial in range(700) if serial != 321]
    assert list(aside) == [321] and "no such product" in aside[321]
    posts = repository.posts()
    assert len(posts) < 80
    if manner.announces_limits:
        assert max(len(post.events) for post in posts) <= manner.most_events
        assert max(len(post.body) for post in posts) <= manner.most_bytes
    assert posts[0].headers["GS1-Capture-Error-Behaviour"] == "rollback"
    validate(json.loads(next(post for post in posts if b"acme:" in post.body).body))


def test_an_event_stays_in_the_outbox_while_its_job_runs(serve, start):
    repository = serve()
    running = Reply(200, {"running": True, "success": True})
    repository.interfere = lambda request: running if request.method == "GET" else None
    agent = start(repository.url + "/capture/", 1)
    wait_until(lambda: len(repository.requests) > 4, "several polls")
    assert agent.stop() == 0
    assert len(outbox(agent)) == 1 and len(repository.posts()) == 1


@pytest.mark.parametrize(
    "method, reply",
    [
        ("OPTIONS", Reply(405)),
        ("POST", problem(500, "ImplementationException")),
        ("POST", HANG_UP),
        ("POST", Reply(202, headers={"Location": "/capture/999"})),
        ("GET", Reply(502, "<html>Bad gateway</html>")),
        ("GET", problem(401, "SecurityException")),
        ("GET", Reply(200, {"running": False, "success": False, "errors": [{"status": 503}]})),
    ],
)
def test_a_passing_fault_loses_and_repeats_nothing(method, reply, serve, start):
    repository = serve(Manner(refuses_repeats=False))
    repository.interfere = once(method, reply)
    assert outcome(start(repository.url, 1), repository, 1) == ([0], {})


def test_a_document_whose_answer_was_lost_is_not_stored_twice(serve, start):
    repository = serve(FASTNT)

    def lose_the_answer(request):
        return repository.answer(request) and HANG_UP if request.method == "POST" else None

    repository.interfere = lose_the_answer
    assert outcome(start(repository.url, 3, LOGIN), repository, 3) == ([0, 1, 2], {})


def test_a_document_is_not_sent_again_while_nobody_can_say_whether_it_is_stored(serve, start):
    repository = serve(FASTNT)
    outage = once("GET", Reply(503))

    def time_out(request):
        if request.method == "POST" and not repository.stored:
            return repository.answer(request) and Reply(504)
        return outage(request)

    repository.interfere = time_out
    assert outcome(start(repository.url, 1, LOGIN), repository, 1) == ([0], {})


def test_what_was_stored_just_before_a_crash_is_not_stored_again(serve, start):
    repository = serve(FASTNT)
    repository.fault_in = lambda event: "no such product" if serial_of(event) == 2 else None
    repository.interfere = lambda _: HANG_UP
    agent = start(repository.url, 8, LOGIN, EVENT_FOR_EACH_READ)
    wait_until(lambda: len(outbox(agent)) == 8, "every event")
    agent.kill()
    repository.stored += [event for event in outbox(agent)[:6] if not repository.fault_in(event)]
    repository.interfere = lambda _: None
    agent.start()
    stored, aside = outcome(agent, repository, 8)
    assert (stored, list(aside)) == ([0, 1, 3, 4, 5, 6, 7], [2])


RETRACTING = """
CREATE RULE made AS SELECT epc FROM read WHERE SERIAL(epc) = '0'
  EMIT ObjectEvent (eventID = 'urn:x:1', action = 'OBSERVE', epcList = epc);
CREATE RULE retracted AS SELECT epc FROM read WHERE SERIAL(epc) = '1'
  EMIT ObjectEvent (eventID = 'urn:x:1', action = 'OBSERVE', epcList = epc,
                    errorDeclaration = {declarationTime: time, reason: 'did_not_occur'});
"""


@pytest.mark.parametrize("refuses_repeats", [False, True])
def test_an_event_does_not_pass_for_its_retraction(refuses_repeats, serve, start, reader):
    repository = serve(Manner(refuses_repeats=refuses_repeats))
    agent = start(repository.url, 1, rules=RETRACTING)
    outcome(agent, repository, 1)
    repository.interfere = once("POST", HANG_UP)
    read_tags(reader, [1])
    stored, aside = outcome(agent, repository, 2)
    assert (stored, list(aside)) == (([0], [1]) if refuses_repeats else ([0, 1], []))


@pytest.mark.parametrize("in_the_job", [False, True])
def test_an_event_that_always_makes_the_server_fail_is_given_up(in_the_job, serve, start):
    repository = serve()
    failure = problem(500, "ImplementationException")
    failed_job = Reply(200, {"running": False, "success": False, "errors": [failure.body]})

    def fail_on_the_second(request):
        if not request.path.startswith("/capture") or request.method == "OPTIONS":
            return None
        if 1 not in map(serial_of, repository.posts()[-1].events):
            return None
        return (failed_job if request.method == "GET" else None) if in_the_job else failure

    repository.interfere = fail_on_the_second
    stored, aside = outcome(start(repository.url, 3, 'give_up_after = "100ms"'), repository, 3)
    assert stored == [0, 2] and aside[1].startswith("given up after 100ms")


def test_nothing_is_given_up_while_queries_fail_too(serve, start):
    repository = serve()
    failure = problem(500, "ImplementationException")
    repository.interfere = lambda request: None if request.method == "OPTIONS" else failure
    agent = start(repository.url, 1, 'give_up_after = "100ms"')
    wait_until(lambda: len(repository.posts()) > 2, "a third try")
    repository.interfere = lambda _: None
    assert outcome(agent, repository, 1) == ([0], {})


def test_the_agent_and_the_mock_keep_to_the_openapi_file(serve, start, external_data):
    text = (external_data / "data/epcis/rest/openapi.yaml").read_text()
    api = yaml.load(text, yaml.CSafeLoader)
    repository = serve(Manner(most_events=4))
    repository.fault_in = lambda event: "no such product" if serial_of(event) == 5 else None
    outcome(start(repository.url, 8), repository, 8)

    def check(value, schema):
        jsonschema.Draft4Validator({**schema, "components": api["components"]}).validate(value)

    seen = set()
    for request in repository.requests:
        [path] = [
            it for it in api["paths"] if re.fullmatch(re.sub("{.*?}", "[^/]+", it), request.path)
        ]
        seen.add(f"{request.method} {path}")
        operation = api["paths"][path][request.method.lower()]
        assert str(request.reply.status) in operation["responses"]
        parameters = api["paths"][path].get("parameters", []) + operation.get("parameters", [])
        declared = {it["$ref"].rsplit("/", 1)[1] for it in parameters if "$ref" in it}
        for name in (it for it in request.headers if it.startswith("GS1-")):
            assert name in declared
            if name != "GS1-Extensions":
                check(request.headers[name], api["components"]["parameters"][name]["schema"])
        if request.method == "POST":
            assert request.headers["Content-Type"] in operation["requestBody"]["content"]
            validate(json.loads(request.body))
        elif path == "/capture/{captureID}":
            # The file's `oneOf` of `errors` and `errorFile` fits no job, not even its own example.
            job, outcomes = api["components"]["schemas"]["CaptureJob"]["allOf"]
            check(request.reply.body, job)
            check(request.reply.body, outcomes["oneOf"][0])
    assert seen == {
        "OPTIONS /capture",
        "POST /capture",
        "GET /capture/{captureID}",
        "GET /events/{eventID}",
    }


def test_retry_after_is_obeyed(serve, start):
    repository = serve()
    repository.interfere = once("POST", Reply(429, headers={"Retry-After": "1"}))
    assert outcome(start(repository.url, 1), repository, 1) == ([0], {})
    refused, following = repository.requests[1:3]
    assert refused.method == "POST" and following.time - refused.time >= 1


@pytest.mark.parametrize("calls_it_invalid", [False, True])
def test_an_event_that_the_repository_has_is_no_failure(calls_it_invalid, serve, start):
    repository = serve(Manner(refuses_repeats=not calls_it_invalid))
    if calls_it_invalid:
        repository.fault_in = lambda event: "bad eventID" if event in repository.stored else None

    def have_the_first_already(request):
        if request.method == "POST" and not repository.stored:
            repository.stored += request.events[:2]

    repository.interfere = have_the_first_already
    assert outcome(start(repository.url, 10), repository, 10) == (list(range(10)), {})


@pytest.mark.parametrize(
    "reply, told",
    [
        (Reply(404, "no such page"), "HTTP 404: no such page"),
        (Reply(400, "<h1>Plain HTTP\nto an HTTPS port</h1>"), "not look like an EPCIS repository"),
        (Reply(200, "<h1>Please log in</h1>"), "not look like an EPCIS repository"),
        (Reply(301, headers={"Location": "/elsewhere"}), "redirects are not followed"),
        (Reply(202), "names no capture job"),
    ],
)
def test_a_wrong_url_settles_nothing(reply, told, serve, start):
    repository = serve()
    repository.interfere = lambda _: reply
    agent = start(repository.url, 1, 'job_timeout = "100ms"')
    wait_until(lambda: len(repository.posts()) > 1, "a second try")
    assert told in agent.log
    repository.interfere = lambda _: None
    assert outcome(agent, repository, 1) == ([0], {})


def test_a_gateway_without_jobs_can_be_taken_at_its_word(serve, start):
    repository = serve()
    repository.interfere = lambda _: Reply(202)
    agent = start(repository.url, 1, "confirm = false")
    assert outcome(agent, repository, 0) == ([], {})
    assert [request.method for request in repository.requests] == ["OPTIONS", "POST"]


@pytest.mark.parametrize(
    "keys, header",
    [(LOGIN, FASTNT.authorization), ('token_file = "secret"', "Bearer correct horse")],
)
def test_a_wrong_secret_sets_nothing_aside_and_is_mended_without_a_restart(
    keys, header, serve, start, tmp_path
):
    repository = serve(replace(FASTNT, authorization=header))
    (tmp_path / "secret").write_text("wrong horse")
    agent = start(repository.url, 5, keys)
    wait_until(repository.posts, "a try")
    agent.wait_for_log("HTTP 401")
    (tmp_path / "secret").write_text("correct horse\r\n")
    assert outcome(agent, repository, 5) == (list(range(5)), {})
    assert "horse" not in agent.log


@pytest.mark.parametrize("host", ["IP:127.0.0.1", "DNS:elsewhere.invalid"])
def test_both_ends_show_a_certificate(host, serve, start, tmp_path):
    authority = make_identity(tmp_path, "authority")
    identity = make_identity(tmp_path, "server", authority, host)
    make_identity(tmp_path, "dock", authority)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=authority.certificate)
    tls.load_cert_chain(identity.certificate, identity.key)
    tls.verify_mode = ssl.CERT_REQUIRED
    repository = serve(Manner(), tls)
    keys = 'ca_file = "authority.pem"\ncert_file = "dock.pem"\nkey_file = "dock.key"'
    agent = start(repository.url, 1, keys)
    if host.startswith("IP"):
        assert outcome(agent, repository, 1) == ([0], {})
    else:
        agent.wait_for_log("mismatch")
        assert not repository.requests


def test_a_silent_repository_does_not_hold_up_a_stop(serve, start, cleanup):
    repository = serve()
    released = threading.Event()
    cleanup.callback(released.set)
    repository.interfere = lambda _: released.wait() and HANG_UP
    agent = start(repository.url, 1, 'timeout = "1h"')
    assert agent.stop() == 0
    assert len(outbox(agent)) == 1
