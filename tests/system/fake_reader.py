"""A scripted LLRP reader for system tests. It shares no code with the agent.

with FakeReader(frames=report(tag("3074257BF7194E4000001A85", antenna=1))) as reader:
    ...  # point the agent at reader.address
    reader.wait_until_reading()
    reader.send(gpi_event(1, True))
"""

import select
import socket
import ssl
import struct
import threading
import time
from collections.abc import Iterator
from typing import NamedTuple

from system.waiting import wait_until

IMPINJ = 25882

GET_CAPABILITIES, GET_CONFIG, SET_CONFIG, CLOSE_CONNECTION = 1, 2, 3, 14
ADD_ROSPEC, DELETE_ROSPEC, START_ROSPEC, ENABLE_ROSPEC = 20, 21, 22, 24
REPORT, KEEPALIVE, NOTIFICATION, ENABLE_EVENTS, KEEPALIVE_ACK, CUSTOM = 61, 62, 63, 64, 72, 1023
GPO_WRITE_DATA, KEEPALIVE_SPEC = 219, 220


class Message(NamedTuple):
    type: int
    id: int
    body: bytes


def frame(message_type: int, body: bytes = b"", message_id: int = 0) -> bytes:
    return struct.pack(">HII", 1 << 10 | message_type, 10 + len(body), message_id) + body


def messages(stream: bytes) -> Iterator[Message]:
    """The whole frames at the start of `stream`."""
    start = 0
    while len(stream) - start >= 10:
        first, length, message_id = struct.unpack_from(">HII", stream, start)
        if length < 10 or start + length > len(stream):
            return
        yield Message(first & 0x3FF, message_id, stream[start + 10 : start + length])
        start += length


def reports_in(capture: bytes) -> bytes:
    """Only the tag reports of a capture."""
    return b"".join(frame(m.type, m.body, m.id) for m in messages(capture) if m.type == REPORT)


def parameter(parameter_type: int, body: bytes) -> bytes:
    return struct.pack(">HH", parameter_type, 4 + len(body)) + body


def status(code: int = 0, text: bytes = b"") -> bytes:
    return parameter(287, struct.pack(">HH", code, len(text)) + text)


def microseconds(seconds: float | None) -> bytes:
    return struct.pack(">Q", round((time.time() if seconds is None else seconds) * 1e6))


def tag(epc: str, antenna: int = 1, rssi: int = -55, at: float | None = None) -> bytes:
    """One TagReportData. `at` is the reader's clock in seconds; by default, now."""
    bits = bytes.fromhex(epc)
    if len(bits) == 12:
        body = b"\x8d" + bits
    else:
        body = parameter(241, struct.pack(">H", 8 * len(bits)) + bits)
    body += struct.pack(">BHBb", 0x81, antenna, 0x86, rssi) + b"\x84" + microseconds(at)
    return parameter(240, body)


def report(*tags: bytes) -> bytes:
    return frame(REPORT, b"".join(tags))


def notification(event: bytes, at: float | None = None) -> bytes:
    return frame(NOTIFICATION, parameter(246, parameter(128, microseconds(at)) + event))


def connect_event(code: int = 0) -> bytes:
    return notification(parameter(256, struct.pack(">H", code)))


def gpi_event(port: int, state: bool, at: float | None = None) -> bytes:
    return notification(parameter(248, struct.pack(">HB", port, state << 7)), at)


def antenna_event(antenna: int, connected: bool) -> bytes:
    return notification(parameter(255, struct.pack(">BH", connected, antenna)))


def capabilities(vendor: int, antennas: int) -> bytes:
    """Four inputs and outputs, 10 to 30 dBm in whole steps, and two channels."""
    general = struct.pack(">HHIIH", antennas, 0x4000, vendor, 2001002, 4) + b"fake"
    general += parameter(141, struct.pack(">HH", 4, 4))
    powers = b"".join(parameter(145, struct.pack(">Hh", i, 900 + 100 * i)) for i in range(1, 22))
    hops = parameter(146, b"\x80" + parameter(147, struct.pack(">BBHII", 1, 0, 2, 902750, 927250)))
    band = parameter(144, powers + hops)
    return parameter(137, general) + parameter(143, struct.pack(">HH", 840, 1) + band)


class FakeReader:
    """Listens on loopback, serves one client after another, and grants every request.

    `frames` are sent once, when the first client starts its ROSpec. Keepalives are sent as the
    client asks. With `answers=False` it sends the greeting and `frames` at once, and nothing else.
    With `dial` it makes one call to that address instead.
    """

    def __init__(
        self,
        frames: bytes = b"",
        *,
        port: int = 0,
        vendor: int = IMPINJ,
        antennas: int = 8,
        answers: bool = True,
        greeting: bytes | None = None,
        tls: ssl.SSLContext | None = None,
        dial: tuple[str, int] | None = None,
    ) -> None:
        self.requests: list[Message] = []
        self.outputs: dict[int, bool] = {}
        self.connections = 0
        self.reading = False
        self.silent = False  # While set, nothing is read or sent, as if the cable were pulled.
        self._frames = frames
        self._capabilities = capabilities(vendor, antennas)
        self._answers = answers
        self._greeting = greeting
        self._tls = tls
        self._dial = dial
        self._keepalive_period: float | None = None
        self._client: socket.socket | None = None
        self._sending = threading.Lock()
        self._closed = False
        self._listener = socket.create_server(("127.0.0.1", port))
        self.port: int = self._listener.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __enter__(self) -> "FakeReader":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        self.hang_up()
        self._thread.join()
        self._listener.close()

    def hang_up(self) -> None:
        """Ends the current connection; the client may come back."""
        self.reading = False
        client = self._client
        try:
            if client:
                client.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass  # The client had gone already.

    def send(self, frames: bytes) -> None:
        with self._sending:
            if self._client is None:
                raise ConnectionError("no client is connected")
            self._client.sendall(frames)

    def wait_until_reading(self) -> None:
        wait_until(lambda: self.reading, "the agent to start the reader")

    def _serve(self) -> None:
        if self._dial:
            return self._hold(socket.create_connection(self._dial))
        while not self._closed:
            if select.select([self._listener], [], [], 0.05)[0]:
                self._hold(self._listener.accept()[0])

    def _hold(self, client: socket.socket) -> None:
        try:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                client = self._tls.wrap_socket(client, server_side=True)
            self._client, self._keepalive_period = client, None
            self.connections += 1
            self._converse(client)
        except OSError:
            pass  # The client went away, which tests make it do.
        self._client, self.reading = None, False
        client.close()

    def _converse(self, client: socket.socket) -> None:
        self.send(connect_event() if self._greeting is None else self._greeting)
        if not self._answers:
            self._start_reading()
        unread, last_keepalive = b"", time.monotonic()
        while not self._closed:
            if self.silent:
                time.sleep(0.01)
                continue
            period = self._keepalive_period
            if period and time.monotonic() - last_keepalive >= period:
                self.send(frame(KEEPALIVE))
                last_keepalive = time.monotonic()
            if not select.select([client], [], [], 0.01)[0]:
                continue
            received = client.recv(65536)
            if not received:
                return
            unread += received
            for request in list(messages(unread)):
                unread = unread[10 + len(request.body) :]
                self.requests.append(request)
                if self._answers:
                    self._answer(request)

    def _start_reading(self) -> None:
        frames, self._frames = self._frames, b""
        self.send(frames)
        self.reading = True

    def _answer(self, request: Message) -> None:
        if request.type in (KEEPALIVE_ACK, ENABLE_EVENTS):
            return
        answer_type, body = request.type + 10, status()
        if request.type == GET_CAPABILITIES:
            body += self._capabilities
        elif request.type == SET_CONFIG:
            self._configure(request.body[1:])
        elif request.type == DELETE_ROSPEC:
            self.reading = False
        elif request.type == CLOSE_CONNECTION:
            answer_type = 4
        elif request.type == CUSTOM:
            answer_type, body = CUSTOM, struct.pack(">IB", IMPINJ, 22) + body
        self.send(frame(answer_type, body, request.id))
        if request.type == START_ROSPEC:
            self._start_reading()

    def _configure(self, parameters: bytes) -> None:
        while parameters:
            parameter_type, length = struct.unpack_from(">HH", parameters)
            body, parameters = parameters[4:length], parameters[length:]
            if parameter_type == KEEPALIVE_SPEC:
                periodic, milliseconds = struct.unpack(">BI", body)
                self._keepalive_period = milliseconds / 1000 if periodic else None
            elif parameter_type == GPO_WRITE_DATA:
                port, state = struct.unpack(">HB", body)
                self.outputs[port] = bool(state & 0x80)
