"""Just enough of an MQTT 5 broker to answer in ways that Mosquitto cannot be made to."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader

from system.broker import HOST
from system.subscriber import Received

CONNECT, PUBLISH, SUBSCRIBE, PINGREQ = 1, 3, 8, 12
NOT_AUTHORIZED = 0x87
ACCEPTED, PACKET_TOO_LARGE, QUOTA_EXCEEDED = 0x00, 0x95, 0x97


class HangUp(Exception):
    """Raised by a script to send DISCONNECT with this reason code."""


def _read_length(stream: BufferedReader) -> int:
    length = shift = 0
    while (byte := stream.read(1)) and byte[0] & 0x80:
        length |= (byte[0] & 0x7F) << shift
        shift += 7
    return length | (byte[0] << shift if byte else 0)


class ScriptedBroker:
    """Serves one client at a time. `script` gives the reason code for each publish but status.

    It refuses every subscription.
    """

    def __init__(self, script: Callable[[Received], int]) -> None:
        self.accepted: list[Received] = []
        self._script = script
        self._listener = socket.create_server((HOST, 0))
        self.url = f"mqtt://{HOST}:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._serve, daemon=True).start()

    def __enter__(self) -> "ScriptedBroker":
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                with client, client.makefile("rb") as stream, suppress(ConnectionError):
                    try:
                        self._converse(client, stream)
                    except HangUp as hang_up:
                        client.sendall(bytes([0xE0, 2, hang_up.args[0], 0]))
                        # Closing with bytes unread would reset the connection and lose the reason.
                        stream.read()

    def _converse(self, client: socket.socket, stream: BufferedReader) -> None:
        while header := stream.read(1):
            body = stream.read(_read_length(stream))
            if header[0] >> 4 == CONNECT:
                client.sendall(bytes([0x20, 3, 0, 0, 0]))
            elif header[0] >> 4 == SUBSCRIBE:
                client.sendall(bytes([0x90, 4]) + body[:2] + bytes([0, NOT_AUTHORIZED]))
            elif header[0] >> 4 == PINGREQ:
                client.sendall(bytes([0xD0, 0]))
            elif header[0] >> 4 == PUBLISH:
                client.sendall(self._acknowledge(body, qos=header[0] >> 1 & 3))

    def _acknowledge(self, publish: bytes, qos: int) -> bytes:
        topic_end = 2 + int.from_bytes(publish[:2], "big")
        packet_id = publish[topic_end : topic_end + 2 * qos]
        # One byte is skipped: the agent sends no properties.
        payload = publish[topic_end + len(packet_id) + 1 :]
        message = Received(publish[2:topic_end].decode(), payload, False, qos, 0)
        reason = ACCEPTED if message.kind == "status" else self._script(message)
        if reason == ACCEPTED:
            self.accepted.append(message)
        return bytes([0x40, 4]) + packet_id + bytes([reason, 0]) if qos else b""
