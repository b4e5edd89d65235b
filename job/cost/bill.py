"""What a run costs, and what a month of them will."""

import math
from dataclasses import dataclass
from statistics import fmean

from job.cost import cap
from job.outcomes import Run
from job.state import PastRun

RECENT_RUNS = 14
ADVISED_BYTES = 10**9  # GitHub's advice for a repository.
SLIM_USD_PER_MINUTE = 0.002
SLIM_LONGEST_RUN_S = 600  # Of its 15 minutes, the rest is for stopping a hung pass and uploading its results.


def billed_minutes(seconds: float) -> int:
    return max(1, math.ceil(seconds / 60))


def cost_usd(run: Run) -> float:
    return 0 if run.public else round(billed_minutes(run.wall_s) * run.settings.usd_per_minute, 6)


def dollars(amount: float) -> str:
    """A run costs a few cents, so small amounts keep their tenths of a cent."""
    return f"${amount:.3f}".removesuffix("0") if amount < 0.1 else f"${amount:,.2f}"


def past_run(run: Run) -> PastRun:
    unusual = run.catching_up or run.refetching or run.errors or run.settings.only or run.stopped_by == "signal"
    return PastRun(
        run_id=run.id,
        started_at=run.started_at.replace(microsecond=0),
        shard=run.settings.shard,
        wall_s=round(run.wall_s, 1),
        billed_minutes=billed_minutes(run.wall_s),
        cost_usd=cost_usd(run),
        new_articles=run.new_articles,
        archive_bytes=run.archive_bytes,
        typical=not unusual,
        push_s=run.push_s and round(run.push_s, 1),
    )


def recent_runs(run: Run, shard: str) -> list[PastRun]:
    return [past for past in (*run.history.runs, past_run(run)) if past.shard == shard][-RECENT_RUNS:]


@dataclass(frozen=True)
class Outlook:
    """The next 30 days, if runs go on as the recent usual ones went. All shards count."""

    minutes: int
    usd: float
    archive_bytes_per_day: float
    settled: bool
    """Whether there has been a typical run. Until then, the estimate is based on this one."""


def outlook(run: Run) -> Outlook:
    total, this = run.settings.shard_total, past_run(run)
    shards = [[past for past in recent_runs(run, f"{n}/{total}") if past.typical] for n in range(1, total + 1)]
    stand_in = next(filter(None, shards), [this])
    per_day = run.settings.runs_per_day
    minutes = round(cap.DAYS * per_day * sum(fmean(p.billed_minutes for p in runs or stand_in) for runs in shards))
    if monthly_usd := cap.applies(run):
        minutes = min(minutes, round(max(monthly_usd / run.settings.usd_per_minute, cap.DAYS * per_day * total)))
    return Outlook(
        minutes=minutes,
        usd=0 if run.public else minutes * run.settings.usd_per_minute,
        archive_bytes_per_day=per_day * sum(fmean(p.archive_bytes for p in runs or stand_in) for runs in shards),
        settled=any(shards),
    )


def archive_bytes(run: Run) -> int:
    return run.history.archive_bytes_now + run.archive_bytes


def spares_the_branch(run: Run) -> bool:
    return run.settings.archive == "releases" and not run.archive_bytes


def days_until_archive_is_large(run: Run) -> float | None:
    if spares_the_branch(run):
        return None
    ahead, left = outlook(run), ADVISED_BYTES - archive_bytes(run)
    if left <= 0:
        return 0
    return left / ahead.archive_bytes_per_day if ahead.settled and ahead.archive_bytes_per_day else None
