"""`commission` with a scripted reader, on doors that are wired well and badly."""

import os
import signal
import socket
import subprocess
import time

import pytest

from system.agent import agent_program, run_agent
from system.integrator import TEST_TAG, Commission, Door
from system.waiting import PATIENCE, wait_until

SITE = """
[agent]
id = "dc1"
[readers.dock]
driver = "llrp"
address = "{address}"
keepalive = "50ms"
timeout = "2m"
[portals.door-1]
inside = ["dock:1"]
outside = ["dock:2"]
trigger = "dock:1"
[outputs.red]
port = "dock:1"
"""
BRAKE = '[outputs.brake]\nport = "dock:2"\nactive_low = true\n'


@pytest.fixture
def site(tmp_path, reader):
    (tmp_path / "site.toml").write_text(SITE.format(address=reader.address))
    return tmp_path / "site.toml"


def faults_in(report):
    return [line[9:] for line in report.splitlines() if line.startswith("Fault")]


def test_a_sound_door_passes(site, reader):
    with Commission(site) as run:
        assert run.follow(Door(reader)) == 0
    report = run.report.read_text()
    assert "PASSED: 0 faults, 0 warnings, 5 of 5 steps done" in report
    assert f"Test tag  {TEST_TAG}" in report
    assert "door-1   -46 dBm   18 dB  none" in report
    assert "2 trigger changes; a pass out at door-1" in report
    assert "2 trigger changes; a pass in at door-1" in report
    assert reader.outputs == {1: False}


def test_three_faults_are_found_in_one_walk(site, reader):
    door = Door(reader, inside=2, outside=1, blocked_state=False, lamp_is_active_low=True)
    with Commission(site, ["--tag", TEST_TAG]) as run:
        run.await_line("Stop all traffic")
        run.type("s")
        assert run.follow(door) == 1
    assert faults_in(run.report.read_text()) == [
        "The antennas dock:1 (door-1 inside) and dock:2 (door-1 outside) are swapped.",
        "The trigger dock:1 of door-1 is the wrong way round.",
        "The output red is on when it should be off.",
    ]


def test_a_dead_antenna_and_a_lamp_on_another_port(site, reader):
    with Commission(site, ["--tag", TEST_TAG, "--skip", "walks"]) as run:
        run.await_line("Stop all traffic")
        run.type("s")
        assert run.follow(Door(reader, outside=None, lamp=3)) == 1
    assert faults_in(run.report.read_text()) == [
        "The antenna dock:2 (door-1 outside) did not hear the tag before it.",
        "The output red did not follow port dock:1.",
    ]


def test_a_step_can_be_done_again_and_one_without_its_reader_does_not_count(site, reader):
    with Commission(site, ["--tag", TEST_TAG, "--skip", "walks,outputs"]) as run:
        run.await_line("Stop all traffic")
        run.type("s")
        run.await_line("that faces inside")
        run.type()
        run.await_line("no antenna heard the tag")
        run.await_line("that faces outside")
        run.type("what?")
        run.await_line("Press Enter, or type s, b or q.")
        run.type(" B\r")
        run.await_line("that faces inside")
        run.carry_out(Door(reader), "that faces inside")
        run.type()
        run.await_line("that faces outside")
        reader.hang_up()
        wait_until(lambda: reader.connections == 2 and reader.reading, "a new connection")
        run.type()
        assert run.wait() == 0
    report = run.report.read_text()
    assert "0 faults, 1 warning, 1 of 2 steps done" in report
    assert "The reader dock was lost for a while" in report
    assert "door-1 outside antenna: not done" in report


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, "q", "no input"])
def test_outputs_are_safe_and_the_report_is_saved_however_it_ends(site, reader, end):
    site.write_text(site.read_text() + BRAKE)
    with Commission(site, ["--only", "red"]) as run:
        run.await_line("Is red off now?")
        wait_until(lambda: reader.outputs == {1: False, 2: True}, "the safe states")
        run.type("y")
        wait_until(lambda: reader.outputs[1], "the lamp to light")
        if end == "q":
            run.type("q")
        elif end == "no input":
            run.process.stdin.close()
        else:
            run.process.send_signal(end)
        assert run.wait() == 1
    wait_until(lambda: not reader.reading, "the reader to be let go")
    assert reader.outputs == {1: False, 2: True}
    assert "INCOMPLETE: 0 faults, 0 warnings, 0 of 1 step done" in run.report.read_text()


def test_with_a_pace_it_needs_no_keys_and_moves_no_output(site, reader, tmp_path):
    command = [agent_program(), "commission", site, "--pace", "1s", "--tag", TEST_TAG]
    with subprocess.Popen(
        [*command, "--skip", "walks"], stdin=subprocess.DEVNULL, cwd=tmp_path
    ) as run:
        deadline, levels = time.monotonic() + PATIENCE, set()
        while run.poll() is None and time.monotonic() < deadline:
            levels.add(reader.outputs.get(1, False))
            time.sleep(0.01)
        run.kill()
    assert levels == {False}
    (report,) = tmp_path.glob("commission-dc1-20*Z.txt")
    assert "FAILED: 2 faults, 0 warnings, 2 of 3 steps done" in report.read_text()


def test_a_reader_that_is_not_there_is_a_fault(tmp_path):
    site = tmp_path / "site.toml"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        site.write_text(SITE.format(address=f"127.0.0.1:{unused.getsockname()[1]}"))
        with Commission(site) as run:
            assert run.wait() == 1
    (fault,) = faults_in(run.report.read_text())
    assert fault.startswith("The reader dock is down: cannot connect")


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--only", "door1"], "did you mean 'door-1'?"),
        (["--skip", "lamps"], "--skip takes antennas, walks or outputs"),
        (["--only", "red", "--skip", "outputs"], "there is no zone, portal or output to"),
        (["--out", "site.toml"], "site.toml: File exists"),
        (["--out", "nowhere/report.txt"], "No such file or directory"),
        (["--pace", "10ms"], "--pace must be at least 1s"),
    ],
)
def test_a_mistake_is_named_before_any_reader_is_touched(site, reader, options, cause):
    done = run_agent("commission", site, *options, cwd=site.parent)
    assert done.returncode == 1 and cause in done.stderr
    assert reader.connections == 0


def test_at_a_terminal_a_key_that_comes_early_answers_nothing(site, reader):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\ny\n")
    command = [agent_program(), "commission", site, "--only", "red"]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE, cwd=site.parent) as run:
        try:
            assert any(b"Is red off now?" in line for line in run.stdout)
            os.write(keyboard, b"s\n")
            assert b"0 of 1 step done" in run.communicate(timeout=PATIENCE)[0]
        finally:
            run.kill()
            os.close(keyboard)
            os.close(terminal)
