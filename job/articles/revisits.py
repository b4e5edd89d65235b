"""Fetching a stored story again: when it is due, and whether the new page becomes a revision."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from job.articles import queue
from job.articles.marks import Mark
from job.models import Entry, Evidence, Page, Reason, Source
from job.parse.evidence import NOTICE_CHARS
from job.state import Revisit, SourceState, Stored, Tracked
from job.text import hashed

MOST_TRIES = 4
"""The first, one in each of the next two passes, and a last one that leaves a long outage the time to end."""
LAST_TRY_AFTER = timedelta(hours=60)
TRY_WITHIN = timedelta(days=3)
KEEP_TRACKED_UNLISTED = 200
_LEAST_SHARE_BEHIND_A_PAYWALL = 0.8


def is_due(revisit: Revisit, now: datetime) -> bool:
    return revisit.tries < MOST_TRIES - 1 or now - revisit.since >= LAST_TRY_AFTER


def still_wanted(revisits: Iterable[Revisit], source: Source, now: datetime) -> list[Revisit]:
    """Until a story has had its second try, it may wait as long as a new one."""
    return [
        revisit
        for revisit in revisits
        if revisit.tries < MOST_TRIES
        and now - revisit.since <= (TRY_WITHIN if revisit.tries > 1 else queue.LONGEST_WAIT)
        and (source.full_text or revisit.reason is Reason.EDIT)
    ]


def due_now(revisits: Iterable[Revisit], source: Source, now: datetime) -> list[Revisit]:
    """`max_articles` does not hold back a retry, whose three days would run out meanwhile."""
    due = [revisit for revisit in still_wanted(revisits, source, now) if is_due(revisit, now)]
    others = sorted((revisit for revisit in due if revisit.reason is not Reason.RETRY), key=lambda one: one.tries)
    return [*(revisit for revisit in due if revisit.reason is Reason.RETRY), *others[: source.max_articles]]


def tried(revisit: Revisit, error: str, now: datetime) -> Revisit:
    return replace(revisit, tries=revisit.tries + 1, error=error, since=revisit.since if revisit.tries else now)


def with_refetches(state: SourceState, wanted: Iterable[Revisit]) -> SourceState:
    """A story that was due anyway keeps its entry, since the listing knew it better than a failed page did."""
    due = {revisit.id: revisit for revisit in state.revisits}
    for revisit in wanted:
        due[revisit.id] = replace(revisit, entry=due.get(revisit.id, revisit).entry)
    return replace(state, revisits=tuple(due.values()))


def with_edits(state: SourceState, listed: Sequence[Entry], source: Source, now: datetime) -> SourceState:
    """Add a revisit for each tracked story whose listed title or modification date has changed."""
    if not source.track_edits:
        return replace(state, tracked={})
    entries = {entry.id: entry if source.feed_text else replace(entry, text=None) for entry in listed}
    forgotten = set([story for story in state.tracked if story not in entries][:-KEEP_TRACKED_UNLISTED])
    tracked = {story: one for story, one in state.tracked.items() if story not in forgotten}
    due = {revisit.id: revisit for revisit in state.revisits}
    for story, one in tracked.items():
        if (entry := entries.get(story)) and stamp(entry) != one.stamp:
            tracked[story] = Tracked(stamp(entry), one.stored)
            reason = due[one.stored.id].reason if one.stored.id in due else Reason.EDIT
            due[one.stored.id] = Revisit(entry, now, stored=one.stored, reason=reason)
    return replace(state, tracked=tracked, revisits=tuple(due.values()))


def stamp(entry: Entry) -> str:
    return hashed(f"{entry.title} {entry.modified and entry.modified.timestamp()}", 8)


def latest_mark(stored: Stored, indexed: Mark | None) -> Mark | None:
    """The index is right if another run, or one that was killed, has revised the story since the state was saved."""
    remembered = Mark.parse(stored.mark)
    return remembered if indexed is None or (remembered and remembered.version == indexed.version) else indexed


def may_replace(stored: Stored, before: Mark | None, page: Page) -> bool:
    """A text gives way only to a text, from a page that shows it is the story, and never to its own teaser."""
    if not stored.text_chars and not (before and before.text):
        return True
    text = page.article.text or ""
    # If another run has revised the story, the length of the stored text is not known.
    is_as_long = before == Mark.parse(stored.mark) and len(text) >= _LEAST_SHARE_BEHIND_A_PAYWALL * stored.text_chars
    # A stored notice may have brought its own title, which the story's page does not show.
    outgrows_notice = is_as_long and stored.text_chars < min(NOTICE_CHARS, len(text) / 2)
    is_story = page.evidence >= Evidence.TITLE or (outgrows_notice and page.evidence is not Evidence.AGAINST)
    return bool(text) and is_story and (is_as_long or not page.article.paywalled)


def is_change(reason: Reason, before: Mark | None, after: Mark) -> bool:
    if before is None:
        return True
    edited = (before.title, before.text) != (after.title, after.text)
    return before.version != after.version and (edited or reason is not Reason.EDIT)
