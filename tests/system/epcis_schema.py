"""Checks EPCIS documents against GS1's own JSON schema, version 2.0.1, with every format on."""

import json
import os
import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import pytest

CONTEXT = "https://ref.gs1.org/standards/epcis/2.0.0/epcis-context.jsonld"
SCHEMA = "data/epcis/schema/epcis-json-schema-2.0.1.json"
RFC_3339 = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)")


def _is_date_time(value: object) -> bool:
    if not isinstance(value, str):
        return True
    match = RFC_3339.fullmatch(value)
    return match is not None and bool(datetime.strptime(match[1] + match[2], "%Y-%m-%dT%H:%M:%S%z"))


@cache
def _validator(schema: Path) -> Any:
    formats = jsonschema.FormatChecker()
    # jsonschema passes over a format in silence when the module that checks it is missing.
    assert "uri" in formats.checkers, "checking URIs needs python3-rfc3987"
    formats.checks("date-time", raises=ValueError)(_is_date_time)
    return jsonschema.Draft7Validator(json.loads(schema.read_text()), format_checker=formats)


def validate(document: dict[str, Any]) -> None:
    """Raises jsonschema.ValidationError. Skips the test if there is no schema, so call it last."""
    folder = os.environ.get("EDGE_TEST_DATA")
    if not folder or not (Path(folder) / SCHEMA).is_file():
        pytest.skip(f"EDGE_TEST_DATA names no folder with {SCHEMA}")
    error = jsonschema.exceptions.best_match(
        _validator(Path(folder) / SCHEMA).iter_errors(document)
    )
    if error is not None:
        raise error


def document_of(*events: dict[str, Any]) -> dict[str, Any]:
    """A document around events as `replay` prints them."""
    return {
        "@context": [CONTEXT],
        "type": "EPCISDocument",
        "schemaVersion": "2.0",
        "creationDate": "2026-03-02T08:00:00Z",
        "epcisBody": {"eventList": list(events)},
    }
