"""`JOB_MONTHLY_USD`: how many minutes a run may take, so that no 30 days cost more than the cap.

It goes by the recorded runs alone, so it has no counter to drift.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from datetime import timedelta

from job.outcomes import Run
from job.state import PastRun

DAY = timedelta(days=1)
DAYS = 30
UNSEEN_S = 6  # GitHub also bills the job's set-up before our first step, and the post steps after our last.


class Ledger:
    """One shard's last 30 days. Shards run side by side, so each keeps to its own equal part of the cap."""

    def __init__(self, run: Run) -> None:
        self.now, self.usd_per_minute = run.started_at, run.settings.usd_per_minute
        self.shards = run.settings.shard_total
        recent = [past for past in run.history.runs if self.now - past.started_at < DAYS * DAY]
        self.own = [past for past in recent if past.shard == run.settings.shard]
        # Today's shards split the cost of the runs from before their number changed.
        self.inherited = [past for past in recent if not past.shard.endswith(f"/{self.shards}")]
        days = (self.now - min((past.started_at for past in self.own), default=self.now)) / DAY
        # The schedule may be busier than the setting says. Less than a day of runs does not show that.
        self.runs_per_day = max(run.settings.runs_per_day, len(self.own) // days if days >= 1 else 0)
        self.runs_per_month = max(1, math.ceil(DAYS * self.runs_per_day))

    def affordable_minutes(self, monthly_usd: float) -> int:
        """The even share, plus what recorded runs left of theirs. It is below 1 if the cap cannot hold."""
        cap = monthly_usd / self.shards
        share = cap / self.runs_per_month
        unused = max(0, sum(share - _charge(past) for past in self.own))
        usd = min(share + unused, cap - max(self._commitments()))
        return math.floor(round(usd / self.usd_per_minute, 6))

    def enough_usd(self, minutes: int) -> float:
        """The least cap, in whole cents, that gives this run and the usual later ones so many minutes."""
        steady = minutes * self.usd_per_minute * self.runs_per_month
        least = math.ceil(round(100 * self.shards * steady, 6))
        cents = range(least, least + math.ceil(100 * self.shards * max(self._commitments())))
        return (least + bisect_left(cents, minutes, key=lambda cap: self.affordable_minutes(cap / 100))) / 100

    def _commitments(self) -> Iterator[float]:
        """For each 30 days that this run falls in: what is spent, and a minute for each run that is still to come."""
        yield (self.runs_per_month - 1) * self.usd_per_minute
        spent, runs = 0.0, 1
        charges = [(past.started_at, _charge(past), 1) for past in self.own]
        charges += [(past.started_at, _charge(past) / self.shards, 0) for past in self.inherited]
        for start, usd, counts in sorted(charges, reverse=True):
            spent, runs = spent + usd, runs + counts
            # Manual runs do not thin out the schedule, and late runs may still come.
            by_time = math.ceil(round((DAYS - (self.now - start) / DAY) * self.runs_per_day, 6)) - 1
            yield spent + max(by_time, self.runs_per_month - runs, 0) * self.usd_per_minute


def applies(run: Run) -> float | None:
    """The cap, unless minutes are free."""
    return None if run.public or not run.settings.usd_per_minute else run.settings.monthly_usd


def budget_s(run: Run) -> float | None:
    """The time that the cap leaves this run, if that is less than `JOB_TIME_BUDGET_S`."""
    if not (cap := applies(run)):
        return None
    seconds = 60 * max(1, Ledger(run).affordable_minutes(cap)) - UNSEEN_S
    return seconds if seconds < run.settings.time_budget_s else None


def _charge(past: PastRun) -> float:
    """A run is recorded before its last push and its post steps, which may have begun another minute."""
    minutes = math.ceil((past.wall_s + (past.push_s or 0) + UNSEEN_S) / 60)
    return past.cost_usd * max(1, minutes / max(1, past.billed_minutes))
