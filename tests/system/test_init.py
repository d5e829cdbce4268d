"""`init`: what it writes passes `check` and `test`, and nothing is ever overwritten."""

import re
import socket
import tomllib

import pytest

from system import fake_reader as llrp
from system.agent import run_agent
from system.fake_reader import FakeReader


def assert_sound(site):
    checked = run_agent("check", site)
    assert (checked.returncode, checked.stderr) == (0, "")
    tested = run_agent("test", site)
    assert tested.returncode == 0, tested.stdout + tested.stderr
    assert "5 passed" in tested.stdout
    return tomllib.loads(site.read_text())


def files_in(folder):
    return {
        str(it.relative_to(folder)): it.read_bytes() for it in folder.rglob("*") if it.is_file()
    }


def test_a_site_in_the_present_folder(tmp_path):
    assert run_agent("init", cwd=tmp_path).returncode == 0
    assert sorted(files_in(tmp_path)) == ["rules.sql", "site.toml", "tests/door.toml"]
    site = assert_sound(tmp_path / "site.toml")
    assert site["http"] == {"listen": "127.0.0.1:8080"}
    assert "uplinks" not in site


def test_the_options_reach_the_site_file(tmp_path):
    file = tmp_path / "new" / "dc1.toml"
    assert run_agent("init", file, "--id", "dc1", "--broker", "mqtt://127.0.0.1:1").returncode == 0
    site = assert_sound(file)
    assert site["agent"]["id"] == "dc1"
    assert site["uplinks"]["plant"] == {"type": "mqtt", "url": "mqtt://127.0.0.1:1"}


def test_all_that_is_commented_out_works_when_it_is_not(tmp_path):
    run_agent("init", tmp_path)
    site, rules = tmp_path / "site.toml", tmp_path / "rules.sql"
    site.write_text(re.sub(r"(?m)^# (\w+ = |\[)", r"\1", site.read_text()))
    rules.write_text(re.sub(r"(?m)^-- (CREATE|  )", r"\1", rules.read_text()))
    assert {"zones", "outputs", "uplinks"} <= assert_sound(site).keys()
    assert "5 rules" in run_agent("check", site).stdout


@pytest.mark.parametrize(
    "ports, empty, door, zones",
    [
        (4, [], {"inside": ["dock:1", "dock:3"], "outside": ["dock:2", "dock:4"]}, []),
        (4, [1, 3], {"inside": ["dock:2"], "outside": ["dock:4"]}, []),
        (2, [1], {"antennas": ["dock:2"]}, []),
        (8, [5, 6], {"inside": ["dock:1", "dock:3"], "outside": ["dock:2", "dock:4"]}, [7, 8]),
    ],
)
def test_it_fills_in_the_antennas_that_a_reader_has(tmp_path, ports, empty, door, zones):
    greeting = llrp.connect_event() + b"".join(llrp.antenna_event(it, False) for it in empty)
    with FakeReader(antennas=ports, greeting=greeting) as reader:
        done = run_agent("init", tmp_path, "--reader", reader.address)
    assert done.returncode == 0, done.stderr
    site = assert_sound(tmp_path / "site.toml")
    assert site["readers"]["dock"]["address"] == reader.address
    assert site["portals"] == {"door-1": door}
    assert site.get("zones", {}) == {f"zone-{it}": {"antennas": [f"dock:{it}"]} for it in zones}


def test_a_reader_without_antennas_gives_no_site(tmp_path):
    greeting = llrp.connect_event() + llrp.antenna_event(1, False)
    with FakeReader(antennas=1, greeting=greeting) as reader:
        done = run_agent("init", tmp_path, "--reader", reader.address)
    assert done.returncode == 1 and "finds no antenna" in done.stderr
    assert files_in(tmp_path) == {}


def test_a_reader_that_is_not_there_gives_no_site(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = run_agent("init", tmp_path, "--reader", f"127.0.0.1:{unused.getsockname()[1]}")
    assert done.returncode == 1 and "the reader is down: cannot connect" in done.stderr
    assert files_in(tmp_path) == {}


@pytest.mark.parametrize("name", ["site.toml", "rules.sql", "tests/door.toml", "tests"])
def test_one_file_in_the_way_stops_them_all(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    done = run_agent("init", tmp_path)
    assert done.returncode == 1 and name in done.stderr
    assert files_in(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--id", "dock 1"], "--id: must be 1 to 64 letters"),
        (["--broker", "127.0.0.1"], "--broker: must start with mqtt://"),
        (["--broker", "mqtt://me:secret@127.0.0.1"], "--broker: must not hold a login"),
        (["--reader", "127.0.0.1:port"], "is not HOST or HOST:PORT"),
        (["127.0.0.1"], "give a reader's address with --reader"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, arguments, cause):
    done = run_agent("init", *arguments, cwd=tmp_path)
    assert done.returncode == 1 and cause in done.stderr and "secret" not in done.stderr
    assert list(tmp_path.iterdir()) == []
