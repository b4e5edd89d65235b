"""Stories that have waited too long are stored as listed, so that none is dropped in silence."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import partial

from job import clock
from job.articles import queue
from job.articles.marks import Mark
from job.deadline import Deadline
from job.errors import Notice
from job.models import Article, Entry
from job.state import SourceState
from job.storage.writer import Writer
from job.text import count

ORPHANED_AFTER = queue.LONGEST_WAIT + timedelta(days=2)
MOST_GIVEN_UP_AFTER_DEADLINE = 500


def give_up_overdue(
    as_listed: Callable[[Entry, str], Article], state: SourceState, writer: Writer, deadline: Deadline
) -> tuple[SourceState, int]:
    """Returns the state with everything stored crossed off its waiting list, and how many stories were given up."""
    now, given_up = clock.now(), 0
    waiting = queue.still_waiting(state.waiting, writer.seen)
    for entry, note in queue.to_give_up(waiting, now):
        if deadline.signal or (given_up >= MOST_GIVEN_UP_AFTER_DEADLINE and deadline.crawl_over):
            break  # The rest keep waiting, so that there is time to push.
        article = as_listed(entry, note)
        writer.add_article(article, Mark.of(article))
        given_up += 1
    return replace(state, waiting=tuple(item for item in waiting if item.entry.id not in writer.seen)), given_up


def give_up_orphans(
    states: Mapping[str, SourceState], listed: Container[str], writer: Writer, deadline: Deadline
) -> Iterator[Notice]:
    """A source that has left the list gets no task, so what it left waiting is given up here."""
    now = clock.now()
    for source_id, state in states.items():
        overdue = any(now - item.since > ORPHANED_AFTER for item in state.waiting)
        # What another source has stored is crossed off at once, while the index still knows it.
        if source_id not in listed and (overdue or any(item.id in writer.seen for item in state.waiting)):
            state, given_up = give_up_overdue(partial(_orphan, source_id), state, writer, deadline)
            writer.save_source(source_id, replace(state, changed_at=now))
            if given_up:
                title = f"{count(given_up, 'article')} that {source_id} left waiting had to be given up"
                yield Notice(title, "It is no longer in the source list. What its listing said is stored.")


def _orphan(source_id: str, entry: Entry, note: str) -> Article:
    """Its source's tags left the list with the source."""
    return Article.of(entry, source_id, clock.now(), note)
