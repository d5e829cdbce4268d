"""A door on a scripted reader, and an integrator who does there what `commission` says."""

import re
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from system import fake_reader as llrp
from system.agent import agent_program
from system.fake_reader import FakeReader
from system.waiting import PATIENCE, wait_until

TEST_TAG, SHELF_TAG = "3074257BF7194E4000001A85", "3074257BF7194E4000001A86"


@dataclass
class Door:
    """How it is really wired. None stands for a broken cable."""

    reader: FakeReader
    inside: int | None = 1
    outside: int | None = 2
    photocell: int | None = 1
    blocked_state: bool = True
    lamp: int = 1
    lamp_is_active_low: bool = False

    def lamp_is_lit(self) -> bool:
        return self.reader.outputs.get(self.lamp, False) != self.lamp_is_active_low

    def hold(self, side: str) -> None:
        """Reports a tag before that side's antenna, which the one opposite hears as well."""
        self._send(
            {
                "inside": -33 if side == "inside" else -56,
                "outside": -56 if side == "inside" else -33,
            }
        )

    def rest(self) -> None:
        self.reader.send(llrp.report(llrp.tag(SHELF_TAG, self.inside or 1, -73)))

    def walk(self, first: str, second: str, seconds: float = 2.4) -> None:
        """In real time, since the agent's clock judges it."""
        start, beam = time.time(), [(0.4, self.blocked_state), (0.6, not self.blocked_state)]
        for tick in range(60):
            share = tick / 60
            at = start + share * seconds
            time.sleep(max(0.0, at - time.time()))
            humps = {first: share - 0.4, second: share - 0.6}
            self._send({side: round(-46 - 70 * abs(it)) for side, it in humps.items()}, at)
            if beam and share >= beam[0][0] and self.photocell:
                self.reader.send(llrp.gpi_event(self.photocell, beam.pop(0)[1], at))

    def _send(self, strengths: dict[str, int], at: float | None = None) -> None:
        heard = [(getattr(self, side), rssi) for side, rssi in strengths.items() if rssi > -77]
        self.reader.send(llrp.report(*(llrp.tag(TEST_TAG, *it, at) for it in heard if it[0])))


class Commission:
    """`edge-agent commission` as a process. A `with` block leaves nothing running."""

    def __init__(self, site: Path, options: Sequence[str] = ()) -> None:
        self.report = site.with_name("report.txt")
        self.lines: list[str] = []
        self._taken = 0
        command = [str(agent_program()), "commission", str(site), "--out", str(self.report)]
        self.process = subprocess.Popen(
            [*command, *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def __enter__(self) -> "Commission":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        print("".join(self.lines))

    def _listen(self) -> None:
        for line in self.process.stdout or ():
            self.lines.append(line)

    def next_line(self) -> str:
        """Empty at the end."""
        wait_until(lambda: not self._listener.is_alive() or self.has_more(), "commission to speak")
        self._taken += 1
        return "".join(self.lines[self._taken - 1 : self._taken])

    def has_more(self) -> bool:
        return len(self.lines) > self._taken

    def await_line(self, text: str) -> None:
        while text not in (line := self.next_line()):
            assert line, f"commission ended without saying {text!r}"

    def type(self, answer: str = "") -> None:
        assert self.process.stdin
        self.process.stdin.write(answer + "\n")
        self.process.stdin.flush()

    def wait(self) -> int:
        status = self.process.wait(PATIENCE)
        self._listener.join()
        return status

    def follow(self, door: Door) -> int:
        """Does as it is told, to the end. Gives the exit status."""
        is_holding = False
        while line := self.next_line():
            is_holding |= "Hold the test tag" in line
            if "listening" in line:
                while not self.has_more():
                    door.rest()
                    if is_holding:
                        door.hold("inside")
                    time.sleep(0.05)
            elif line.endswith("[y/n]\n"):
                self.type("y" if self._looks_so(door, line) else "n")
            elif line.endswith("[Enter]\n"):
                self.carry_out(door, line)
                self.type()
        return self.wait()

    @staticmethod
    def carry_out(door: Door, instruction: str) -> None:
        if side := re.search(r"that faces (\w+)", instruction):
            # For a while, as the agent may still be learning the reader's clock.
            for _ in range(5):
                time.sleep(0.02)
                door.hold(side[1])
        elif "Carry it out" in instruction:
            door.walk("inside", "outside")
        elif "Carry it back in" in instruction:
            door.walk("outside", "inside")

    @staticmethod
    def _looks_so(door: Door, question: str) -> bool:
        if "off now" in question:
            return not door.lamp_is_lit()
        was_lit, ports = door.lamp_is_lit(), dict(door.reader.outputs)
        wait_until(lambda: door.reader.outputs != ports, "an output to change")
        return door.lamp_is_lit() != was_lit
