"""An MQTT client that keeps what it receives."""

import json
import select
import socket
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import paho.mqtt.client as mqtt
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from system.broker import HOST, Broker
from system.waiting import PATIENCE, wait_until


@dataclass(frozen=True)
class Received:
    topic: str
    payload: bytes
    retained: bool
    qos: int
    time: float  # As time.time() gives it.

    @property
    def kind(self) -> str:
        """The level after `edge/<agent id>/`: epcis, alert, stream, status, table or ack."""
        return self.topic.split("/")[2]

    @cached_property
    def json(self) -> Any:
        return json.loads(self.payload)

    @property
    def events(self) -> list[Any]:
        """The EPCIS events in it, if it is a document."""
        return list(self.json["epcisBody"]["eventList"]) if self.kind == "epcis" else []


class Subscriber:
    """Subscribed at QoS 1 by the time it is made. Use it in a `with` block, or close() it.

    It reconnects by itself, and the broker keeps its session meanwhile. Given `on_message`, it
    calls that from its own thread and keeps nothing.
    """

    def __init__(
        self,
        broker: Broker,
        topic: str = "edge/#",
        on_message: Callable[[Received], None] | None = None,
    ) -> None:
        self._received: list[Received] = []
        self._take = on_message or self._received.append
        self._subscribed = threading.Event()

        self._client = mqtt.Client(client_id=f"sub-{uuid.uuid4().hex}", protocol=mqtt.MQTTv5)
        self._client.on_connect = lambda *_: self._subscribe(topic)
        self._client.on_subscribe = lambda *_: self._subscribed.set()
        self._client.on_disconnect = lambda *_: self._subscribed.clear()
        self._client.on_message = self._on_message
        self._client.reconnect_delay_set(1, 1)
        session = Properties(PacketTypes.CONNECT)
        session.SessionExpiryInterval = 3600
        # With a small window the broker would queue for us, and drop once its queue was full.
        session.ReceiveMaximum = 65535
        self._client.connect(HOST, broker.port, clean_start=False, properties=session)
        self._client.loop_start()
        self.wait_until_connected()

    def __enter__(self) -> "Subscriber":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def wait_until_connected(self) -> None:
        wait_until(self._subscribed.is_set, "the subscription")

    def wait_until_drained(self) -> None:
        """Until it has read all that a frozen broker had sent."""
        connection = self._client.socket()
        wait_until(lambda: not select.select([connection], [], [], 0)[0], "the last bytes")

    def publish(self, topic: str, payload: str | bytes, retain: bool = False) -> None:
        """Returns once the broker has it."""
        sending = self._client.publish(topic, payload, qos=1, retain=retain)
        wait_until(sending.is_published, "the broker's acknowledgement")

    def messages(self, kind: str | None = None) -> list[Received]:
        """All so far, in order of arrival."""
        return [message for message in list(self._received) if kind in (None, message.kind)]

    def events(self) -> list[Any]:
        """The EPCIS events so far, in order of arrival, repeats included."""
        return [event for message in self.messages("epcis") for event in message.events]

    def wait_for(self, kind: str, count: int = 1, timeout: float = PATIENCE) -> list[Received]:
        wait_until(lambda: len(self.messages(kind)) >= count, f"{count} on {kind}", timeout)
        return self.messages(kind)

    def _subscribe(self, topic: str) -> None:
        # Or a burst would wait 40 ms for our acknowledgements, and spoil measured delays.
        self._client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._client.subscribe(topic, qos=1)

    def _on_message(self, _client: object, _data: object, message: Any) -> None:
        self._take(
            Received(message.topic, message.payload, bool(message.retain), message.qos, time.time())
        )
