"""Hashes that stand in for a stored record, so that a page can be compared with it without reading the archive."""

from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import date, datetime
from zlib import crc32

from job.models import NEVER, Article, Source
from job.text import hashed

PASSAGES, PASSAGE_CHARS = 5, 60
_VERSIONED = [field.name for field in fields(Article) if field.name not in ("id", "fetched_at", "tags", "outlet")]


@dataclass(frozen=True)
class Receipt:
    title: str
    text: str
    """Empty if the record has no text."""
    version: str
    """It changes with any field of the record."""
    selectors: str = ""
    """Of the source's keys that chose the text. Empty if they are not known."""
    chars: int = 0
    passages: tuple[str, ...] = ()
    """Of a few passages, from the text's start to its end. They show how much of it another text has."""
    tags: tuple[str, ...] = ()
    """Its revisions keep them, since some may be other sources'."""

    # The index leaves out the rest, which only an open story needs.
    fetched_at: datetime = NEVER
    day: date = date.min
    """The day of the article's file, under which its revisions go."""
    wording: str = ""
    """Its page's `wording`, if the text does not tell its headline's story and so may yet prove an error page."""

    @classmethod
    def of(cls, record: Article, day: date = date.min, wording: str = "", source: Source | None = None) -> "Receipt":
        text = record.text or ""
        later_fields = filter(None, (*record.tags, record.outlet))  # Unset, they leave stored versions valid.
        version = hashed("\0".join([*(str(getattr(record, name)) for name in _VERSIONED), *later_fields]), 6)
        hashes = title_hash(record.title), text_hash(text), version
        selectors = selectors_hash(source) if source else ""
        return cls(*hashes, selectors, len(text), _sample(text), record.tags, record.fetched_at, day, wording)

    @classmethod
    def alias(cls, twin: str) -> "Receipt":
        """For an id that has no record, since it was merged with this one."""
        return cls(title="", text="", version=twin)

    @property
    def twin(self) -> str:
        return "" if self.title else self.version

    @classmethod
    def parse(cls, written: str) -> "Receipt | None":
        hashes, *tags = written.split("\n")
        with suppress(ValueError):
            title, text, version, selectors, chars, *passages = hashes.split(".")
            return cls(title, text, version, selectors, int(chars), tuple(passages), tuple(tags))
        return None

    def __str__(self) -> str:
        hashes = ".".join((self.title, self.text, self.version, self.selectors, str(self.chars), *self.passages))
        return "\n".join((hashes, *self.tags))

    def passages_in(self, text: str) -> set[str]:
        letters = "".join(text.split())
        return set(self.passages).intersection(_passage(letters, start) for start in range(len(letters)))


def title_hash(title: str | None) -> str:
    return hashed(title or "", 6)


def text_hash(text: str | None) -> str:
    return hashed(text, 8) if text else ""


def selectors_hash(source: Source) -> str:
    return hashed(f"{source.body} {source.remove} {source.parser_hash}", 3)


def _sample(text: str) -> tuple[str, ...]:
    letters = "".join(text.split())
    last = len(letters) - PASSAGE_CHARS
    return tuple(_passage(letters, last * n // (PASSAGES - 1)) for n in range(PASSAGES)) if last >= 0 else ()


def _passage(letters: str, start: int) -> str:
    return f"{crc32(letters[start : start + PASSAGE_CHARS].encode(errors='replace')) >> 8:06x}"
