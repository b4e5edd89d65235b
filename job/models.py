"""The vocabulary: what is asked for, and what is read."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from job import urls


@dataclass(frozen=True, kw_only=True)
class Source:
    """One entry of the source list, with the settings' defaults filled in."""

    id: str
    url: str
    name: str = ""
    links: str | None = None
    body: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    full_text: bool = True
    feed_text: bool = True
    delay_s: float = 1
    timeout_s: float = 180
    max_articles: int = 50
    max_age_days: float = 7


@dataclass(frozen=True)
class Remote:
    """Where results are committed."""

    url: str
    branch: str = "results"
    token: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Reply:
    url: str
    body: bytes = field(repr=False)
    charset: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    not_modified: bool = False
    moved: bool = False
    """Every redirect on the way was a permanent one."""
    maybe_cut: bool = False
    """Nothing vouches that the body is whole."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What a listing says about a story."""

    url: str
    title: str | None = None
    published: datetime | None = None
    authors: tuple[str, ...] = ()
    summary: str | None = None
    text: str | None = None
    language: str | None = None
    image: str | None = None

    @cached_property
    def id(self) -> str:
        return urls.identity(self.url)


@dataclass(frozen=True, kw_only=True)
class Listing:
    kind: Literal["RSS feed", "Atom feed", "JSON Feed", "sitemap", "sitemap index", "HTML page"]
    entries: tuple[Entry, ...] = ()
    feeds: tuple[str, ...] = ()
    """The feeds that a page announces."""
    sitemaps: tuple[Entry, ...] = ()
    """The children of a sitemap index."""


@dataclass(frozen=True, kw_only=True)
class Article:
    """One line of the results, in the order in which it is written."""

    id: str
    source: str
    url: str
    title: str | None
    published: datetime | None
    authors: tuple[str, ...]
    summary: str | None
    text: str | None
    language: str | None
    image: str | None
    paywalled: bool
    fetched_at: datetime
    note: str | None

    @classmethod
    def of(
        cls, entry: Entry, source: str, now: datetime, note: str | None = None, paywalled: bool = False
    ) -> "Article":
        return cls(
            id=entry.id,
            source=source,
            url=entry.url,
            title=entry.title,
            published=entry.published,
            authors=entry.authors,
            summary=entry.summary,
            text=entry.text,
            language=entry.language,
            image=entry.image,
            paywalled=paywalled,
            fetched_at=now.replace(microsecond=0),
            note=note,
        )
