"""Rules that write every part of each type of EPCIS event, through `replay` and `check`."""

import json
import subprocess

import jsonschema
import pytest

from system.agent import agent_program
from system.epcis_schema import document_of, validate

SITE = """
[agent]
id = "plant"
time_zone = "Europe/Berlin"
rules = ["rules.sql"]

[portals.door-1]
inside = ["dock:1"]
outside = ["dock:2"]
location = "urn:epc:id:sgln:0614141.00777.1"

[epcis]
identifiers = "{identifiers}"
namespaces = {{ acme = "https://acme.example/epcis/" }}
"""

STREAM = "CREATE STREAM job (pallet EPC, cases LIST OF EPC, po TEXT, celsius REAL, note TEXT);\n"
JOB = {
    "stream": "job",
    "time": "2026-07-01T10:00:00Z",
    "pallet": "3174257BF4499602D2000000",
    "cases": ["3074257BF7194E4000001A85", "urn:epc:id:sgtin:0614141.812345.6789", "E2801160"],
    "po": "4711",
    "celsius": 4.5,
    "note": 'a "b" ü',
}

COMMON_ARGUMENTS = """
  bizStep = 'shipping', disposition = 'in_transit',
  persistentDisposition = {set: 'completeness_verified', unset: ['completeness_inferred']},
  readPoint = 'door-1', bizLocation = {id: 'geo:50.9,6.9', "acme:bay": 3},
  bizTransactionList = [{type: 'po', bizTransaction: 'https://acme.example/po/' || po}],
  sourceList = {type: 'owning_party', source: 'urn:epc:id:pgln:0614141.00777'},
  destinationList = [{type: 'location', destination: 'door-1'}],
  sensorElementList = {
    sensorMetadata: {time: time, startTime: time, endTime: '2026-07-01T12:00:01+02:00',
      deviceID: 'urn:epc:id:giai:0614141.77', deviceMetadata: 'a:meta', rawData: 'a:raw',
      dataProcessingMethod: 'a:method', bizRules: 'a:rules'},
    sensorReport: [
      {type: 'Temperature', value: celsius, minValue: 2, maxValue: 8, meanValue: 4.2, sDev: 0.1,
       percRank: 50, percValue: 4.1, uom: 'CEL', exception: 'ALARM_CONDITION', "acme:probe": 1},
      {type: 'acme:Smell', component: 'x', time: time, stringValue: note, booleanValue: TRUE,
       hexBinaryValue: 'F0', uriValue: 'a:value', microorganism: 'a:germ',
       chemicalSubstance: 'a:gas', coordinateReferenceSystem: 'a:grid', deviceID: 'a:nose',
       deviceMetadata: 'a:meta', rawData: 'a:raw', dataProcessingMethod: 'a:method',
       bizRules: 'a:rules'}]},
  certificationInfo = 'https://acme.example/certificate/1',
  eventID = 'urn:uuid:374d95fc-9457-4a51-bd6a-0bba133845a8',
  errorDeclaration = {declarationTime: time, reason: 'incorrect_data',
    correctiveEventIDs: 'a:next'},
  "acme:note" = note
"""
QUANTITY = "{epcClass: 'urn:epc:class:lgtin:0614141.812345.A7', quantity: 1.5, uom: 'KGM'}"
ILMD = """ilmd = {"cbvmda:lotNumber": po, "acme:size": {"acme:sides": [40, 60]}}"""
CHILDREN = f"parentID = pallet, childEPCs = cases, childQuantityList = {QUANTITY}"
OWN_ARGUMENTS = {
    "ObjectEvent": f"action = 'ADD', epcList = cases, quantityList = {QUANTITY}, {ILMD}",
    "AggregationEvent": f"action = 'ADD', {CHILDREN}",
    "AssociationEvent": f"action = 'DELETE', {CHILDREN}",
    "TransactionEvent": f"""action = 'ADD', parentID = pallet, epcList = cases,
        quantityList = {QUANTITY}""",
    "TransformationEvent": f"""inputEPCList = cases, inputQuantityList = {QUANTITY},
        outputEPCList = pallet, outputQuantityList = {QUANTITY}, transformationID = 'a:run',
        {ILMD}""",
}

IDENTIFIERS = {
    "urn": {
        "case": "urn:epc:id:sgtin:0614141.812345.6789",
        "pallet": "urn:epc:id:sscc:0614141.1234567890",
        "lot": "urn:epc:class:lgtin:0614141.812345.A7",
        "door": "urn:epc:id:sgln:0614141.00777.1",
        "owner": "urn:epc:id:pgln:0614141.00777",
    },
    "digital-link": {
        "case": "https://id.gs1.org/01/80614141123458/21/6789",
        "pallet": "https://id.gs1.org/00/106141412345678908",
        "lot": "https://id.gs1.org/01/80614141123458/10/A7",
        "door": "https://id.gs1.org/414/0614141007776/254/1",
        "owner": "https://id.gs1.org/417/0614141007776",
    },
}


def run_site(folder, command, rules, lines=(), identifiers="urn"):
    (folder / "site.toml").write_text(SITE.format(identifiers=identifiers))
    (folder / "rules.sql").write_text(STREAM + rules)
    (folder / "in.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    arguments = [agent_program(), command, "site.toml", *(["in.jsonl"] if lines else [])]
    return subprocess.run(arguments, cwd=folder, capture_output=True, text=True, timeout=30)


def printed(done, stream):
    return [line for line in map(json.loads, done.stdout.splitlines()) if line["stream"] == stream]


def rule(emit):
    return f"CREATE RULE made AS SELECT * FROM job\nEMIT {emit};"


@pytest.mark.parametrize("identifiers", IDENTIFIERS)
@pytest.mark.parametrize("event_type", OWN_ARGUMENTS)
def test_a_rule_writes_every_part_of_an_event(tmp_path, event_type, identifiers):
    emit = f"{event_type} ({OWN_ARGUMENTS[event_type]}, {COMMON_ARGUMENTS})"
    done = run_site(tmp_path, "replay", rule(emit), [JOB], identifiers)
    assert done.returncode == 0, done.stderr
    [event] = [line["event"] for line in printed(done, "epcis")]

    ids = IDENTIFIERS[identifiers]
    cases = [ids["case"], "urn:epc:raw:32.xE2801160"]
    lots = [{"epcClass": ids["lot"], "quantity": 1.5, "uom": "KGM"}]
    ilmd = {"cbvmda:lotNumber": "4711", "acme:size": {"acme:sides": [40, 60]}}
    children = {"parentID": ids["pallet"], "childEPCs": cases, "childQuantityList": lots}
    own = {
        "ObjectEvent": {"action": "ADD", "epcList": cases, "quantityList": lots, "ilmd": ilmd},
        "AggregationEvent": {"action": "ADD", **children},
        "AssociationEvent": {"action": "DELETE", **children},
        "TransactionEvent": {
            "action": "ADD",
            "parentID": ids["pallet"],
            "epcList": cases,
            "quantityList": lots,
        },
        "TransformationEvent": {
            "inputEPCList": cases,
            "inputQuantityList": lots,
            "outputEPCList": [ids["pallet"]],
            "outputQuantityList": lots,
            "transformationID": "a:run",
            "ilmd": ilmd,
        },
    }
    rest = dict(event)
    assert {"acme": "https://acme.example/epcis/"} in rest.pop("@context")
    [sensor] = rest.pop("sensorElementList")
    assert [len(part) for part in (sensor["sensorMetadata"], *sensor["sensorReport"])] == [
        8,
        11,
        15,
    ]
    assert sensor["sensorReport"][0]["value"] == 4.5
    assert rest == own[event_type] | {
        "type": event_type,
        "eventID": "urn:uuid:374d95fc-9457-4a51-bd6a-0bba133845a8",
        "eventTime": "2026-07-01T10:00:00.000Z",
        "eventTimeZoneOffset": "+02:00",
        "bizStep": "shipping",
        "disposition": "in_transit",
        "persistentDisposition": {
            "set": ["completeness_verified"],
            "unset": ["completeness_inferred"],
        },
        "readPoint": {"id": ids["door"]},
        "bizLocation": {"id": "geo:50.9,6.9", "acme:bay": 3},
        "bizTransactionList": [{"type": "po", "bizTransaction": "https://acme.example/po/4711"}],
        "sourceList": [{"type": "owning_party", "source": ids["owner"]}],
        "destinationList": [{"type": "location", "destination": ids["door"]}],
        "certificationInfo": "https://acme.example/certificate/1",
        "errorDeclaration": {
            "declarationTime": "2026-07-01T10:00:00.000Z",
            "reason": "incorrect_data",
            "correctiveEventIDs": ["a:next"],
        },
        "acme:note": JOB["note"],
    }
    validate(document_of(event))


def test_a_load_gives_its_portal_and_its_end_to_the_event(tmp_path):
    rules = """CREATE RULE shipped AS SELECT epcs FROM load
               EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs);"""
    load = {
        "stream": "load",
        "time": "2026-03-02T08:00:09Z",
        "start": "2026-03-02T08:00:01Z",
        "end": "2026-03-02T08:00:03Z",
        "portal": "door-1",
        "epcs": JOB["cases"][:1],
    }
    done = run_site(tmp_path, "replay", rules, [load, load])
    first, second = [line["event"] for line in printed(done, "epcis")]
    assert first["readPoint"] == {"id": IDENTIFIERS["urn"]["door"]}
    assert (first["eventTime"], first["eventTimeZoneOffset"]) == (
        "2026-03-02T08:00:03.000Z",
        "+01:00",
    )
    assert first["eventID"] != second["eventID"]
    validate(document_of(first, second))


def test_an_empty_computed_list_is_set_aside_and_later_events_go_on(tmp_path):
    emit = "AggregationEvent (action = 'DELETE', parentID = pallet, childEPCs = cases)"
    done = run_site(tmp_path, "replay", rule(emit), [JOB | {"cases": []}, JOB])
    assert [len(line["event"]["childEPCs"]) for line in printed(done, "epcis")] == [2]
    [alert] = printed(done, "alert")
    assert "childEPCs came out empty" in json.dumps(alert)


@pytest.mark.parametrize("children", ["", ", childEPCs = []"])
def test_a_rule_can_unpack_everything_on_purpose(tmp_path, children):
    emit = f"AggregationEvent (action = 'DELETE', parentID = pallet{children})"
    [line] = printed(run_site(tmp_path, "replay", rule(emit), [JOB]), "epcis")
    assert "childEPCs" not in line["event"]
    validate(document_of(line["event"]))


@pytest.mark.parametrize(
    "arguments, spot, message",
    [
        ("bizStep = 'shiping'", "bizStep", "did you mean 'shipping'?"),
        ("dispositon = note", "dispositon", "did you mean 'disposition'?"),
        ("eventTime = celsius", "eventTime", "expected a time, not REAL"),
        (
            "sourceList = [{source: po, type: 'owner'}]",
            "type",
            "sourceList[1].type: unknown source",
        ),
        ("""ilmd = {"acme:lot": po}""", "ilmd", "only with the action ADD"),
        ('"other:lot" = po', '"other', "not declared in [epcis.namespaces]"),
    ],
)
def test_check_points_at_the_faulty_argument(tmp_path, arguments, spot, message):
    emit = f"ObjectEvent (action = 'OBSERVE', epcList = cases,\n{arguments})"
    done = run_site(tmp_path, "check", rule(emit))
    assert done.returncode != 0
    assert f"rules.sql:4:{arguments.index(spot) + 1}: " in done.stderr
    assert message in done.stderr


@pytest.mark.parametrize(
    "flaw",
    [
        {"eventTime": "yesterday"},
        {"eventTime": "2026-02-30T08:00:00Z"},
        {"bizStep": "shiping"},
        {"epcList": ["E280"]},
    ],
)
def test_the_schema_check_can_fail(flaw):
    event = {
        "type": "ObjectEvent",
        "eventTime": "2026-03-02T08:00:00Z",
        "eventTimeZoneOffset": "+01:00",
        "action": "ADD",
        "epcList": ["a:b"],
    }
    validate(document_of(event))
    with pytest.raises(jsonschema.ValidationError):
        validate(document_of(event | flaw))
