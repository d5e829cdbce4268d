"""A client of the agent's HTTP API that holds every response to the OpenAPI file that it serves."""

import http.client
import json
import os
import re
import signal
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jsonschema

from system.agent import Agent
from system.waiting import PATIENCE

READ_TOKEN = "read-0123456789abcdef"
ADMIN_TOKEN = "admin-0123456789abcdef"
HTTP = '[http]\nlisten = "127.0.0.1:0"\nadmin_token_env = "ADMIN_TOKEN"\n'


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)

    @property
    def error(self) -> tuple[int, str]:
        return self.status, self.json["error"]


class Events:
    """An open stream of server-sent events. It reads only when it is asked to."""

    def __init__(self, response: http.client.HTTPResponse) -> None:
        self.response = response

    def next(self) -> tuple[str, Any]:
        name = ""
        while line := self.response.readline().decode():
            if line.startswith("event: "):
                name = line.removeprefix("event: ").strip()
            if line.startswith("data: "):
                return name, json.loads(line.removeprefix("data: "))
        raise EOFError("the stream has ended")

    def take(self, count: int) -> list[Any]:
        return [self.next()[1] for _ in range(count)]


def without_other_properties(schema: Any) -> Any:
    """So that a field which the file does not describe is a failure too."""
    if isinstance(schema, list):
        return [without_other_properties(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {key: without_other_properties(value) for key, value in schema.items()}
    return {"additionalProperties": False, **strict} if "properties" in schema else strict


class Api:
    """Of the `nth` port that the agent has said it serves."""

    def __init__(self, agent: Agent, nth: int = 1, tls: ssl.SSLContext | None = None) -> None:
        agent.wait_for_log("info: serving ", nth)
        self.agent = agent
        self.port = int(re.findall(r"serving \S+:(\d+)/", agent.log)[nth - 1])
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.tls = tls
        self.spec = json.load(self._send("GET", "/api/v1/openapi.json", None, {}))
        self._strict = without_other_properties(self.spec)

    def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        token: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Answer:
        """A `path` without a leading slash is under /api/v1. Bytes are sent as they are."""
        path = path if path.startswith("/") else f"/api/v1/{path}"
        sent = {"Content-Type": "application/json"} if body is not None else {}
        if token:
            sent["Authorization"] = f"Bearer {token}"
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with self._send(method, path, data, {**sent, **(headers or {})}) as response:
            answer = Answer(response.status, response.headers, response.read().decode())
        if method != "HEAD":
            self._check(method, path, body, answer)
        return answer

    def get(self, path: str, token: str | None = None) -> Any:
        answer = self.call("GET", path, token=token)
        assert answer.status == 200, answer.text
        return answer.json

    def change(self, method: str, path: str, body: Any = None) -> Answer:
        return self.call(method, path, body, ADMIN_TOKEN)

    def follow(self, query: str, token: str | None = None) -> Events:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        response = self._send("GET", f"/api/v1/events?{query}", None, headers)
        assert (response.status, response.headers["Content-Type"]) == (200, "text/event-stream")
        return Events(response)

    def _send(
        self, method: str, path: str, body: bytes | None, headers: Mapping[str, str]
    ) -> http.client.HTTPResponse:
        connection = (
            http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=self.tls)
            if self.tls
            else http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        )
        connection.request(method, path, body, {"Connection": "close", **headers})
        return connection.getresponse()

    def _operation(self, method: str, path: str) -> Any:
        for template, operations in self._strict["paths"].items():
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path.split("?")[0]):
                return operations.get(method.lower())
        return None

    def _validate(self, instance: Any, schema: Any) -> None:
        whole = {**schema, "components": self._strict["components"]}
        checker = jsonschema.FormatChecker()
        jsonschema.Draft202012Validator(whole, format_checker=checker).validate(instance)

    def _check(self, method: str, path: str, body: Any, answer: Answer) -> None:
        operation = self._operation(method, path) or {"responses": {}}
        described = operation["responses"].get(str(answer.status))
        if described is None:
            assert answer.status >= 400, f"{method} {path} gave {answer.status}: not described"
            described = self._strict["components"]["responses"]["Refused"]
        kind = answer.headers.get_content_type()
        schema = described["content"][kind]["schema"]
        self._validate(answer.json if kind == "application/json" else answer.text, schema)
        if answer.status < 300 and body is not None:
            self._validate(body, operation["requestBody"]["content"]["application/json"]["schema"])


def serve(agent: Agent, tls: ssl.SSLContext | None = None) -> Api:
    """Starts it with both tokens in its environment."""
    agent.environment.update(READ_TOKEN=READ_TOKEN, ADMIN_TOKEN=ADMIN_TOKEN)
    agent.start()
    return Api(agent, tls=tls)


def reload(agent: Agent, outcome: str = "reloaded the site") -> None:
    count = agent.log.count(outcome)
    os.kill(agent.pid, signal.SIGHUP)
    agent.wait_for_log(outcome, count + 1)
