"""Tables that are declared FROM a CSV file, in `check`, `replay` and a running agent."""

import json

import pytest

from system.agent import run_agent
from system.fake_reader import report, tag
from system.waiting import wait_until

EPC = "3074257BF7194E4000001A85"
SITE = '[agent]\nid = "dock"\nrules = "rules.sql"\n'
RULES = """\
CREATE TABLE manifest (epc EPC PRIMARY KEY, door TEXT NOT NULL) FROM 'manifest.csv';
CREATE RULE planned AS
  SELECT m.door FROM read r LEFT JOIN manifest m AS OF r.end - 5 MINUTES ON m.epc = r.epc
  EMIT Alert;
"""


def manifest(door):
    return f"door,epc\n{door},urn:epc:id:sgtin:0614141.812345.6789\n"


def doors_in(output):
    return [json.loads(line)["data"]["door"] for line in output.splitlines()]


def test_the_rows_have_always_been_there_and_the_path_starts_at_the_site_file(tmp_path):
    (tmp_path / "site/rules").mkdir(parents=True)
    (tmp_path / "site/site.toml").write_text(SITE.replace("rules.sql", "rules/a.sql"))
    (tmp_path / "site/rules/a.sql").write_text(RULES)
    (tmp_path / "site/manifest.csv").write_text(manifest("door-1"))
    read = {"time": "2026-03-02T08:00:00Z", "reader": "dock", "antenna": 1, "epc": EPC}
    (tmp_path / "day.jsonl").write_text(json.dumps({"stream": "read", **read}))
    replayed = run_agent("replay", "site/site.toml", "day.jsonl", cwd=tmp_path)
    assert (doors_in(replayed.stdout), replayed.stderr) == (["door-1"], "")


@pytest.mark.parametrize("command", [["check"], ["run"], ["replay", "-"]])
@pytest.mark.parametrize(
    "text, cause",
    [
        (None, "rules.sql:1:70: there is no file 'manifest.csv'"),
        ("epc,door\n3.07E+23,door-1\n", "manifest.csv:2: epc: '3.07E+23' is not an EPC: a spread"),
        (manifest("door-1") + f"door-2,{EPC}\n", f"manifest.csv:3: the key '{EPC}' is on line 2"),
        (manifest(""), "manifest.csv:2: door: it must not be empty"),
        ("epc,door\n,door-1\n", "manifest.csv:2: epc: it must not be empty"),
    ],
)
def test_a_fault_stops_a_command_before_it_starts(make_agent, tmp_path, command, text, cause):
    make_agent(SITE, RULES)
    if text is not None:
        (tmp_path / "manifest.csv").write_text(text)
    refused = run_agent(command[0], "site.toml", *command[1:], cwd=tmp_path)
    assert refused.returncode == 1
    assert refused.stderr.startswith(cause)


def test_a_running_agent_follows_the_file_and_keeps_its_rows_on_a_fault(
    make_agent, reader, tmp_path
):
    file = tmp_path / "manifest.csv"
    file.write_text(manifest("door-1"))
    agent = make_agent(
        SITE + f'[readers.dock]\ndriver = "llrp"\naddress = "{reader.address}"\n',
        RULES.replace(" AS OF r.end - 5 MINUTES", "").replace("FROM '", "MEMORY 64 KB FROM '"),
    )

    def planned_door():
        before = agent.output.count("\n")
        reader.send(report(tag(EPC)))
        wait_until(lambda: agent.output.count("\n") > before, "an alert")
        return doors_in(agent.output)[-1]

    agent.start()
    reader.wait_until_reading()
    assert planned_door() == "door-1"

    (tmp_path / "next.tmp").write_text(manifest("door-2"))
    (tmp_path / "next.tmp").rename(file)
    agent.wait_for_log("reloaded the table manifest")
    assert planned_door() == "door-2"

    too_many = "".join(f"door-3,{serial:024X}\n" for serial in range(5000))
    for count, rows in enumerate(["door-3,3.07E+23\n", too_many], 1):
        file.write_text(manifest("door-3") + rows)
        agent.wait_for_log("the table manifest keeps its old rows", count)
        assert planned_door() == "door-2"
    assert "manifest.csv:3: epc:" in agent.log

    file.write_text("door,epc\n")
    agent.wait_for_log("reloaded the table manifest", 2)
    assert planned_door() is None
    assert agent.stop() == 0
