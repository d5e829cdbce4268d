"""What `cmake --install` gives: the program, its man page, its unit and the example site."""

import re
import subprocess

import pytest

from system.agent import agent_program, run_agent


def output_of(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "a prefix"
    output_of("cmake", "--install", agent_program().parents[1], "--prefix", folder)
    return folder


@pytest.fixture
def man_page(prefix):
    return prefix / "share/man/man1/edge-agent.1"


@pytest.fixture
def unit(prefix):
    return prefix / "lib/systemd/system/edge-agent.service"


def synopses(man_page):
    """The line that heads each command's paragraph, by the command's name."""
    section = man_page.read_text().split(".SH COMMANDS")[1].split(".SH")[0]
    lines = re.findall(r"^\.TP\n(.*)", re.sub(r"\\f.", "", section).replace("\\-", "-"), re.M)
    return {line.split()[0]: line for line in lines}


def test_the_example_site_publishes_the_simulators_loads(prefix, tmp_path):
    def agent(*arguments):
        return output_of(prefix / "bin/edge-agent", *arguments, cwd=tmp_path)

    site = prefix / "share/edge-agent/etc/edge-agent/site.toml"
    assert "warning" not in agent("check", site)
    agent("simulate", "--scenario", "demo", "--out", ".")
    recording = tmp_path / "recording.jsonl"
    lines = recording.read_text().replace('"dock-1"', '"dock"').splitlines(keepends=True)
    recording.write_text("".join(line for line in lines if '"dock"' in line))
    assert '"bizStep":"shipping"' in agent("replay", site, recording)


def test_the_man_page_has_every_command_and_no_other(man_page):
    listed = run_agent("--help").stdout.lower().split("subcommands:")[1]
    assert set(synopses(man_page)) == set(re.findall(r"^  (\w+)", listed, re.M))


def test_every_option_in_the_man_page_exists(man_page):
    for command, synopsis in synopses(man_page).items():
        real = re.findall(r"--[\w-]+", run_agent(command, "--help").stdout)
        assert set(re.findall(r"--[\w-]+", synopsis)) <= set(real), command


def test_the_man_page_is_well_formed(man_page):
    assert output_of("mandoc", "-Tlint", "-Werror", man_page) == ""


def test_systemd_understands_the_unit_and_finds_its_program(unit):
    assert output_of("systemd-analyze", "verify", "--man=no", unit) == ""


def test_the_unit_is_hardened(unit):
    # Of 100, where less is better.
    output_of("systemd-analyze", "security", "--offline=yes", "--threshold=25", unit)
