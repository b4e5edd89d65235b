"""What one pass remembers for the next. These are written to `state/`, and every later version must read them:
a new field needs a default, and any other change a new format number and a step in `storage.migrate`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from job.models import NEVER, Entry, Reason
from job.receipts import Receipt

LONGEST_HOLD_S = 7 * 24 * 3600
LONGEST_WAIT = timedelta(days=30)
MOST_WAITING = 10_000
MOST_UNDATED_AT_FIRST = 500


@dataclass(frozen=True)
class OpenStory:
    """A story that a source has not finished with. It waits for its first record, is to be fetched again, or rests.

    One that rests is only watched: for edits if it has a `stamp`, and for turning out an error page if a `wording`.
    """

    entry: Entry
    since: datetime
    """When it began to wait or, once it is stored, when its page was first tried."""
    tries: int = 0
    error: str | None = None
    receipt: Receipt | None = None
    """Of its latest record. None while it waits."""
    pending: Receipt | None = None
    """Of a record that is about to be written. The index tells whether it was."""
    reason: Reason | None = None
    """Why its page is to be fetched again."""
    is_redated: bool = False
    stamp: str = ""
    """A hash of the title and modification date that the listing last gave, if edits are tracked."""
    headline: str = ""
    """What its `wording` was counted under."""
    is_cut: bool = False
    """Whether push protection took some of the listing's words from `entry`."""

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def wording(self) -> str:
        return self.receipt.wording if self.receipt else ""

    @property
    def is_open(self) -> bool:
        return bool(not self.receipt or self.reason or self.stamp or self.wording)

    def at_rest(self) -> "OpenStory":
        """The listing's words are kept only where they may have to replace an error page."""
        entry = self.entry if self.wording else Entry(url="", own_id=self.id)
        return replace(self, entry=entry, tries=0, error=None, reason=None, is_redated=False)


class Sighting(NamedTuple):
    """A listed story's id, and the hashes by which `identity` knows it again."""

    id: str
    address: str = ""
    """The id of its address. It is left out where that is `id`, and looks like one story's own."""
    headline: str = ""
    label: str = ""
    """Its guid and fragment, or else its whole link and date. Empty if little more than the address is known."""
    date: str = ""
    summary: str = ""
    """If it lacks one of these two, the other stands in for it, since lacking the same thing is no likeness."""
    day: str = ""
    guid: str = ""
    terms: str = ""
    """Two digits for each word of its headline."""


@dataclass(frozen=True, kw_only=True)
class ListingCache:
    """How a source's listing was last read, so that the next pass can ask only for what changed."""

    fingerprint: str = ""
    url: str | None = None
    """The feed or sitemap that was discovered."""
    moved_to: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    sitemaps: dict[str, datetime] = field(default_factory=dict)
    read_in_full_at: datetime = NEVER


@dataclass(frozen=True)
class ListingPage:
    """A page of a listing, counted from 1."""

    url: str
    number: int
    until: tuple[str, ...] = ()
    """The ids that the walk which stopped here was to reach."""
    may_be_end: bool = False
    """The listing seemed to end here. That may have been an outage, so the page is asked for once more."""


@dataclass(frozen=True, kw_only=True)
class FailureStreak:
    """An unbroken run of unhealthy passes."""

    fingerprint: str
    since: datetime
    passes: int
    error: str
    retry_at: datetime = NEVER
    alerted: bool = False


@dataclass(frozen=True, kw_only=True)
class SourceState:
    """Every id in `shown` is stored or waiting. They share a file with the ETag, so a 304 cannot hide work."""

    changed_at: datetime = NEVER
    cache: ListingCache = field(default_factory=ListingCache)
    shown: tuple[str, ...] = ()
    """The ids that it has listed. They outlive the seen index, for undated stories that stay listed for weeks."""
    longest: int = 0
    """The most stories that it has listed at once. `shown` keeps that many, in case a listing is served short."""
    old: tuple[str, ...] = ()
    """The undated ids that its first reading took for its archive. They are not stored."""
    landmarks: tuple[str, ...] = ()
    """The first and last ids of the listing before filtering. They show overlap, and which items are pinned."""
    filtered: tuple[str, ...] = ()
    """The latest ids that its filters rejected, if it has pages. A walk must not take them for new."""
    too_old: tuple[str, ...] = ()
    """The latest ids that were skipped for their dates, so that each is counted once."""
    sightings: tuple[Sighting, ...] = ()
    unread: tuple[ListingPage, ...] = ()
    """Where a walk through the listing's pages was interrupted."""
    open: tuple[OpenStory, ...] = ()
    error_pages: tuple[str, ...] = ()
    """The wordings that several of its stories gave, and that are therefore no story."""
    blurbs: dict[str, str] = field(default_factory=dict)
    """The latest summaries that said little of their story, each with its headline. Under two, it is a slogan."""
    untagged: tuple[str, ...] = ()
    """The stored stories that it has just listed, whose records may lack its tags."""
    missed_since: datetime | None = None
    streak: FailureStreak | None = None

    @property
    def waiting(self) -> list[OpenStory]:
        return [story for story in self.open if not story.receipt]

    def with_listing_addresses(self, change: Callable[[str], str]) -> "SourceState":
        cache = replace(
            self.cache,
            url=self.cache.url and change(self.cache.url),
            moved_to=self.cache.moved_to and change(self.cache.moved_to),
            sitemaps={change(url): date for url, date in self.cache.sitemaps.items()},
        )
        return replace(self, cache=cache, unread=tuple(replace(page, url=change(page.url)) for page in self.unread))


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
    push_s: float | None = None
    """Its slowest checkpoint. The last push cannot be timed here, since it is what carries this record."""


@dataclass(frozen=True)
class Pace:
    response_s: float
    measured_at: datetime


class Reading(NamedTuple):
    """What a source gave in the time up to `at`: in one pass, or in all those of a day."""

    at: int
    """A Unix time."""
    stories: int = 0
    """Those that appeared in its listing."""
    too_old: int = 0
    """Those among them that were skipped for their dates."""
    wanted: int = 0
    """The stored articles that were to have a text."""
    texts: int = 0
    """The texts that it got, without those behind a paywall."""
    chars: int = 0
    """The geometric mean of their lengths, which one live blog does not move far."""
    waiting: int = 0


class Sign(StrEnum):
    """A way of going bad."""

    NO_TEXT = "no_text"
    SHORT_TEXT = "short_text"
    MISDATED = "misdated"
    STALE = "stale"
    BACKLOG = "backlog"
    FEWER = "fewer"


@dataclass(frozen=True)
class Concern:
    sign: Sign
    since: datetime
    value: float
    usual: float
    """What `value` is held against. A fall keeps it, so that a fault does not become the norm by lasting."""
    alerted: bool = False

    @property
    def name(self) -> str:
        """Users know both faults of a source's dates as one."""
        return Sign.STALE.value if self.sign is Sign.MISDATED else self.sign.value


@dataclass(frozen=True, kw_only=True)
class SourceHistory:
    """A source's last month, and how the latest pass left it. It is all that `newspool status` knows of the source."""

    checked_at: datetime = NEVER
    status: str | None = None
    since: datetime = NEVER
    """When its failures began or, if it has none, when it last recovered."""
    cause: str | None = None
    """A `Cause`, as text, so that one which is later renamed does not damage the history."""
    error: str | None = None
    concerns: tuple[Concern, ...] = ()
    fingerprint: str = ""
    """That of its `ListingCache`."""
    edited_at: datetime = NEVER
    """When the fingerprint last changed. What it listed under another address or other filters is no guide."""
    dates: tuple[date, ...] = ()
    """The last few days on which it published, oldest first."""
    readings: tuple[Reading, ...] = ()

    @property
    def concern_names(self) -> list[str]:
        return list(dict.fromkeys(concern.name for concern in self.concerns))


@dataclass(frozen=True)
class Reported:
    """When summaries have told of one trouble."""

    first: datetime
    last: datetime


@dataclass(frozen=True, kw_only=True)
class History:
    runs: tuple[PastRun, ...] = ()
    sources: dict[str, SourceHistory] = field(default_factory=dict)
    reported: dict[str, Reported] = field(default_factory=dict)
    paces: dict[str, Pace] = field(default_factory=dict)
    archive_bytes: int = 0
    """The archive's size at `counted_to`. Later runs carry their own share, so that racing runs add up."""
    counted_to: datetime = NEVER

    @property
    def archive_bytes_now(self) -> int:
        return self.archive_bytes + sum(run.archive_bytes for run in self.runs if run.started_at > self.counted_to)


@dataclass(frozen=True)
class Index:
    """The records in the first `size` bytes of one article or revision file."""

    size: int
    receipts: dict[str, str]
    """By id."""
    hints: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For an id, the other addresses that are a reason to compare a page with it."""
    revised: dict[str, int] = field(default_factory=dict)
    """For an id, the Unix time of its revision. The run that began last is not always the last to revise."""
    pruned: tuple[str, ...] = ()
    """The ids that a prune took out, whose index has nothing else. No pass writes another record for them."""

    def update(self, other: "Index") -> None:
        self.receipts.update(other.receipts)
        self.hints.update(other.hints)
        self.revised.update(other.revised)
