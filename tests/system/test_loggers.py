"""The cold-chain example's rules, on the readings of two real loggers, give the loggers' results.

The loggers measure each minute and log every fifth or tenth value, so times cannot be exact.
`pytest -s` prints the figures in examples/cold-chain/README.md.
"""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from system.agent import run_agent

SITE = Path(__file__).parents[2] / "examples/cold-chain/site.toml"
MINUTE = timedelta(minutes=1)


def moment(text):
    return datetime.fromisoformat(text if text.endswith("Z") else text + "Z")


@pytest.fixture
def replay(external_data, tmp_path):
    """Gives a logger's export, and each rule's rows for its readings."""

    def run(logger):
        (export,) = (external_data / "data/sensors/berlinger-loggers" / logger).glob("*.txt")
        text = export.read_text()
        with open(tmp_path / "samples.jsonl", "w") as recording:
            for time, value in re.findall(r"^\t([\d-]+ [\d:]+)\t([-\d.]+)", text, re.MULTILINE):
                reading = {"sensor": "probe-1", "value": float(value)}
                line = {"stream": "reading", "time": moment(time).isoformat(), **reading}
                print(json.dumps(line), file=recording)
        rows = {
            rule: [] for rule in "excursion last_day often_warm often_cold daily_report".split()
        }
        replayed = run_agent("replay", SITE, recording.name, "--show", ",".join(rows))
        assert (replayed.returncode, replayed.stderr) == (0, "")
        for row in map(json.loads, replayed.stdout.splitlines()):
            if row["sensor"] == "probe-1":
                rows[row["stream"]].append(row)
        return text, rows

    return run


def q_tag_alarms(export, number):
    """When each began, its minutes, and when it was raised."""
    lines = re.search(rf"\n  {number}:((?:\n   TS S:.*)+)", export)[1]
    found = re.findall(r"TS S: ([^,]+), t A: (\d+), TS A: ([^,\n]+)", lines)
    return [(moment(began), int(minutes), moment(raised)) for began, minutes, raised in found]


def raises(rows):
    return [row for row in rows if row["alarm"] == "raised"]


def test_mean_kinetic_temperature_of_the_q_tag(replay):
    export, rows = replay("QTag CLm doc LR")
    reported = float(re.search(r"MKT: ([\d.]+)", export)[1])
    print(f"\nMKT: {rows['last_day'][-1]['mkt']:.2f}, logger {reported}")
    assert rows["last_day"][-1]["mkt"] == pytest.approx(reported, abs=0.1)


def test_consecutive_time_of_the_q_tag(replay):
    export, rows = replay("QTag CLm doc LR")
    reported = sorted(q_tag_alarms(export, 1) + q_tag_alarms(export, 5))
    ours = [moment(row["time"]) for row in raises(rows["excursion"])]
    print("\nexcursions raised:", [f"{time:%H:%M}" for time in ours])
    for began, minutes, raised in reported:
        ended = began + minutes * MINUTE
        during = [
            row for row in rows["last_day"] if began <= moment(row["time"]) <= ended + 10 * MINUTE
        ]
        longest = max(row["unbroken"] for row in during) / 60
        print(f"logger: raised {raised:%H:%M}, {minutes} min; rules: {longest:g} min")
        assert any(abs(time - raised) <= 10 * MINUTE for time in ours)
        assert longest == pytest.approx(minutes, abs=20)
    # The log cannot show whether a spell of three or four values lasted the logger's 30 minutes.
    for row in rows["excursion"]:
        time, began = moment(row["time"]), moment(row["start"])
        if row["alarm"] == "cleared" and time - began > 40 * MINUTE:
            assert any(abs(began - theirs) <= 10 * MINUTE for theirs, _, _ in reported)


@pytest.mark.parametrize("side, number", [("warm", 2), ("cold", 4)])
def test_cumulative_time_of_the_q_tag(replay, side, number):
    export, rows = replay("QTag CLm doc LR")
    ((_, minutes, raised),) = q_tag_alarms(export, number)
    total = rows["last_day"][-1][side] / 60
    (alarm,) = [moment(row["time"]) for row in raises(rows[f"often_{side}"])]
    print(f"\n{side}: {total:g} min, raised {alarm:%H:%M}; logger {minutes} min, {raised:%H:%M}")
    assert total == pytest.approx(minutes, abs=20)
    assert abs(alarm - raised) <= 10 * MINUTE


def test_daily_time_out_of_range_of_the_fridge_tag(replay):
    export, rows = replay("FridgeTag 2L")
    ours = {f"{moment(row['time']) - timedelta(days=1):%F}": row for row in rows["daily_report"]}
    days = re.findall(r"Date: (\S+).*?t Acc: (\d+).*?t Acc: (\d+)", export, re.DOTALL)
    assert sorted(day for day, _, _ in days) == sorted(ours)
    errors = {
        (day, side): abs(ours[day][side] / 60 - int(minutes))
        for day, cold, warm in days
        for side, minutes in [("cold", cold), ("warm", warm)]
    }
    # Its first value is followed by six hours of nothing, and counts until the probe is stale.
    first_day = errors.pop(("2022-05-02", "warm"))
    rest = sorted(errors.values())
    zeros = sum([cold, warm].count("0") for _, cold, warm in days)
    print(f"\n{len(rest) + 1} daily totals, {zeros} of them zero; {rest.count(0)} exact")
    print(f"minutes off: {first_day:g} on the first day, else at most {rest[-1]:g}")
    assert first_day <= 15
    assert rest[-1] <= 7
