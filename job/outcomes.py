"""What a run reports: how each source fared, and the run as a whole."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal

from job.faults import Cause, Fatal, Fault
from job.models import Source
from job.state import History, Trouble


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
    has_published: bool = False
    """It listed an article in some earlier pass."""
    fault: Fault | None = None
    """Why the listing could not be read."""
    setback: Fault | None = None
    """The last reason for which something was left for later."""
    found: int = 0
    new_articles: int = 0
    without_text: int = 0
    with_note: int = 0
    waiting: int = 0
    given_up: int = 0
    note: str | None = None
    """The last note among this pass's articles."""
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
    def fetched(self) -> int:
        return self.new_articles - self.given_up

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
    """From the first source's opening to the last one's close."""
    stopped_by: Literal["budget", "signal"] | None = None
    outcomes: list[Outcome] = field(default_factory=list)
    headlines: list[Headline] = field(default_factory=list)
    watched: int = 0
    """New articles that mention a watched word."""
    history: History = field(default_factory=History)
    """As it was before this run."""
    archive_bytes: int = 0
    """What this run added."""
    catching_up: bool = False
    articles_dir: str = ""
    unpushed: bool = False
    warnings: list[str] = field(default_factory=list)
    errors: list[Fatal] = field(default_factory=list)

    @property
    def new_articles(self) -> int:
        return sum(outcome.new_articles for outcome in self.outcomes)

    @property
    def long_gap(self) -> timedelta | None:
        """The time since the last run, if at least two scheduled runs, and half a day, have gone by."""
        if not self.history.runs or not self.terms.runs_per_day:
            return None
        gap = self.started_at - self.history.runs[-1].started_at
        return gap if gap > timedelta(hours=max(12, 3 * 24 / self.terms.runs_per_day)) else None

    @property
    def too_many_failed(self) -> bool:
        reached = [outcome for outcome in self.outcomes if outcome.reached]
        return sum(outcome.unhealthy for outcome in reached) > self.terms.max_failed_share * len(reached)

    @property
    def exit_code(self) -> int:
        if self.errors:
            return self.errors[0].exit_code
        return int(self.too_many_failed or any(outcome.alert for outcome in self.outcomes))
