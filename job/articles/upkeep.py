"""What happens to a source's open stories other than by a page: they are opened, opened again, put right and closed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from job.articles import schedule
from job.identity.sightings import Item, Seen
from job.models import Entry, NoPage, Reason, Source
from job.state import OpenStory, Sighting, SourceState
from job.text import distinct_tags, hashed

MOST_UNLISTED_TRACKED = 200
MOST_IN_DOUBT = 20
"""How many stored texts are watched in case they prove to be error pages."""


def opened(entry: Entry, source: Source, now: datetime) -> OpenStory:
    stamp = hashed(f"{entry.title} {entry.modified and entry.modified.timestamp()}", 8) if source.track_edits else ""
    return OpenStory(replace(entry, text=entry.text if source.feed_text else None, modified=None), now, stamp=stamp)


def relisted(
    before: Sequence[OpenStory], items: Sequence[Item], source: Source, seen: Seen, now: datetime
) -> Iterable[OpenStory]:
    """The open stories after a listing. A stored one that it shows as edited or redated is due again."""
    stories, listed = {story.id: story for story in before}, {item.entry.id for item in items}
    tracked = [story for story in before if story.stamp]
    unlisted = [story for story in tracked if story.id not in listed]
    no_longer_tracked = unlisted[:-MOST_UNLISTED_TRACKED] if source.track_edits else tracked
    stories |= {story.id: replace(story, stamp="") for story in no_longer_tracked}
    for item in items:
        known = stories.get(item.entry.id)
        if not known and item.is_redated and (receipt := seen.receipt(item.entry.id)):
            known = OpenStory(item.entry, now, receipt=receipt)
        if known:
            stories[known.id] = _as_now_listed(known, item, source, now)
    return (story for story in stories.values() if story.is_open)


def with_refetches(state: SourceState, wanted: Iterable[OpenStory]) -> SourceState:
    """A story that was due anyway keeps its entry, since the listing knew it better than a failed page did."""
    stories = {story.id: story for story in state.open}
    for story in wanted:
        known = stories.get(story.id, story)
        stories[story.id] = replace(story, entry=known.entry if known.entry.url else story.entry, stamp=known.stamp)
    return replace(state, open=tuple(stories.values()))


def with_successor(state: SourceState, story: OpenStory, successor: Sighting, now: datetime) -> SourceState:
    """A new story takes over this one's entry and address."""
    new = OpenStory(replace(story.entry, own_id=successor.id), now, stamp=story.stamp)
    return replace(
        state,
        shown=(*state.shown, new.id),
        sightings=(*(one for one in state.sightings if one.id != story.id), successor),
        open=(*(story.at_rest() if one.id == story.id else one for one in state.open), new),
    )


def reconciled(stories: Iterable[OpenStory], seen: Seen) -> Iterator[OpenStory]:
    """The index is right where a kill, another source or a racing run has left the state behind."""
    for story in stories:
        receipt, indexed = story.receipt, seen.receipt(story.id)
        if story.pending and indexed and indexed.version == story.pending.version:
            receipt = story.pending
        elif receipt and indexed and indexed.version not in ("", receipt.version):
            wording = receipt.wording if indexed.text == receipt.text else ""
            receipt = replace(indexed, fetched_at=receipt.fetched_at, day=receipt.day, wording=wording)
        elif receipt and indexed:
            receipt = replace(receipt, selectors=indexed.selectors or receipt.selectors)
        if receipt or story.id not in seen:
            yield replace(story, receipt=receipt, pending=None) if story.pending or receipt != story.receipt else story


def lacking_tags(ids: Iterable[str], source: Source, seen: Seen) -> Iterator[str]:
    """The ids of these stories' recent records that lack one of the source's tags."""
    for listed in ids if source.tags else ():
        story_id = (receipt.twin if (receipt := seen.receipt(listed)) else "") or listed
        stored = seen.receipt(story_id)
        if stored and stored.title and len(distinct_tags((*stored.tags, *source.tags))) > len(stored.tags):
            yield story_id


def unfinished(stories: Sequence[OpenStory], source: Source, now: datetime) -> Iterator[OpenStory]:
    """A story rests when its tries are over, and is closed when it is no longer watched either."""
    in_doubt = sorted((story for story in stories if story.wording), key=lambda story: story.since)
    cleared = {story.id for story in in_doubt[:-MOST_IN_DOUBT]}
    for story in stories:
        if story.receipt and not schedule.is_wanted_again(story, source, now):
            receipt = replace(story.receipt, wording="") if story.id in cleared else story.receipt
            story = replace(story, receipt=receipt).at_rest()
        if story.is_open:
            yield story


def _as_now_listed(story: OpenStory, item: Item, source: Source, now: datetime) -> OpenStory:
    listed = opened(item.entry, source, now)
    is_redated = bool(item.is_redated and story.receipt and story.receipt.passages and source.wants_page_of(item.entry))
    if is_redated or (story.receipt and story.stamp and story.stamp != listed.stamp):
        return replace(
            listed,
            receipt=story.receipt,
            reason=story.reason or Reason.EDIT,
            is_redated=is_redated or story.is_redated,
            stamp=story.stamp and listed.stamp,
            headline=story.headline,
        )
    if story.is_cut and (story.reason or not story.receipt):
        return replace(story, entry=listed.entry, is_cut=False)
    if story.entry.url and story.entry.url != item.entry.url:  # It has moved.
        no_page = item.entry.no_page if story.entry.no_page is NoPage.CUT else story.entry.no_page
        return replace(story, entry=replace(story.entry, url=item.entry.url, own_id=item.entry.own_id, no_page=no_page))
    return story
