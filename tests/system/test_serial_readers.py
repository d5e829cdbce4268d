"""The chafon, r200, r2000 and lines drivers, over pseudo-terminals and TCP."""

import json
import os
import socket

import pytest

from system.agent import run_agent
from system.fake_modules import M100, R2000, Chafon
from system.probing import Watch
from system.serial_cable import serial_cable
from system.waiting import PATIENCE, wait_until

CASE, PALLET = "3074257BF7194E4000001A85", "3174257BF4499602D2000000"
each_family = pytest.mark.parametrize(
    "driver, family", [("chafon", Chafon), ("r200", M100), ("r2000", R2000)]
)


def site(driver, keys, more=""):
    return f"""
        [agent]
        id = "dc1"
        max_delay = "50ms"
        rules = "rules.sql"
        [readers.dock]
        driver = "{driver}"
        {keys}
        {more}
        """


@each_family
def test_a_reader_is_read_through_noise_and_after_being_unplugged(
    driver, family, tmp_path, make_agent
):
    port = tmp_path / "ttyUSB0"
    agent = make_agent(site(driver, 'device = "ttyUSB0"'))
    with Watch(tmp_path, "record", agent.site) as record:
        record.wait_for("no such file or directory")
        with serial_cable(port) as cable, family(cable, [CASE], noise=b"\xff\x00\xfe"):
            record.wait_for(CASE, 3)
        record.wait_for("it was unplugged")
        with serial_cable(port) as cable, family(cable, [PALLET]):
            record.wait_for(PALLET)
            assert record.stop() == 0
    assert {read["epc"] for read in record.events("read")} == {CASE, PALLET}
    assert [health["state"] for health in record.events("health")].count("up") == 2
    assert "readers.dropped.bad_frame" in record.log


@each_family
def test_a_reader_behind_an_adapter_may_lose_its_cable(driver, family, tmp_path, make_agent):
    agent = make_agent(site(driver, 'device = "tty"\ntimeout = "1s"'))
    with serial_cable(tmp_path / "tty") as cable, family(cable, [CASE]) as module:
        with Watch(tmp_path, "record", agent.site) as record:
            record.wait_for(CASE)
            module.silent = True
            record.wait_for("is down: no answer to an inventory for 1s")
            module.tags, module.silent = [bytes.fromhex(PALLET)], False
            record.wait_for(PALLET)


def test_green_is_out_before_red_is_lit(tmp_path, make_agent):
    lamps = """
        [outputs]
        red = { port = "dock:3", group = "door", priority = 1 }
        green = { port = "dock:4", group = "door" }
        """
    agent = make_agent(
        site("r2000", 'device = "tty"\ninputs = [1]', lamps),
        "CREATE RULE lit AS SELECT port FROM input "
        "EMIT Output (name = CASE WHEN state THEN 'green' ELSE 'red' END, hold = 1 HOUR);",
    )
    lit_together = []

    class Watchful(R2000):
        def answer(self, command):
            answer = super().answer(command)
            lit_together.append(self.outputs == {3: True, 4: True})
            return answer

    with serial_cable(tmp_path / "tty") as cable, Watchful(cable, []) as module, agent:
        wait_until(lambda: module.inventories > 1, "polling")
        module.input = True
        wait_until(lambda: module.outputs == {3: False, 4: True}, "green")
        module.input = False
        wait_until(lambda: module.outputs == {3: True, 4: False}, "red")
    assert not any(lit_together)


@each_family
def test_an_input_drives_an_output_which_is_off_after_a_stop(driver, family, tmp_path, make_agent):
    agent = make_agent(
        site(driver, 'device = "tty"\ninputs = [1]', '[outputs.lamp]\nport = "dock:3"'),
        "CREATE RULE lit AS SELECT port FROM input WHERE state "
        "EMIT Output (name = 'lamp', hold = 1 HOUR);",
    )
    with serial_cable(tmp_path / "tty") as cable, family(cable, []) as module, agent:
        wait_until(lambda: module.outputs.get(3) is False and module.inventories > 1, "polling")
        module.input = True
        wait_until(lambda: module.outputs[3], "the lamp to be lit")
        assert agent.stop() == 0
        wait_until(lambda: not module.outputs[3], "the lamp to go out")


def test_a_tag_departs_when_a_reader_stops_seeing_it_but_a_mute_reader_is_redialled(make_agent):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        agent = make_agent(
            site(
                "r2000",
                f'address = "127.0.0.1:{server.getsockname()[1]}"\ntimeout = "3s"',
                '[zones.shelf]\nantennas = "dock:1"\ntimeout = "300ms"',
            ),
            "CREATE RULE taken AS SELECT epc FROM departure EMIT Alert;",
        )
        with agent, server.accept()[0] as first, R2000(first.fileno(), [CASE]) as module:
            wait_until(lambda: module.inventories > 20, "the tag to be read")
            module.tags = []
            wait_until(lambda: CASE in agent.output, "the departure")
            module.silent = True
            agent.wait_for_log("no answer to an inventory for 3s")
            with server.accept()[0] as second, R2000(second.fileno(), []):
                agent.wait_for_log("is up", 2)
    assert not json.loads(agent.output.splitlines()[0])["uncertain"]


@each_family
def test_probe_waits_for_a_reader_that_dials_in(driver, family, tmp_path):
    with Watch(tmp_path, "probe", "--driver", driver, "listen=0", "power_dbm=25") as probe:
        address = ("127.0.0.1", probe.listening_port())
        with socket.create_connection(address), socket.create_connection(address) as call:
            with family(call.fileno(), [CASE]):
                probe.wait_for("urn:epc:id:sgtin:0614141.812345.6789")
                assert probe.stop() == 0
    assert "Firmware  " in probe.output and probe.output.endswith("tags: 1\n")


def test_a_port_that_another_reader_holds_is_refused(tmp_path):
    port = tmp_path / "tty"
    with serial_cable(port), Watch(tmp_path, "probe", "--driver", "lines", port) as first:
        first.wait_for("is up")
        second = run_agent("probe", "--driver", "r200", port)
    assert second.returncode == 1 and "in use by another program" in second.stderr


@pytest.mark.parametrize("keys", [["driver=lines"], ["driver=modbus", "inputs.1.reference=10001"]])
def test_a_file_is_no_serial_port(keys, tmp_path):
    (tmp_path / "tty").touch()
    assert "it is no serial port" in run_agent("probe", tmp_path / "tty", *keys).stderr


def test_check_refuses_an_output_that_the_reader_lacks(make_agent):
    for driver, cause in [("r2000", "has no output 1"), ("lines", "has no outputs")]:
        agent = make_agent(site(driver, 'device = "tty"', '[outputs.lamp]\nport = "dock:1"'))
        assert cause in run_agent("check", agent.site).stderr


SCANS = """
    CREATE STREAM scan (code TEXT, quantity INTEGER, reader TEXT);
    CREATE RULE scanned AS SELECT code, quantity, reader FROM scan EMIT Alert;
    """
SCANNER = 'device = "tty"\nstream = "scan"\nformat = "{code}*{quantity:number}"'


def test_check_refuses_lines_for_a_stream_that_is_not_declared(make_agent):
    result = run_agent("check", make_agent(site("lines", SCANNER)).site)
    assert result.returncode != 0
    assert "readers.dock.stream: no rule file has CREATE STREAM scan" in result.stderr
    assert run_agent("check", make_agent(site("lines", SCANNER), SCANS).site).returncode == 0


def test_scans_reach_the_rules_as_text_and_survive_unplugging(tmp_path, make_agent):
    with make_agent(site("lines", SCANNER), SCANS) as agent:
        with serial_cable(tmp_path / "tty") as cable:
            agent.wait_for_log("is up")
            os.write(cable, b"x" * 5000 + b'\r\n"A\xff\x1b*12\r\nhalf')
            wait_until(lambda: agent.output, "the first scan")
        agent.wait_for_log("it was unplugged")
        with serial_cable(tmp_path / "tty") as cable:
            agent.wait_for_log("is up", 2)
            os.write(cable, b"B*1\r")
            wait_until(lambda: agent.output.count("\n") == 2, "the second scan")
    assert [json.loads(line)["data"] for line in agent.output.splitlines()] == [
        {"code": '"A\ufffd\x1b', "quantity": 12, "reader": "dock"},
        {"code": "B", "quantity": 1, "reader": "dock"},
    ]
    assert "dropped a line of over 4096 bytes" in agent.log


def test_probe_and_record_show_a_sites_events_and_replay_takes_them(tmp_path, make_agent):
    agent = make_agent(site("lines", SCANNER), SCANS)
    for command, shown in [("probe", 'scan {"code":"A","quantity":2,'), ("record", '"code":"A"')]:
        with serial_cable(tmp_path / "tty") as cable, Watch(tmp_path, command, agent.site) as run:
            run.wait_for("reader dock is up")
            os.write(cable, b"A*2\n")
            run.wait_for(shown)
            assert run.stop() == 0
    alert = json.loads(run_agent("replay", agent.site, tmp_path / "watch.out").stdout)
    assert alert["data"] == {"code": "A", "quantity": 2, "reader": "dock"}


def test_no_line_is_lost_from_a_device_that_dials_in_for_each(tmp_path):
    epcs = [f"E200{serial:04X}" for serial in range(100)]
    options = ["driver=lines", "listen=0", "format={epc},{antenna}", "--json"]
    with Watch(tmp_path, "probe", *options) as probe:
        address = ("127.0.0.1", probe.listening_port())
        with socket.create_connection(address):
            probe.wait_for("is up")
            for epc in epcs:
                with socket.create_connection(address) as call:
                    call.sendall(f"{epc},2\n".encode())
            probe.wait_for('"read"', len(epcs))
    assert sorted(read["epc"] for read in probe.events("read")) == epcs


def test_a_device_that_only_answers_gets_past_a_silent_caller(tmp_path):
    with Watch(tmp_path, "probe", "driver=lines", "listen=0", "poll=tags?") as probe:
        address = ("127.0.0.1", probe.listening_port())
        with socket.create_connection(address):
            probe.wait_for("is up")
            with socket.create_connection(address, PATIENCE) as call:
                assert call.recv(5) == b"tags?"
                call.sendall(f"{CASE}\n".encode())
                probe.wait_for(CASE)


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--driver", "r200", "/none", "bauds=9600"], "unknown key 'bauds'; did you mean 'baud'?"),
        (["driver=r2000", "/none", "antennas=[1,5]"], "antennas: must be a whole number from 1"),
        (["driver=lines", "listen=0", "--duration", "50ms"], "had not started reading"),
        (["site.toml", "baud=9600"], "probed as it stands"),
    ],
)
def test_probe_names_what_is_wrong(arguments, message):
    result = run_agent("probe", *arguments)
    assert result.returncode == 1 and message in result.stderr
