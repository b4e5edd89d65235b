"""What one pass remembers for the next. These are written to `state/`, and every later version must read them:
a new field needs a default, and any other change a new format version and a migration."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from job.models import Entry

NEVER = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Waiting:
    entry: Entry
    since: datetime
    tries: int = 0
    error: str | None = None
    maybe_cut: bool = False


@dataclass(frozen=True, kw_only=True)
class ListingCache:
    """How a source's listing was last read, so that the next pass can ask only for what changed."""

    fingerprint: str = ""
    url: str | None = None
    """The feed or sitemap that was discovered."""
    moved_to: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    digest: str = ""
    """A digest of the entries that came with the ETag and the date."""
    sitemaps: dict[str, datetime] = field(default_factory=dict)
    read_in_full_at: datetime = NEVER


@dataclass(frozen=True, kw_only=True)
class FailureStreak:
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
    """Every id in `shown` is stored or in `waiting`. They share a file with the ETag, so a 304 cannot hide work."""

    changed_at: datetime = NEVER
    cache: ListingCache = field(default_factory=ListingCache, metadata={"alias": "bookmark"})
    shown: tuple[str, ...] = ()
    """The ids that it has listed. They outlive the seen index, for undated stories that stay listed for weeks."""
    landmarks: tuple[str, ...] = ()
    """The first and last ids of the listing before filtering. `shown` lacks filtered ids, so these show overlap."""
    waiting: tuple[Waiting, ...] = ()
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
    """The stories in the first `size` bytes of one article file: each id, with a mark of its title and opening."""

    size: int
    ids: dict[str, str]
