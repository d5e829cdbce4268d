"""`check`, `replay` and `run` on good files, on files as people save them, and on bad ones."""

import json
import random
import subprocess
from datetime import datetime, timedelta

import pytest

from system.agent import agent_program
from system.fake_reader import gpi_event
from system.uplink_site import EVENT_FOR_EACH_READ, read_tags
from system.waiting import PATIENCE, wait_until

SITE = """\
[agent]
id = "dock"
rules = ["rules/*.sql"]

[zones.rack-a]
antennas = ["dock:1"]
location = "urn:epc:id:sgln:0614141.00777.7"
timeout = "2s"
"""
RULES = """\
-- Stored goods.
CREATE RULE stored AS SELECT epc FROM arrival
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'storing');
CREATE RULE gone AS SELECT epc, zone FROM departure EMIT Alert;
"""
START = datetime.fromisoformat("2026-03-02T08:00:00Z")


def read_line(tenths, serial):
    time = (START + timedelta(seconds=tenths / 10, microseconds=serial)).isoformat()
    read = {"reader": "dock", "antenna": 1, "epc": f"3074257BF7194E40{serial:08X}", "rssi": -50}
    return json.dumps({"stream": "read", "time": time, **read})


# Three tags, one after another, each read for four seconds.
LINES = [read_line(tenths, tenths // 40) for tenths in range(120)]
RECORDING = "\n".join(LINES) + "\n"


@pytest.fixture
def write(tmp_path):
    def write_file(name, text, encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))

    write_file("site.toml", SITE)
    write_file("rules/a.sql", RULES)
    write_file("day.jsonl", RECORDING)
    return write_file


@pytest.fixture
def command(tmp_path, write):
    def run(*arguments, stdin="", stdout=subprocess.PIPE):
        return subprocess.run(
            [agent_program(), *arguments],
            cwd=tmp_path,
            input=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            timeout=PATIENCE,
        )

    return run


@pytest.fixture
def replay(command):
    """Gives the output of a replay that has nothing to complain of."""

    def run(*arguments, stdin=""):
        done = command("replay", "site.toml", *arguments, stdin=stdin)
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout
        return done.stdout

    return run


def parsed(output):
    return [json.loads(line) for line in output.splitlines()]


def test_check_counts_what_it_found_and_touches_nothing(command, write, tmp_path):
    write("site.toml", SITE + '[uplinks.plant]\ntype = "mqtt"\nurl = "mqtt://127.0.0.1"\n')
    done = command("check", "site.toml")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "site.toml is valid: 0 readers, 1 zone, 0 portals, 2 rules, 1 uplink\n"
    assert not (tmp_path / "state").exists()


def test_replay_prints_what_would_leave_the_agent(replay):
    lines = parsed(replay("day.jsonl"))
    events = [line["event"] for line in lines if line["stream"] == "epcis"]
    assert [event["epcList"] for event in events] == [
        [f"urn:epc:id:sgtin:0614141.812345.{serial}"] for serial in range(3)
    ]
    alerts = [line for line in lines if line["stream"] == "alert"]
    assert [alert["data"]["epc"][-1] for alert in alerts] == ["0", "1", "2"]
    assert (alerts[0]["uncertain"], alerts[-1]["uncertain"]) == (False, True)
    assert [line["time"] for line in lines] == sorted(line["time"] for line in lines)


def test_what_replay_shows_is_a_recording_that_gives_the_same_results(replay):
    cleaned = replay("day.jsonl", "--show", "arrival,departure")
    assert {line["stream"] for line in parsed(cleaned)} == {"arrival", "departure"}
    assert replay("-", stdin=cleaned) == replay("day.jsonl")


def test_a_rules_rows_can_be_shown(replay):
    rows = parsed(replay("day.jsonl", "--show", "GONE"))
    assert [(row["stream"], row["zone"]) for row in rows] == [("gone", "rack-a")] * 3


SAVED_FORMS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: text.replace("\n", "\n \n"),
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_how_the_files_were_saved_makes_no_difference(replay, write, form):
    clean = replay("day.jsonl")
    for name, text in (("site.toml", SITE), ("rules/a.sql", RULES), ("day.jsonl", RECORDING)):
        write(name, SAVED_FORMS[form](text))
    assert replay("day.jsonl") == clean


def test_how_the_lines_are_ordered_or_divided_makes_no_difference(replay, write):
    clean = replay("day.jsonl")
    write("shuffled.jsonl", "\n".join(random.Random(1).sample(LINES, len(LINES))))
    write("even.jsonl", "\n".join(LINES[::2]))
    write("odd.jsonl", "\n".join(LINES[1::2]))
    assert replay("shuffled.jsonl") == clean
    assert replay("odd.jsonl", "even.jsonl") == clean
    assert replay("even.jsonl", "-", stdin="\n".join(LINES[1::2])) == clean


def test_bad_lines_are_told_with_their_place_and_the_rest_is_kept(command, replay, write):
    table = '{"stream":"table","time":"2026-03-02T08:00:01Z","name":"x","op":"upsert","rows":[]}'
    bad = {
        3: (LINES[0][:40], "not JSON"),
        20: (LINES[0].replace("3074257B", "XYZ"), "epc: "),
        21: (LINES[0].replace('"read"', '"raed"'), "unknown stream 'raed'; did you mean 'read'?"),
        50: (LINES[0].replace("+00:00", ""), "time: '2026-03-02T08:00:00' is not an RFC 3339 time"),
        70: ("x" * (17 << 20), "longer than 16 MiB"),
        90: (table, "there is no table 'x'"),
    }
    lines = list(LINES)
    for number, (line, _) in bad.items():
        lines.insert(number - 1, line)
    write("bad.jsonl", "\n".join(lines))
    done = command("replay", "site.toml", "bad.jsonl", "--counters")
    assert (done.returncode, done.stdout) == (0, replay("day.jsonl"))
    for number, (_, cause) in bad.items():
        assert f"bad.jsonl:{number}: {cause}" in done.stderr
    assert "replay.dropped.bad_line 6\n" in done.stderr
    assert "skipped 6 of 126 lines" in done.stderr


def test_a_flood_of_bad_lines_does_not_flood_the_log(command):
    done = command("replay", "site.toml", "-", stdin="?\n" * 1000 + RECORDING)
    assert done.stderr.count("not JSON") == 100
    assert "900 more problems were not shown" in done.stderr


@pytest.mark.parametrize(
    "text, encoding, cause",
    [
        (RECORDING, "utf-16", "the file is UTF-16; save it as UTF-8"),
        ("\r".join(LINES), "utf-8", "lines must end with LF or CRLF"),
        (f"[{','.join(LINES)}]", "utf-8", "one event a line, not an array"),
        ("time,epc\n", "utf-8", "not JSON"),
    ],
    ids=["UTF-16", "CR", "array", "CSV"],
)
def test_a_file_that_is_no_recording_fails_with_its_cause(command, write, text, encoding, cause):
    write("day.jsonl", text, encoding)
    done = command("replay", "site.toml", "day.jsonl")
    assert (done.returncode, done.stdout) == (1, "")
    last_line = done.stderr.splitlines()[-1]
    assert last_line.startswith("day.jsonl:1:") and cause in last_line


def test_an_empty_recording_is_remarked_on(command):
    done = command("replay", "site.toml", "-")
    assert (done.returncode, done.stdout) == (0, "")
    assert "the recording is empty" in done.stderr


def refusals(command):
    """The standard error of each command, all of which must fail."""
    runs = [command("check", "site.toml"), command("run", "site.toml")]
    runs.append(command("replay", "site.toml", "day.jsonl"))
    assert [(done.returncode, done.stdout) for done in runs] == [(1, "")] * 3
    return [done.stderr for done in runs]


@pytest.mark.parametrize(
    "good, bad, place, cause",
    [
        ('"dock"', '"dock', "2:11", "string"),
        ('"dock"', '"dock/1"', "2:6", "agent.id: must be 1 to 64 letters"),
        ('id = "dock"', "", "1:1", "agent.id: is missing"),
        ("[agent]", '[agent]\ntime_zone = "Berlin"', "2:13", "no time zone"),
        ("*.sql", "b.sql", "3:10", "there is no file 'rules/b.sql'"),
        ("/*.sql", "", "3:10", "is a folder"),
        ("[zones.", "[zone.", "5:2", "did you mean 'zones'?"),
        ("antennas", "antenas", "6:1", "did you mean 'antennas'?"),
        ("dock:1", "dock", "6:13", "zones.rack-a.antennas: "),
        ("00777.7", "0077.7", "7:12", "the location of 'rack-a'"),
        ("[agent]", '[agent]\ndata_dir = "${NO_SUCH}"', "2:12", "NO_SUCH is not set"),
        ('"2s"', "2", "8:11", "a duration in quotes"),
    ],
)
def test_a_bad_site_file_stops_every_command(command, write, good, bad, place, cause):
    write("site.toml", SITE.replace(good, bad))
    for error in refusals(command):
        assert error.startswith(f"site.toml:{place}: ") and cause in error
        assert error.count("\n") == 1


@pytest.mark.parametrize(
    "good, bad, place, cause",
    [
        ("FROM arrival", "FROM arival", "2:39", "did you mean 'arrival'?"),
        ("epc, zone", "epc, zoen", "4:33", "did you mean 'zone'?"),
        ("'storing'", "'storng'", "3:56", "did you mean 'storing'?"),
        ("EMIT Alert", "EMIT Output (name = 'red')", "4:66", "there is no output 'red'"),
        ("RULE gone", "RULE stored", "4:13", "stored"),
        ("Alert;", "Alert (;", "4:65", "expected"),
    ],
)
def test_a_bad_rule_stops_every_command(command, write, good, bad, place, cause):
    write("rules/a.sql", RULES.replace(good, bad))
    for error in refusals(command):
        first_line, *excerpt = error.splitlines()
        assert first_line.startswith(f"rules/a.sql:{place}: ") and cause in first_line
        assert bad in excerpt[0]


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        ("check nowhere.toml", 1, "nowhere.toml: No such file or directory"),
        ("check rules", 1, "rules: Is a directory"),
        ("replay site.toml nowhere.jsonl", 1, "nowhere.jsonl: No such file or directory"),
        ("replay site.toml rules", 1, "rules: Is a directory"),
        ("replay site.toml day.jsonl --show arival", 1, "did you mean 'arrival'?"),
        ("replay site.toml", 2, "FILE is required"),
        ("chek site.toml", 2, "did you mean 'check'?"),
    ],
)
def test_a_wrong_command_line_fails_with_one_line(command, arguments, status, cause):
    done = command(*arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "replay site.toml day.jsonl",
        "replay site.toml day.jsonl --show read",
        "check site.toml",
        "epc 3074257BF7194E4000001A85",
        "simulate --listen 127.0.0.1:0",
    ],
)
def test_a_full_standard_output_is_a_failure(command, arguments):
    with open("/dev/full", "w") as full:
        done = command(*arguments.split(), stdout=full)
    assert done.returncode == 1
    assert done.stderr == "cannot write to standard output: No space left on device\n"


def live_site(reader):
    return f"""
        agent = {{ id = "dock", rules = "rules.sql" }}
        readers.dock = {{ driver = "llrp", address = "{reader.address}" }}
        outputs.red = {{ port = "dock:2" }}"""


def test_run_with_no_uplink_prints_its_messages_and_stores_none(make_agent, reader):
    agent = make_agent(live_site(reader), EVENT_FOR_EACH_READ)
    agent.start()
    read_tags(reader, range(3))
    wait_until(lambda: agent.output.count('"epcis"') == 3, "three events")
    assert agent.stop() == 0
    assert [line["rule"] for line in parsed(agent.output) if "event" in line] == ["seen"] * 3
    assert "3 reads gave 3 EPCIS events" in agent.log
    assert agent.query_store("SELECT * FROM outbox") == []


def test_run_lights_a_lamp_and_leaves_it_off_when_stopped(make_agent, reader):
    rule = "CREATE RULE r AS SELECT port FROM input EMIT Output (name = 'red', hold = 1 HOUR);"
    agent = make_agent(live_site(reader), rule)
    agent.start()
    reader.wait_until_reading()
    reader.send(gpi_event(1, True))
    wait_until(lambda: reader.outputs.get(2), "the lamp to be lit")
    assert agent.stop() == 0
    wait_until(lambda: not reader.outputs[2], "the lamp to go out")


def test_check_warns_of_what_cannot_be_meant(command, write):
    reader = '[readers.{}]\ndriver = "llrp"\naddress = "127.0.0.1:1"\n'
    write("site.toml", SITE + reader.format("dock") + reader.format("twin"))
    write("rules/a.sql", "CREATE RULE alert AS SELECT epc FROM arrival WHERE zone = 'rack-b';")
    done = command("check", "site.toml")
    assert done.returncode == 0
    assert "site.toml:14:11: another reader has this address" in done.stderr
    assert "a.sql:1:57: no zone of this site is 'rack-b'; did you mean 'rack-a'?" in done.stderr
    assert "called 'alert' hides" in done.stderr


def test_run_keeps_time_while_its_reader_is_down(make_agent, reader):
    rule = """CREATE RULE stuck AS
              SELECT a.port FROM SEQ(input a, NOT input b) BY port WITHIN 2 SECONDS EMIT Alert;
              CREATE RULE pressed AS SELECT port FROM input EMIT Alert;"""
    agent = make_agent(live_site(reader), rule)
    agent.start()
    reader.wait_until_reading()
    reader.send(gpi_event(1, True))
    wait_until(lambda: '"pressed"' in agent.output, "the input")
    reader.close()
    wait_until(lambda: '"stuck"' in agent.output, "the absence")
    pressed, stuck = (line for line in parsed(agent.output) if line["stream"] == "alert")
    waited = datetime.fromisoformat(stuck["time"]) - datetime.fromisoformat(pressed["time"])
    assert waited == timedelta(seconds=2)
