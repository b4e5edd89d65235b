"""Which listed stories are new, which are fetched first, and which are given up."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from job.faults import Cause, Fault
from job.models import Entry, Source
from job.state import NEVER, Rhythm, SourceState, Waiting

MOST_WAITING = 500
LONGEST_WAIT = timedelta(days=7)


def filtered(entries: Sequence[Entry], source: Source, *, matched_before: bool) -> list[Entry]:
    """Raises `Fault` if the filters leave nothing and never have: then they are more likely wrong than unlucky."""

    def matches(entry: Entry, patterns: tuple[str, ...]) -> bool:
        return any(re.search(pattern, entry.url) for pattern in patterns)

    kept = [e for e in entries if (not source.include or matches(e, source.include)) and not matches(e, source.exclude)]
    if not kept and not matched_before:
        raise Fault(Cause.EMPTY, f"the filters leave none of its {len(entries):,} links, such as {entries[0].url}")
    return kept


def cutoff(source: Source, now: datetime) -> datetime:
    return now - timedelta(days=source.max_age_days) if source.max_age_days else NEVER


def is_recent(entry: Entry, source: Source, now: datetime) -> bool:
    return entry.published is None or entry.published >= cutoff(source, now)


def take_in(
    state: SourceState, listed: Sequence[Entry], source: Source, now: datetime, *, keep_unlisted: int
) -> SourceState:
    """Put what the source has not shown before on its waiting list.

    `shown` outlives the indexes, for undated stories that stay listed for weeks. It also keeps the last
    `keep_unlisted` that are listed no longer, since they may come back.
    """
    known = {*state.shown, *(item.entry.id for item in state.waiting)}
    new = [entry for entry in listed if entry.id not in known and is_recent(entry, source, now)]
    if not new:
        return state
    listed_ids = {entry.id for entry in listed}
    forgotten = set([story for story in state.shown if story not in listed_ids][:-keep_unlisted])
    rhythm = state.rhythm
    return replace(
        state,
        shown=(*(story for story in state.shown if story not in forgotten), *(entry.id for entry in new)),
        waiting=(*state.waiting, *(Waiting(e if source.feed_text else replace(e, text=None), now) for e in new)),
        rhythm=Rhythm(rhythm.first, now, rhythm.passes + 1) if rhythm else Rhythm(now, now),
    )


def rolled_over(state: SourceState, listed: Sequence[Entry], source: Source, now: datetime) -> bool:
    """Whether nothing is left of what the listing showed last time, so that stories may have come and gone unseen."""
    known = {*state.shown, *state.landmarks}
    return bool(known) and len(listed) > 1 and all(e.id not in known and is_recent(e, source, now) for e in listed)


def landmarks(listed: Sequence[Entry], source: Source) -> tuple[str, ...]:
    """The ends of a filtered listing, since `shown` has only what passed the filters."""
    return (
        tuple(sorted({entry.id for entry in (*listed[:3], *listed[-3:])})) if source.include or source.exclude else ()
    )


def still_waiting(waiting: Iterable[Waiting], stored: Container[str]) -> list[Waiting]:
    """Newest first, but after all others those that failed before. A date in the future jumps no queue."""

    def rank(item: Waiting) -> tuple[int, datetime]:
        return -item.tries, min(item.entry.published or item.since, item.since)

    return sorted((item for item in waiting if item.entry.id not in stored), key=rank, reverse=True)


def to_give_up(waiting: Sequence[Waiting], now: datetime) -> list[tuple[Entry, str]]:
    """What falls off an ordered waiting list, each with its note."""
    expired = [item for item in waiting if now - item.since >= LONGEST_WAIT]
    overflow = [item for item in waiting if now - item.since < LONGEST_WAIT][MOST_WAITING:]
    return [
        *((i.entry, f"given up after {LONGEST_WAIT.days} days: {i.error or 'never reached'}") for i in expired),
        *((i.entry, f"given up: more than {MOST_WAITING} articles were waiting") for i in overflow),
    ]
