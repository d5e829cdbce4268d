"""The forwarded lines that the tests give to Flink."""

import json
import random
import time
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from system.agent import Agent, run_agent
from system.broker import free_port
from system.json_devices import post
from system.simulator import Simulator
from system.waiting import wait_until

Line = dict[str, Any]

SEEN = "CREATE STREAM seen (epc EPC, zone TEXT, rssi REAL);\n"
# The fields that the webhook gives each stream. This `pass` is a second gateway's door.
POSTED = {
    "seen": {"epc": "EPC", "zone": "TEXT", "rssi": "REAL"},
    "scan": {"barcode": "EPC", "door": "TEXT", "operator": "TEXT"},
    "truck_docked": {"door": "TEXT", "shipment": "TEXT"},
    "truck_closed": {"door": "TEXT", "shipment": "TEXT"},
    "pass": {"epc": "EPC", "portal": "TEXT", "direction": "TEXT"},
}
UPLINK = '\n[uplinks.archive]\ntype = "file"\nfolder = "archive"\nkinds = ["stream"]\n'

# Each list is one identity.
TAGS = [
    [
        "3074257BF7194E4000001A85",
        "3034257BF7194E4000001A85",
        "urn:epc:tag:sgtin-96:1.061414112.8345.6789",
        "urn:epc:id:sgtin:0614141.812345.6789",
        "(01)80614141123458(21)6789",
    ],
    [
        "urn:epc:tag:sscc-96:2.0614141.1234567890",
        "urn:epc:id:sscc:0614141.1234567890",
        "(00)106141412345678908",
    ],
    ["urn:epc:tag:sgln-96:3.061414112345..0", "urn:epc:id:sgln:0614141.12345.0"],
    [
        "urn:epc:tag:grai-96:3.0614141.12345.274877906943",
        "urn:epc:id:grai:061414.112345.274877906943",
    ],
    ["urn:epc:tag:gdti-96:3.0614141.12345.400", "urn:epc:id:gdti:0614141.12345.400"],
    ["urn:epc:tag:gsrn-96:3.0614141.1234567890", "urn:epc:id:gsrn:0614141.1234567890"],
    ["E28011606000020D6A5C1234"],
    # Raw, for a partition, a company prefix and reserved bits that the standard forbids.
    ["307C257BF7194E4000001A85", "3077FFFFFF194E4000001A85", "3154257BF4499602D2000001"],
]


def benchmark_tag(serial: int) -> str:
    return f"3034257BF7194E40{serial:08X}"


def posted_batches() -> Iterator[list[Line]]:
    dice = random.Random(42)
    pallets = TAGS[1] + ["urn:epc:id:sscc:0614141.0000000007"]
    for _ in range(150):
        batch: list[Line] = [
            {
                "stream": "seen",
                "epc": benchmark_tag(dice.randrange(100)),
                "zone": f"z{dice.randrange(8)}",
                "rssi": -80 + dice.randrange(500) / 10,
            }
            for _ in range(20)
        ]
        door, pallet = f"door-{dice.randrange(3)}", dice.choice(pallets)
        others: list[Line] = [
            {"stream": "scan", "barcode": pallet, "door": door, "operator": "day-shift"},
            {"stream": "truck_docked", "door": door, "shipment": "S-1"},
            {"stream": "truck_closed", "door": door, "shipment": "S-1"},
            {"stream": "pass", "epc": pallet, "portal": door, "direction": "in"},
        ]
        yield [*batch, dice.choice(others)]


def webhook_site(folder: Path, port: int) -> Path:
    site = '[agent]\nid = "webhook"\ndata_dir = "webhook"\nrules = "posted.sql"\n'
    site += f"forward = {json.dumps(list(POSTED))}\n"
    site += f'[readers.wms]\ndriver = "json"\nlisten = {port}\n'
    streams = ""
    for stream, fields in POSTED.items():
        site += f'[[readers.wms.map]]\nstream = "{stream}"\nwhen = {{ "/stream" = "{stream}" }}\n'
        site += "".join(f'fields.{name} = "/{name}"\n' for name in fields)
        streams += f"CREATE STREAM {stream} ({', '.join(map(' '.join, fields.items()))});\n"
    (folder / "posted.sql").write_text(streams)
    (folder / "webhook.toml").write_text(site + UPLINK)
    return folder / "webhook.toml"


def lines_of(files: list[Path]) -> list[Line]:
    texts = [file.read_text() for file in files]
    return [json.loads(line) for text in texts for line in text.split("\n")[:-1]]


def run_gateways(folder: Path) -> Path:
    """Runs two agents, with one folder for their file uplinks, and gives that folder."""
    port = free_port()
    archive = folder / "archive"

    def written() -> list[Line]:
        return lines_of(list(archive.glob(".*.part")))

    def has_shipped_a_case_and_a_pallet() -> bool:
        out = [it for it in written() if it["stream"] == "load" and it["direction"] == "out"]
        return {load["count"] > 2 for load in out} == {False, True}

    with Simulator(folder, "--scenario", "demo") as simulator:
        forward = 'forward = ["arrival", "departure", "pass", "load"]'
        site = folder / "warehouse.toml"
        site.write_text(simulator.site.replace("[agent]", f"[agent]\n{forward}") + UPLINK)
        with Agent(site) as warehouse, Agent(webhook_site(folder, port)) as webhook:
            webhook.wait_for_log("reader wms is up")
            count = 0
            for batch in posted_batches():
                assert post(port, "/wms", batch)[0] == 200
                count += len(batch)
                # The longest window of the benchmark, ten seconds, must fill and slide.
                time.sleep(0.1)
            wait_until(
                lambda: sum(it["agent"] == "webhook" for it in written()) >= count,
                "the posted events",
            )
            wait_until(has_shipped_a_case_and_a_pallet, "the end of the demo")
            assert (warehouse.stop(), webhook.stop()) == (0, 0)
    return archive


def corner_events(seed: int) -> Iterator[Line]:
    """For corners.sql: at multiples of 250 ms, or a microsecond to either side."""
    dice = random.Random(seed)
    identities: list[list[Any]] = [*TAGS, TAGS[0], [None]]
    start = datetime(2026, 3, 2, 8, tzinfo=timezone.utc)
    offsets = [250_000 * dice.randrange(1, 100) + dice.choice([-1, 0, 0, 1]) for _ in range(400)]
    for offset in sorted(offsets):
        moment = start + timedelta(microseconds=offset)
        event: Line = {
            "stream": dice.choice("aab"),
            "time": moment.isoformat(),
            "epc": dice.choice(dice.choice(identities)),
            "k": dice.choice(["p", "p", "q", "p ", "p\n%.", "", "null", "😀", None]),
            "n": dice.choice([0, 1, 2, 3, -7, 2**63 - 1, -(2**63), None]),
        }
        if event["stream"] == "a":
            event["x"] = dice.choice([0.0, -0.0, 2.5, -2.5, 0.1, 0.49999999999999994, None])
            event["ok"] = dice.choice([True, False, None])
            event["due"] = dice.choice(
                ["1969-12-31T23:59:59.999999Z", "2027-01-01T00:00:00Z", None]
            )
            event["took"] = dice.choice([0.000001, 1.5, 86400, None])
        else:
            event["words"] = dice.choice([[], ["p", '"'], None])
        yield event


def replayed_gateway(folder: Path, name: str, rules: Path, events: list[Line]) -> list[Line]:
    """What a gateway forwards. A live one would give the events times of its own."""
    streams = json.dumps(sorted({event["stream"] for event in events}))
    site, recording = folder / f"{name}.toml", folder / f"{name}.jsonl"
    site.write_text(f'[agent]\nid = "{name}"\nrules = "{rules}"\nforward = {streams}\n')
    recording.write_text("".join(json.dumps(event) + "\n" for event in events))
    replayed = run_agent("replay", site, recording)
    lines = [json.loads(line) for line in replayed.stdout.split("\n")[:-1]]
    assert len(lines) == len(events), replayed.stderr
    return lines
