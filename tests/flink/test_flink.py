"""Exported rules give the same rows on real Flink as in our engine. Run by `./dev flink`."""

import json
import re
from pathlib import Path

import pytest

from flink.cluster import TASK_MANAGERS, Cluster
from flink.gateways import (
    SEEN,
    benchmark_tag,
    corner_events,
    lines_of,
    replayed_gateway,
    run_gateways,
)
from system.agent import run_agent

ROOT = Path(__file__).parents[2]
CORNERS = Path(__file__).with_name("corners.sql")
# Flink reads the files of a folder in any order.
UNORDERED = ["--lag", "1h"]
# Every other rule of the examples is refused.
EXAMPLE_RULES = {
    "dwell-time": "hourly_dwell staging_change stay",
    "operator": "first_scan",
    "shipping": "docking undocking",
    "warehouse": "loose_case never_put_away pallet_at_door put_away received shipped",
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return run_gateways(tmp_path_factory.mktemp("gateways"))


def site_with(folder, rules):
    (folder / "rules.sql").write_text(rules)
    (folder / "site.toml").write_text('[agent]\nid = "site"\nrules = "rules.sql"\n')
    return folder / "site.toml"


def sinks_in(script):
    return sorted(set(re.findall(r"INSERT INTO `(.*)\$sink`", script)) - {"set-aside"})


def flink_rows(cluster, site, source, folder, *options):
    """By sink."""
    exported = run_agent(
        *("export", "flink", site, *options),
        *("--source", f"connector=filesystem,path={source}"),
        *("--sink", f"connector=filesystem,path={folder}/rows/{{rule}}"),
    )
    assert exported.returncode == 0, exported.stderr
    (folder / "job.sql").write_text(exported.stdout)
    cluster.run(folder / "job.sql")
    return {
        sink: lines_of(list(folder.glob(f"rows/{sink}/part-*")))
        for sink in [*sinks_in(exported.stdout), "set-aside"]
    }


def in_order(rows):
    """Flink gives rows in no order, and adds reals in another, which shows in the last digits."""

    def plain(value):
        return round(value, 9) + 0.0 if isinstance(value, float) else value

    return sorted(
        json.dumps(
            {key: plain(it) for key, it in row.items() if key != "uncertain"}, sort_keys=True
        )
        for row in rows
    )


def assert_rows_are_ours(theirs, site, files):
    rules = [sink for sink in theirs if sink != "set-aside"]
    replayed = run_agent("replay", site, *files, "--show", ",".join(rules))
    assert replayed.returncode == 0, replayed.stderr
    lines = [json.loads(line) for line in replayed.stdout.split("\n")[:-1]]
    ours = {rule: in_order(it for it in lines if it["stream"] == rule) for rule in rules}
    print({rule: len(rows) for rule, rows in ours.items()})
    assert [rule for rule in rules if not ours[rule]] == []
    for rule in rules:
        for row in sorted(set(ours[rule]) ^ set(in_order(theirs[rule])))[:6]:
            print("only ours: " if row in ours[rule] else "only Flink's:", row)
    assert [rule for rule in rules if in_order(theirs[rule]) != ours[rule]] == []


def benchmark_rules():
    """With ten of the thousand filters."""
    source = re.sub(r'"\s+"', "", (ROOT / "tests/bench/engine/queries.cpp").read_text())
    queries = re.findall(r'\{"(\w+)",\s+"(SELECT [^"]*)",\s+(\d+)s,', source)
    assert len(queries) == 7
    return SEEN + "".join(
        f"CREATE RULE {name}_{serial} AS "
        + select.format(window=f"{seconds} SECONDS", epc=benchmark_tag(serial))
        + ";\n"
        for name, select, seconds in queries
        for serial in range(10 if "{epc}" in select else 1)
    )


def test_the_benchmark_queries(archive, cluster, tmp_path):
    site = site_with(tmp_path, benchmark_rules())
    theirs = flink_rows(cluster, site, archive, tmp_path, *UNORDERED)
    assert theirs["set-aside"] == []
    assert_rows_are_ours(theirs, site, sorted(archive.iterdir()))
    assert len(cluster.task_managers_of_last_job()) == TASK_MANAGERS


@pytest.mark.parametrize(
    "site", sorted(ROOT.glob("examples/*/site.toml")), ids=lambda it: it.parent.name
)
def test_the_example_rules_that_translate(archive, cluster, site, tmp_path):
    rules = EXAMPLE_RULES.get(site.parent.name, "").split()
    assert sinks_in(run_agent("export", "flink", site, "--partial").stdout) == rules
    if rules:
        theirs = flink_rows(cluster, site, archive, tmp_path, "--partial", *UNORDERED)
        assert theirs["set-aside"] == []
        assert_rows_are_ours(theirs, site, sorted(archive.iterdir()))


def test_edges_of_windows_with_two_gateways_and_lines_that_must_not_count(cluster, tmp_path):
    site = site_with(tmp_path, CORNERS.read_text())
    events = list(corner_events(seed=1))
    lines = replayed_gateway(tmp_path, "north", CORNERS, events[::2])
    lines += replayed_gateway(tmp_path, "north-2", CORNERS, events[1::2])
    lines.sort(key=lambda line: (line["time"][:-1].ljust(26, "0"), line["agent"], line["seq"]))
    counted = tmp_path / "counted.jsonl"
    counted.write_text("".join(json.dumps(line) + "\n" for line in lines))

    late = {**lines[0], "seq": 9001}
    undecoded = {**lines[-1], "seq": 9002, "epc": "urn:epc:id:giai:0614141.5678"}
    alert = {"stream": "alert", "time": lines[0]["time"], "rule": "r", "data": {"n": "text"}}
    # Within a millisecond, the order of delivery must not matter.
    sent = sorted(reversed(lines + lines[::7]), key=lambda line: line["time"][:23])
    source = tmp_path / "sent.jsonl"
    source.write_text("".join(json.dumps(it) + "\n" for it in [alert, *sent, undecoded, late]))

    theirs = flink_rows(cluster, site, source, tmp_path, "--lag", "0s")
    assert_rows_are_ours(theirs, site, [counted])
    set_aside = sorted((line["reason"], line["seq"]) for line in theirs["set-aside"])
    assert set_aside == [("epc", "9002"), ("late", "9001")]
