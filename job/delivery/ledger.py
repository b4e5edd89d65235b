"""What each address of a digest has been sent, and so what it is owed. It is stored in `state/digests/`."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta

from job.archive.cursor import Cursor
from job.models import NEVER
from job.news.continuing import Stories

FIRST_COVERS = timedelta(hours=24)
LONGEST_CLAIM = timedelta(seconds=60)
MOST_FORMER = 3


@dataclass(frozen=True, kw_only=True)
class Progress:
    cursor: Cursor = field(default_factory=Cursor)
    served_at: datetime = NEVER
    """When it last got a digest, or was owed nothing."""
    first_since: datetime | None = None
    """Where its first digest begins. That is fixed at the first try, so that a failure loses nothing."""
    day_served: date
    """The last day for which `JOB_DIGEST_AT` has been dealt with."""
    last_stories: Stories = ()

    def begun(self, now: datetime) -> "Progress":
        is_first_try = self.served_at == NEVER and not self.first_since
        return replace(self, first_since=now - FIRST_COVERS) if is_first_try else self


@dataclass(frozen=True)
class Ledger:
    addresses: dict[str, Progress] = field(default_factory=dict)
    """By a hash of each, and of the filters. They differ only after a failure."""
    former: dict[str, Progress] = field(default_factory=dict)
    """So that a trial with another address or filter takes nothing from the usual digest. The latest is last."""
    claimed_at: datetime = NEVER
    """While a run sends, it renews this, and others wait. It lapses in case that run is killed."""

    def is_claimed(self, now: datetime) -> bool:
        return abs(now - self.claimed_at) < LONGEST_CLAIM

    def for_addresses(self, keys: Collection[str], today: date) -> "Ledger":
        """A new address may be a corrected one, so it begins where one that has gone stopped, or else with the rest."""
        gone = {key: progress for key, progress in self.addresses.items() if key not in keys}
        none = Progress(day_served=today - timedelta(days=1))
        ahead = max(self.addresses.values(), key=lambda one: one.served_at, default=none)
        start, known = min(gone.values(), key=lambda one: one.served_at, default=ahead), self.former | self.addresses
        former = [(key, progress) for key, progress in self.former.items() if key not in keys][-MOST_FORMER:]
        return Ledger({key: known.get(key, start) for key in keys}, dict(former) | gone)


def day_due(at: time, local_now: datetime) -> date:
    """The last day on which this time has come. A digest for 23:00 is still owed at 01:00."""
    return local_now.date() - timedelta(days=local_now.time() < at)
