"""An EPCIS 2.0 repository's capture interface, as GS1's OpenAPI file describes it."""

import json
import socket
import ssl
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic
from typing import Any
from urllib.parse import unquote, urlsplit

from system.broker import HOST


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    time: float = field(default_factory=monotonic)
    reply: "Reply | None" = None

    @property
    def events(self) -> list[Any]:
        return list(json.loads(self.body)["epcisBody"]["eventList"])


@dataclass
class Reply:
    status: int
    body: Any = None  # Text goes as it is, and all else as JSON.
    headers: dict[str, str] = field(default_factory=dict)


HANG_UP = Reply(0)


def problem(status: int, name: str, detail: str = "") -> Reply:
    body = {"type": f"epcisException:{name}", "title": name, "status": status, "detail": detail}
    return Reply(status, body, {"Content-Type": "application/problem+json"})


@dataclass
class Manner:
    """The ways in which repositories differ."""

    base: str = ""
    most_events: int = 500
    most_bytes: int = 1_000_000
    # Else it names one event more than it takes, and no size.
    announces_limits: bool = True
    # Answers 201 or 400 at once, and has no jobs.
    synchronous: bool = False
    # Else it stores a repeat again.
    refuses_repeats: bool = True
    # What a job's Location has before its id, if not the path of the capture interface.
    job_address: str | None = None
    # Of each object in `@context`.
    reads_only_first_prefix: bool = False
    needs_extensions_header: bool = False
    needs_digital_links: bool = False
    authorization: str | None = None


# From their source code and manuals. None of them was run.
OPENEPCIS = Manner(most_events=100, most_bytes=100_000, needs_extensions_header=True)
OLIOT = Manner(
    base="/epcis",
    most_events=300,
    most_bytes=204_800,
    refuses_repeats=False,
    job_address="",
    needs_digital_links=True,
)
FASTNT = Manner(
    base="/v2_0",
    most_events=499,
    most_bytes=20_000,
    announces_limits=False,
    synchronous=True,
    reads_only_first_prefix=True,
    refuses_repeats=False,
    authorization="Basic ZG9jazpjb3JyZWN0IGhvcnNl",  # dock:correct horse
)


class Repository:
    """Serves on loopback in a `with` block. A job runs until it has been asked about twice.

    `fault_in` says what is wrong with an event. `interfere` may reply in the repository's place.
    """

    def __init__(self, manner: Manner = Manner(), tls: ssl.SSLContext | None = None) -> None:
        self.manner = manner
        self.stored: list[Any] = []
        self.requests: list[Request] = []
        self.fault_in: Callable[[Any], str | None] = lambda _: None
        self.interfere: Callable[[Request], Reply | None] = lambda _: None
        self._jobs: list[dict[str, Any]] = []
        self._polls: Counter[int] = Counter()
        self._waiting: dict[int, list[Any]] = {}
        self._server = ThreadingHTTPServer((HOST, 0), _handler_for(self))
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{HOST}:{self._server.server_port}{manner.base}"

    def __enter__(self) -> "Repository":
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def posts(self) -> list[Request]:
        return [request for request in list(self.requests) if request.method == "POST"]

    def answer(self, request: Request) -> Reply:
        wanted = self.manner.authorization
        if wanted and request.headers["Authorization"] != wanted:
            return problem(401, "SecurityException")
        if not request.path.startswith(self.manner.base + "/"):
            return Reply(404, "no such page")
        match request.method, request.path.removeprefix(self.manner.base).split("/")[1:]:
            case "OPTIONS", ["capture"]:
                return Reply(204, headers=self._headers())
            case "POST", ["capture"]:
                return self._capture(request)
            case "GET", ["capture", number] if int(number) < len(self._jobs):
                return self._poll(int(number))
            case "GET", ["events", event_id] if self._find(unquote(event_id)):
                results = {"resultsBody": {"eventList": self._find(unquote(event_id))}}
                return Reply(200, {"epcisBody": {"queryResults": results}})
        return problem(404, "NoSuchResourceException")

    def _headers(self) -> dict[str, str]:
        headers = {"GS1-EPCIS-Version": "2.0.0"}
        headers["GS1-EPCIS-Capture-Limit"] = str(self.manner.most_events + 1)
        if self.manner.announces_limits:
            headers["GS1-EPCIS-Capture-Limit"] = str(self.manner.most_events)
            headers["GS1-EPCIS-Capture-File-Size-Limit"] = str(self.manner.most_bytes)
        return headers

    def _find(self, event_id: str) -> list[Any]:
        return [event for event in self.stored if event["eventID"] == event_id]

    def _capture(self, request: Request) -> Reply:
        if request.headers["Content-Type"] != "application/json":
            return problem(415, "UnsupportedMediaTypeException")
        events = request.events
        if len(events) > self.manner.most_events or len(request.body) > self.manner.most_bytes:
            refusal = problem(413, "CaptureLimitExceededException")
            refusal.headers |= self._headers()
            return refusal
        if fault := self._fault_in_document(request):
            return problem(400, "ValidationException", fault)
        if self.manner.synchronous:
            errors = self._store(events)
            return errors[0] if errors else Reply(201)
        number = len(self._jobs)
        job = {"captureID": str(number), "captureErrorBehaviour": "rollback", "errors": []}
        self._jobs.append(job | {"running": True, "success": True})
        self._waiting[number] = events
        address = self.manner.job_address
        location = (f"{self.manner.base}/capture/" if address is None else address) + str(number)
        return Reply(202, headers={"Location": location, "GS1-EPCIS-Version": "2.0.0"})

    def _fault_in_document(self, request: Request) -> str | None:
        declared = request.headers.get("GS1-Extensions", "").split(",")
        for prefixes in json.loads(request.body)["@context"][1:]:
            pairs = {f"{prefix}={uri}" for prefix, uri in prefixes.items()}
            if self.manner.needs_extensions_header and not pairs <= set(declared):
                return "unknown extension"
            if self.manner.reads_only_first_prefix and len(prefixes) > 1:
                return "unknown prefix"
        if self.manner.needs_digital_links and b"urn:epc:" in request.body:
            return "unsupported scheme"
        return None if request.events else "an empty document"

    def _poll(self, number: int) -> Reply:
        job = self._jobs[number]
        self._polls[number] += 1
        if self._polls[number] == 2:
            errors = [error.body for error in self._store(self._waiting.pop(number))]
            job |= {"running": False, "success": not errors, "errors": errors}
        return Reply(200, dict(job))

    def _store(self, events: list[Any]) -> list[Reply]:
        """All or none."""
        errors = []
        known = {event["eventID"] for event in self.stored}
        for event in events:
            if fault := self.fault_in(event):
                errors.append(problem(400, "ValidationException", fault))
            elif self.manner.refuses_repeats and event["eventID"] in known:
                errors.append(problem(409, "ResourceAlreadyExistsException"))
        if not errors:
            self.stored += events
        return errors


def _handler_for(repository: Repository) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def serve(self) -> None:
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(self.command, urlsplit(self.path).path, self.headers, body)
            repository.requests.append(request)
            reply = request.reply = repository.interfere(request) or repository.answer(request)
            if reply is HANG_UP:
                self.close_connection = True
                return
            is_json = reply.body is not None and not isinstance(reply.body, str)
            content = (json.dumps(reply.body) if is_json else reply.body or "").encode()
            self.send_response(reply.status)
            for name, value in {**reply.headers, "Content-Length": str(len(content))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_OPTIONS = serve

        def log_message(self, *_: Any) -> None:
            pass

    return Handler
