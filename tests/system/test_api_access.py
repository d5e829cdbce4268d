"""Who may use the HTTP API, and what becomes of its port."""

import re
import socket
import ssl
from contextlib import suppress
from pathlib import Path

import pytest

from system.agent import run_agent
from system.api_client import ADMIN_TOKEN, HTTP, READ_TOKEN, Api, reload, serve
from system.certificates import make_identity
from system.uplink_site import read_tags, site_with
from system.waiting import wait_until

BOTH_TOKENS = HTTP + 'read_token_env = "READ_TOKEN"\n'
RULE = {"text": "SELECT epc FROM pass"}
PUBLIC = {"/api/v1/access", "/api/v1/openapi.json"}


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_without_http_there_is_no_socket(make_agent):
    agent = make_agent(site_with(""))
    agent.start()
    agent.wait_for_log("started")
    opened = []
    for descriptor in Path(f"/proc/{agent.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            opened.append(str(descriptor.readlink()))
    assert opened and not [it for it in opened if it.startswith("socket:")]


def test_on_loopback_anyone_reads_and_nobody_changes(make_agent):
    api = serve(make_agent(site_with('[http]\nlisten = "127.0.0.1:0"')))
    assert api.get("access") == {"read": True, "change": False, "changes_enabled": False}
    assert api.change("PUT", "rules/a", RULE).error == (
        403,
        "changes are off: set admin_token_file in [http]",
    )


def test_each_operation_asks_for_the_token_that_the_file_says(make_agent):
    api = serve(make_agent(site_with(BOTH_TOKENS)))
    for template, operations in api.spec["paths"].items():
        for method in operations.keys() - {"parameters"}:
            changes = operations[method].get("security") == [{"adminToken": []}]
            assert changes == (method != "get" and template != "/api/v1/query")
            path = re.sub(r"\{\w+\}", "none", template)
            body = {} if "requestBody" in operations[method] else None
            denials = [
                status if status in (401, 403) else None
                for token in (None, READ_TOKEN + "x", READ_TOKEN, ADMIN_TOKEN)
                for status in [api.call(method.upper(), path, body, token).status]
            ]
            stranger = None if template in PUBLIC else 401
            assert denials == [stranger, stranger, 403 if changes else None, None], template
    assert api.get("access") == {"read": False, "change": False, "changes_enabled": True}
    assert api.get("access", ADMIN_TOKEN)["change"] and not api.get("access", READ_TOKEN)["change"]
    assert READ_TOKEN not in api.agent.log and ADMIN_TOKEN not in api.agent.log


@pytest.mark.parametrize("address", ["0.0.0.0:8080", "[::]:8080", "192.0.2.1", "gateway:80"])
def test_any_other_address_needs_a_token(make_agent, address):
    checked = run_agent("check", make_agent(site_with(f'[http]\nlisten = "{address}"')).site)
    assert checked.returncode == 1 and "so it needs a token" in checked.stderr


def test_there_the_admin_token_alone_closes_reading_too(make_agent):
    api = serve(make_agent(site_with(HTTP.replace("127.0.0.1", "0.0.0.0"))))
    assert "unencrypted" in api.agent.log
    assert api.call("GET", "status").status == 401
    assert api.get("status", ADMIN_TOKEN)


def test_no_other_page_can_drive_it(make_agent):
    api = serve(make_agent(site_with(HTTP + 'hosts = ["dock.example"]')))
    for headers, status in [
        ({"Origin": api.url, "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "Dock.example", "Origin": "https://dock.example"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, 403),
    ]:
        answer = api.call("GET", "status", token=ADMIN_TOKEN, headers=headers)
        assert answer.status == status, headers
        assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
        assert "Access-Control-Allow-Origin" not in answer.headers
    assert api.call("POST", "query", RULE, headers={"Content-Type": "text/plain"}).status == 415


def test_sizes_and_connections_are_bounded(make_agent, cleanup):
    api = serve(make_agent(site_with(HTTP)))
    assert api.call("POST", "query", b"", headers={"Content-Length": "5000000"}).status == 413
    assert api.call("GET", "access", b"{}").status == 400
    assert api.call("GET", "status", headers={"Filler": "x" * 20_000}).status == 431
    idle = [
        cleanup.enter_context(socket.create_connection(("127.0.0.1", api.port))) for _ in range(60)
    ]
    wait_until(lambda: api.call("GET", "status").status == 200, "room among idle connections")
    assert len(list(Path(f"/proc/{api.agent.pid}/task").iterdir())) < len(idle)


def test_tls_with_a_token_that_is_changed_while_it_runs(make_agent, tmp_path):
    authority = make_identity(tmp_path, "authority")
    make_identity(tmp_path, "agent", authority, "IP:127.0.0.1")
    (tmp_path / "token").write_text(READ_TOKEN + "\r\n")
    keys = 'cert_file = "agent.pem"\nkey_file = "agent.key"\nread_token_file = "token"'
    trust = ssl.create_default_context(cafile=authority.certificate)
    api = serve(make_agent(site_with(HTTP + keys)), trust)
    assert api.get("status", READ_TOKEN)
    (tmp_path / "token").write_text("another-0123456789abcdef \n \n")
    assert api.call("GET", "status", token=READ_TOKEN).status == 401
    asked = ("status", api.url, "--token-file", tmp_path / "token")
    assert "certificate" in run_agent(*asked).stderr
    assert run_agent(*asked, "--ca-file", authority.certificate).returncode == 0
    (tmp_path / "token").unlink()
    assert api.call("GET", "status", token=READ_TOKEN).status == 503
    assert api.call("GET", "status").status == 401


def test_a_stream_ends_with_its_token_and_others_go_on(make_agent, reader, tmp_path):
    (tmp_path / "token").write_text(READ_TOKEN)
    api = serve(make_agent(site_with(HTTP + 'read_token_file = "token"', reader)))
    withdrawn, kept = (api.follow("streams=read", token) for token in (READ_TOKEN, ADMIN_TOKEN))
    (tmp_path / "new").write_text("another-0123456789abcdef")
    (tmp_path / "new").rename(tmp_path / "token")
    assert b"".join(withdrawn.response.readline() for _ in range(3)) == b": following\n\n"
    assert withdrawn.response.isclosed()
    read_tags(reader, [1])
    assert kept.take(1)[0]["stream"] == "read"


@pytest.mark.parametrize("token, cause", [("short", "16 to 1024"), (ADMIN_TOKEN, "are the same")])
def test_a_useless_token_keeps_the_port_shut_until_it_is_mended(make_agent, tmp_path, token, cause):
    (tmp_path / "token").write_text(token)
    agent = make_agent(site_with(HTTP + 'read_token_file = "token"'))
    agent.environment["ADMIN_TOKEN"] = ADMIN_TOKEN
    agent.start()
    agent.wait_for_log("cannot serve on")
    assert cause in agent.log and "info: serving" not in agent.log
    (tmp_path / "token").write_text(READ_TOKEN)
    assert Api(agent).get("status", READ_TOKEN)


def test_a_busy_port_stops_no_work_and_is_taken_once_it_is_free(make_agent, reader):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        address = f"127.0.0.1:{holder.getsockname()[1]}"
        rule = "CREATE RULE seen AS SELECT epc FROM read EMIT Alert"
        agent = make_agent(site_with(f'[http]\nlisten = "{address}"', reader), rule)
        agent.start()
        agent.wait_for_log(f"cannot serve on {address}: address already in use")
        read_tags(reader, [1])
        wait_until(lambda: "alert" in agent.output, "the alert")
    assert Api(agent).get("status")["counters"]["http.listen_failures"] >= 1


def test_a_reload_opens_changes_and_closes_the_port(make_agent):
    agent = make_agent(site_with(""))
    agent.environment.update(READ_TOKEN=READ_TOKEN, ADMIN_TOKEN=ADMIN_TOKEN)
    agent.start()
    agent.wait_for_log("started")

    def switch_to(table, outcome="reloaded the site"):
        agent.site.write_text(site_with(table))
        reload(agent, outcome)

    switch_to(HTTP)
    api = Api(agent)
    switch_to("# the same\n" + HTTP)
    switch_to('[http]\nlisten = "0.0.0.0:0"', "the reload failed")
    assert api.get("status")

    switch_to(BOTH_TOKENS)
    api = Api(agent, 2)
    assert api.call("GET", "status").status == 401
    switch_to("")
    agent.wait_for_log("no longer serving")
    assert not is_open(api.port)
    assert agent.stop() == 0
