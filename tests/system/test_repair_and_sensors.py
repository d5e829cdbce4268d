"""Repair and sensor samples as rules see them, through `replay`."""

import json
import subprocess

from system.agent import agent_program
from system.epcis_schema import document_of, validate

SITE = """
agent = {id = "plant", rules = "rules.sql"}
zones.cold-room.location = "urn:epc:id:sgln:0614141.00777.10"
portals.bench = {antennas = "r:1", close_after = "1s"}
portals.door.antennas = "r:2"
sensors.probe = {zone = "cold-room", unit = "CEL", device_id = "urn:epc:id:giai:0614141.77"}
"""
PALLET = "3174257BF4499602D2000000"
CASES = [f"3074257BF7194E4000001A8{serial}" for serial in range(3)]


def line(stream, seconds, **fields):
    return {"stream": stream, "time": f"2026-03-02T08:00:{seconds:06.3f}Z", **fields}


def reads(antenna, seconds, epcs):
    return [
        line("read", seconds + 0.06 * step, reader="r", antenna=antenna, epc=epc, rssi=rssi)
        for step, rssi in ((step, -45 - 1.5 * abs(step)) for step in range(-15, 16))
        for epc in epcs
    ]


def replay(folder, rules, lines, shown):
    (folder / "site.toml").write_text(SITE)
    (folder / "rules.sql").write_text(rules)
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    command = [agent_program(), "replay", "site.toml", "in.jsonl", "--show", shown]
    output = subprocess.check_output(command, cwd=folder, text=True)
    return [json.loads(event) for event in output.splitlines()]


def test_a_case_aggregated_by_a_rule_is_inferred_at_the_door(tmp_path):
    rules = f"""
        CREATE RULE packed AS SELECT epcs FROM load WHERE portal = 'bench'
          EMIT AggregationEvent (action = 'ADD', parentID = '{PALLET}', childEPCs = epcs);
        CREATE RULE repaired AS SELECT epc FROM pass WHERE inferred;"""
    lines = reads(1, 2, [PALLET, *CASES]) + reads(2, 40, [PALLET, *CASES[:2]])
    assert [row["epc"] for row in replay(tmp_path, rules, lines, "repaired")] == CASES[2:]


def test_a_case_deleted_from_the_table_is_no_longer_inferred(tmp_path):
    rows = [{"child": case, "parent": PALLET} for case in CASES]
    lines = [
        line("table", 0, name="contents", op="upsert", rows=rows),
        *reads(2, 5, [PALLET, *CASES[:2]]),
        line("table", 20, name="contents", op="delete", rows=[{"child": CASES[2]}]),
        *reads(2, 50, [PALLET, *CASES[:2]]),
    ]
    assert [load["inferred_epcs"] for load in replay(tmp_path, "", lines, "load")] == [
        CASES[2:],
        [],
    ]


def test_a_rule_reports_good_samples_with_their_device_id(tmp_path):
    rules = """
        CREATE RULE cold_chain AS
          SELECT device_id, unit, value FROM sample WHERE quality = 'good'
          EMIT ObjectEvent (action = 'OBSERVE', sensorElementList = {
            sensorMetadata: {deviceID: device_id},
            sensorReport: {type: 'Temperature', value: value, uom: unit}});"""
    values = [4.0, 4.1, 4.0, 4.1, 76.0, 4.0, 18.0, 18.2, 18.1]
    lines = [line("reading", 5 * at, sensor="probe", value=it) for at, it in enumerate(values)]
    events = [message["event"] for message in replay(tmp_path, rules, lines, "epcis")]

    elements = [event["sensorElementList"][0] for event in events]
    assert [it["sensorReport"][0]["value"] for it in elements] == values[:4] + values[5:]
    assert elements[0]["sensorMetadata"]["deviceID"] == "urn:epc:id:giai:0614141.77"
    assert events[0]["readPoint"]["id"] == "urn:epc:id:sgln:0614141.00777.10"
    validate(document_of(*events))
