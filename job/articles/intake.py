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
    rolled_over: bool = False
    old: int = 0
    """How many undated entries this reading took for the site's archive."""
    new: int = 0
    too_old: int = 0
    """How many entries appeared with a date for which they are skipped."""
    dates: frozenset[date] = frozenset()

    @property
    def kept(self) -> list[Entry]:
        """The entries that pass the source's filters."""
        return [entry for entry, verdict in self.verdicts if verdict is not Verdict.FILTERED]


def take_in(
    state: SourceState, listing: Listing | None, cache: ListingCache, source: Source, seen: Seen, now: datetime
) -> Intake:
    """Open the stories that are new or edited. Raises `SourceError` if the source's filters have never matched."""
    if listing is None:
        return Intake(replace(state, cache=cache))
    unedited = cache.fingerprint == state.cache.fingerprint
    items = identify(listing, state, source, seen, now)
    listing = replace(listing, entries=tuple(item.entry for item in items))
    verdicts = _judge(listing, state, source, now)
    listed = {entry.id for entry, verdict in verdicts if verdict is not Verdict.FILTERED}
    if not listed and not (unedited and state.shown):
        entries = listing.entries
        raise SourceError(
            Cause.EMPTY, f"the filters leave none of its {len(entries):,} links, such as {entries[0].url}"
        )
    undated = [entry.id for entry, verdict in verdicts if verdict is Verdict.NEW and not entry.published]
    old = dict.fromkeys(undated[MOST_UNDATED_AT_FIRST:] if source.max_age_days and not unedited else ())
    verdicts = [(entry, Verdict.OLD if entry.id in old else verdict) for entry, verdict in verdicts]
    new = [entry for entry, verdict in verdicts if verdict is Verdict.NEW]

    stories = upkeep.relisted(state.open, [item for item in items if item.entry.id in listed], source, seen, now)
    after = replace(state, cache=cache, open=(*stories, *(upkeep.opened(entry, source, now) for entry in new)))
    if new:
        after = _remember(after, [entry.id for entry in new], old, listed, _spare(listing))
    after = replace(after, sightings=remembered(after, items))
    too_old = _too_old(verdicts)
    if newly_too_old := set(too_old).difference(state.too_old):
        after = replace(after, too_old=tuple(dict.fromkeys((*too_old, *state.too_old)))[: 2 * TOO_OLD_AT_EACH_END])
    if source.pages > 1:
        rejected = (entry.id for entry, verdict in verdicts if verdict is Verdict.FILTERED)
        after = replace(after, filtered=tuple(dict.fromkeys((*rejected, *state.filtered)))[:MOST_FILTERED])
    rolled_over = False
    if listing.kind is not ListingKind.SITEMAP_INDEX:
        if new or listing.left_out or not state.landmarks:  # Otherwise a quiet pass could change the state.
            after = replace(after, landmarks=rollover.landmarks(listing.entries))
        same_listing = unedited and cache.url == state.cache.url
        rolled_over = same_listing and rollover.rolled_over(state, listing.entries, source.cutoff(now))
    return Intake(after, verdicts, rolled_over, len(old), len(new), len(newly_too_old), _dates(verdicts, now))


def _judge(listing: Listing, state: SourceState, source: Source, now: datetime) -> list[tuple[Entry, Verdict]]:
    known = {*state.shown, *(story.id for story in state.open), *(one.id for one in state.sightings)}
    old, oldest = set(state.old if source.max_age_days else ()), source.cutoff(now)

    def verdict(entry: Entry) -> Verdict:
        if entry.url in listing.left_out:
            return Verdict.FILTERED
        if entry.id in known:
            return Verdict.KNOWN
        if entry.published:
            return Verdict.TOO_OLD if entry.published < oldest else Verdict.NEW
        return Verdict.OLD if entry.id in old else Verdict.NEW

    return [(entry, verdict(entry)) for entry in listing.entries]


def _too_old(verdicts: Iterable[tuple[Entry, Verdict]]) -> list[str]:
    """Only a listing's ends are watched, since a sitemap may hold a site's whole archive."""
    ids = [entry.id for entry, verdict in verdicts if verdict is Verdict.TOO_OLD]
    return [*ids[:TOO_OLD_AT_EACH_END], *ids[-TOO_OLD_AT_EACH_END:]]


def _dates(verdicts: Iterable[tuple[Entry, Verdict]], now: datetime) -> frozenset[date]:
    """When the listed stories were published. A new one without a believable date is today's."""
    return frozenset(
        min(entry.published or now, now).date()
        for entry, verdict in verdicts
        if verdict is Verdict.NEW or (verdict is not Verdict.FILTERED and entry.published and entry.published <= now)
    )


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


def _spare(listing: Listing) -> int:
    if listing.kind is ListingKind.SITEMAP_INDEX:
        return SPARE_OF_INDEX
    is_dated_feed = listing.kind.is_feed and all(entry.published for entry in listing.entries)
    return SPARE_OF_DATED_FEED if is_dated_feed else SPARE
