"""`test` passes only what is so, says why not, and takes no typing mistake for a pass."""

import re
from pathlib import Path

import pytest

from system.agent import run_agent

SITE = """\
[agent]
id = "dock"
rules = "rules.sql"
[portals.door]
antennas = "dock:1"
location = "urn:epc:id:sgln:0614141.00777.1"
[zones.rack]
antennas = "dock:2"
[outputs.lamp]
port = "dock:1"
[epcis.namespaces]
acme = "https://acme.example/"
"""
RULES = """\
CREATE STREAM weighed (kg REAL, pieces INTEGER, note TEXT);
CREATE TABLE due (epc EPC PRIMARY KEY, deadline TIME);
CREATE RULE shipped AS SELECT epcs, count FROM load
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs, bizStep = 'shipping', "acme:n" = count,
    bizTransactionList = [{type: 'po', bizTransaction: 'urn:x:1'},
                          {type: 'po', bizTransaction: 'urn:x:2'}]);
CREATE RULE lost AS SELECT p.epc FROM SEQ(pass p, NOT arrival a) BY epc WITHIN 30 MINUTES
  EMIT Alert EMIT Output (name = 'lamp');
CREATE RULE late AS SELECT p.end - d.deadline AS overdue FROM pass p JOIN due d ON d.epc = p.epc
  EMIT Alert;
CREATE RULE each AS SELECT kg / pieces AS kg, note FROM weighed;
"""
NAMES = """\
[names]
a = "3074257BF7194E4000001A85"
b = "urn:epc:id:sgtin:0614141.812345.2"
c = "urn:epc:id:sgtin:0614141.812345.3"
both = ["$a", "$b"]
"""
GIVEN = """
  { table = "due", rows = { epc = "$a", deadline = "-1m" } },
  { time = "10s", end = "8s", stream = "load", portal = "door", epcs = "$both" },
  { time = "+5s", stream = "pass", portal = "door", epc = "$both" },
  { time = "1m", every = "1m", until = "4m", stream = "weighed", kg = 1, pieces = 10 },
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "site.toml").write_text(SITE)
    (tmp_path / "rules.sql").write_text(RULES)
    (tmp_path / "tests").mkdir()
    return lambda command, *rest: run_agent(command, "site.toml", *rest, cwd=tmp_path)


@pytest.fixture
def case(run, tmp_path):
    """Runs one case, whose own lines begin at line 8."""

    def run_case(lines, given=GIVEN):
        text = f'{NAMES}[[case]]\nname = "it"\n{lines}\ngiven = [{given}]\n'
        (tmp_path / "tests/a.toml").write_text(text)
        return run("test")

    return run_case


TRUE = [
    'stream = "SHIPPED", Count = 2, time = "10s", end = "2026-01-05T09:00:08+01:00"',
    'stream = "shipped", end = 2026-01-05T08:00:08Z, epcs = ["$b", "$a"]',
    'stream = "each", kg = 0.1, note = "$null", time = "3m"',
    'stream = "each", kg = [0.1, 5], time = ["61s", "2m"]',
    'epcis = "shipped", epcList = ["(01)80614141123458(21)6789", "$b"], eventTime = "8s"',
    'epcis = "shipped", epcList.has = "https://id.gs1.org/01/80614141123458/21/2"',
    'epcis = "shipped", readPoint = "door", type = "ObjectEvent", "acme:n" = 2.0',
    'epcis = "shipped", readPoint.id = "(414)0614141007776(254)1", disposition = "$null"',
    'epcis = "shipped", bizStep = "urn:epcglobal:cbv:bizstep:shipping"',
    'epcis = "shipped", bizTransactionList = [{ type = "po" }, { bizTransaction = "urn:x:1" }]',
    'alert = "lost", time = "30m15s", epc = "$a", uncertain = false, severity = "warning"',
    'alert = "late", data.overdue = "75s", overdue = ["1m", "2m"]',
    'output = "lamp", time = "30m15s"',
    'output = "lamp", time = "30m18s", state = false',
]
FALSE = [
    'stream = "shipped", count = 3',
    'stream = "shipped", epcs = "$a"',
    'stream = "shipped", epcs = ["$a", "$a"]',
    'stream = "shipped", epcs = ["$both", "$c"]',
    'stream = "shipped", epcs = "$null"',
    'stream = "each", kg = 0.1001',
    'stream = "each", time = "4m"',
    'stream = "each", note = ""',
    'stream = "arrival"',
    'epcis = "shipped", epcList.has = ["$a", "$c"]',
    'epcis = "shipped", bizStep = "receiving"',
    'epcis = "shipped", "acme:n" = "2"',
    'epcis = "shipped", bizTransactionList.has = { type = "inv" }',
    'alert = "lost", uncertain = true',
    'alert = "lost", time = ["0s", "30m14s"]',
    'alert = "late", overdue = "74s"',
    'output = "lamp", time = "30m18s"',
]


@pytest.mark.parametrize("line, holds", [(x, True) for x in TRUE] + [(x, False) for x in FALSE])
def test_a_line_passes_either_when_expected_or_when_forbidden(case, line, holds):
    for verb, passes in [("expect", holds), ("forbid", not holds)]:
        tested = case(f"{verb} = [{{ {line} }}]")
        assert tested.stderr == ""
        assert tested.returncode == (0 if passes else 1), tested.stdout
        assert tested.stdout.startswith("ok    it\n" if passes else "FAIL  it\n")


def test_a_failure_shows_the_difference(case):
    tested = case(
        """expect = [
  { epcis = "shipped", epcList = ["$a", "$c"], eventTime = "10s", bizStep = "shipping" },
  { stream = "each", exactly = 2 },
  { alert = "lost", epc = "$b", time = "30m" },
  { alert = "late", overdue = "1m" },
  { stream = "arrival" },
]
forbid = [{ output = "lamp" }]"""
    )
    assert (
        tested.stdout
        == """\
FAIL  it
      tests/a.toml:9:3: epcis shipped was expected, but none matches
        the one that differs came at 10s:
          epcList: lacks [$c] and also has [$b]
          eventTime: expected 10s, got 8s
      tests/a.toml:10:3: stream each was expected exactly 2 times, but matched 3
        at 1m: { start = 1m, end = 1m, kg = 0.1 }
        at 2m: { start = 2m, end = 2m, kg = 0.1 }
        at 3m: { start = 3m, end = 3m, kg = 0.1 }
      tests/a.toml:11:3: alert lost was expected, but none matches
        the nearest of 2 came at 30m15s:
          time: expected 30m, got 30m15s
      tests/a.toml:12:3: alert late was expected, but none matches
        the one that differs came at 15s:
          overdue: expected 1m, got 1m15s
      tests/a.toml:13:3: stream arrival was expected, but none came
      tests/a.toml:15:11: output lamp is forbidden, but came
        at 30m15s: { state = true }
0 passed, 1 failed
"""
    )


@pytest.mark.parametrize(
    "line, cause",
    [
        ('stream = "shiped"', "there is no stream or rule 'shiped'; did you mean 'shipped'?"),
        ('strem = "shipped"', "say what this is about"),
        ('alert = "shipped"', "there is no alert from a rule 'shipped'; expected one of: "),
        ('epcis = "lost"', "there is no EPCIS event from a rule 'lost'"),
        ('output = "lamb"', "there is no output 'lamb'; did you mean 'lamp'?"),
        ('stream = "each", kgs = 1', "stream each has no field 'kgs'; did you mean 'kg'?"),
        ('stream = "each", kg = "1"', "kg: expected REAL, not the text '1'"),
        ('stream = "each", kg = [2, 1]', "a range is written [lowest, highest]"),
        ('stream = "each", note = ["a", "b"]', "this field holds one value"),
        ('stream = "each", exactly = 1', "has no field 'exactly'"),
        ('stream = "each", time = 5', "5 is no time"),
        ('stream = "each", time = "-1s"', "before the case begins"),
        ('stream = "pass", portal = "dor"', "there is no portal 'dor'; did you mean 'door'?"),
        ('alert = "lost", epc = "$d"', "[names] has no '$d'"),
        ('alert = "lost", epc = "pallet"', "'pallet' is not an EPC"),
        ('alert = "lost", data.ecp = "$a"', "did you mean 'epc'?"),
        ('alert = "lost", state = "rised"', "did you mean 'raised'?"),
        ('epcis = "shipped", childEPCs = "$a"', "has no field 'childEPCs'"),
        ('epcis = "shipped", epcList.hass = "$a"', "did you mean 'has'?"),
        ('epcis = "shipped", bizStep = "shiping"', "did you mean 'shipping'?"),
        ('epcis = "shipped", readPoint = "dor"', "did you mean 'door'?"),
        ('epcis = "shipped", bizTransactionList.typ = "po"', "did you mean 'type'?"),
        ('epcis = "shipped", "acme:m" = 2', "has no field 'acme:m'"),
    ],
)
def test_a_mistake_in_what_is_forbidden_is_an_error(case, line, cause):
    tested = case(f"forbid = [{{ {line} }}]")
    assert (tested.returncode, tested.stdout) == (1, "")
    message, excerpt, caret = tested.stderr.splitlines()
    assert message.startswith("tests/a.toml:8:") and cause in message
    assert line in excerpt and caret.endswith("^")


@pytest.mark.parametrize(
    "line, cause",
    [
        ('stream = "wieghed"', "did you mean 'weighed'?"),
        ('stream = "weighed", peices = 1', "did you mean 'pieces'?"),
        ('stream = "weighed", kg = 1, KG = 2', "is given twice"),
        ('stream = "weighed", every = "1s"', "say `until` when"),
        ('stream = "pass", epc = "$a"', "'portal' is missing"),
        ('stream = "pass", epc = "$a", portal = "door", direction = "OUT"', "did you mean 'out'?"),
        ('stream = "pass", epc = [], portal = "door"', "gives nothing"),
        ('table = "dew", rows = []', "there is no table 'dew'"),
        ('table = "due", rows = [{ ecp = "$a" }]', "did you mean 'epc'?"),
        ('table = "due", rows = [{ deadline = "1m" }]', "epc"),
        ('table = "due", op = "insert", rows = []', "is none of upsert, delete, replace"),
        ('time = "1s"', "say what is given"),
        ('stream = "weighed", every = "1ms", until = "24h"', "at most 200000 inputs"),
    ],
)
def test_a_mistake_in_what_is_given_is_an_error(case, line, cause):
    tested = case('forbid = { alert = "lost" }', f"{{ {line} }}")
    assert (tested.returncode, tested.stdout) == (1, "")
    assert tested.stderr.startswith("tests/a.toml:9:") and cause in tested.stderr.splitlines()[0]


@pytest.mark.parametrize(
    "lines, cause",
    [
        ("", "neither expects nor forbids anything"),
        ('forbids = { alert = "lost" }', "did you mean 'forbid'?"),
        ('until = "2m"\nforbid = { alert = "lost" }', "this comes after `until`"),
        ('until = "5m"\nforbid = { alert = "lost", time = "6m" }', "this is after `until`"),
        ('start = 2026-03-02T08:00:00\nforbid = { alert = "lost" }', "with a zone"),
    ],
)
def test_a_case_that_would_prove_nothing_is_an_error(case, lines, cause):
    tested = case(lines)
    assert (tested.returncode, tested.stdout) == (1, "")
    assert cause in tested.stderr


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "the file has no [[case]]"),
        ("[[cases]]", "did you mean 'case'?"),
        ("[[case]]\nname = ", "tests/a.toml:2:"),
        ('[names]\na = ["$a"]', "a name holds itself"),
        ("[names]\ngiven = []", "put given above [names]"),
        (
            "[names]\nn0 = 1\n" + "".join(f'n{n + 1} = {[f"$n{n}"] * 9}\n' for n in range(12)),
            "a file has at most 500000 values",
        ),
    ],
)
def test_a_bad_file_is_an_error(run, tmp_path, text, cause):
    (tmp_path / "tests/a.toml").write_text(text)
    tested = run("test")
    assert tested.returncode == 1 and cause in tested.stderr


def test_until_ends_a_case(case):
    assert case('until = "30m14s"\nforbid = { alert = "lost" }').returncode == 0
    assert case('until = "30m15s"\nforbid = { alert = "lost" }').returncode == 1


def test_a_rule_by_the_clock_runs_as_far_as_the_case_looks(case, tmp_path):
    (tmp_path / "rules.sql").write_text(RULES + "CREATE RULE tick AS SELECT 1 FROM EVERY 1 MINUTE;")
    given = '{ time = "150s", stream = "weighed" }'
    for lines, ticks in [("", 2), ('until = "1h"', 60), ('forbid = {alert="lost", time="5m"}', 5)]:
        tested = case(f'{lines}\nexpect = {{ stream = "tick", exactly = {ticks} }}', given)
        assert tested.returncode == 0, tested.stdout + tested.stderr


def test_silence_is_real_unless_the_case_stops_the_agent(case):
    reads = (
        '{ every = "1s", until = "9s", stream = "read", reader = "dock", antenna = 2, epc = "$a" }'
    )
    assert case('expect = { stream = "departure", uncertain = false }', reads).returncode == 0
    stopped = GIVEN + '{ time = "5m", stream = "clock", event = "stop" }'
    assert case('expect = { alert = "lost", uncertain = true }', stopped).returncode == 0


def test_a_fault_of_a_rule_fails_a_case_unless_it_is_expected(case):
    by_zero = '{ stream = "weighed", kg = 1, pieces = 0 }'
    tested = case('expect = { stream = "each" }', by_zero)
    assert tested.returncode == 1 and re.search("problem: .*by zero", tested.stdout)
    assert case('problems = "by zero"', by_zero).returncode == 0
    assert "no problem said 'by zero'" in case('problems = "by zero"').stdout


def test_files_and_cases_can_be_chosen_and_share_no_state(run, tmp_path):
    assert "there is no .toml file of cases" in run("test").stderr
    text = '[[case]]\nname = "{}"\ngiven.stream = "weighed"\n'
    text += 'expect = {{ stream = "each", exactly = 1 }}\n'
    (tmp_path / "tests/a.toml").write_text(text.format("One") + text.format("Two"))
    (tmp_path / "other.toml").write_text("\ufeff" + text.format("Three"), newline="\r\n")
    assert run("test").stdout == "ok    One\nok    Two\n2 passed, 0 failed\n"
    assert run("test", "other.toml", "tests", "--only", "t").stdout.startswith(
        "ok    Three\nok    Two"
    )
    assert run("test", "--only", "four").returncode == 1
    assert run("test", "none.toml").returncode == 1


def test_explain_takes_rules_by_name(run):
    everything, one = run("explain"), run("explain", "LOST")
    assert "lost" in one.stdout and "shipped" not in one.stdout
    assert one.stdout in everything.stdout and "shipped" in everything.stdout
    assert run("explain", "lots").stderr == "there is no rule 'lots'; did you mean 'lost'?\n"


def test_the_manuals_example_passes(run, tmp_path):
    page = (Path(__file__).parents[2] / "docs/testing-rules.md").read_text()
    (tmp_path / "rules.sql").write_text(re.search("```sql\n(.*?)```", page, re.DOTALL)[1])
    (tmp_path / "tests/a.toml").write_text(re.search("```toml\n(.*?)```", page, re.DOTALL)[1])
    assert run("test").stdout.endswith("2 passed, 0 failed\n")
