"""Stand-ins for devices that send JSON: over MQTT, to a webhook, or as an HTTP stream."""

import http.client
import json
import queue
import ssl
import threading
from collections.abc import Iterable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import paho.mqtt.publish

from system.broker import HOST, Broker
from system.certificates import Identity
from system.waiting import PATIENCE


def encode(payload: Any) -> bytes:
    return payload if isinstance(payload, bytes) else json.dumps(payload).encode()


def publish(broker: Broker, topic: str, payload: Any, retain: bool = False) -> None:
    paho.mqtt.publish.single(
        topic, encode(payload), qos=1, retain=retain, hostname=HOST, port=broker.port
    )


def post(
    port: int,
    path: str,
    payload: Any,
    headers: Mapping[str, str] | None = None,
    tls: ssl.SSLContext | None = None,
) -> tuple[int, str]:
    """The status and the body of the answer."""
    connection = (
        http.client.HTTPSConnection(HOST, port, timeout=PATIENCE, context=tls)
        if tls
        else http.client.HTTPConnection(HOST, port, timeout=PATIENCE)
    )
    try:
        connection.request("POST", path, encode(payload), dict(headers or {}))
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


class StreamServer:
    """Serves an R700's event stream over TLS, to one client at a time. Use it in a `with` block."""

    def __init__(self, identity: Identity, authorization: str) -> None:
        self.connections = 0
        self._pieces: queue.Queue[bytes | None] = queue.Queue()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self) -> None:
                if self.path != "/api/v1/data/stream":
                    return self.send_error(404)
                if self.headers["Authorization"] != authorization:
                    return self.send_error(401)
                self.send_response(200)
                self.send_header("Transfer-Encoding", "chunked")
                self.end_headers()
                owner.connections += 1
                self.close_connection = True
                while (piece := owner._pieces.get()) is not None:
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(identity.certificate, identity.key)
        self._server = ThreadingHTTPServer((HOST, 0), Handler)
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"https://{HOST}:{self._server.server_port}"

    def __enter__(self) -> "StreamServer":
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.hang_up()
        self._server.shutdown()
        self._server.server_close()

    def send(self, events: Iterable[Any]) -> None:
        """A line each, in chunks that pay no heed to the lines."""
        text = b"".join(encode(event) + b"\r\n" for event in events)
        size = max(37, len(text) // 50)
        for start in range(0, len(text), size):
            self._pieces.put(text[start : start + size])

    def hang_up(self) -> None:
        self._pieces.put(None)
