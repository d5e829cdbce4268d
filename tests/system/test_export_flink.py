"""The command `export flink`. tests/flink runs its scripts on real Flink."""

from pathlib import Path

import pytest

from system.agent import run_agent

EXAMPLES = Path(__file__).parents[2] / "examples"


def export(example, *options):
    return run_agent("export", "flink", EXAMPLES / example / "site.toml", *options)


def test_the_script_has_the_options_and_the_log_says_what_it_leaves_out():
    done = export(
        "warehouse",
        *("--source", "connector=kafka,properties.bootstrap.servers=one:9092,two:9092"),
        *("--sink", "connector=kafka", "--sink", "topic=rows-{rule}", "--lag", "90s"),
    )
    assert done.returncode == 0, done.stderr
    assert "'properties.bootstrap.servers' = 'one:9092,two:9092'" in done.stdout
    assert "'topic' = 'rows-never_put_away'" in done.stdout
    assert "INTERVAL '0 00:01:30.001'" in done.stdout
    assert "none of their actions: loose_case, never_put_away" in done.stderr
    assert "agent.forward lacks: arrival, departure, pass, load" in done.stderr


def test_a_refused_rule_stops_the_export_unless_it_is_left_out():
    whole = export("dwell-time")
    assert (whole.returncode, whole.stdout) == (1, "")
    assert "rule 'stayed_too_long': the table limits does not translate" in whole.stderr
    partial = export("dwell-time", "--partial")
    assert partial.returncode == 0 and "stayed_too_long" in partial.stderr
    assert "hourly_dwell" in partial.stdout and "stayed_too_long" not in partial.stdout
    named = export("dwell-time", "stay")
    assert named.returncode == 0 and "stayed_too_long" not in named.stderr


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["cycle-count", "--partial"], "no rule translates"),
        (["warehouse", "--lag", "24000h"], "at most 999 days"),
        (["warehouse", "shiped"], "did you mean 'shipped'?"),
        (["warehouse", "--source", "kafka"], "--source takes KEY=VALUE"),
        (["warehouse", "--sink", "path=a\nb"], "--sink cannot hold a control character"),
    ],
)
def test_a_failure_names_its_cause(arguments, cause):
    done = export(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr.splitlines()[-1]
