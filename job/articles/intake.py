"""Which stories a source has open: what its listing opens, and what is closed without a page."""

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum

from job import identity
from job.articles import schedule
from job.errors import Cause, SourceError
from job.identity import Item, Seen
from job.listings import rollover
from job.models import Entry, Listing, ListingKind, Page, Reason, Source
from job.state import MOST_UNDATED_AT_FIRST, ListingCache, OpenStory, Rhythm, SourceState
from job.text import hashed

MOST_UNLISTED_TRACKED = 200
MOST_SUSPECTS = 20
# How many ids are remembered beyond the longest listing, in case their stories come back.
SPARE = 5_000
SPARE_OF_DATED_FEED = 200  # What comes back later than that is too old by its date.
SPARE_OF_INDEX = 20_000  # Each pass sees only the sitemaps that changed.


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
    items = identity.identify(listing, state, seen)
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

    after = replace(
        state, cache=cache, open=_relisted(state, [i for i in items if i.entry.id in listed], source, seen, now)
    )
    if new:
        rhythm = Rhythm(state.rhythm.first, now, state.rhythm.passes + 1) if state.rhythm else Rhythm(now, now)
        after = replace(after, open=(*after.open, *(_opened(entry, source, now) for entry in new)), rhythm=rhythm)
        after = _remember(after, [entry.id for entry in new], old, listed, _spare(listing))
    after = replace(after, sightings=identity.remembered(after, items))
    rolled_over = False
    if listing.kind is not ListingKind.SITEMAP_INDEX:
        if new or listing.left_out or not state.landmarks:  # Otherwise a quiet pass could change the state.
            after = replace(after, landmarks=rollover.landmarks(listing.entries))
        same_listing = unedited and cache.url == state.cache.url
        rolled_over = same_listing and rollover.rolled_over(state, listing.entries, source.cutoff(now))
    return Intake(after, verdicts, rolled_over, len(old))


def with_refetches(state: SourceState, wanted: Iterable[OpenStory]) -> SourceState:
    """A story that was due anyway keeps its entry, since the listing knew it better than a failed page did."""
    stories = {story.id: story for story in state.open}
    for story in wanted:
        known = stories.get(story.id, story)
        stories[story.id] = replace(story, entry=known.entry if known.entry.url else story.entry, stamp=known.stamp)
    return replace(state, open=tuple(stories.values()))


def with_successor(
    state: SourceState, story: OpenStory, page: Page, now: datetime
) -> tuple[SourceState, OpenStory] | None:
    """Open the new story that a redated one's page has proved to be, if it has."""
    before = next((one for one in state.sightings if one.id == story.id), None)
    if not (before and story.receipt and (new := identity.successor(before, story.receipt, page))):
        return None
    opened = OpenStory(replace(story.entry, own_id=new.id), now, stamp=story.stamp)
    return replace(
        state,
        shown=(*state.shown, new.id),
        sightings=(*(one for one in state.sightings if one != before), new),
        open=(*(story.at_rest() if one.id == story.id else one for one in state.open), opened),
    ), opened


def reconciled(state: SourceState, seen: Seen) -> SourceState:
    """The index is right where a kill, another source or a racing run has left the state behind."""
    stories = []
    for story in state.open:
        receipt, indexed = story.receipt, seen.receipt(story.id)
        if story.pending and indexed and indexed.version == story.pending.version:
            receipt = story.pending
        elif receipt and indexed and indexed.version not in ("", receipt.version):
            receipt = replace(indexed, fetched_at=receipt.fetched_at, day=receipt.day)
        if receipt or story.id not in seen:
            stories.append(
                story
                if receipt is story.receipt and not story.pending
                else replace(story, receipt=receipt, pending=None)
            )
    return replace(state, open=tuple(stories))


def without_finished(state: SourceState, source: Source, now: datetime) -> SourceState:
    """A story rests when its tries are over, and is closed when it is no longer watched either."""
    stories = [s.at_rest() if s.receipt and not schedule.is_wanted_again(s, source, now) else s for s in state.open]
    suspects = [story for story in stories if story.wording and not story.reason]
    cleared = {story.id for story in sorted(suspects, key=lambda story: story.since)[:-MOST_SUSPECTS]}
    stories = [
        replace(s, receipt=replace(s.receipt, wording="")).at_rest() if s.receipt and s.id in cleared else s
        for s in stories
    ]
    return replace(state, open=tuple(story for story in stories if story.is_open))


def _judge(listing: Listing, state: SourceState, source: Source, now: datetime) -> list[tuple[Entry, Verdict]]:
    known, oldest = (
        {*state.shown, *(one.id for one in state.open), *(one.id for one in state.sightings)},
        source.cutoff(now),
    )
    old = set(state.old if source.max_age_days else ())

    def verdict(entry: Entry) -> Verdict:
        if entry.url in listing.left_out:
            return Verdict.FILTERED
        if entry.id in known:
            return Verdict.KNOWN
        if entry.published:
            return Verdict.TOO_OLD if entry.published < oldest else Verdict.NEW
        return Verdict.OLD if entry.id in old else Verdict.NEW

    return [(entry, verdict(entry)) for entry in listing.entries]


def _opened(entry: Entry, source: Source, now: datetime) -> OpenStory:
    stamp = hashed(f"{entry.title} {entry.modified and entry.modified.timestamp()}", 8) if source.track_edits else ""
    return OpenStory(replace(entry, text=entry.text if source.feed_text else None, modified=None), now, stamp=stamp)


def _relisted(
    state: SourceState, items: Sequence[Item], source: Source, seen: Seen, now: datetime
) -> tuple[OpenStory, ...]:
    """The open stories, with what the listing now says of them. A stored one that it shows changed is due again."""
    stories, listed = {story.id: story for story in state.open}, {item.entry.id for item in items}
    unlisted = [story.id for story in state.open if story.stamp and story.id not in listed]
    for story_id in unlisted[:-MOST_UNLISTED_TRACKED] if source.track_edits else [s.id for s in state.open if s.stamp]:
        stories[story_id] = replace(stories[story_id], stamp="")
    for item in items:
        entry, story = item.entry, stories.get(item.entry.id)
        if not (story or item.is_redated):
            continue
        fresh, receipt = _opened(entry, source, now), story.receipt if story else seen.receipt(entry.id)
        is_edited = bool(story and story.stamp and story.stamp != fresh.stamp)
        is_redated = bool(item.is_redated and receipt and receipt.passages and source.wants_page_of(entry))
        if story and not receipt:
            stories[entry.id] = replace(story, entry=fresh.entry, stamp=fresh.stamp)
        elif is_edited or is_redated:
            known = story or OpenStory(entry, now, receipt=receipt)
            reason, stamp = known.reason or Reason.EDIT, known.stamp and fresh.stamp
            is_redated = is_redated or known.is_redated
            stories[entry.id] = replace(
                known, entry=fresh.entry, since=now, tries=0, reason=reason, is_redated=is_redated, stamp=stamp
            )
        elif story and story.reason and story.entry.url != entry.url:
            stories[entry.id] = replace(story, entry=fresh.entry)
    return tuple(stories.values())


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
