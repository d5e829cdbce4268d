"""A site whose every read becomes one EPCIS event, and a judge of what arrives."""

import json
from collections.abc import Iterable
from typing import Any

from system.agent import Agent
from system.fake_reader import FakeReader, report, tag
from system.waiting import wait_until

EVENT_FOR_EACH_READ = """
CREATE RULE seen AS SELECT epc FROM read WHERE antenna = 1
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizStep = 'receiving');
"""


def site(url: str, reader: FakeReader | None = None, keys: str = "") -> str:
    """`keys` are further lines for the uplink `plant`."""
    return site_with(f'[uplinks.plant]\ntype = "mqtt"\nurl = "{url}"\n{keys}', reader)


def site_with(uplinks: str, reader: FakeReader | None = None, agent_keys: str = "") -> str:
    readers = f'[readers.dock]\ndriver = "llrp"\naddress = "{reader.address}"' if reader else ""
    return f"""
[agent]
id = "dock"
data_dir = "state"
rules = ["rules.sql"]
max_delay = "50ms"
{agent_keys}
{readers}
{uplinks}
"""


def read_tags(reader: FakeReader, serials: Iterable[int], antenna: int = 1) -> None:
    """Has the reader report one SGTIN for each serial number."""
    reader.wait_until_reading()
    reader.send(report(*(tag(f"3074257BF7194E40{serial:08X}", antenna) for serial in serials)))


def committed(agent: Agent) -> int:
    """How many messages its store has ever taken."""
    marks = """SELECT last_sequence AS mark FROM agent UNION ALL SELECT sequence FROM position
        UNION ALL SELECT max(sequence) FROM outbox"""
    return int(agent.query_store(f"SELECT max(mark) FROM ({marks})")[0][0])


def wait_until_committed(agent: Agent, count: int) -> None:
    agent.wait_for_log("started")
    wait_until(lambda: committed(agent) >= count, f"{count} messages in the store")


def outbox(agent: Agent) -> list[Any]:
    rows = agent.query_store("SELECT body FROM outbox ORDER BY sequence")
    return [json.loads(body) for (body,) in rows]


def serial_of(event: Any) -> int:
    """Of its first EPC, a URN or a Digital Link."""
    return int(event["epcList"][0].replace("/", ".").rsplit(".", 1)[1])


def first_deliveries(events: Iterable[Any]) -> list[int]:
    """The serial number of each event with a new id. A repeat must equal the first in every way.

    A repeat under another id therefore shows as a serial number given twice.
    """
    by_id: dict[str, Any] = {}
    for event in events:
        assert by_id.setdefault(event["eventID"], event) == event
    return [serial_of(event) for event in by_id.values()]
