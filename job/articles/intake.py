"""What a source's listing adds to its state: which stories are new, and whether some were missed."""

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import Enum

from job.articles import upkeep
from job.errors import Cause, SourceError
from job.identity.by_listing import identify
from job.identity.sightings import Seen, remembered
from job.listings import rollover
from job.models import Entry, Listing, ListingKind, Source
from job.state import MOST_UNDATED_AT_FIRST, ListingCache, SourceState

# How many ids are remembered beyond the longest listing, in case their stories come back.
SPARE = 5_000
SPARE_OF_DATED_FEED = 200  # What comes back later than that is too old by its date.
SPARE_OF_INDEX = 20_000  # Each pass sees only the sitemaps that changed.
MOST_FILTERED = 1_000
TOO_OLD_AT_EACH_END = 500


class Verdict(Enum):
    NEW = "is new"
    KNOWN = "is skipped: this source has listed it before"
    FILTERED = "is skipped: `include` or `exclude` leaves it out"
    TOO_OLD = "is skipped: it is older than JOB_MAX_AGE_DAYS"
    OLD = "is skipped: it has no date, and the first reading took it for part of the site's archive"


@dataclass(frozen=True)
class Intake:
    state: SourceState
    verdicts: Sequence[tuple[Entry, Verdict]] = ()
    kept: Sequence[Entry] = ()
    """The entries that pass the source's filters."""
    rolled_over: bool = False
    old: int = 0
    """How many undated entries this reading took for the site's archive."""
    new: int = 0
    too_old: int = 0
    """How many entries appeared with a date for which they are skipped."""
    dates: frozenset[date] = frozenset()


def take_in(
    state: SourceState, listing: Listing | None, cache: ListingCache, source: Source, seen: Seen, now: datetime
) -> Intake:
    """Open the stories that are new or edited. Raises `SourceError` if the source's filters have never matched."""
    if listing is None:
        return Intake(replace(state, cache=cache))
    unedited, oldest = cache.fingerprint == state.cache.fingerprint, source.cutoff(now)
    entries, items = identify(listing, state, source, seen, now)
    kept = [entry for entry in entries if entry.url not in listing.left_out]
    filtered = [entry for entry in entries if entry.url in listing.left_out]
    if not kept and not (unedited and state.shown):
        raise SourceError(
            Cause.EMPTY, f"the filters leave none of its {len(entries):,} links, such as {entries[0].url}"
        )
    known = {*state.shown, *(story.id for story in state.open), *(one.id for one in state.sightings)}
    unknown = [entry for entry in kept if entry.id not in known]
    too_old = [entry for entry in unknown if entry.published and entry.published < oldest]
    archive = set(state.old if source.max_age_days else ())
    undated = [entry.id for entry in unknown if not entry.published and entry.id not in archive]
    old = undated[MOST_UNDATED_AT_FIRST:] if source.max_age_days and not unedited else []
    archive.update(old)
    new = [entry for entry in unknown if (entry.published >= oldest if entry.published else entry.id not in archive)]

    wanted = [item for item in items if item.entry.url not in listing.left_out]
    stories = upkeep.relisted(state.open, wanted, source, seen, now)
    after = replace(state, cache=cache, open=(*stories, *(upkeep.opened(entry, source, now) for entry in new)))
    if new:
        listed, spare = {entry.id for entry in kept}, _spare(listing.kind, entries)
        after = _remember(after, [entry.id for entry in new], old, listed, spare)
    after = replace(after, sightings=remembered(after, items))
    # Only a listing's ends are watched, since a sitemap may hold a site's whole archive.
    ends = [entry.id for entry in (*too_old[:TOO_OLD_AT_EACH_END], *too_old[-TOO_OLD_AT_EACH_END:])]
    if newly_too_old := set(ends).difference(state.too_old):
        after = replace(after, too_old=_first_of(ends, state.too_old, 2 * TOO_OLD_AT_EACH_END))
    if source.pages > 1:
        after = replace(after, filtered=_first_of([entry.id for entry in filtered], state.filtered, MOST_FILTERED))
    rolled_over = False
    if listing.kind is not ListingKind.SITEMAP_INDEX:
        if new or listing.left_out or not state.landmarks:  # Otherwise a quiet pass could change the state.
            after = replace(after, landmarks=rollover.landmarks(entries))
        same_listing = unedited and cache.url == state.cache.url
        rolled_over = same_listing and rollover.rolled_over(state, entries, oldest)
    groups = {
        Verdict.NEW: new,
        Verdict.KNOWN: [entry for entry in kept if entry.id in known],
        Verdict.FILTERED: filtered,
        Verdict.TOO_OLD: too_old,
        Verdict.OLD: [entry for entry in unknown if not entry.published and entry.id in archive],
    }
    verdicts = [(entry, verdict) for verdict, group in groups.items() for entry in group]
    return Intake(after, verdicts, kept, rolled_over, len(old), len(new), len(newly_too_old), _dates(kept, new, now))


def _first_of(ids: Iterable[str], earlier: Iterable[str], most: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*ids, *earlier)))[:most]


def _dates(kept: Iterable[Entry], new: Iterable[Entry], now: datetime) -> frozenset[date]:
    """When the listed stories were published. A new one without a believable date is today's."""
    past = {entry.published.date() for entry in kept if entry.published and entry.published <= now}
    return frozenset(past.union(min(entry.published or now, now).date() for entry in new))


def _remember(
    state: SourceState, new: Sequence[str], old: Collection[str], listed: set[str], spare: int
) -> SourceState:
    longest, taken = max(state.longest, len(listed)), set(new)
    archive = [story for story in (*state.old, *old) if story not in taken]
    return replace(
        state,
        longest=longest,
        shown=_latest((*state.shown, *new), listed, longest + spare),
        old=_latest(archive, listed, longest + spare) if old else tuple(archive),
    )


def _latest(ids: Iterable[str], listed: Container[str], most: int) -> tuple[str, ...]:
    """Drops those unlisted for longest. The sort is stable, so an id moves only when it leaves or returns."""
    return tuple(sorted(ids, key=lambda story: story in listed)[-most:])


def _spare(kind: ListingKind, entries: Iterable[Entry]) -> int:
    if kind is ListingKind.SITEMAP_INDEX:
        return SPARE_OF_INDEX
    return SPARE_OF_DATED_FEED if kind.is_feed and all(entry.published for entry in entries) else SPARE
