"""A site that keeps an agent busy, and whose true history is known from each tag's number."""

import itertools
import threading
from collections.abc import Iterable
from contextlib import suppress
from enum import IntEnum

from system.fake_reader import FakeReader, report, tag
from system.uplink_site import site_with

SHELF_TIMEOUT = 3.0
TICK = 0.05
FIRST_RESIDENTS = 100
ORDER_SIZE = 5

PLACES = f"""
[zones.shelf]
antennas = "dock:1"
timeout = "{SHELF_TIMEOUT:g}s"
[zones.yard]
antennas = "dock:2"
timeout = "300ms"
[portals.bench]
antennas = "dock:3"
close_after = "100ms"
"""
RULES = """
CREATE TABLE manifest (epc EPC PRIMARY KEY, door TEXT);
CREATE RULE arrived AS SELECT epc FROM arrival EMIT ObjectEvent (action = 'ADD', epcList = epc);
CREATE RULE left_us AS SELECT epc FROM departure
  EMIT ObjectEvent (action = 'DELETE', epcList = epc);
CREATE RULE packed AS SELECT epcs FROM load WHERE count > 0
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epcs);
CREATE RULE scanned AS SELECT epc FROM read WHERE antenna = 4
  EMIT ObjectEvent (action = 'OBSERVE', epcList = epc);
CREATE RULE tally AS SELECT COUNT(*) AS arrivals FROM arrival [RANGE 24 HOURS];
CREATE RULE answered AS SELECT SERIAL(r.epc) AS serial, m.door
  FROM read r LEFT JOIN manifest m ON m.epc = r.epc WHERE r.antenna = 5 EMIT Alert;
"""


class Role(IntEnum):
    """What a tag does. It is also its antenna, and the last digit of its serial number."""

    RESIDENT = 1  # Comes to the shelf, and is read there for ever.
    VISITOR = 2  # Is in the yard for one report.
    ITEM = 3  # Is packed at the bench, in one report.
    SCAN = 4  # Is read once.
    QUESTION = 5  # Asks for its row in the table.

    def serial(self, number: int) -> int:
        return 10 * number + self

    def reads(self, numbers: Iterable[int]) -> list[bytes]:
        return [tag(self.epc(number), self) for number in numbers]

    def epc(self, number: int) -> str:
        return f"3074257BF7194E40{self.serial(number):08X}"


def busy_site(broker_url: str, reader: FakeReader) -> str:
    uplinks = f"""
[uplinks.plant]
type = "mqtt"
url = "{broker_url}"
[uplinks.archive]
type = "file"
folder = "archive"
"""
    return site_with(uplinks + PLACES, reader, 'forward = ["tally"]')


class Traffic:
    """Sends reads for as long as its `with` block lasts. What nobody is there to hear is lost."""

    def __init__(self, reader: FakeReader) -> None:
        self.residents = FIRST_RESIDENTS
        self.busy = True  # Else only the residents are read.
        self._reader = reader
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self) -> "Traffic":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def _run(self) -> None:
        for tick in itertools.count():
            if self._ended.wait(TICK):
                return
            reads = Role.RESIDENT.reads(range(tick % 4, self.residents, 4))
            if self.busy:
                reads += self._business(tick)
            if self._reader.reading:
                with suppress(OSError):
                    self._reader.send(report(*reads))

    def _business(self, tick: int) -> list[bytes]:
        reads = Role.VISITOR.reads([tick] * 3) + Role.SCAN.reads(range(20 * tick, 20 * tick + 20))
        if tick % 8 == 0:
            self.residents += 1
            reads += Role.ITEM.reads(list(range(ORDER_SIZE * tick, ORDER_SIZE * (tick + 1))) * 4)
        return reads
