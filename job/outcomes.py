"""What a run reports: how each source fared, and the run as a whole."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Literal

from job.config.settings import Settings
from job.errors import Cause, FatalError, InternalError, Notice, SourceError
from job.models import Source
from job.news.events import News
from job.state import Concern, FailureStreak, History, SourceHistory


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
    **dict.fromkeys(
        (Cause.RATE_LIMITED, Cause.REFUSED, Cause.ROBOTS, Cause.WALL, Cause.PAYWALL, Cause.PRIVATE), Status.BLOCKED
    ),
}


@dataclass(frozen=True)
class Load:
    """What one source asked of one host."""

    requests: int = 0
    response_s: float = 0
    pause_s: float = 0

    def __add__(self, other: "Load") -> "Load":
        return Load(self.requests + other.requests, self.response_s + other.response_s, self.pause_s + other.pause_s)


@dataclass(frozen=True)
class ListingReport:
    read: bool = False
    found: int = 0
    moved_to: str | None = None
    rolled_over: bool = False
    has_more_pages: bool = False
    old: int = 0
    """Undated stories that a first reading took for the site's archive."""
    new: int = 0
    too_old: int = 0
    """Stories that it showed for the first time, with dates for which they are skipped."""
    dates: frozenset[date] = frozenset()
    """The days on which its stories were published."""
    fingerprint: str = ""


@dataclass(kw_only=True)
class Tally:
    """What a source stored in this pass."""

    fetched: int = 0
    without_text: int = 0
    with_note: int = 0
    last_note: str | None = None
    given_up: int = 0
    revised: int = 0
    unmended: int = 0
    """Stored stories whose page was fetched again in vain."""
    error_pages: int = 0
    """Stories that gave a text which several others gave too."""
    text_lengths: list[int] = field(default_factory=list)
    """Of the new stories' texts, and of those that a retry got. One behind a paywall does not count."""


@dataclass(frozen=True, kw_only=True)
class Health:
    """How a source has been doing over many passes."""

    streak: FailureStreak | None = None
    backing_off: bool = False
    alert: bool = False
    missed_since: datetime | None = None
    history: SourceHistory = field(default_factory=SourceHistory)
    overdue: tuple[Concern, ...] = ()
    """The concerns that have now lasted long enough to turn this run red."""

    @property
    def failed_passes(self) -> int:
        return self.streak.passes if self.streak else 0


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How a source fared in this pass."""

    source: Source
    listing: ListingReport = field(default_factory=ListingReport)
    error: SourceError | None = None
    """Why the listing could not be read."""
    partial_error: SourceError | None = None
    """The last reason for which something was left for later."""
    tally: Tally = field(default_factory=Tally)
    waiting: int = 0
    due_again: int = 0
    """Stored stories that a later pass will fetch again."""
    loads: Mapping[str, Load] = field(default_factory=dict)
    has_given_stories: bool = False
    health: Health = field(default_factory=Health)

    @property
    def status(self) -> Status:
        if self.error:
            return _STATUS_BY_CAUSE.get(self.error.cause, Status.FAILED)
        if not self.listing.read:
            return Status.SKIPPED
        ran_out_of_time = self.partial_error and self.partial_error.cause is Cause.OUT_OF_TIME
        if ran_out_of_time and self.waiting and not self.new_articles:
            return Status.TIMEOUT
        if self.own_parser_failed and self.waiting and not self.new_articles:
            return Status.FAILED
        if self.waiting or self.tally.given_up or self.partial_error:
            return Status.PARTIAL
        return Status.OK if self.new_articles else Status.UNCHANGED

    @property
    def own_parser_failed(self) -> bool:
        """On some of the source's stories, though its listing was read."""
        return not self.error and bool(self.partial_error and self.partial_error.cause is Cause.PARSER)

    @property
    def reached(self) -> bool:
        return self.health.backing_off or self.status is not Status.SKIPPED

    @property
    def unhealthy(self) -> bool:
        return self.reached and not self.status.healthy

    @property
    def tried(self) -> bool:
        return self.reached and not self.health.backing_off

    @property
    def any_error(self) -> SourceError | None:
        return self.error or self.partial_error

    @property
    def message(self) -> str | None:
        if self.health.backing_off and self.health.streak:
            return f"backing off after: {self.health.streak.error}"
        return self.any_error.message if self.any_error else None

    @property
    def new_articles(self) -> int:
        return self.tally.fetched + self.tally.given_up

    @property
    def requests(self) -> int:
        return sum(load.requests for load in self.loads.values())

    @property
    def seconds(self) -> float:
        """Its own requests and pauses, without the time queued behind others."""
        return sum(load.response_s + load.pause_s for load in self.loads.values())


@dataclass(kw_only=True)
class Run:
    """All that the summary knows. Each stage of the run fills in its part."""

    id: str
    started_at: datetime
    settings: Settings
    shown_settings: dict[str, str] = field(default_factory=dict)
    public: bool = False
    wall_s: float = 0
    crawl_s: float = 0
    push_s: float | None = None
    """The slowest checkpoint."""
    cpu_s: float = 0
    cores: int = 1
    on_actions: bool = False
    hosted: bool = False
    """Whether it ran on one of GitHub's own runners."""
    stopped_by: Literal["budget", "signal"] | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    orphans: int = 0
    """Stories that were given up because their source has left the list."""
    news: News = field(default_factory=News)
    history: History = field(default_factory=History)
    """As it was before this run."""
    archive_bytes: int = 0
    """What this run added."""
    catching_up: bool = False
    refetching: bool = False
    articles_dir: str = ""
    started_branch: bool = False
    has_run_before: bool = False
    """Whether its workflow is known to have run before."""
    unpushed: bool = False
    digests_sent: list[str] = field(default_factory=list)
    """A sentence for each."""
    warnings: list[Notice] = field(default_factory=list)
    errors: list[FatalError] = field(default_factory=list)

    @contextmanager
    def collecting_errors(self) -> Iterator[None]:
        """Keep an error for the report, instead of raising it. A full disk that fails every stage is kept once."""
        try:
            yield
        except FatalError as error:
            self.errors += [] if str(error) in map(str, self.errors) else [error]
        except Exception as error:
            logging.getLogger(__name__).exception("The pass failed")
            self.errors.append(InternalError(error))

    @property
    def new_articles(self) -> int:
        return self.orphans + sum(outcome.new_articles for outcome in self.outcomes)

    @property
    def revised_articles(self) -> int:
        return sum(outcome.tally.revised for outcome in self.outcomes)

    @property
    def priced(self) -> bool:
        """Whether the summary speaks of money. Away from Actions, minutes are free unless the user says otherwise."""
        return self.on_actions or bool(self.settings.monthly_usd) or "usd_per_minute" in self.settings.model_fields_set

    @property
    def long_gap(self) -> timedelta | None:
        """The time since the last run, if at least two scheduled runs, and half a day, have gone by."""
        if not self.history.runs or not self.settings.runs_per_day:
            return None
        gap = self.started_at - self.history.runs[-1].started_at
        return gap if gap > timedelta(hours=max(12, 3 * 24 / self.settings.runs_per_day)) else None

    @property
    def too_many_failed(self) -> bool:
        reached = [outcome for outcome in self.outcomes if outcome.reached]
        return sum(outcome.unhealthy for outcome in reached) > self.settings.max_failed_share * len(reached)

    @property
    def exit_code(self) -> int:
        if self.errors:
            return self.errors[0].exit_code
        return int(self.too_many_failed or any(o.health.alert or o.health.overdue for o in self.outcomes))
