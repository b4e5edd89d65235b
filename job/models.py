"""The vocabulary: what is asked for, and what is read."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from functools import cached_property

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
    full_text: bool
    feed_text: bool
    delay_s: float
    timeout_s: float
    max_articles: int
    max_age_days: float
    fingerprint: str = ""
    """A digest of the keys that the user wrote, which changes only when the entry is edited."""


@dataclass(frozen=True)
class Remote:
    """Where results are committed."""

    url: str
    branch: str = "results"
    token: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Document:
    """A successful reply, after any redirects."""

    url: str
    body: bytes = field(repr=False)
    charset: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    not_modified: bool = False
    moved: bool = False
    """Every redirect on the way was a permanent one."""
    maybe_cut: bool = False
    """The server gave no length, and the body does not end as such documents do."""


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


class ListingKind(Enum):
    RSS = "RSS feed"
    ATOM = "Atom feed"
    JSON_FEED = "JSON Feed"
    SITEMAP = "sitemap"
    SITEMAP_INDEX = "sitemap index"
    PAGE = "HTML page"


@dataclass(frozen=True, kw_only=True)
class Listing:
    kind: ListingKind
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


@dataclass(frozen=True)
class Page:
    """What a parser makes of a story's page."""

    article: Article
    canonical: str | None = None
