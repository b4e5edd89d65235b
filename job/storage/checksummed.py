"""JSON with a checksum, for a reader's place in the results. One that was read wrongly would lose articles silently."""

import json
from typing import TypeVar

from job.storage import layout
from job.text import hashed

T = TypeVar("T")


def encode(value: object) -> bytes:
    fields = json.loads(layout.encode(value))
    return json.dumps(fields | {"checksum": _checksum(fields)}, indent=0, ensure_ascii=False).encode() + b"\n"


def decode(kind: type[T], data: bytes) -> T:
    """Raises `ValueError` if the data is damaged, or is some other file."""
    fields = json.loads(data)
    if not isinstance(fields, dict) or fields.pop("checksum", None) != _checksum(fields):
        raise ValueError("its checksum is missing or wrong")
    return layout.decode(kind, json.dumps(fields).encode())


def _checksum(fields: object) -> str:
    return hashed(json.dumps(fields, sort_keys=True), 8)
