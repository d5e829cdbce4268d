"""Rounds of `kill -9` on a busy agent and its broker, judged by what a subscriber receives.

EDGE_KILL_ROUNDS sets their number, and EDGE_KILL_SEED their order and timing.
"""

import json
import os
import random
import time
from collections import Counter

from system.broker import Broker
from system.busy_site import RULES, SHELF_TIMEOUT, Role, Traffic, busy_site
from system.fake_reader import report
from system.subscriber import Subscriber
from system.uplink_site import committed, outbox
from system.waiting import wait_until

ROUNDS = int(os.environ.get("EDGE_KILL_ROUNDS", 6))
SEED = int(os.environ.get("EDGE_KILL_SEED", 1))


class Witness:
    """Keeps first deliveries. A repeat must equal the first in every way."""

    def __init__(self):
        self.firsts = {}
        self.repeats = 0
        self.altered = []
        self.markers = set()

    def take(self, message):
        if message.kind == "marker":
            self.markers.add(message.json)
        elif message.kind not in ("status", "table"):
            for body in message.events or map(json.loads, message.payload.splitlines()):
                self.note(message.topic.rsplit("/", 1)[1], body)

    def note(self, name, body):
        self.repeats += identity(body) in self.firsts
        if self.firsts.setdefault(identity(body), (name, body)) != (name, body):
            self.altered.append(body)

    def bodies(self, wanted=None):
        return [body for name, body in list(self.firsts.values()) if wanted in (None, name)]

    def serials(self, rule):
        return [int(epc.rsplit(".", 1)[1]) for body in self.bodies(rule) for epc in body["epcList"]]

    def acked(self):
        return {ack["id"] for ack in self.bodies("ack") if ack["ok"]}


def identity(body):
    if "ok" in body:  # A command that comes twice is answered twice.
        return json.dumps(body)
    return body.get("eventID") or body.get("id") or (body["run"], body["seq"])


class Trial:
    def __init__(self, agent, broker, subscriber, witness, reader):
        self.agent, self.broker, self.subscriber = agent, broker, subscriber
        self.witness, self.reader = witness, reader
        self.draw = random.Random(SEED)
        self.commands = 0
        self.subscriptions = 0
        self.kills = Counter()
        self.seen_in_store = {}

    def start_agent(self):
        self.agent.start()
        self.subscriptions = 1

    def wait_until_working(self):
        self.agent.wait_for_log("takes tables on", self.subscriptions)
        self.reader.wait_until_reading()
        self.wait_for_subscriber()

    def wait_for_subscriber(self):
        """A marker follows all that the broker has queued for it."""
        marker = self.draw.random()
        self.subscriber.wait_until_connected()
        self.subscriber.publish("edge/dock/marker", json.dumps(marker))
        wait_until(lambda: marker in self.witness.markers, "the subscriber to catch up")

    def change_table(self):
        number, self.commands = self.commands, self.commands + 1
        rows = [{"epc": Role.QUESTION.epc(number), "door": f"door-{number}"}]
        command = {"id": number, "op": "upsert", "rows": rows}
        self.subscriber.publish("edge/dock/table/manifest", json.dumps(command))
        return number

    def kill_agent(self):
        assert self.agent.running, "the agent ended by itself"
        self.agent.kill()
        self.kills["agent"] += 1
        self.seen_in_store.update(self.agent.query_store("SELECT sequence, body FROM outbox"))
        wait_until(lambda: not self.reader.reading, "the reader to lose the agent")

    def kill_broker(self):
        # What it has acknowledged is its to lose, so the subscriber first takes what was sent.
        self.broker.freeze()
        self.subscriber.wait_until_drained()
        self.broker.kill()
        self.kills["broker"] += 1
        self.subscriptions += 1

    def play(self, number):
        self.wait_until_working()
        time.sleep(self.draw.uniform(0, 1.5))
        command = self.change_table()
        if number % 2 == 0:
            wait_until(lambda: command in self.witness.acked(), "an ack")
        victims = [("agent",), ("broker",), ("agent", "broker")][number % 3]
        if "broker" in victims:
            self.kill_broker()
        if "agent" in victims:
            self.kill_agent()
        # Now and then for longer than a tag may be silent.
        time.sleep(SHELF_TIMEOUT + 0.5 if number % 30 == 3 else self.draw.uniform(0, 0.3))
        if "broker" in victims:
            self.broker.start()
        if "agent" in victims:
            self.start_agent()
        if number % 6 == 5:  # Again, while it recovers.
            time.sleep(self.draw.uniform(0, 0.3))
            self.kill_agent()
            self.start_agent()

    def wind_down(self, traffic):
        """Until every resident has arrived, every visitor has left and every row was asked for."""
        self.wait_until_working()
        wait_until(lambda: self.witness.bodies("packed"), "a load")
        traffic.busy = False
        # Long enough for a resident to depart by mistake.
        time.sleep(SHELF_TIMEOUT)

        def is_settled():
            present = set(self.witness.serials("arrived")) - set(self.witness.serials("left_us"))
            return present <= residents <= set(self.witness.serials("arrived"))

        residents = set(map(Role.RESIDENT.serial, range(traffic.residents)))
        wait_until(is_settled, "the residents to arrive and the visitors to depart")
        self.reader.send(report(*Role.QUESTION.reads(range(self.commands))))
        wait_until(lambda: len(self.witness.bodies("answered")) >= self.commands, "the table")
        wait_until(lambda: not outbox(self.agent), "the outbox to be emptied")
        assert self.agent.stop() == 0
        self.wait_for_subscriber()


def judge_delivery(trial, archive):
    bodies = trial.witness.bodies()
    files = Witness()
    for path in sorted(archive.iterdir()):
        for line in map(json.loads, path.read_text().splitlines()):
            files.note(line["stream"], line.get("event", line))
    assert not files.altered and not trial.witness.altered
    assert not [it for key, it in files.firsts.items() if key not in trial.witness.firsts]
    assert list(files.firsts) == [identity(body) for body in bodies if "ok" not in body]

    assert len(bodies) == committed(trial.agent)
    assert trial.seen_in_store
    for sequence, body in trial.seen_in_store.items():
        assert bodies[sequence - 1] == json.loads(body)


def judge_business(witness):
    for rule in ("arrived", "left_us", "packed", "scanned"):
        counts = Counter(witness.serials(rule))
        assert counts and not [serial for serial, count in counts.items() if count > 1], rule
    arrivals, scans = witness.serials("arrived"), witness.serials("scanned")
    assert set(witness.serials("left_us")) == {it for it in arrivals if it % 10 == Role.VISITOR}
    assert scans == sorted(scans)
    tally = [line["arrivals"] for line in witness.bodies("tally")]
    assert tally == list(range(1, len(arrivals) + 1))


def judge_table(witness):
    doors = {int(it["data"]["serial"]): it["data"].get("door") for it in witness.bodies("answered")}
    assert witness.acked()
    for number in witness.acked():
        assert doors[Role.QUESTION.serial(number)] == f"door-{number}"


def test_nothing_is_lost_or_invented(make_agent, reader, cleanup, tmp_path):
    # So that the broker holds back nothing that it has acknowledged.
    settings = ["max_queued_messages 0", "autosave_interval 0", "set_tcp_nodelay true"]
    broker = cleanup.enter_context(Broker(tmp_path / "broker", settings))
    witness = Witness()
    subscriber = cleanup.enter_context(Subscriber(broker, on_message=witness.take))
    # An orderly stop saves the subscriber's session, for the broker to find after each kill.
    broker.stop()
    broker.start()
    trial = Trial(
        make_agent(busy_site(broker.url, reader), RULES), broker, subscriber, witness, reader
    )
    trial.start_agent()
    with Traffic(reader) as traffic:
        for number in range(ROUNDS):
            trial.play(number)
        trial.wind_down(traffic)

    kinds = dict(Counter(name for name, _ in witness.firsts.values()))
    print(f"kills: {dict(trial.kills)}; messages: {kinds}; repeats: {witness.repeats}")
    judge_delivery(trial, tmp_path / "archive")
    judge_business(witness)
    judge_table(witness)
