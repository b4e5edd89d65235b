"""What a source's listing adds to its state: which stories are new, and whether some were missed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum

from job.errors import Cause, SourceError
from job.models import Entry, Listing, ListingKind, Source
from job.rules.queue import cutoff
from job.state import ListingCache, Rhythm, SourceState, Waiting

# How many stories are remembered after they have left the listing, in case they come back.
KEEP_UNLISTED = 200
KEEP_UNLISTED_OF_INDEX = 20_000  # Each pass sees only the sitemaps that changed.


class Verdict(Enum):
    NEW = "is new"
    KNOWN = "is skipped: this source has listed it before"
    FILTERED = "is skipped: `include` or `exclude` leaves it out"
    TOO_OLD = "is skipped: it is older than JOB_MAX_AGE_DAYS"


@dataclass(frozen=True)
class Intake:
    state: SourceState
    verdicts: Sequence[tuple[Entry, Verdict]] = ()
    rolled_over: bool = False
    old: int = 0
    shared_text: int = 0

    @property
    def kept(self) -> list[Entry]:
        """The entries that pass the source's filters."""
        return [entry for entry, verdict in self.verdicts if verdict is not Verdict.FILTERED]


def take_in(state: SourceState, listing: Listing | None, cache: ListingCache, source: Source, now: datetime) -> Intake:
    """Put the new stories on the waiting list. Raises `SourceError` if the source's filters have never matched."""
    if listing is None:
        return Intake(replace(state, cache=cache))
    known = {*state.shown, *(item.entry.id for item in state.waiting)}
    intake = Intake(state, [(entry, _verdict(entry, known, source, now)) for entry in listing.entries])
    unedited = cache.fingerprint == state.cache.fingerprint
    if not intake.kept and not (unedited and state.shown):
        entries = listing.entries
        raise SourceError(
            Cause.EMPTY, f"the filters leave none of its {len(entries):,} links, such as {entries[0].url}"
        )
    if listing.kind is ListingKind.SITEMAP_INDEX:
        return replace(intake, state=replace(_enqueue(intake, source, now, KEEP_UNLISTED_OF_INDEX), cache=cache))
    same_listing = unedited and cache.url == state.cache.url
    return replace(
        intake,
        state=replace(_enqueue(intake, source, now, KEEP_UNLISTED), cache=cache, landmarks=_landmarks(listing, source)),
        rolled_over=same_listing and _rolled_over(state, listing.entries, cutoff(source, now)),
    )


def _verdict(entry: Entry, known: set[str], source: Source, now: datetime) -> Verdict:
    included = not source.include or any(re.search(pattern, entry.url) for pattern in source.include)
    if not included or any(re.search(pattern, entry.url) for pattern in source.exclude):
        return Verdict.FILTERED
    if entry.id in known:
        return Verdict.KNOWN
    return Verdict.TOO_OLD if entry.published and entry.published < cutoff(source, now) else Verdict.NEW


def _enqueue(intake: Intake, source: Source, now: datetime, keep_unlisted: int) -> SourceState:
    state, new = intake.state, [entry for entry, verdict in intake.verdicts if verdict is Verdict.NEW]
    if not new:
        return state
    listed = {entry.id for entry in intake.kept}
    forgotten = set([story for story in state.shown if story not in listed][:-keep_unlisted])
    return replace(
        state,
        shown=(*(story for story in state.shown if story not in forgotten), *(entry.id for entry in new)),
        waiting=(*state.waiting, *(Waiting(e if source.feed_text else replace(e, text=None), now) for e in new)),
        rhythm=Rhythm(state.rhythm.first, now, state.rhythm.passes + 1) if state.rhythm else Rhythm(now, now),
    )


def _rolled_over(state: SourceState, entries: Sequence[Entry], oldest: datetime) -> bool:
    """Whether nothing is left of the last listing, so that stories may have come and gone unseen."""
    known = {*state.shown, *state.landmarks}
    return (
        bool(known)
        and len(entries) > 1
        and all(e.id not in known and (e.published or oldest) >= oldest for e in entries)
    )


def _landmarks(listing: Listing, source: Source) -> tuple[str, ...]:
    ends = (*listing.entries[:3], *listing.entries[-3:]) if source.include or source.exclude else ()
    return tuple(sorted({entry.id for entry in ends}))
