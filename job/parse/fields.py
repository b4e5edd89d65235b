"""A record's fields, made plain and bounded from whatever a publisher put there."""

import html
import re
from collections.abc import Iterable

from job import urls
from job.parse.markup import strip_tags
from job.text import one_line, paragraphs, shorten

MAX_TITLE_CHARS = 500
MAX_SUMMARY_CHARS = 2_000
MAX_TEXT_CHARS = 500_000
MAX_NAME_CHARS = 100
MAX_AUTHORS = 30

_TAG = re.compile(r"</[a-zA-Z]\w*>|<(?:br|img|p)\b")
_BY = re.compile(r"^(?:written by|by|von|par|por|door|av|af)[:\s]+", re.I)
_BETWEEN_NAMES = re.compile(r" ?[,;|] ?| (?:and|und|et|og|och|&|/) ")
_NO_NAME = re.compile(r"https?:|www\.|@|^[\W\d]*$")


def line(value: object, limit: int = MAX_TITLE_CHARS) -> str | None:
    """Short fields are often escaped twice or hold markup, whatever their format says."""
    if not isinstance(value, str):
        return None
    text = html.unescape(re.sub(r"&#\d{8,};?", "", value[: limit * 10]))
    return shorten(one_line(strip_tags(text) if _TAG.search(text) else text), limit) or None


def summary(value: object) -> str | None:
    return line(value, MAX_SUMMARY_CHARS)


def text(value: object) -> str | None:
    return shorten(paragraphs(value), MAX_TEXT_CHARS) or None if isinstance(value, str) else None


def link(value: object, base: str) -> str | None:
    return urls.clean(value, base) if isinstance(value, str) and value.strip() else None


def language(value: object) -> str | None:
    match = re.match(r"\s*([a-zA-Z]{2,3})(?![a-zA-Z])", value) if isinstance(value, str) else None
    return match[1].lower() if match else None


def authors(bylines: Iterable[object]) -> tuple[str, ...]:
    """Each name once. One byline may hold several, as in "By Ann Lee and Bo Chen"."""
    names: dict[str, str] = {}
    for byline in bylines:
        for name in _names(_BY.sub("", summary(byline) or "")):
            if len(name) <= MAX_NAME_CHARS and not _NO_NAME.search(name):
                names.setdefault(name.casefold(), name)
        if len(names) >= MAX_AUTHORS:
            break
    return tuple(names.values())[:MAX_AUTHORS]


def _names(byline: str) -> list[str]:
    parts = [part.strip() for part in _BETWEEN_NAMES.split(byline) if part.strip()]
    # "Lee, Ann" and "Food and Drink" are one name each.
    return parts if any(" " in part for part in parts) else [byline]
