"""Metrics as Prometheus's own tool judges them, and the commands `status` and `tap`."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from system.agent import agent_program, run_agent
from system.api_client import HTTP, READ_TOKEN, serve
from system.broker import free_port
from system.uplink_site import EVENT_FOR_EACH_READ, read_tags, site, site_with
from system.waiting import PATIENCE, wait_until

ROOT = Path(__file__).parents[2]
ALERTS = ROOT / "examples/monitoring/alerts.yml"
RULES = EVENT_FOR_EACH_READ + "CREATE TABLE manifest (epc EPC PRIMARY KEY);"
PLACES = """
[zones.staging]
antennas = ["dock:1"]
[portals.door]
antennas = ["dock:2"]
"""


def promtool(*arguments, text=None):
    program = shutil.which("promtool") or shutil.which(ROOT / "build/tools/promtool")
    if not program:
        pytest.skip("promtool is missing; ./dev test fetches it")
    result = subprocess.run([program, *arguments], input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def samples(api):
    lines = api.call("GET", "/metrics").text.splitlines()
    pairs = [line.rsplit(" ", 1) for line in lines if not line.startswith("#")]
    assert len(dict(pairs)) == len(pairs), "a series is there twice"
    return {series: float(value) for series, value in pairs}


def test_metrics_pass_promtool_and_say_what_happened(make_agent, reader, broker, subscriber):
    api = serve(make_agent(site(broker.url, reader, PLACES + HTTP), RULES))
    read_tags(reader, [1, 2, 3])
    read_tags(reader, [4], antenna=3)
    subscriber.wait_for("epcis")
    wait_until(lambda: samples(api)["edge_agent_pipeline_reads_total"] == 4, "the reads")
    now = samples(api)
    assert now['edge_agent_rule_rows_out_total{rule="seen"}'] == 3
    assert now['edge_agent_dropped_total{stage="cleaning",reason="unassigned_antenna"}'] == 1
    assert now['edge_agent_dropped_total{stage="intake",reason="reads"}'] == 0
    assert now['edge_agent_device_up{device="dock"}'] == 1
    assert now['edge_agent_table_rows{table="manifest"}'] == 0
    broker.stop()
    series = 'edge_agent_uplink_connected{uplink="plant"}'
    assert now[series] == 1
    wait_until(lambda: samples(api)[series] == 0, "the uplink to be down")

    names = {series.split("{")[0] for series in now}
    for file in (ALERTS, ROOT / "docs/monitoring.md"):
        assert (
            set(re.findall(r"\b(?:edge_agent|process)_[a-z_]*[a-z]\b", file.read_text())) <= names
        )
    promtool("check", "metrics", text=api.call("GET", "/metrics").text)


def test_the_example_alerts_load_and_tell_loss_from_cleaning(tmp_path):
    promtool("check", "rules", ALERTS)
    series = 'edge_agent_dropped_total{{instance="dock",stage="{}",reason="{}"}}'
    lost = {"instance": "dock", "stage": "store", "reason": "full", "severity": "critical"}
    summary = {"summary": "dock dropped data in store: full"}
    expected = {"10m": [], "25m": [{"exp_labels": lost, "exp_annotations": summary}], "50m": []}
    case = {
        "interval": "1m",
        "input_series": [
            {"series": series.format("cleaning", "duplicate"), "values": "0+100x60"},
            {"series": series.format("store", "full"), "values": "_x20 5x40"},
        ],
        "alert_rule_test": [
            {"eval_time": time, "alertname": "DataLost", "exp_alerts": alerts}
            for time, alerts in expected.items()
        ],
    }
    (tmp_path / "case.yml").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": [case]}))
    promtool("test", "rules", tmp_path / "case.yml")


def test_status_finds_the_agent_and_its_token_by_the_site_file(make_agent, reader, tmp_path):
    (tmp_path / "token").write_text(READ_TOKEN)
    table = f'[http]\nlisten = "127.0.0.1:{free_port()}"\nread_token_file = "token"'
    agent = make_agent(site_with(table, reader), RULES)
    api = serve(agent)
    read_tags(reader, [1, 2])

    def rows_out():
        return json.loads(run_agent("status", agent.site, "--json").stdout)["rules"][0]["rows_out"]

    wait_until(lambda: rows_out() == 2, "the rows")
    shown = run_agent("status", agent.site).stdout
    assert shown.startswith("dock has been up for") and "no problems" in shown
    assert re.search(r"^seen +2 +2 ", shown, re.M) and re.search(r"^dock +up ", shown, re.M)
    assert "needs a token: give --token-file" in run_agent("status", api.url).stderr

    agent.stop()
    failed = run_agent("status", agent.site)
    assert failed.returncode == 1
    assert failed.stderr == f"cannot reach an agent at {api.url}/: connection refused\n"
    assert "has no [http]" in run_agent("status", make_agent(site_with(""), name="x").site).stderr


def test_tap_prints_for_people_and_for_scripts(make_agent, reader, cleanup):
    rule = "CREATE RULE noisy AS SELECT antenna, 'a\x1b[2J\u009bb' AS note FROM read"
    api = serve(make_agent(site_with(HTTP, reader), rule))

    def tap(*arguments):
        command = [agent_program(), "tap", api.url, *arguments]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        cleanup.callback(process.kill)
        assert process.stderr.readline().startswith("following ")
        return process

    plain = tap("noisy", "--count", "1")
    lines = tap("read", "--json", "--count", "1", "--epc", "urn:epc:id:sgtin:0614141.812345.2")
    endless = tap("pass", "load")
    read_tags(reader, [1, 2, 3])
    shown = plain.communicate(timeout=PATIENCE)[0]
    assert re.fullmatch(r"[\d:.]{12}  noisy +antenna=1 note=a\?\[2J\?b\n", shown)
    assert json.loads(lines.communicate(timeout=PATIENCE)[0])["epc"].endswith("0002")
    assert (plain.returncode, lines.returncode) == (0, 0)
    assert run_agent("tap", api.url, "pass", "--duration", "100ms").returncode == 0
    assert "did you mean 'noisy'?" in run_agent("tap", api.url, "noise").stderr

    api.agent.stop()
    assert "lost the agent" in endless.communicate(timeout=PATIENCE)[1]
    assert endless.returncode == 1
