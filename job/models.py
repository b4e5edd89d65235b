"""The vocabulary: what is asked for, and what is read."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime, timedelta
from enum import Enum, IntEnum, StrEnum, auto
from functools import cached_property
from pathlib import Path

from job import urls
from job.errors import SourceError
from job.text import distinct_tags, opening

NEVER = datetime(1970, 1, 1, tzinfo=UTC)
# The fields that mean the same in an entry and in an article.
_TOLD = ("url", "published", "authors", "summary", "language", "image", "outlet")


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
    remove: str | None = None
    tags: tuple[str, ...] = ()
    language: str | None = None
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    json: str | None = None
    parser: Path | None = None
    parser_hash: str = ""
    """Of the file's content, so that editing the file counts as editing the source."""
    pages: int = 1
    full_text: bool
    feed_text: bool
    delay_s: float
    timeout_s: float
    max_articles: int
    max_age_days: float
    track_edits: bool
    always_fetch: bool = True
    skip_robots_for_listing: bool = False
    written: tuple[tuple[str, object], ...] = field(default=(), repr=False, compare=False)
    """The keys that the user wrote, for `check` to print. Not `headers`, which may hold a password."""
    fingerprint: str = ""
    """A hash of the keys that the user wrote, which changes only when the entry is edited."""

    def cutoff(self, now: datetime) -> datetime:
        """Stories that were published before this are too old."""
        return now - timedelta(days=self.max_age_days) if self.max_age_days else NEVER

    def wants_page_of(self, entry: "Entry") -> bool:
        return self.full_text and (self.always_fetch or not entry.text)


@dataclass(frozen=True)
class ReleasesApi:
    """Where a repository's release assets are."""

    url: str
    token: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Remote:
    """Where results are committed."""

    url: str
    branch: str = "results"
    token: str | None = field(default=None, repr=False)
    releases: ReleasesApi | None = None
    uploads: bool = False
    """Whether new articles go to release assets, and not to the branch."""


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
    next_url: str | None = None
    """From a `Link` header with `rel=next`."""


class NoPage(StrEnum):
    """Why a story has no page of its own to fetch. This is its record's note."""

    SHARED = "it shares its page with other stories, so the listing's words are kept"
    TAKEN = "a later story has taken over its address"
    CUT = "its address could not be kept whole, since GitHub's push protection took it for a key"
    MEDIA = "the feed links only to a media file, which is not downloaded"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What a listing says about a story."""

    url: str
    title: str | None = None
    published: datetime | None = None
    modified: datetime | None = None
    authors: tuple[str, ...] = ()
    summary: str | None = None
    text: str | None = None
    language: str | None = None
    image: str | None = None
    outlet: str | None = None
    """The publisher that an aggregator names."""
    link: str | None = field(default=None, compare=False)
    """The address as it was listed, if `url` differs. Like `guid`, it is dropped once the id is settled."""
    guid: str | None = field(default=None, compare=False)
    own_id: str | None = None
    """The id, where it does not follow from `url`."""
    no_page: NoPage | None = None

    @cached_property
    def id(self) -> str:
        return self.own_id or urls.identity(self.url)

    @property
    def name(self) -> str | None:
        """Its title, or the first words of a post that has none."""
        return self.title or opening(self.summary or "") or None

    @property
    def page_id(self) -> str:
        """The id of the address that its page has, unless it redirects."""
        return urls.identity(urls.clean(self.url) or self.url)

    @property
    def has_own_query(self) -> bool:
        """Whether its address keeps a parameter that looks like tracking, because that tells it from other stories."""
        return self.page_id != urls.identity(self.url)

    def led_to(self, url: str) -> bool:
        """Whether this address, at which its page was found, is another than its own."""
        return url != self.url and urls.identity(urls.clean(url) or url) != self.page_id


class ListingKind(Enum):
    RSS = "RSS feed"
    ATOM = "Atom feed"
    JSON_FEED = "JSON Feed"
    SITEMAP = "sitemap"
    SITEMAP_INDEX = "sitemap index"
    PAGE = "HTML page"
    API = "JSON reply"
    OWN = "parser's listing"

    @property
    def is_feed(self) -> bool:
        return self in (ListingKind.RSS, ListingKind.ATOM, ListingKind.JSON_FEED)


@dataclass(frozen=True, kw_only=True)
class Listing:
    kind: ListingKind
    name: str | None = None
    """What the feed or the page calls itself."""
    entries: tuple[Entry, ...] = ()
    feeds: tuple[str, ...] = ()
    """The feeds that a page announces."""
    sitemaps: tuple[Entry, ...] = ()
    """The children of a sitemap index."""
    next_url: str | None = None
    """Its next page, by its own link."""
    left_out: frozenset[str] = frozenset()
    """The addresses that the source's `include` and `exclude` reject."""
    flaw: SourceError | None = None
    """Why some of its items had to be left out."""
    is_quiet: bool = False
    """Whether it is a whole feed with no items, as a search alert's often is."""


@dataclass(frozen=True)
class Refresh:
    """A page that only sends its reader to another address."""

    url: str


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
    tags: tuple[str, ...] = ()
    outlet: str | None = None

    @classmethod
    def of(
        cls, entry: Entry, source: str, now: datetime, note: str | None = None, paywalled: bool = False
    ) -> "Article":
        told = {name: getattr(entry, name) for name in _TOLD}
        told |= {"title": entry.name, "text": entry.text}
        fetched_at = now.replace(microsecond=0)
        return cls(id=entry.id, source=source, paywalled=paywalled, fetched_at=fetched_at, note=note, **told)

    def as_entry(self) -> Entry:
        """For fetching its page again. It has no text, since the stored one is what is in doubt."""
        return Entry(
            own_id=self.id if self.id != urls.identity(self.url) else None,
            title=None if self.title == opening(self.summary or "") else self.title,
            no_page=NoPage.SHARED if "#" in self.url else next((why for why in NoPage if why == self.note), None),
            **{name: getattr(self, name) for name in _TOLD},
        )

    @property
    def time(self) -> datetime:
        """When it appeared, as nearly as is known. No date after its fetch is believed."""
        return min(self.published or self.fetched_at, self.fetched_at)

    def labelled(self, source: Source) -> "Article":
        """With what the source list says of all the source's stories."""
        return replace(self.with_tags(source.tags), language=source.language or self.language)

    def with_tags(self, tags: Iterable[str]) -> "Article":
        tags = distinct_tags((*self.tags, *tags))
        return self if tags == self.tags else replace(self, tags=tags)


class Reason(StrEnum):
    RETRY = "retry"
    REFETCH = "refetch"
    EDIT = "edit"
    TAGS = "tags"


@dataclass(frozen=True, kw_only=True)
class Revision(Article):
    """A later version of an article. It keeps the article's `id` and `fetched_at`."""

    revised_at: datetime
    reason: Reason

    @classmethod
    def to(cls, article: Article, now: datetime, reason: Reason) -> "Revision":
        values = {field.name: getattr(article, field.name) for field in fields(Article)}
        return cls(**values, revised_at=now.replace(microsecond=0), reason=reason)


class Evidence(IntEnum):
    """How well a page has shown that it is the story that was listed."""

    AGAINST = auto()
    """It is not marked as an article, and shows the listed headline nowhere."""
    NONE = auto()
    TITLE = auto()
    """It has the right title, which an error page or a wall may have too."""
    ARTICLE = auto()
    """It has the right title, and as much text as an article has."""
    TEXT = auto()
    """Its text speaks of what the headline does."""


@dataclass(frozen=True)
class Page:
    """What a parser makes of a story's page."""

    article: Article
    canonical: str | None = None
    evidence: Evidence = Evidence.TEXT
    wording: str = ""
    """A hash that every copy of one error page shares. Empty if there is no text, or the text tells its story."""
    blurb: str = ""
    """A hash of its own summary, if that says little of the story and so may be the site's slogan."""
    is_disputed: bool = False
    """Whether a user's parser found a text on what detection takes for an error page or a wall."""
    is_fetched: bool = True
    """False if it only has the listing's words, since no source wants the page."""
    all_words: str = ""
    """All the words on the page, if they were asked for."""
    page_links: tuple[str, ...] = ()
    """Links that are marked as the next page or show a number. One may lead to the rest of the story."""
