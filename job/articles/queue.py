"""A source's waiting list: which stories are fetched first, and which are given up."""

from collections.abc import Container, Iterable, Sequence
from datetime import datetime, timedelta

from job.models import Entry, Source
from job.state import NEVER, Waiting

MOST_WAITING = 10_000
LONGEST_WAIT = timedelta(days=30)


def cutoff(source: Source, now: datetime) -> datetime:
    """Stories that were published before this are too old."""
    return now - timedelta(days=source.max_age_days) if source.max_age_days else NEVER


def still_waiting(waiting: Iterable[Waiting], stored: Container[str]) -> list[Waiting]:
    """Newest first, and those that have failed last. A date in the future does not jump the queue."""

    def rank(item: Waiting) -> tuple[int, datetime]:
        return -item.tries, min(item.entry.published or item.since, item.since)

    return sorted((item for item in waiting if item.entry.id not in stored), key=rank, reverse=True)


def to_give_up(waiting: Sequence[Waiting], now: datetime) -> list[tuple[Entry, str]]:
    """What falls off an ordered waiting list, each with its note."""
    expired = [item for item in waiting if now - item.since >= LONGEST_WAIT]
    overflow = [item for item in waiting if now - item.since < LONGEST_WAIT][MOST_WAITING:]
    return [
        *((i.entry, f"given up after {LONGEST_WAIT.days} days: {i.error or 'never reached'}") for i in expired),
        *((i.entry, f"given up: more than {MOST_WAITING:,} articles were waiting") for i in overflow),
    ]
