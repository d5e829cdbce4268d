"""Bytes captured from real readers go in on a socket, and EPCIS comes out on a real broker."""

import json
from collections import Counter

import pytest

from system.epcis_schema import validate
from system.fake_reader import FakeReader, reports_in
from system.uplink_site import site
from system.waiting import wait_until

CAPTURES = [
    "edgex-9-reports",
    "issue115-zebra-fx9600",
    "llrp-rs-both-directions",
    "sllurp-45-reports",
    "wireshark-llrp-from-reader",
]
LOCATION = "urn:epc:id:sgln:0614141.00777.10"
ZONE = f"""
[zones.staging]
antennas = ["dock:1"]
location = "{LOCATION}"
"""
RULES = """
CREATE RULE every_read AS SELECT epc FROM read
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'inspecting');

CREATE RULE received AS SELECT epc FROM arrival
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'receiving');
"""


def expected_uri(epc):
    """From the Tag Data Standard, without the agent's codec. The captures hold no other scheme."""
    if len(epc) == 24 and epc.startswith("30"):
        number = int(epc, 16)
        partition = number >> 82 & 7
        item_bits, item_digits = (4, 7, 10, 14, 17, 20, 24)[partition], partition + 1
        company, item = divmod(number >> 38 & (1 << 44) - 1, 1 << item_bits)
        digits = f"{company:0{13 - item_digits}}.{item:0{item_digits}}"
        if len(digits) == 14:
            return f"urn:epc:id:sgtin:{digits}.{number & (1 << 38) - 1}"
    return f"urn:epc:raw:{4 * len(epc)}.x{epc}"


def test_the_expected_uri_of_the_standards_own_example():
    assert expected_uri("3074257BF7194E4000001A85") == "urn:epc:id:sgtin:0614141.812345.6789"


@pytest.mark.parametrize("capture", CAPTURES)
def test_a_capture_comes_out_as_valid_epcis(
    capture, external_data, make_agent, broker, subscriber, cleanup
):
    folder = external_data / "data/llrp/real"
    lines = (folder / f"{capture}.expected.jsonl").read_text().splitlines()
    reads = [json.loads(line) for line in lines]
    every_read = Counter(expected_uri(read["epc"]) for read in reads)
    in_zone = Counter({expected_uri(read["epc"]) for read in reads if read.get("antenna") == 1})

    def events(rule):
        topic = f"edge/dock/epcis/{rule}"
        return [e for m in subscriber.messages("epcis") if m.topic == topic for e in m.events]

    def epcs(rule):
        return Counter(epc for event in events(rule) for epc in event["epcList"])

    reader = cleanup.enter_context(FakeReader(reports_in((folder / f"{capture}.bin").read_bytes())))
    agent = make_agent(site(broker.url, reader) + ZONE, RULES)
    agent.start()
    wait_until(lambda: len(subscriber.events()) >= len(reads) + len(in_zone), "every event")
    # The last status follows every event, so nothing more is on its way after it.
    assert agent.stop() == 0
    wait_until(lambda: subscriber.messages("status")[-1].json["state"] == "down", "the last status")

    assert epcs("every_read") == every_read
    assert epcs("received") == in_zone
    assert all(event["readPoint"] == {"id": LOCATION} for event in events("received"))
    assert len({event["eventID"] for event in subscriber.events()}) == len(subscriber.events())
    assert subscriber.messages("alert") == []
    for document in subscriber.messages("epcis"):
        validate(document.json)
