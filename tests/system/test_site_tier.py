"""Two gateways and a site server, with a real broker between them."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path

import paho.mqtt.publish
import pytest

from system.agent import Agent, run_agent
from system.broker import HOST, Broker, free_port
from system.json_devices import post
from system.waiting import wait_until

SCANNED = "CREATE STREAM scanned (pallet INTEGER, door TEXT);"
SITE_RULES = """
CREATE STREAM scanned (pallet INTEGER, door TEXT, agent TEXT);
CREATE RULE seen AS SELECT pallet, agent FROM scanned EMIT Alert;
CREATE RULE moved AS SELECT a.pallet FROM SEQ(scanned a, scanned b) BY pallet WITHIN 1 MINUTE
  WHERE a.agent = 'dock' AND b.agent = 'yard' EMIT Alert;
CREATE RULE missing AS SELECT a.pallet FROM SEQ(scanned a, NOT scanned b) BY pallet WITHIN 2 SECONDS
  WHERE a.agent = 'dock' EMIT Alert;
"""


def login(name):
    return f'username = "{name}"\npassword_env = "PASSWORD"'


def lines_in(folder):
    """Of the finished files and the open one, which can be renamed while it is read."""
    paths = sorted(folder.glob("*.jsonl*"), key=lambda path: path.name.lstrip("."))
    try:
        return [json.loads(line) for path in paths for line in path.read_text().split("\n")[:-1]]
    except FileNotFoundError:
        return lines_in(folder)


class Member(Agent):
    """An agent in a folder of its own, which also writes all that it sends to files."""

    def __init__(self, folder, name, tables, rules, agent_keys=""):
        (folder / name).mkdir()
        (folder / name / "rules.sql").write_text(rules)
        (folder / name / "site.toml").write_text(
            f'[agent]\nid = "{name}"\nrules = "rules.sql"\n{agent_keys}\n{tables}\n'
            '[uplinks.copy]\ntype = "file"\nfolder = "sent"\n'
        )
        super().__init__(folder / name / "site.toml", {"PASSWORD": "secret"})

    def sent(self):
        """Without the repeats that a kill causes."""
        lines = lines_in(self.site.parent / "sent")
        return list({line.get("id", line.get("seq")): line for line in lines}.values())


class Gateway(Member):
    def __init__(self, folder, name, broker):
        self.port = free_port()
        tables = f"""
            [readers.scanner]
            driver = "json"
            listen = {self.port}
            map = [{{ stream = "scanned", fields = {{ pallet = "/pallet" }} }}]
            [uplinks.site]
            type = "mqtt"
            url = "{broker.url}"
            site_tier = true
            {login(name)}"""
        super().__init__(folder, name, tables, SCANNED, 'forward = "scanned"')

    def start(self):
        super().start()
        self.wait_for_log("reader scanner is up")

    def scan(self, *pallets):
        """Returns once they are committed."""
        count = len(self.sent()) + len(pallets)
        assert post(self.port, "/scanner", [{"pallet": pallet} for pallet in pallets])[0] == 200
        wait_until(lambda: len(self.sent()) == count, "the scans to be committed")


@pytest.fixture
def broker(tmp_path, cleanup):
    """With the accounts and the access rules that the manual gives."""
    manual = (Path(__file__).parents[2] / "docs/site-tier.md").read_text()
    (tmp_path / "acl").write_text(re.search(r"```text\n(pattern .*?)```", manual, re.S)[1])
    accounts = tmp_path / "accounts"
    accounts.write_text("".join(f"{name}:secret\n" for name in ("dock", "yard", "site")))
    subprocess.run(["mosquitto_passwd", "-U", accounts], check=True)
    settings = [f"acl_file {tmp_path / 'acl'}", f"password_file {accounts}"]
    return cleanup.enter_context(Broker(tmp_path / "broker", settings))


@pytest.fixture
def start_site(tmp_path, broker, cleanup):
    def start(max_lag):
        table = (
            f'[gateways]\nurl = "{broker.url}"\nagents = ["yard", "dock"]\nmax_lag = "{max_lag}"'
        )
        server = Member(tmp_path, "site", f"{table}\n{login('site')}", SITE_RULES)
        members = [server, *(Gateway(tmp_path, name, broker) for name in ("dock", "yard"))]
        for member in members:
            cleanup.callback(lambda member=member: print(member.log))
            cleanup.enter_context(member).wait_for_log("listening at")
        return members

    return start


def rows(alerts, rule, with_doubt=True):
    return [
        (alert["time"], alert["data"], with_doubt and alert["uncertain"])
        for alert in alerts
        if alert["rule"] == rule
    ]


def pallets_seen(server):
    return [data["pallet"] for _, data, _ in rows(server.sent(), "seen")]


def one_engine_over(server, *gateways):
    events = [line for gateway in gateways for line in gateway.sent()]
    events.sort(key=lambda line: (line["time"].rstrip("Z").ljust(26, "0"), line["agent"]))
    recording = server.site.with_name("merged.jsonl")
    recording.write_text("".join(json.dumps(line) + "\n" for line in events))
    done = run_agent("replay", server.site, recording)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_kills_of_server_broker_and_gateway_change_no_row(start_site, broker):
    server, dock, yard = start_site("5m")
    dock.scan(1, 2)
    yard.scan(1)
    wait_until(lambda: rows(server.sent(), "moved"), "the first move")

    server.kill()
    dock.scan(*range(10, 1500))
    yard.scan(*range(10, 1500, 2))
    server.start()
    wait_until(lambda: len(rows(server.sent(), "seen")) > 100, "the server to be catching up")
    server.kill()
    server.start()

    broker.kill()
    dock.scan(3)
    broker.start()
    yard.scan(3)
    wait_until(lambda: len(rows(server.sent(), "missing")) >= 746, "the deadlines so far")
    assert not any(alert["uncertain"] for alert in server.sent())

    dock.scan(4)
    dock.kill()
    dock.start()
    dock.scan(5)
    yard.scan(4)
    expected = one_engine_over(server, dock, yard)
    wait_until(lambda: len(server.sent()) >= len(expected), "every row")
    for rule in ("seen", "moved", "missing"):
        assert rows(server.sent(), rule, False) == rows(expected, rule, False)
    assert "lost" not in server.log


def test_a_dead_gateway_stalls_nobody_and_an_idle_one_is_not_dead(start_site):
    server, dock, yard = start_site("6s")
    time.sleep(7)
    dock.scan(1)
    wait_until(lambda: rows(server.sent(), "missing"), "the first deadline")
    yard.kill()
    dock.scan(2)
    wait_until(lambda: len(rows(server.sent(), "missing")) == 2, "the second deadline")
    assert [doubt for _, _, doubt in rows(server.sent(), "missing")] == [False, True]


def test_a_gateway_that_is_wiped_while_the_server_is_down_loses_nothing(start_site):
    server, dock, _ = start_site("5m")
    dock.scan(1, 2)
    wait_until(lambda: len(rows(server.sent(), "seen")) == 2, "the first events")
    server.stop()
    dock.stop()
    for folder in ("state", "sent"):
        shutil.rmtree(dock.site.parent / folder)
    dock.start()
    dock.scan(3, 4, 5)
    wait_until(lambda: not dock.query_store("SELECT 1 FROM outbox"), "the outbox to empty")

    server.start()
    wait_until(lambda: 5 in pallets_seen(server), "the newest event")
    assert pallets_seen(server) == [1, 2, 3, 4, 5]
    assert "lost" not in server.log


def test_a_gateway_repairs_a_broken_page_of_history_and_sends_the_rest(start_site):
    server, dock, _ = start_site("5m")
    dock.scan(1)
    wait_until(server.sent, "the first event")
    server.stop()
    dock.scan(*range(1000, 2000))
    dock.scan(2)
    dock.stop()  # It moves the pages from the log into the file.
    dock.start()
    [(offset,)] = dock.query_store(
        "SELECT (pageno - 1) * pgsize FROM dbstat WHERE name = 'journal' AND pagetype = 'overflow'"
        " ORDER BY payload DESC LIMIT 1"
    )
    with open(dock.site.parent / "state/store.db", "r+b") as store:
        store.seek(offset)
        store.write(b"\xff" * 4)  # The link to the row's next page.

    server.start()
    dock.scan(3)
    wait_until(lambda: 3 in pallets_seen(server), "the newest event")
    assert [pallet for pallet in pallets_seen(server) if pallet < 1000] == [1, 2, 3]
    assert (dock.site.parent / "state/damaged.db").exists()
    assert "are lost" in server.log


def test_one_gateway_cannot_speak_as_another(start_site, broker):
    server, _, yard = start_site("5m")
    forged = {"stream": "scanned", "time": "2030-01-01T00:00:00Z", "pallet": 666}
    forged |= {"agent": "yard", "run": "x", "seq": 1}
    paho.mqtt.publish.multiple(
        [(f"edge/{name}/stream/scanned", json.dumps(forged), 1) for name in ("yard", "dock")],
        hostname=HOST,
        port=broker.port,
        auth={"username": "dock", "password": "secret"},
    )
    server.wait_for_log("it claims to be from 'yard'")
    yard.scan(1)
    wait_until(lambda: server.sent(), "the true event")
    assert [alert["data"]["pallet"] for alert in server.sent()] == [1]


@pytest.mark.parametrize(
    "tables, cause",
    [
        ('gateways = { url = "mqtt://127.0.0.1:1" }', "needs agents"),
        ('gateways = { url = "mqtt://127.0.0.1:1", agents = ["a", "a"] }', "named twice"),
        (
            'gateways = { url = "mqtt://127.0.0.1:1", agents = "a" }\n'
            'readers.r = { driver = "llrp", address = "127.0.0.1:1" }',
            "an agent of their own",
        ),
        (
            'uplinks.u = { type = "mqtt", url = "mqtt://127.0.0.1:1", site_tier = true }',
            "needs streams under agent.forward",
        ),
        (
            'agent.forward = "pass"\n[uplinks.u]\ntype = "mqtt"\nurl = "mqtt://127.0.0.1:1"\n'
            'site_tier = true\nkinds = "alert"',
            "leaves out 'pass'",
        ),
    ],
)
def test_check_refuses_what_cannot_work(make_agent, tables, cause):
    done = run_agent("check", make_agent(f'agent.id = "x"\n{tables}').site)
    assert done.returncode != 0 and cause in done.stderr
