"""The names and encodings of the files in a results folder, which are the same on the results branch."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import fields
from datetime import date, datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from pydantic import TypeAdapter

from job.errors import FatalError
from job.models import Article

T = TypeVar("T")

FORMAT = 1
FORMAT_FILE = "state/format.json"
HISTORY_FILE = "state/history.json"
SOURCES, HOSTS, SEEN = "state/sources/", "state/hosts/", "state/seen/"
_DAY = re.compile(r"(?:articles|state/seen)/(\d{4})[/-](\d\d)[/-](\d\d)/")
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
_BLANK = dict.fromkeys(field.name for field in fields(Article)) | {"source": "", "url": "", "authors": ()}


class Line(NamedTuple):
    raw: bytes
    article: Article | None
    """None if the line is damaged."""


def day_folder(top: str, day: date) -> str:
    return f"{top}/{day:%Y/%m/%d}"


def article_file(run_id: str, started_at: datetime, part: int) -> str:
    return f"{day_folder('articles', started_at)}/{run_id}{f'-{part}' if part > 1 else ''}.jsonl"


def run_file(run_id: str, started_at: datetime) -> str:
    return f"{day_folder('runs', started_at)}/{run_id}.json"


def index_file(article_path: str) -> str:
    _, year, month, day, name = article_path.split("/", 4)
    return f"{SEEN}{year}-{month}-{day}/{name.removesuffix('l')}"


def source_file(source_id: str) -> str:
    return f"{SOURCES}{source_id}.json"


def source_id(path: str) -> str:
    return path.removeprefix(SOURCES).removesuffix(".json")


def host_file(host: str) -> str:
    return f"{HOSTS}{quote(host, safe='')[:200]}.json"


def is_article_file(path: str) -> bool:
    return path.startswith("articles/") and path.endswith(".jsonl") and day_of(path) != date.min


def day_of(path: str) -> date:
    """The day on which the run began that wrote this article file or index."""
    try:
        return date(*map(int, found.groups())) if (found := _DAY.match(path)) else date.min
    except ValueError:
        return date.min


def encode(state: object) -> bytes:
    return _adapter(type(state)).dump_json(state, indent=0, exclude_defaults=True, by_alias=True) + b"\n"


def encode_line(record: object) -> bytes:
    return _adapter(type(record)).dump_json(record) + b"\n"


def decode(kind: type[T], data: bytes) -> T:
    """Raises `ValueError` if the data is damaged."""
    value: T = _adapter(kind).validate_json(data)
    return value


def lines_of(path: str, content: bytes) -> Iterator[Line]:
    blank = _BLANK | {"paywalled": False, "fetched_at": f"{day_of(path)}T00:00:00Z"}
    for raw in filter(bytes.strip, content.splitlines()):
        try:
            yield Line(raw + b"\n", _adapter(Article).validate_python(blank | json.loads(raw)))
        except (ValueError, TypeError, RecursionError):
            yield Line(raw + b"\n", None)


def format_marker() -> bytes:
    return json.dumps({"format": FORMAT}).encode() + b"\n"


def refuse_newer(marker: bytes) -> None:
    """A damaged marker is written anew, like any other damaged state."""
    if (found := re.search(rb'"format"\s*:\s*(\d+)', marker)) and int(found[1]) > FORMAT:
        raise FatalError(
            "The stored state is from a newer newspool",
            f"It has format {int(found[1])}, and this version reads up to {FORMAT}.",
            hint="Upgrade newspool. Nothing was changed.",
        )
