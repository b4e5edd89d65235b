"""Digests that stand in for a stored record, so that it can be compared without reading the archive."""

import re
from dataclasses import dataclass, fields
from hashlib import blake2b

from job.models import Article
from job.text import hashed, tokens, words

MOST_DIFFERING_BITS = 6  # Of 64. Texts that differ in one sentence of forty mostly pass; those a fifth apart do not.
MOST_TOKENS = 3_000
_VERSIONED = [field.name for field in fields(Article) if field.name not in ("id", "fetched_at", "tags")]
_WRITTEN = re.compile(r"(\w{6})\.(\w{8}|)\.(\w{6})\.([0-9a-f]+)")


@dataclass(frozen=True)
class Mark:
    title: str
    text: str
    """Empty if the record has no text."""
    version: str
    """It changes with any field of the record."""
    simhash: int = 0
    """Zero if it is not known, and then only the very same text is a match."""

    @classmethod
    def of(cls, article: Article, simhash: int = 0) -> "Mark":
        text = hashed(article.text, 8) if article.text else ""
        return cls(hashed(article.title or "", 6), text, version_of(article), simhash)

    @classmethod
    def parse(cls, written: str | None) -> "Mark | None":
        """None for the marks of format 1, which cover too little of a text to prove anything."""
        found = _WRITTEN.fullmatch(written or "")
        return cls(found[1], found[2], found[3], int(found[4], 16)) if found else None

    def __str__(self) -> str:
        return f"{self.title}.{self.text}.{self.version}.{self.simhash:x}"

    def has_text_like(self, other: "Mark") -> bool:
        near = self.simhash and other.simhash and (self.simhash ^ other.simhash).bit_count() <= MOST_DIFFERING_BITS
        return bool(self.text) and (self.text == other.text or bool(near))


def title_digests(title: str | None) -> tuple[str, str]:
    """What the mark of a record with this title begins with, today and in format 1."""
    return hashed(title or "", 6), hashed(" ".join(words(title or "")), 6)


def version_of(article: Article) -> str:
    """No tags add nothing, so a record from before there were tags keeps its version."""
    return hashed("\0".join([*(str(getattr(article, name)) for name in _VERSIONED), *article.tags]), 6)


def simhash(text: str) -> int:
    """Charikar's hash over runs of three words. The more alike two texts are, the fewer of its bits differ."""
    found = tokens(text)
    if len(found) > MOST_TOKENS:  # In so long a text, a whole new paragraph would pass for a small change.
        return 0
    shingles = set(map(" ".join, zip(found, found[1:], found[2:], strict=False)))
    hashes = b"".join(blake2b(shingle.encode(), digest_size=8).digest() for shingle in shingles)
    bits = f"{int.from_bytes(hashes):0{8 * len(hashes)}b}"
    return sum(1 << place for place in range(64) if 2 * bits[place::64].count("1") > len(shingles)) if shingles else 0
