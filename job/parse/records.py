"""Checks the dicts that a `json` expression or a user's parser gives, and cleans their fields like any others."""

import difflib
import re
import reprlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from job import urls
from job.errors import Cause, SourceError
from job.models import Entry, Listing, ListingKind
from job.parse import fields
from job.parse.dates import read_date
from job.parse.json_reply import load_json
from job.parse.markup import too_many
from job.parse.trailers import Item

MAX_ENTRIES = 100_000
MAX_LISTED_CHARS = 50_000_000
_COMMON = ("url", "title", "published", "authors", "summary", "text", "language", "image", "outlet")
LISTED_FIELDS, ARTICLE_FIELDS = (*_COMMON, "modified"), (*_COMMON, "paywalled")
_UNIX_TIME = re.compile(r"(\d{10})(?:\d{3}){0,3}(?:\.\d*)?")  # In seconds, or in thousandths and so on.


class Mistake(ValueError):
    """What is wrong with one dict. Its catcher knows who gave it."""


def api_listing(text: str, url: str, expression: str, remove: str | None) -> Listing:
    """The reply of a JSON API, turned into a listing by the source's JMESPath expression."""
    import jmespath  # Only a source with an API pays for the import.

    reply = load_json(text)
    try:
        items = jmespath.search(expression, reply)
    except (ValueError, TypeError) as error:
        raise SourceError(Cause.MISCONFIGURED, f"`json` fails on the reply: {error}") from None
    if items is None and reply:  # A reply of another shape, such as an error message, must not pass for no news.
        raise SourceError(Cause.MISCONFIGURED, f"`json` matches nothing in the reply, {described(reply)}")
    if not isinstance(items, list | None):
        raise SourceError(Cause.MISCONFIGURED, f"`json` must give a list of objects, not {described(items)}")
    listing = listing_of(items or [], ListingKind.API, url, "`json`", Cause.MISCONFIGURED, remove)
    return replace(listing, is_quiet=items == [])


def listing_of(
    items: Sequence[object], kind: ListingKind, base: str, giver: str, cause: Cause, remove: str | None
) -> Listing:
    """An item with a mistake is left out and named in `flaw`. If all have one, that is raised."""
    if len(items) > MAX_ENTRIES:
        raise SourceError(cause, f"{giver} gave {too_many(MAX_ENTRIES, 'entries')}")
    entries, mistakes, chars = [], [], 0
    for number, item in enumerate(items, 1):
        try:
            entries.append(_entry(item, base, remove))
        except Mistake as mistake:
            mistakes.append(f"item {number}: {mistake}")
            continue
        if (chars := chars + len(entries[-1].text or "")) > MAX_LISTED_CHARS:
            raise SourceError(cause, f"{giver} gave {too_many(MAX_LISTED_CHARS, 'characters of text')}")
    if mistakes and not entries:
        raise SourceError(cause, f"{giver} gave no usable item; {mistakes[0]}")
    left_out = f"{giver} gave {len(items):,} items, with {len(mistakes):,} left out"
    flaw = SourceError(cause, f"{left_out}; {mistakes[0]}") if mistakes else None
    return Listing(kind=kind, entries=tuple(entries), flaw=flaw)


def cleaned(item: object, base: str, allowed: Collection[str], remove: str | None = None) -> dict[str, Any]:
    """The fields that have a value."""
    if not isinstance(item, Mapping):
        raise Mistake(f"it is {described(item)}, not a dict of fields")
    if unknown := [str(name) for name in item if name not in allowed]:
        near = difflib.get_close_matches(unknown[0].lower(), allowed, 1)
        advice = f"did you mean {near[0]}?" if near else f"the fields are {', '.join(allowed)}"
        raise Mistake(f"{reprlib.repr(unknown[0])} is not a field ({advice})")
    language = fields.language(item.get("language"))
    readers: dict[str, Callable[[object], object]] = {
        "url": lambda value: fields.link(_string(value, "href"), base),
        "title": lambda value: fields.line(str(value) if type(value) is int else _words(value)),
        "published": lambda value: _date(value, language),
        "modified": lambda value: _date(value, language),
        "authors": lambda value: fields.authors(map(_words, _several(value))),
        "summary": lambda value: fields.summary(_words(value)),
        "text": lambda value: fields.text("\n".join(_words(part, remove) for part in _several(value))),
        "language": lambda value: fields.language(_string(value, "lang")),
        "image": lambda value: fields.link(_string(value, "src"), base),
        "outlet": lambda value: fields.name(_words(value)),
        "paywalled": _flag,
    }
    values = {}
    for name, value in item.items():
        # PHP says false, or gives an empty list, where it has no value.
        if value is not None and (name == "paywalled" or not (value is False or value == [])):
            try:
                values[name] = readers[name](value)
            except Mistake as mistake:
                raise Mistake(f"`{name}` {mistake}") from None
    return {name: value for name, value in values.items() if value not in (None, ())}


def described(value: object) -> str:
    return "None" if value is None else f"the {type(value).__name__} {reprlib.repr(value)}"


def _entry(item: Any, base: str, remove: str | None) -> Entry:
    values = cleaned(item, base, LISTED_FIELDS, remove)
    if "url" not in values:
        given = item.get("url")
        raise Mistake(f"its `url` is {described(given)}, not a web address" if given else "it has no `url`")
    link = urls.as_listed(_string(item["url"], "href"), base)
    for name, clean in (("summary", fields.summary), ("text", fields.text)):
        if isinstance(markup := item.get(name), str) and "<a " in markup:
            about = Item(values["url"], base, values.get("title", ""))
            values[name] = clean(fields.prose(markup, remove if name == "text" else None, about))
    if not values.keys() & {"title", "summary"}:  # A post is named by its first words.
        values["summary"] = fields.summary(values.get("text"))
    values.setdefault("published", values.get("modified"))
    return Entry(**values, link=link if link != values["url"] else None)


def _is_tag(value: object) -> bool:
    """Asked without importing BeautifulSoup, which an API does not need."""
    return hasattr(type(value), "select_one")


def _string(value: Any, attribute: str) -> str:
    """A tag stands for the attribute that usually holds such a value, or else for its text."""
    if _is_tag(value):
        is_address = attribute in ("href", "src")
        return str(value.get(attribute) or value.get("content") or ("" if is_address else value.get_text(" ")))
    if not isinstance(value, str):
        raise Mistake(f"must be a string, not {described(value)}")
    return str(value)


def _words(value: Any, remove: str | None = None) -> str:
    """HTML becomes text, and plain text keeps its lines."""
    if _is_tag(value):
        return str(value.get("content") or fields.prose(str(value), remove))
    text = _string(value, "")
    return fields.prose(text, remove) if fields.has_markup(text) else fields.unescape(text)


def _several(value: object) -> list[object]:
    return [one for one in value if one is not None] if isinstance(value, list | tuple) else [value]


def _date(value: object, language: str | None) -> datetime | None:
    text = str(value) if isinstance(value, date | int | float) else _string(value, "datetime").strip()
    if unix := _UNIX_TIME.fullmatch(text):
        text = datetime.fromtimestamp(int(unix[1]), UTC).isoformat()
    return read_date(text, language)


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise Mistake(f"must be True or False, not {described(value)}")
    return value
