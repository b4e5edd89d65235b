"""Articles as a table's rows, or as lines of JSON."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from datetime import datetime

from job.models import Article, Revision
from job.text import timestamp

MOST_CELL_CHARS = 32_000  # Excel breaks a row whose cell passes 32,767 UTF-16 units.
CUT_MARK = " [cut: the whole text is in the jsonl export]"
_TAGS_KEY = re.compile(r'"tags"\s*:')  # Inside a value, the quotes would be escaped.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def columns(*, versions: bool = False, event: bool = False) -> list[str]:
    """A new column goes last, so that the older ones keep their places."""
    stored = [field.name for field in fields(Revision if versions else Article) if field.name != "tags"]
    return [*stored, "tags", *["story"] * event]


def values(article: Article, event: str | None, names: Iterable[str]) -> dict[str, object]:
    return {name: event if name == "story" else getattr(article, name, None) for name in names}


def cells(row: Mapping[str, object]) -> list[str]:
    return list(map(_cell, row.values()))


def json_line(stored: bytes, event: str | None = None) -> str:
    """The line as it was stored, with empty `tags` if it is from before records had them."""
    line = stored.decode(errors="replace")
    added = ("" if _TAGS_KEY.search(line) else ',"tags":[]') + (f',"story":{json.dumps(event)}' if event else "")
    return line.rstrip().removesuffix("}") + added + "}\n" if added else line


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case datetime():
            return timestamp(value)
    text = "; ".join(value) if isinstance(value, tuple) else str(value)
    if len(units := text.encode("utf-16-le", "replace")) > 2 * MOST_CELL_CHARS:
        text = units[: 2 * MOST_CELL_CHARS].decode("utf-16-le", "ignore") + CUT_MARK
    return f"'{text}" if _FORMULA.match(text) else text
