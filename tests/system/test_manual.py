"""The manual against the product: its examples, links, commands and quoted messages."""

import json
import re
import shlex
import subprocess
import tomllib

import pytest

from system.agent import agent_program, run_agent
from system.examples_in_docs import PAGES, ROOT, blocks_of, write_site
from system.simulator import Simulator
from system.waiting import PATIENCE, wait_until

EXAMPLES = [block for page in PAGES for block in blocks_of(page, "toml", "sql")]
CODE_FOLDERS = ["core", "net", "readers", "cleaning", "rules", "store", "transport", "edge-agent"]


def prose_of(page):
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text())


@pytest.mark.parametrize("block", EXAMPLES, ids=str)
def test_an_example_is_valid(block, tmp_path, monkeypatch):
    for variable in re.findall(r"\$\{(\w+)\}", block.page.read_text()):
        monkeypatch.setenv(variable, "example")
    done = run_agent("test" if block.has_cases else "check", write_site(block, tmp_path))
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_wrong_example_would_be_noticed(tmp_path):
    for right, wrong in [("SELECT epcs", "SELECT epks"), ("outside =", "outsid =")]:
        block = next(it for it in EXAMPLES if right in it.text)
        site = write_site(block._replace(text=block.text.replace(right, wrong)), tmp_path)
        assert "did you mean" in run_agent("check", site).stderr


def test_every_link_leads_somewhere():
    def anchors_of(page):
        headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
        return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}

    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_command_and_option_is_in_the_manual():
    commands_page = (ROOT / "docs/commands.md").read_text()
    commands = re.findall(r"(?m)^  ([a-z]+)  ", run_agent("--help").stdout)
    assert "run" in commands
    missing = []
    for command in commands:
        rows = "".join(re.findall(rf"(?m)^\| `{command}\b.*", commands_page))
        linked = [ROOT / "docs" / name for name in re.findall(r"\]\(([\w-]+\.md)", rows)]
        described = commands_page + "".join(page.read_text() for page in linked)
        options = re.findall(r"(?m)^ +(?:-\w,)?(--[\w-]+)", run_agent(command, "--help").stdout)
        missing += [f"{command} {it}" for it in options if it not in described]
        missing += [] if rows else [command]
    assert missing == []


def test_the_messages_under_troubleshooting_are_the_products_own():
    files = [file for folder in CODE_FOLDERS for file in (ROOT / folder).rglob("*.cpp")]
    source = re.sub(r'"\s+"', "", "".join(file.read_text() for file in files))
    page = (ROOT / "docs/troubleshooting.md").read_text()
    tables = re.findall(r"(?m)^\| Message .*\n((?:\|.*\n)+)", page)
    messages = [
        it
        for cell in re.findall(r"(?m)^\| (.*?) \|", "".join(tables))
        for it in re.findall(r"`(.*?)`", cell)
    ]
    assert len(messages) > 20
    parts = [part.strip() for message in messages for part in message.split("...")]
    assert [part for part in parts if part not in source] == []


def test_the_first_door_gives_an_event_on_the_broker(tmp_path, broker, cleanup):
    simulator = cleanup.enter_context(Simulator(tmp_path, "--scenario", "dock"))
    stand_ins = {
        "192.0.2.10": tomllib.loads(simulator.site)["readers"]["dock-1"]["address"],
        "1883": str(broker.port),
    }
    script = "".join(block.text for block in blocks_of(ROOT / "docs/first-door.md", "sh"))
    script = re.sub("|".join(map(re.escape, stand_ins)), lambda it: stand_ins[it[0]], script)
    assert set(re.findall(r"\d+(?:\.\d+){3}", script)) == {"127.0.0.1"}
    heard = tmp_path / "mosquitto_sub.out"

    for line in script.splitlines():
        program, *arguments = shlex.split(line)
        command = [agent_program() if program == "edge-agent" else program, *arguments]
        if program == "mosquitto_sub" or arguments[0] == "run":
            output = cleanup.enter_context(open(tmp_path / f"{program}.out", "w"))
            process = cleanup.enter_context(subprocess.Popen(command, cwd=tmp_path, stdout=output))
            cleanup.callback(process.kill)
            continue
        done = subprocess.run(
            command, cwd=tmp_path, input="q\n", capture_output=True, text=True, timeout=PATIENCE
        )
        if arguments[0] == "commission":
            # Nobody walks in the simulator, so it gets as far as its first instruction.
            assert "INCOMPLETE: 0 faults, 0 warnings, 0 of 6 steps done" in done.stdout
        else:
            assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        if arguments[0] == "init":
            site = tmp_path / "door/site.toml"
            site.write_text(site.read_text().replace("127.0.0.1:8080", "127.0.0.1:0"))

    event_line = re.compile(r"(?m)^edge/dc1-dock/epcis/(shipped|received) (.*)\n")
    wait_until(lambda: event_line.search(heard.read_text()), "an event on the broker")
    rule, document = event_line.search(heard.read_text()).groups()
    event = json.loads(document)["epcisBody"]["eventList"][0]
    assert event["bizStep"] == {"shipped": "shipping", "received": "receiving"}[rule]
    assert event["epcList"][0].startswith("urn:epc:id:")
