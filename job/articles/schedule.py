"""When an open story's page is fetched: in which order, how often it is tried, and when it is given up."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from job.models import Reason, Source
from job.state import LONGEST_WAIT, MOST_WAITING, OpenStory

MOST_TRIES = 4
"""The first, one in each of the next two passes, and a last one that leaves a long outage the time to end."""
LAST_TRY_AFTER = timedelta(hours=60)
TRY_WITHIN = timedelta(days=3)


def waiting(stories: Iterable[OpenStory]) -> list[OpenStory]:
    """Those without a record: newest first, and those that have failed last. A future date does not jump the queue."""

    def rank(story: OpenStory) -> tuple[int, datetime]:
        return -story.tries, min(story.entry.published or story.since, story.since)

    return sorted((story for story in stories if not story.receipt), key=rank, reverse=True)


def overdue(queue: Sequence[OpenStory], now: datetime) -> list[tuple[OpenStory, str]]:
    """What falls off the ordered list of waiting stories, each with its note."""
    expired = [story for story in queue if now - story.since >= LONGEST_WAIT]
    overflow = [story for story in queue if now - story.since < LONGEST_WAIT][MOST_WAITING:]
    return [
        *((story, f"given up after {LONGEST_WAIT.days} days: {story.error or 'never reached'}") for story in expired),
        *((story, f"given up: more than {MOST_WAITING:,} articles were waiting") for story in overflow),
    ]


def due(stories: Iterable[OpenStory], source: Source, now: datetime) -> list[OpenStory]:
    """The stored stories to fetch again. `max_articles` holds back no retry, whose three days would run out."""
    ready = [
        story
        for story in stories
        if story.entry.url
        and is_wanted_again(story, source, now)
        and (story.tries < MOST_TRIES - 1 or now - story.since >= LAST_TRY_AFTER)
    ]
    others = sorted((story for story in ready if story.reason is not Reason.RETRY), key=lambda story: story.tries)
    return [*(story for story in ready if story.reason is Reason.RETRY), *others[: source.max_articles]]


def is_wanted_again(story: OpenStory, source: Source, now: datetime) -> bool:
    """Until a stored story has had its second try, it may wait as long as a new one."""
    return (
        bool(story.receipt and story.reason)
        and story.tries < MOST_TRIES
        and now - story.since <= (TRY_WITHIN if story.tries > 1 else LONGEST_WAIT)
        and (source.full_text or story.reason is Reason.EDIT)
    )


def tried_again(story: OpenStory, error: str | None, now: datetime) -> OpenStory:
    """A stored story after one more try. Its three days begin with the first."""
    return replace(story, tries=story.tries + 1, error=error, since=story.since if story.tries else now)
