"""Leaves out of a push the values that GitHub's push protection takes for keys. None is ever masked or encoded.

GitHub refuses a line. In a state or run file that is one value, and if dropping it does not help, the file stays
behind. In an article file it is a whole record, so the likeliest value goes first, and comes back in exchange for the
next if GitHub names that record again.
"""

import json
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from job.models import NoPage
from job.state import ListingCache, OpenStory, SourceState
from job.storage import layout

WHY = "GitHub's push protection took it for a key"
CUT_URL = "part of the url"
NAMINGS_BEFORE_SPREADING = 3
_SCRAPED = ("image", "summary", "text", "title", "authors", "outlet", "note", "url")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_ODD_WORD = re.compile(r"\b(?=\w+[A-Z\d])\w{8,}", re.ASCII)
_KEY_LENGTH = 20

Values = frozenset[str]
IsDropped = Callable[[str], bool]


class Refused(NamedTuple):
    path: str
    lines: list[bytes]
    """More than one if GitHub would not say which."""


class Redactor:
    """One run's knowledge of what GitHub refuses, which its checkpoints and its last push share."""

    def __init__(self) -> None:
        self._dropped: dict[tuple[str, str], Values] = {}
        """By path, and the record or the value that was named in it."""
        self._guesses: dict[tuple[str, str], Iterator[Values]] = {}
        self._keys: set[str] = set()
        self.held_back: set[str] = set()
        """The state and run files that are not pushed at all."""

    @property
    def paths(self) -> set[str]:
        return {path for path, _ in self._dropped}

    def learn(self, refused: Iterable[Refused]) -> bool:
        """False if nothing more can be left out."""
        before, held_before = dict(self._dropped), len(self.held_back)
        for path, lines in refused:
            if layout.is_record_file(path):
                self._guess(path, lines)
            elif (value := _droppable(path, lines)) and (path, value) not in before:
                self._dropped[path, value] = frozenset([value])
            elif path.startswith((f"{layout.STATE}/", f"{layout.RUNS}/")):
                self.held_back.add(path)
        # A site signs all its images with one key, and GitHub names only a few lines at a time.
        namings = Counter(word for values in self._dropped.values() for word in _odd_words(values))
        self._keys = {word for word, n in namings.items() if n >= NAMINGS_BEFORE_SPREADING and len(word) >= _KEY_LENGTH}
        return self._dropped != before or len(self.held_back) > held_before

    def _guess(self, path: str, lines: list[bytes]) -> None:
        for record in filter(None, map(_record, lines)):
            # Of several records, only one with a word as long as a key is under suspicion.
            if len(lines) == 1 or any(len(word) >= _KEY_LENGTH for word in _odd_words(_values(record))):
                place = path, _version(record)
                if guess := next(self._guesses.setdefault(place, _guesses(record)), None):
                    self._dropped[place] = guess

    def records(self, path: str, content: bytes) -> bytes:
        """Whole lines of an article or revision file, as they may be pushed."""
        if not self._dropped:
            return content
        return b"".join(self._line(path, line) for line in content.splitlines(keepends=True))

    def document(self, path: str, content: bytes) -> bytes:
        """A state or run file, as it may be pushed."""
        named = frozenset(value for where, value in self._dropped if where == path)
        if named or any(key.encode() in content for key in self._keys):
            with suppress(ValueError):
                if path.startswith(layout.SOURCES):
                    content = _with_cuts_marked(content, self._test(named))
                tree = json.loads(content)
                if (kept := _without(tree, self._test(named))) != tree:
                    return json.dumps(kept, indent=0, ensure_ascii=False).encode() + b"\n"
        return content

    def _line(self, path: str, line: bytes) -> bytes:
        record = _record(line)
        is_dropped = self._test(self._dropped.get((path, _version(record)), frozenset()))
        kept = record | _without({name: record[name] for name in _SCRAPED if name in record}, is_dropped)
        lost = [name for name in _SCRAPED if kept.get(name) != record.get(name)]
        if not lost:
            return line
        said = ", ".join(CUT_URL if name == "url" else name for name in lost)
        kept["note"] = "; ".join(filter(None, (kept.get("note"), f"{said} left out: {WHY}")))
        return json.dumps(kept, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"

    def _test(self, named: Values) -> IsDropped:
        return lambda value: value in named or any(key in value for key in self._keys)


def _with_cuts_marked(content: bytes, is_dropped: IsDropped) -> bytes:
    """A full reading comes next, and may restore what is dropped."""
    state = layout.decode(SourceState, content)
    stories = tuple(_marked(story, is_dropped) for story in state.open)
    unread = tuple(page for page in state.unread if not is_dropped(page.url))
    if (stories, unread) == (state.open, state.unread):
        return content
    cache = ListingCache(fingerprint=state.cache.fingerprint)
    return layout.encode(replace(state, cache=cache, open=stories, unread=unread))


def _marked(story: OpenStory, is_dropped: IsDropped) -> OpenStory:
    entry = story.entry
    if any(map(is_dropped, _values(vars(entry) | {"url": None}))):
        story = replace(story, is_cut=True)
    if is_dropped(entry.url):  # Part of an address is another page's, and is not requested.
        story = replace(story, entry=replace(entry, own_id=story.id, no_page=entry.no_page or NoPage.CUT))
    return story


def _droppable(path: str, lines: list[bytes]) -> str | None:
    """The value on a line of a state or run file. An index has none, since it is believed only when whole."""
    if len(lines) != 1 or path.startswith(layout.SEEN):
        return None
    return next(map(json.loads, _STRING.findall(lines[0].decode(errors="replace"))[-1:]), None)


def _record(line: bytes) -> dict[str, Any]:
    """Empty if the line is damaged."""
    try:
        return dict(json.loads(line))
    except (ValueError, TypeError):
        return {}


def _version(record: dict[str, Any]) -> str:
    return f"{record.get('id')} {record.get('revised_at')}"


def _guesses(record: dict[str, Any]) -> Iterator[Values]:
    """The sets of values that may hold the key: those that share an odd word, then each value, then more and more."""
    values = _values(record)
    values += [_shorter(url)] if "?" in (url := record.get("url", "")) else []
    words = sorted(_odd_words(values), key=lambda word: (word == word.lower(), -len(word), word))
    alone = dict.fromkeys(frozenset(value for value in values if part in value) for part in (*words, *values))
    return iter(dict.fromkeys((*alone, *accumulate(alone, operator.or_))))


def _values(record: dict[str, Any]) -> list[str]:
    fields = (record.get(name) for name in _SCRAPED)
    return [value for field in fields for value in (field if isinstance(field, list | tuple) else [field]) if value]


def _odd_words(values: Iterable[str]) -> set[str]:
    return {word for value in values for word in _ODD_WORD.findall(value)}


def _shorter(url: str) -> str:
    """A story must have an address, so that loses its query first, and then all but its site."""
    parts = urlsplit(url)
    site = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    return site + parts.path if site + parts.path != url else f"{site}/"


def _without(value: Any, is_dropped: IsDropped, name: str = "") -> Any:
    """A JSON value without the dropped strings, in a form that the next run can still read."""
    if isinstance(value, list):
        return [kept for item in value if (kept := _without(item, is_dropped)) is not None]
    if isinstance(value, dict):
        kept = {key: _without(item, is_dropped, key) for key, item in value.items() if not is_dropped(key)}
        # A cache goes whole, and is fetched again. With a part missing it would be believed, and be wrong.
        return {} if name in ("cache", "robots") and kept != value else kept
    if not isinstance(value, str) or not is_dropped(value):
        return value
    if name == "url":
        return _shorter(shorter) if is_dropped(shorter := _shorter(value)) else shorter
    return f"left out: {WHY}" if name == "error" else None
