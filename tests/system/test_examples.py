"""Every site in examples/ is valid, passes its cases and makes valid EPCIS."""

import json
import re
import shutil
from pathlib import Path

import pytest

from system.agent import run_agent
from system.epcis_schema import document_of, validate

EXAMPLES = Path(__file__).parents[2] / "examples"
SITES = sorted(site.parent.name for site in EXAMPLES.glob("*/site.toml"))
WITH_CASES = [name for name in SITES if name != "warehouse"]


def rules_of(name):
    """The text of each rule of an example, by its name."""
    text = "".join(path.read_text() for path in (EXAMPLES / name).rglob("*.sql"))
    return dict(re.findall(r"CREATE RULE (\w+)(.*?);", re.sub(r"--.*", "", text), re.DOTALL))


def test_the_readme_lists_every_example():
    assert (
        sorted(re.findall(r"\[`([\w-]+)`\]\(\1\)", (EXAMPLES / "README.md").read_text())) == SITES
    )


@pytest.mark.parametrize("name", SITES)
def test_it_is_valid_and_each_rule_is_explained(name):
    site = EXAMPLES / name / "site.toml"
    checked = run_agent("check", site)
    assert (checked.returncode, checked.stderr) == (0, "")
    explained = run_agent("explain", site)
    assert explained.returncode == 0, explained.stderr
    assert [rule for rule in rules_of(name) if rule not in explained.stdout] == []


@pytest.mark.parametrize("name", WITH_CASES)
def test_its_cases_pass(name):
    tested = run_agent("test", EXAMPLES / name / "site.toml")
    assert tested.returncode == 0, tested.stdout + tested.stderr


@pytest.mark.parametrize("name", WITH_CASES)
def test_its_cases_reach_every_rule_and_give_valid_epcis(name):
    traced = run_agent("test", EXAMPLES / name / "site.toml", "--trace")
    lines = [json.loads(line) for line in traced.stdout.splitlines() if line.startswith("{")]
    rules = rules_of(name)
    assert set(rules) <= {line["stream"] for line in lines}
    events = [line for line in lines if line["stream"] == "epcis"]
    emitting = {rule for rule, text in rules.items() if re.search(r"EMIT \w+Event", text)}
    assert {line["rule"] for line in events} == emitting
    for line in events:
        document = document_of(line["event"])
        document["@context"] = line["event"].pop("@context", document["@context"])
        validate(document)


@pytest.mark.parametrize(
    "guard, symptom",
    [
        (" DELAY 30 SECONDS", r'shipment = "S-100", missing = \[\$last\]'),
        (" AS OF p.end", r'shipment = "S-300", missing = \[\], extra = \[\$last\]'),
    ],
)
def test_shipping_needs_both_guards_when_truck_closed_overtakes_a_pass(tmp_path, guard, symptom):
    site = shutil.copytree(EXAMPLES / "shipping", tmp_path / "shipping")
    rules = (site / "rules.sql").read_text()
    assert guard in rules
    (site / "rules.sql").write_text(rules.replace(guard, ""))
    for case in ["known after", "raw reads"]:
        tested = run_agent("test", site / "site.toml", "--only", case)
        assert tested.returncode == 1
        assert re.search(symptom, tested.stdout), tested.stdout
