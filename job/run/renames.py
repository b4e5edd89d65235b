"""A source that is given a new id keeps its state, and so its unfinished work."""

from collections.abc import Container, Iterable, Mapping

from job.listings.caching import fingerprint
from job.models import Source
from job.state import SourceState
from job.storage.merge import merge_sources
from job.storage.writer import Writer


def follow_renames(
    states: Mapping[str, SourceState], sources: Iterable[Source], listed: Container[str], writer: Writer
) -> dict[str, SourceState]:
    """Move each state whose id has left the list to the source that now reads the same listing."""
    heirs, moved = {fingerprint(source): source.id for source in sources}, dict(states)
    for old_id, state in states.items():
        if old_id not in listed and (new_id := heirs.get(state.cache.fingerprint)):
            del moved[old_id]
            moved[new_id] = merge_sources(moved[new_id], state) if new_id in moved else state
            writer.save_source(new_id, moved[new_id])
            writer.forget_source(old_id)
    return moved
