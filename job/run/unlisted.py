"""The state of an id that has left the source list. It passes to a renamed source, or its work is given up aloud."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from job import clock
from job.articles.recorder import Recorder
from job.config.addresses import former_id
from job.errors import Notice
from job.listings.caching import fingerprint
from job.models import Source
from job.outcomes import Run
from job.run.context import Context
from job.state import LONGEST_WAIT, SourceState
from job.storage.merge import merge_sources
from job.storage.writer import Writer
from job.text import count

ORPHANED_AFTER = LONGEST_WAIT + timedelta(days=2)


def follow_renames(
    states: Mapping[str, SourceState], sources: Sequence[Source], listed: Container[str], writer: Writer
) -> dict[str, SourceState]:
    """Move each such state to the source that now reads the same listing."""
    heirs, moved = {fingerprint(source): source.id for source in sources}, dict(states)
    same_address = {former_id(source.url): source.id for source in sources}  # Even if it was edited or never read.
    for old_id, state in states.items():
        if old_id not in listed and (new_id := heirs.get(state.cache.fingerprint) or same_address.get(old_id)):
            del moved[old_id]
            moved[new_id] = merge_sources(moved[new_id], state) if new_id in moved else state
            writer.save_source(new_id, moved[new_id])
            writer.forget_source(old_id)
    return moved


def give_up_orphans(
    run: Run, states: Mapping[str, SourceState], listed: Mapping[str, Source], context: Context
) -> None:
    for source_id, state in states.items():
        if source_id in listed or not state.waiting:
            continue
        source = replace(next(iter(listed.values())), id=source_id, tags=(), language=None)  # Its labels left with it.
        recorder = Recorder(source, state, context.writer, context.claims, context.on_article)
        if any(clock.now() - story.since > ORPHANED_AFTER for story in state.waiting):
            recorder.settle(context.deadline)
        recorder.save()  # What another source has stored is crossed off at once, while the index still knows it.
        if given_up := recorder.tally.given_up:
            run.orphans += given_up
            title = f"{count(given_up, 'article')} that {source_id} left waiting had to be given up"
            run.warnings.append(Notice(title, "It is no longer in the source list. What its listing said is stored."))
