"""The vocabulary: what is asked for, what is read, what is remembered and what is reported."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from typing import Literal

from job import urls
from job.faults import Cause, Fatal, Fault

NEVER = datetime(1970, 1, 1, tzinfo=UTC)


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


# What is read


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
    kind: Literal["RSS", "Atom", "JSON Feed", "sitemap", "sitemap index", "HTML page"]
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


# What is remembered. These are written to `state/`: a new field needs a default, any other change a migration.


@dataclass(frozen=True)
class Waiting:
    entry: Entry
    since: datetime
    tries: int = 0
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class Bookmark:
    """How a source's listing was last read, so that the next pass can ask only for what changed."""

    fingerprint: str = ""
    url: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    sitemaps: dict[str, datetime] = field(default_factory=dict)
    read_in_full_at: datetime = NEVER


@dataclass(frozen=True, kw_only=True)
class Trouble:
    """An unbroken run of unhealthy passes."""

    fingerprint: str
    since: datetime
    passes: int
    error: str
    retry_at: datetime = NEVER
    alerted: bool = False


@dataclass(frozen=True)
class Rhythm:
    """The passes in which a source listed something new."""

    first: datetime
    last: datetime
    passes: int = 1


@dataclass(frozen=True, kw_only=True)
class SourceState:
    """One file, so that a 304 can never hide unfinished work: every id in `shown` is stored or in `waiting`."""

    changed_at: datetime = NEVER
    bookmark: Bookmark = field(default_factory=Bookmark)
    shown: tuple[str, ...] = ()
    waiting: tuple[Waiting, ...] = ()
    missed_since: datetime | None = None
    trouble: Trouble | None = None
    rhythm: Rhythm | None = None


@dataclass(frozen=True)
class RobotsFile:
    text: str
    fetched_at: datetime


@dataclass(frozen=True, kw_only=True)
class HostState:
    host: str
    robots: dict[str, RobotsFile] = field(default_factory=dict)
    """By origin: `www.` and the scheme may each have their own."""
    held_until: datetime = NEVER


@dataclass(frozen=True, kw_only=True)
class PastRun:
    run_id: str
    started_at: datetime
    shard: str
    wall_s: float
    billed_minutes: int
    cost_usd: float
    new_articles: int
    archive_bytes: int
    typical: bool
    """A whole pass that had nothing to catch up on, and so says what the next will cost."""


@dataclass(frozen=True)
class Pace:
    response_s: float
    measured_at: datetime


@dataclass(frozen=True, kw_only=True)
class History:
    runs: tuple[PastRun, ...] = ()
    paces: dict[str, Pace] = field(default_factory=dict)
    archive_bytes: int = 0
    """The archive's size at `counted_to`. Later runs carry their own share, so that racing runs add up."""
    counted_to: datetime = NEVER


# What is reported


class Status(StrEnum):
    OK = "ok"
    UNCHANGED = "unchanged"
    PARTIAL = "partial"
    EMPTY = "empty"
    BLOCKED = "blocked"
    FAILED = "failed"
    TIMEOUT = "timeout"
    SKIPPED = "skipped"

    @property
    def healthy(self) -> bool:
        return self in (Status.OK, Status.UNCHANGED, Status.PARTIAL)


_STATUS_BY_CAUSE = {
    Cause.EMPTY: Status.EMPTY,
    Cause.OUT_OF_TIME: Status.TIMEOUT,
    **dict.fromkeys((Cause.RATE_LIMITED, Cause.REFUSED, Cause.ROBOTS, Cause.WALL, Cause.PRIVATE), Status.BLOCKED),
}


@dataclass
class Load:
    """What one source asked of one host."""

    requests: int = 0
    response_s: float = 0
    pause_s: float = 0


@dataclass(kw_only=True)
class Outcome:
    """How a source fared. It is filled in as the work goes, so that a stopped pass can still report it."""

    source: Source
    read: bool = False
    backing_off: bool = False
    fault: Fault | None = None
    """Why the listing could not be read."""
    setback: Fault | None = None
    """The last reason for which something was left for later."""
    found: int = 0
    new_articles: int = 0
    without_text: int = 0
    waiting: int = 0
    given_up: int = 0
    note: str | None = None
    """Why the last article without text has none."""
    moved_to: str | None = None
    rolled_over: bool = False
    silent_since: datetime | None = None
    trouble: Trouble | None = None
    alert: bool = False
    loads: defaultdict[str, Load] = field(default_factory=lambda: defaultdict(Load))

    @property
    def status(self) -> Status:
        if self.fault:
            return _STATUS_BY_CAUSE.get(self.fault.cause, Status.FAILED)
        if not self.read:
            return Status.SKIPPED
        if self.setback and self.setback.cause is Cause.OUT_OF_TIME and self.waiting and not self.new_articles:
            return Status.TIMEOUT
        if self.waiting or self.given_up or self.setback:
            return Status.PARTIAL
        return Status.OK if self.new_articles else Status.UNCHANGED

    @property
    def reached(self) -> bool:
        return self.backing_off or self.status is not Status.SKIPPED

    @property
    def unhealthy(self) -> bool:
        return self.reached and not self.status.healthy

    @property
    def error(self) -> str | None:
        if self.backing_off and self.trouble:
            return f"backing off after: {self.trouble.error}"
        fault = self.fault or self.setback
        return fault.message if fault else None

    @property
    def requests(self) -> int:
        return sum(load.requests for load in self.loads.values())

    @property
    def seconds(self) -> float:
        """Its own requests and pauses, without the time queued behind others."""
        return sum(load.response_s + load.pause_s for load in self.loads.values())


@dataclass(frozen=True)
class Headline:
    title: str
    url: str
    source: str
    published: datetime
    watched: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The limits and prices that a run is judged by."""

    workers: int = 128
    max_in_flight: int = 8
    max_failed_share: float = 0.5
    usd_per_minute: float = 0.006
    runs_per_day: float = 7
    included_usd: float = 12
    public: bool = False
    dry_run: bool = False
    shard: str = "1/1"
    some_sources_only: bool = False
    shown: dict[str, str] = field(default_factory=dict)
    """Every setting by name, without secrets."""


@dataclass(kw_only=True)
class Run:
    """All that the summary knows. Like an outcome, it is filled in as the work goes."""

    id: str
    started_at: datetime
    terms: Terms = field(default_factory=Terms)
    wall_s: float = 0
    scrape_s: float = 0
    stopped_by: Literal["budget", "signal"] | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    headlines: list[Headline] = field(default_factory=list)
    history: History = field(default_factory=History)
    """As it was before this run."""
    archive_bytes: int = 0
    catching_up: bool = False
    articles_dir: str = ""
    unpushed: bool = False
    warnings: list[str] = field(default_factory=list)
    errors: list[Fatal] = field(default_factory=list)

    @property
    def new_articles(self) -> int:
        return sum(outcome.new_articles for outcome in self.outcomes)

    @property
    def too_many_failed(self) -> bool:
        reached = [outcome for outcome in self.outcomes if outcome.reached]
        return sum(outcome.unhealthy for outcome in reached) > self.terms.max_failed_share * len(reached)

    @property
    def exit_code(self) -> int:
        if self.errors:
            return self.errors[0].exit_code
        return int(self.too_many_failed or any(outcome.alert for outcome in self.outcomes))
