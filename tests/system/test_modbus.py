"""The Modbus driver in the real program, against pymodbus and a scripted device."""

import itertools
import json
import struct

import pytest

from system.agent import run_agent
from system.fake_reader import report, tag
from system.modbus_devices import Cable, Pymodbus, ScriptedRtuDevice, unit
from system.waiting import wait_until

READ_COILS, READ_DISCRETE = 1, 2


def site(line, rest, timeout="300ms"):
    return f"""
        [agent]
        id = "plant"
        rules = "rules.sql"
        forward = ["reading", "sample", "health", "input", "load"]
        [readers.bus]
        driver = "modbus"
        {line}
        poll = "50ms"
        timeout = "{timeout}"
        {rest}
        """


def events(agent, stream, **fields):
    lines = [json.loads(line) for line in agent.output.split("\n")[:-1]]
    return [it for it in lines if it["stream"] == stream and fields.items() <= it.items()]


def wait_for(agent, stream, count=1, **fields):
    wait_until(lambda: len(events(agent, stream, **fields)) >= count, f"{stream} with {fields}")
    return events(agent, stream, **fields)


def coils(device, count):
    return [int(bit) for bit in device.getValues(READ_COILS, 0, count)]


@pytest.fixture(params=["tcp", "rtu"])
def serve(request, tmp_path, cleanup):
    cable = cleanup.enter_context(Cable(tmp_path)) if request.param == "rtu" else None
    return lambda units: cleanup.enter_context(Pymodbus(units, cable))


def test_values_of_every_table_come_through_gaps_that_the_device_refuses(serve, make_agent):
    high, low = struct.unpack(">HH", struct.pack(">f", 21.3))
    first = unit(hr={0: 0xFF83, 1: 0x8000, 5: low, 6: high}, co={3: 1}, di={0: 1})
    server = serve({1: first, 7: unit(ir={9: 1, 10: 2})})
    sensors = """
        [readers.bus.sensors]
        freezer = { reference = 40001, type = "int16", scale = 0.1, unit = "CEL" }
        unplugged = { reference = 40002, type = "int16", no_reading = 0x8000 }
        room = { table = "holding", address = 5, type = "float32", order = "CDAB" }
        absent = { table = "holding", number = 8, type = "uint16" }
        meter = { unit_id = 7, reference = 30010, type = "uint32", offset = -38 }
        fan = { reference = "00004" }
        door = { reference = 10001 }
        [sensors.freezer]
        device_id = "urn:epc:id:giai:0614141.77"
        """
    agent = make_agent(site(server.line, sensors))
    agent.start()
    expected = {"freezer": -12.5, "room": 21.3, "meter": 65500, "fan": 1, "door": 1}
    for sensor, value in expected.items():
        assert wait_for(agent, "reading", sensor=sensor)[0]["value"] == value
    wait_for(agent, "sample", sensor="freezer", unit="CEL", device_id="urn:epc:id:giai:0614141.77")
    wait_for(agent, "health", source="unplugged", reason="it says that it has no reading")
    refusal = "unit 1, holding register 40008 (address 7): illegal data address"
    wait_for(agent, "health", source="absent", state="down", reason=refusal)
    assert {it["sensor"] for it in events(agent, "reading")} == set(expected)


LAMPS = """
    [readers.bus.sensors]
    gone = { unit_id = 9, reference = 40001, type = "int16" }
    [readers.bus.inputs]
    1 = { reference = 10001 }
    [readers.bus.outputs]
    1 = { reference = "00001" }
    2 = { reference = "00002" }
    3 = { reference = "00003" }
    [outputs]
    lamp = { port = "bus:1" }
    horn = { port = "bus:2", active_low = true }
    barrier = { port = "bus:3", safe = "on" }
    """
LAMP_RULES = """
    CREATE RULE pressed AS SELECT port FROM input WHERE state
      EMIT Output (name = 'lamp', hold = 1 HOUR) EMIT Output (name = 'horn', hold = 1 HOUR);
    """


def test_outputs_are_safe_at_both_ends_and_work_beside_a_dead_unit(serve, make_agent):
    relays = unit(co={0: 1, 1: 0, 2: 0}, di={0: 0})
    agent = make_agent(site(serve({1: relays}).line, LAMPS), LAMP_RULES)
    agent.start()
    wait_until(lambda: coils(relays, 3) == [0, 1, 1], "the safe states")
    wait_for(agent, "health", source="gone", state="down", reason="unit 9: no answer")
    wait_for(agent, "health", source="bus:1", state="up")
    relays.setValues(READ_DISCRETE, 0, [1])
    wait_until(lambda: coils(relays, 3) == [1, 0, 1], "the lamp and the horn")
    relays.setValues(READ_COILS, 0, [0, 0, 0])
    wait_until(lambda: coils(relays, 3) == [1, 0, 1], "the outputs that a restart lost")
    assert agent.stop() == 0
    assert coils(relays, 3) == [0, 1, 1]


ONE_COIL = """
    outputs.1 = { reference = "00001" }
    [outputs]
    horn = { port = "bus:1", active_low = true }
    """


def test_a_server_that_restarts_gets_its_safe_state_again(cleanup, make_agent):
    relays = unit(co={0: 0})
    server = cleanup.enter_context(Pymodbus({1: relays}))
    agent = make_agent(site(server.line, ONE_COIL))
    agent.start()
    wait_until(lambda: coils(relays, 1) == [1], "the safe state")
    server.__exit__()
    agent.wait_for_log("connection refused")
    relays.setValues(READ_COILS, 0, [0])
    server.__enter__()
    wait_until(lambda: coils(relays, 1) == [1], "the safe state again")
    wait_for(agent, "health", count=2, source="bus", state="up")


def test_an_adapter_may_be_missing_at_the_start_and_be_unplugged(tmp_path, make_agent):
    cable = Cable(tmp_path)
    sensor = 'sensors.probe = { reference = 40001, type = "uint16" }'
    agent = make_agent(site(f'device = "{cable.agent_end}"', sensor))
    agent.start()
    for round_number in (1, 2):
        agent.wait_for_log("no such file or directory", round_number)
        with cable, Pymodbus({1: unit(hr={0: round_number})}, cable):
            wait_for(agent, "reading", sensor="probe", value=round_number)
    assert agent.stop() == 0


def late_once(kept_for, instead):
    """The fifth reply is held back, and goes before the reply to a later request, or instead."""
    numbers = itertools.count()
    held = []

    def script(reply):
        number = next(numbers)
        if 4 <= number < 4 + kept_for:
            held.append(reply)
            return b""
        if number == 4 + kept_for:
            return held[0] if instead else b"".join(held) + reply
        return reply

    return script


@pytest.mark.parametrize("kept_for, instead", [(1, False), (1, True), (2, False), (2, True)])
def test_a_late_reply_is_never_taken_for_another(kept_for, instead, cleanup, make_agent):
    device = cleanup.enter_context(ScriptedRtuDevice(late_once(kept_for, instead)))
    sensors = """
        [readers.bus.sensors]
        1000 = { reference = 40001, type = "uint16" }
        1100 = { reference = 40101, type = "uint16" }
        1200 = { reference = 40201, type = "uint16" }
        """
    agent = make_agent(site(f'device = "{device.path}"', sensors, timeout="100ms"))
    agent.start()
    readings = wait_for(agent, "reading", count=20)
    assert "no answer" in agent.log
    assert {(it["sensor"], it["value"]) for it in readings} == {
        (str(value), value) for value in (1000, 1100, 1200)
    }


def test_a_photocell_on_a_discrete_input_triggers_a_portal(cleanup, reader, make_agent):
    module = unit(di={0: 0})
    server = cleanup.enter_context(Pymodbus({1: module}))
    belt = f"""
        inputs.1 = {{ reference = 10001 }}
        [readers.belt]
        driver = "llrp"
        address = "{reader.address}"
        [portals.belt]
        antennas = "belt:1"
        trigger = "bus:1"
        """
    agent = make_agent(site(server.line, belt))
    agent.start()
    reader.wait_until_reading()
    wait_for(agent, "health", source="bus:1", state="up")
    module.setValues(READ_DISCRETE, 0, [1])
    [blocked] = wait_for(agent, "input", reader="bus", port=1, state=True)
    reader.send(report(*[tag("3074257BF7194E4000001A85")] * 5))
    module.setValues(READ_DISCRETE, 0, [0])
    [cleared] = wait_for(agent, "input", state=False)
    assert agent.stop() == 0
    [load] = events(agent, "load")
    assert (load["start"], load["end"]) == (blocked["time"], cleared["time"])


def test_probe_shows_places_and_readings(cleanup, make_agent):
    server = cleanup.enter_context(Pymodbus({1: unit(hr={2: 213})}))
    sensor = 'sensors.room = { reference = 40003, type = "int16", scale = 0.1 }'
    agent = make_agent(site(server.line, sensor, timeout="5s"))
    probed = run_agent("probe", agent.site, "--duration", "2s")
    assert probed.returncode == 0, probed.stderr
    assert "room: unit 1, holding register 40003 (address 2)" in probed.stdout
    assert "21.3" in probed.stdout


@pytest.mark.parametrize(
    "rest, message",
    [
        (ONE_COIL.replace("bus:1", "bus:2"), "there is no 2 under [readers.bus.outputs]"),
        (
            ONE_COIL.replace("bus:1", "gun:1")
            + '[readers.gun]\ndriver = "lines"\naddress = "127.0.0.1:9"',
            "the driver of that reader has no outputs",
        ),
        (
            'sensors.a = { reference = 10001, unit = "CEL" }\n[sensors.a]\nunit = "FAH"',
            "differs from the one at its reader",
        ),
    ],
)
def test_check_refuses(rest, message, make_agent):
    checked = run_agent("check", make_agent(site('address = "127.0.0.1"', rest)).site)
    assert checked.returncode != 0
    assert message in checked.stderr
