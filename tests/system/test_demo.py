"""The demo tells its whole story, and leaves nothing behind however it ends."""

import json
import os
import re
import signal
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from system.agent import agent_program
from system.waiting import PATIENCE, wait_until

ROOT = Path(__file__).parents[2]


@pytest.fixture
def demo(tmp_path, request):
    """In a process group of its own, as at a terminal, with its files in `tmp_path`."""
    options = getattr(request, "param", [])
    with subprocess.Popen(
        [sys.executable, "-B", ROOT / "tools/demo.py", agent_program(), *options],
        env={**os.environ, "PYTHONPATH": str(ROOT / "tests"), "TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        yield process
        process.terminate()


def children_once_ready(demo):
    assert any("readers are connected" in line for line in demo.stdout), demo.stderr.read()
    children = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_text().rsplit(")", 1)[1].split()[1]) == demo.pid:
                children.append(stat.parent)
    assert len(children) == 3, "the broker, the simulator and the agent"
    return children


def test_the_example_is_valid_as_it_stands():
    command = [agent_program(), "check", ROOT / "examples/warehouse/site.toml"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_story_is_told_and_ends_by_itself(demo, tmp_path):
    children = children_once_ready(demo)
    story, errors = demo.stdout.read(), demo.stderr.read()
    assert (demo.wait(PATIENCE), errors) == (0, "")

    [received] = re.findall(r"received +pallet (\S+) with \d+ cases at door-2", story)
    [shipped] = re.findall(r"shipped +pallet (\S+) with \d+ cases at door-1", story)
    assert received != shipped
    assert f"put away  pallet {received} at rack-b" in story
    assert "ALERT     a case left by door-4 without a pallet" in story
    assert re.search(r"\n\d,\d{3} raw reads became 3 EPCIS events and 1 alert\.\n$", story)
    assert not any(child.exists() for child in children)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("demo", [["--stay"]], indirect=True)
def test_it_can_be_left_running_with_its_console(demo, tmp_path):
    story = ""
    while "works on" not in story:
        story += demo.stdout.readline() or pytest.fail(demo.stderr.read())
    [address] = set(re.findall(r"http://127\.0\.0\.1:\d+/", story))
    assert "raw reads became 3 EPCIS events and 1 alert." in story

    def overview():
        with urllib.request.urlopen(f"{address}api/v1/console/overview") as answer:
            return json.load(answer)

    reads = overview()["reads"]["total"]
    wait_until(lambda: len(overview()["sensors"]) == 2, "the thermometers")
    wait_until(lambda: overview()["reads"]["total"] > reads + 100, "the warehouse to work on")
    os.killpg(demo.pid, signal.SIGINT)
    assert (demo.wait(PATIENCE), demo.stderr.read()) == (130, "")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "send, ending", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)], ids=["Ctrl-C", "kill"]
)
def test_an_interruption_leaves_nothing_behind(demo, tmp_path, send, ending):
    children = children_once_ready(demo)
    send(demo.pid, ending)
    assert (demo.wait(PATIENCE), demo.stderr.read()) == (130, "")
    assert not any(child.exists() for child in children)
    assert not any(tmp_path.iterdir())
