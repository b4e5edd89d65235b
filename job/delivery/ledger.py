"""What each address of a digest has been sent, and so what it is owed. It is stored in `state/digests/`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from job.archive.cursor import Cursor
from job.models import NEVER
from job.news.likeness import Features

FIRST_COVERS = timedelta(hours=24)
LONGEST_CLAIM = timedelta(seconds=60)


@dataclass(frozen=True, kw_only=True)
class Progress:
    cursor: Cursor = field(default_factory=Cursor)
    sent_at: datetime = NEVER
    since: datetime | None = None
    """Where the first digest begins. It is fixed at the first try, so that a failure loses nothing."""
    day: date
    """The last day whose timed digest has been dealt with."""
    told: tuple[tuple[Features, ...], ...] = ()
    """The stories of the last digest."""


@dataclass(frozen=True)
class Ledger:
    addresses: dict[str, Progress] = field(default_factory=dict)
    """By a hash of each. They differ only after a failure."""
    claimed_at: datetime = NEVER
    """When a run began to send. It keeps others from sending the same, but runs out in case that one is killed."""

    def is_claimed(self, now: datetime) -> bool:
        return abs(now - self.claimed_at) < LONGEST_CLAIM


def for_addresses(stored: Mapping[str, Progress], keys: Sequence[str], today: date) -> dict[str, Progress]:
    """A new address may be a corrected one, so it takes over from whichever has gone. Otherwise it joins the rest."""
    gone = sorted((stored[key] for key in stored if key not in keys), key=lambda progress: progress.sent_at)
    ahead = max(stored.values(), key=lambda progress: progress.sent_at, default=Progress(day=today - timedelta(1)))
    return {key: stored.get(key) or (gone[0] if gone else ahead) for key in keys}


def day_due(at: time, local_now: datetime) -> date:
    """The last day on which this time has come. A digest for 23:00 is still owed at 01:00."""
    return local_now.date() - timedelta(days=local_now.time() < at)
