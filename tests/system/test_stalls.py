"""Readers that stall, fall silent or reboot, and an agent that is suspended, lose no tag."""

import json
import os
import signal
import time

from system.fake_reader import report, tag
from system.waiting import wait_until

SHELF = [f"{0x1111 * number:04X}" * 6 for number in range(1, 7)]
LEAVER, STAYERS = SHELF[0], SHELF[1:]
SITE = """
[agent]
id = "gw"
forward = ["arrival", "departure"]
[readers.dock]
driver = "llrp"
address = "{address}"
timeout = "{timeout}"
[zones.shelf]
antennas = "dock:1"
timeout = "2s"
"""


def events(agent, stream):
    lines = [json.loads(line) for line in agent.output.split("\n")[:-1]]
    payloads = [line.get("payload", line) for line in lines]
    return [payload for payload in payloads if payload.get("stream") == stream]


def read_until(reader, epcs, done, clock=time.time):
    """Each tag has a report to itself, so that the first cannot vouch for the others."""

    def read_round():
        for epc in epcs:
            reader.send(report(tag(epc, at=clock())))
            time.sleep(0.02)
        return done()

    wait_until(read_round, "the reads to have their effect")


def stocked(make_agent, reader, timeout="1m"):
    agent = make_agent(SITE.format(address=reader.address, timeout=timeout))
    agent.start()
    reader.wait_until_reading()
    read_until(reader, SHELF, lambda: len(events(agent, "arrival")) == len(SHELF))
    return agent


def assert_only_the_leaver_departs(agent, reader, clock=time.time):
    read_until(reader, STAYERS, lambda: events(agent, "departure"), clock)
    assert agent.stop() == 0
    assert [event["epc"] for event in events(agent, "departure")] == [LEAVER]
    assert len(events(agent, "arrival")) == len(SHELF)


def test_a_backlog_of_60000_reads_causes_no_departure(make_agent, reader):
    agent = stocked(make_agent, reader)
    reader.silent, stalled = True, time.time()
    rounds = (stalled + 3 * step / 10_000 for step in range(10_000))
    backlog = b"".join(report(*(tag(epc, at=at) for epc in SHELF)) for at in rounds)
    wait_until(lambda: time.time() > stalled + 3, "the stall to outlast the zone's timeout")
    reader.send(backlog)
    reader.silent = False
    assert_only_the_leaver_departs(agent, reader)


def test_a_suspend_is_no_silence(make_agent, reader):
    agent = stocked(make_agent, reader)
    reader.silent = True
    os.kill(agent.pid, signal.SIGSTOP)
    time.sleep(4.5)  # The length of the suspend.
    os.kill(agent.pid, signal.SIGCONT)
    reader.silent = False
    assert_only_the_leaver_departs(agent, reader)
    assert events(agent, "departure")[0]["uncertain"]


def test_a_reader_that_falls_silent_and_reboots_keeps_its_tags(make_agent, reader):
    agent = stocked(make_agent, reader, timeout="4s")
    reader.silent = True
    agent.wait_for_log("reader dock is down: silent for 4s")
    assert events(agent, "departure") == []
    reader.silent, booted = False, time.time()
    wait_until(lambda: reader.connections == 2 and reader.reading, "the agent to come back")
    assert_only_the_leaver_departs(agent, reader, clock=lambda: time.time() - booted)
