"""What one pass remembers for the next. These are written to `state/`, and every later version must read them:
a new field needs a default, and any other change a new format version and a migration."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import NamedTuple

from job.models import Entry, Reason

NEVER = datetime(1970, 1, 1, tzinfo=UTC)
LONGEST_HOLD_S = 7 * 24 * 3600


@dataclass(frozen=True)
class Waiting:
    entry: Entry
    since: datetime
    tries: int = 0
    error: str | None = None
    maybe_cut: bool = False

    @property
    def id(self) -> str:
        return self.entry.id


@dataclass(frozen=True, kw_only=True)
class Stored:
    """What is needed to revise an article without reading the archive."""

    id: str
    fetched_at: datetime
    day: date
    """The day of the article's file."""
    mark: str
    """The latest version's digests, as `rules.marks.Mark` writes them."""
    text_chars: int = 0


@dataclass(frozen=True, kw_only=True)
class Revisit(Waiting):
    """A stored story whose page is to be fetched again. `since` is its first try, once it has had one."""

    stored: Stored
    reason: Reason

    @property
    def id(self) -> str:
        return self.stored.id


@dataclass(frozen=True)
class Suspect:
    """A stored text that did not bear out its headline. It is withdrawn if other stories turn out to have it too."""

    entry: Entry
    stored: Stored
    gist: str
    headline: str


@dataclass(frozen=True)
class Tracked:
    """A story that is watched for edits."""

    stamp: str
    """A digest of the title and modification date that the listing last gave."""
    stored: Stored


class Sighting(NamedTuple):
    """A listed story's id, and the digests by which it is told from others at its address."""

    id: str
    headline: str
    label: str
    date: str = ""
    words: str = ""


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
class Cursor:
    """A page of a listing, counted from 1."""

    url: str
    number: int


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
class Trust:
    """How the texts in a source's listing have compared with its pages."""

    fingerprint: str
    agreed: int = 0
    """Pages in a row that the listing had whole. It is below zero for a while after one that it had not."""
    shortest: int = 0
    longest: int = 0
    """The lengths, in characters, of the listed texts that agreed."""
    language: str | None = None
    checked_at: datetime = NEVER
    unchecked: tuple[Stored, ...] = ()
    """The stories that were stored from the listing since a page last agreed."""
    unproven: tuple[Stored, ...] = ()
    """Recent earlier ones that are longer than each page that has agreed since, and so may have met a limit."""


@dataclass(frozen=True)
class Rhythm:
    """The passes in which a source listed something new."""

    first: datetime
    last: datetime
    passes: int = 1


@dataclass(frozen=True, kw_only=True)
class SourceState:
    """Every id in `shown` is stored or in `waiting`. They share a file with the ETag, so a 304 cannot hide work."""

    changed_at: datetime = NEVER
    cache: ListingCache = field(default_factory=ListingCache, metadata={"alias": "bookmark"})
    shown: tuple[str, ...] = ()
    """The ids that it has listed. They outlive the seen index, for undated stories that stay listed for weeks."""
    longest: int = 0
    """The most stories that it has listed at once. `shown` keeps that many, in case a listing is served short."""
    old: tuple[str, ...] = ()
    """The undated ids that its first reading took for its archive. They are not stored."""
    landmarks: tuple[str, ...] = ()
    """The first and last ids of the listing before filtering. They show overlap, and which items are pinned."""
    sightings: dict[str, tuple[Sighting, ...]] = field(default_factory=dict)
    """The stories that it has listed at an address, by that address's id."""
    unread: tuple[Cursor, ...] = ()
    """Where a walk through the listing's pages was interrupted."""
    waiting: tuple[Waiting, ...] = ()
    revisits: tuple[Revisit, ...] = ()
    suspects: tuple[Suspect, ...] = ()
    rejected: tuple[str, ...] = ()
    """The gists of texts that several of its stories gave, and that are therefore no story."""
    lines: dict[str, int] = field(default_factory=dict)
    """In how many of its stories a line has appeared, by the line's digest."""
    tracked: dict[str, Tracked] = field(default_factory=dict)
    """By the listed id."""
    trust: Trust | None = None
    missed_since: datetime | None = None
    streak: FailureStreak | None = field(default=None, metadata={"alias": "trouble"})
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
    push_s: float | None = None
    """Its slowest checkpoint. The last push cannot be timed here, since it is what carries this record."""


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

    @property
    def archive_bytes_now(self) -> int:
        return self.archive_bytes + sum(run.archive_bytes for run in self.runs if run.started_at > self.counted_to)


@dataclass(frozen=True)
class Index:
    """The records in the first `size` bytes of one article or revision file."""

    size: int
    ids: dict[str, str]
    """Each id, with its mark."""
    hints: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For an id, the other addresses that are a reason to compare a page with it."""

    def update(self, other: "Index") -> None:
        self.ids.update(other.ids)
        self.hints.update(other.hints)
