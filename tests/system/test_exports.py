"""`replay` on CSV files as tools and spreadsheets save them."""

import csv
import json
import os
import pty
import subprocess
from contextlib import suppress
from datetime import datetime, timezone

import pytest

from system.agent import agent_program, run_agent
from system.waiting import wait_until

SITE = """
[agent]
id = "dock"
time_zone = "Europe/Berlin"
rules = "rules.sql"
[readers.dock]
driver = "llrp"
address = "192.0.2.10"
[sensors.probe-1]
[sensors.probe-2]
"""
RULES = "CREATE STREAM orders (po TEXT, quantity INTEGER); CREATE STREAM scans (code TEXT);"
A, B = "3074257BF7194E4000001A85", "E2801160600002"
CLEAN = f"""time,reader,antenna,epc,rssi
2026-03-13T08:15:01.250Z,dock,1,{A},-54.5
2026-03-13T08:15:02Z,dock,2,{B},-60
"""
READS = [
    dict(stream="read", time=f"2026-03-13T08:15:{s}Z", reader="dock", antenna=n, epc=e, rssi=r)
    for s, n, e, r in [("01.250", 1, A, -54.5), ("02.000", 2, B, -60)]
]


def with_times(first, second):
    return CLEAN.replace("2026-03-13T08:15:01.250Z", first).replace("2026-03-13T08:15:02Z", second)


@pytest.fixture
def replay(tmp_path):
    (tmp_path / "site.toml").write_text(SITE)
    (tmp_path / "rules.sql").write_text(RULES)

    def run(content, *options, show="read"):
        (tmp_path / "x.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return run_agent("replay", "site.toml", "x.csv", "--show", show, *options, cwd=tmp_path)

    return run


def events(done):
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


ITEMTEST = f"""// 13/03/2026 09:20:07
// ReaderName=192.0.2.10, AntennaIDs=1,2, PowersInDbm=1=>17,2=>15
// Timestamp, EPC, TID, Antenna, RSSI, Frequency, Hostname, PhaseAngle
2026-03-13T09:15:01.2500000+01:00;{A};;1;-54,5;;192.0.2.10;
2026-03-13T09:15:02.0000000+01:00;{B};;2;-60;;192.0.2.10;
"""
BARE = f"a;2026-03-13;09:15:01.25;{A};1;-54,5\na;2026-03-13;09:15:02;E2 80 11 60 60 00 02;2;-60\n"
BARE_COLUMNS = ["--columns", "date=2,time=3,epc=4,antenna=5,rssi=6"]
SAVED = {
    "clean": (CLEAN,),
    "German Excel": ("\ufeffsep=;\r\n" + CLEAN.replace(",", ";").replace(".", ","),),
    "UTF-16": (CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),),
    "UTF-16 BE": (("\ufeff" + CLEAN).encode("utf-16-be"),),
    "title": ('Door 5" test\n\n' + CLEAN.replace("\n", "\n,,,,\n"),),
    "case": (CLEAN.swapcase(),),
    "reversed": ("\n".join(CLEAN.split()[:1] + CLEAN.split()[:0:-1]),),
    "headings": (CLEAN.replace("time,reader,antenna,epc", "Read Time,Host,Ant,Tag ID (hex)"),),
    "Python bytes": (CLEAN.replace(A, f"b'{A.lower()}'").replace(B, "E280-1160-6000-02"),),
    "epoch": (with_times("1773389701.25", "1773389702000"),),
    "micro and nano": (with_times("1773389701250000", "1773389702000000000"),),
    "NumPy": (with_times("1.773389701250000000e+09", "1.773389702000e+12"),),
    "local": (with_times("2026-03-13 09:15:01.25", "13.03.26 9:15:02"),),
    "American": (with_times("3/13/2026 9:15:01.25 AM", "13-Mar-2026 3:15:02 am -05:00"),),
    "UTC heading": (CLEAN.replace("Z", "").replace("time", "Time (UTC)"),),
    "zone given": (CLEAN.replace("Z", "").replace("T08", "T10"), "--time-zone", "+02:00"),
    "elapsed": (with_times("1.25", "2"), "--start", "2026-03-13 09:15"),
    "mapped": (CLEAN.replace("epc", "Etikett"), "--columns", "epc=etikett"),
    "other reader": (CLEAN.replace("dock", "laptop"), "--reader", "dock"),
    "ItemTest": (ITEMTEST,),
    "ItemTest joined": (ITEMTEST.replace(";\n", ";\n" + ITEMTEST.split("\n2026")[0] + "\n", 1),),
    "ItemTest US": (ITEMTEST.replace("54,5", "54.5").replace(";", ","),),
    "no header": (BARE, *BARE_COLUMNS),
    "numbers and a header": ("Log 7\nx;Tag;Zeit;Nr;Ant;dB\n" + BARE, *BARE_COLUMNS),
}


@pytest.mark.parametrize("saved", SAVED)
def test_reads_are_the_same_however_they_were_saved(replay, saved):
    assert events(replay(*SAVED[saved])) == READS


@pytest.mark.parametrize(
    "text, place, cause, remedy",
    [
        (CLEAN.replace(B, "3.07E+23"), 3, "spreadsheet", "formatted as text"),
        (with_times("1.77339E+12", ""), 2, "rounded", "formatted as text"),
        (with_times("02/03/2026 08:15:01", ""), 2, "day or the month", "--dates day-first"),
        (with_times("13/03/26 08:15:01", "03/13/26 08:15:01"), 2, "day or the month", "--dates"),
        (with_times("2026-10-25 02:30:00", ""), 2, "came twice", "+02:00 or +01:00"),
        (with_times("2026-03-29 02:30:00", ""), 2, "never came", "--time-zone"),
        (with_times("2026-03-13 08:15", ""), 2, "cut times to the minute", "hh:mm:ss.000"),
        (with_times("15:01.2", ""), 2, "has no date", "hh:mm:ss.000"),
        (with_times("46094.34", ""), 2, "day number", "--start"),
        (CLEAN.replace(A, '"' + A), 2, "quote", "never closed"),
        (BARE, 1, "no header names a column for epc", "--columns"),
        (CLEAN.replace("time", "wann"), 1, "no column holds the time", "--start"),
        (CLEAN.replace("rssi", "EPC"), 1, "twice", "--columns epc=NUMBER"),
        ("time,po,code\n", 1, "both orders and scans", "--stream"),
        ("PK\3\4\0\0", 1, "no text file", "CSV UTF-8"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_remedy(replay, text, place, cause, remedy):
    done = replay(text)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"x.csv:{place}: ")
    assert cause in done.stderr and remedy in done.stderr


def test_the_order_of_dates_comes_from_the_column_or_the_option(replay):
    def days(second, *options):
        done = replay(with_times("02/03/2026 08:15:01", second + " 08:15:01"), *options)
        return [read["time"][5:10] for read in events(done)]

    assert days("13/03/2026") == ["03-02", "03-13"]
    assert days("03/13/2026") == ["02-03", "03-13"]
    assert days("03/04/2026", "--dates", "month-first") == ["02-03", "03-04"]


def test_a_bad_row_is_skipped_and_counted(replay):
    lines = CLEAN.split()
    bad = [lines[1].replace(A, "pallet"), lines[1][:20], lines[1] + ",5", 'a"b']
    done = replay("\n".join(lines[:2] + bad + lines[2:]))
    assert [json.loads(line) for line in done.stdout.splitlines()] == READS
    assert all(f"x.csv:{line}: " in done.stderr for line in range(3, 7))
    assert "skipped 4 of 6 lines" in done.stderr


def test_a_reader_that_the_site_lacks_and_whole_minutes_are_remarked_on(replay):
    rows = [f"2026-03-13 08:{minute}:00,laptop,{A}" for minute in range(10, 20)]
    done = replay("\n".join(["time,reader,epc", *rows]))
    assert done.stderr.count("give --reader NAME") == 1 and "whole minute" in done.stderr


def test_a_column_or_option_that_would_go_unused_is_remarked_on(replay, tmp_path):
    assert "--columns antenna=HEADING" in replay(CLEAN.replace("antenna", "Antenne")).stderr
    assert "quantity, so it is NULL" in replay("time,po,qty\n1773389701,7,24").stderr
    assert "the site has no reader 'dok'" in replay(CLEAN, "--reader", "dok").stderr
    (tmp_path / "r.jsonl").write_text(json.dumps(READS[0]))
    done = run_agent("replay", "site.toml", "r.jsonl", "--reader", "dock", cwd=tmp_path)
    assert "no file is CSV" in done.stderr


def test_sensor_readings_come_by_row_or_by_column(replay):
    def readings(*arguments):
        found = events(replay(*arguments, show="reading"))
        return [(each["time"][11:16], each["sensor"], each["value"]) for each in found]

    expected = [("07:00", "probe-1", 4.125), ("07:05", "probe-2", -1.5)]
    first, second = "2026-03-13 08:00", "2026-03-13 08:05"
    assert readings(f"time;sensor;value\n{first};probe-1;4.125\n{second};probe-2;-1.5") == expected
    wide = f"Date;T [°C];Probe 2\n{second};NaN;-1,5\n{first};4,125;\n"
    assert readings(wide, "--columns", "probe-1=T") == expected


def test_exports_and_recordings_merge_by_time(replay, tmp_path):
    (tmp_path / "o.txt").write_text("Quantity\tPO\tTime\n24\t007\t2026-03-13 09:15:01.5\n")
    (tmp_path / "r.jsonl").write_text(json.dumps({**READS[0], "time": "2026-03-13T08:15:01.7Z"}))
    found = events(replay(CLEAN, "o.txt", "r.jsonl", show="read,orders"))
    assert [each["time"][17:22] for each in found] == ["01.25", "01.50", "01.70", "02.00"]
    assert (found[1]["po"], found[1]["quantity"]) == ("007", 24)


@pytest.mark.parametrize("word", ["31A1", "0X31a1", "31 A1", "12705"])
def test_a_pc_word_shows_an_iso_tag(replay, word):
    (read,) = events(replay(f"time,epc,PC\n1773389701,{A},{word}\n"))
    assert (read["epc"], read["pc"]) == (f"urn:epc:raw:96.xA1.x{A}", 0x31A1)


def test_a_pc_word_that_a_spreadsheet_took_for_a_number_is_refused(replay):
    assert (
        "pc: '3.10E+03' is not four hex" in replay(f"time,epc,PC\n1773389701,{A},3.10E+03").stderr
    )


def test_standard_input_takes_an_export(replay, tmp_path):
    command = [agent_program(), "replay", "site.toml", "-", "--show", "read"]
    done = subprocess.run(command, cwd=tmp_path, input=CLEAN, capture_output=True, text=True)
    assert events(done) == READS


def test_a_file_past_the_limit_is_refused(replay, tmp_path):
    with open(tmp_path / "big.csv", "wb") as big:
        big.truncate((256 << 20) + 1)
    assert replay(CLEAN, "big.csv").stderr == "big.csv: larger than 256 MiB\n"


def test_a_terminal_sees_the_progress_of_a_long_replay(replay, tmp_path):
    terminal, side = pty.openpty()
    os.set_blocking(terminal, False)
    shown = bytearray()
    command = [agent_program(), "replay", "site.toml", "-"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stderr=side) as agent:

        def feed_and_look():
            agent.stdin.write((json.dumps(READS[0]) + "\n").encode() * 4096)
            with suppress(BlockingIOError):
                shown.extend(os.read(terminal, 4096))
            return b"lines\r" in shown

        wait_until(feed_and_look, "a progress line")
    os.close(side)
    os.close(terminal)
    assert agent.returncode == 0 and b"replayed " in shown


def local(text):
    return datetime.fromisoformat(text + "+01:00")


def epoch(text):
    return datetime.fromtimestamp(float(text), timezone.utc)


@pytest.mark.parametrize(
    "name, options, delimiter, skip, count, read_of",
    [
        (
            "itemtest-semicolon",
            [],
            ";",
            3,
            99,
            lambda row: (datetime.fromisoformat(row[0]), row[1], row[3], row[4]),
        ),
        (
            "epoch-seconds-out-of-order",
            [],
            ",",
            1,
            59,
            lambda row: (epoch(row[0]), row[4][2:-1], row[2], row[3]),
        ),
        (
            "no-header-spaced-hex",
            ["--columns", "date=3,time=4,epc=6,antenna=7,frequency=8,rssi=9,phase=10"],
            ";",
            0,
            60,
            lambda row: (local(f"{row[2]} {row[3]}"), row[5], row[6], row[8]),
        ),
        (
            "zebra-handheld-summary",
            ["--start", "2026-03-02 08:00"],
            ",",
            6,
            1,
            lambda row: (local("2026-03-02 08:00"), row[1], "1", row[3]),
        ),
    ],
)
def test_real_exports_give_the_reads_that_python_finds(
    replay, external_data, name, options, delimiter, skip, count, read_of
):
    content = (external_data / "data/exports" / f"{name}.csv").read_bytes()
    rows = list(csv.reader(content.decode().splitlines(), delimiter=delimiter))[skip:]
    expected = [
        (time, bytes.fromhex(epc), int(antenna), float(rssi.replace(",", ".")))
        for time, epc, antenna, rssi in map(read_of, rows)
    ]
    found = [
        (datetime.fromisoformat(it["time"]), bytes.fromhex(it["epc"]), it["antenna"], it["rssi"])
        for it in events(replay(content, "--reader", "dock", *options))
    ]
    assert len(found) == count and sorted(found) == sorted(expected)
    assert [read[0] for read in found] == sorted(read[0] for read in expected)
