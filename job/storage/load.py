"""Loads what earlier runs left in a results folder, and mends what a kill or damage has broken."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from job.models import Source
from job.state import History, HostState, Index, SourceState
from job.storage import layout, migrate
from job.storage.lookup import Lookup
from job.storage.seen import SeenIndex, build_index, is_recent
from job.storage.times import believable

T = TypeVar("T")


@dataclass(frozen=True)
class Restored:
    """The state as it was before this run. It is not updated when the run saves new state."""

    sources: Mapping[str, SourceState]
    hosts: Mapping[str, HostState]
    history: History
    damaged: frozenset[str]
    missing: bool = False
    """There are results of earlier runs, but their state has been deleted."""


def load(lookup: Lookup, now: datetime, listed: Iterable[Source]) -> tuple[Restored, SeenIndex]:
    """From the archive, only those record files are downloaded that an upgrade or a lost index needs."""
    folder, record_files = lookup.folder, lookup.record_files()
    marker = folder.read(layout.FORMAT_FILE)
    layout.refuse_newer(marker)
    if marker != layout.FORMAT_MARKER:
        folder.write(layout.FORMAT_FILE, layout.FORMAT_MARKER)
    damaged: set[str] = set()

    def read_all(kind: type[T], paths: Iterable[str]) -> dict[str, T]:
        states = {}
        for path, data in folder.read_all(paths):
            try:
                stored = migrate.decode(kind, data)
            except ValueError:
                damaged.add(path)
                folder.delete(path)
                continue
            states[path] = stored if kind is Index else believable(stored, now)
            if states[path] != stored:  # Unless it is saved, a wait that begins now would begin anew in every pass.
                folder.write(path, layout.encode(states[path]))
        return states

    source_files = folder.paths(layout.SOURCES)
    stored = {layout.source_id(path): state for path, state in read_all(SourceState, source_files).items()}
    sources = migrate.completed(stored, listed, lookup.records_in, now)
    for name, state in sources.items():
        if state != stored[name] or marker != layout.FORMAT_MARKER:
            folder.write(layout.source_file(name), layout.encode(state))
    hosts = read_all(HostState, folder.paths(layout.HOSTS))
    histories = read_all(History, filter(folder.exists, [layout.HISTORY_FILE]))
    indexes = read_all(Index, folder.paths(layout.SEEN, layout.PRUNED))
    damaged |= _mend_indexes(indexes, [path for path in record_files if is_recent(path, now)], lookup)
    seen = SeenIndex()
    for path in sorted(indexes):  # Each index is freed once it is copied, to save memory.
        seen.add(indexes.pop(path), revises=layout.REVISES in path)
    for state in sources.values():
        seen.add_ids(set(state.shown).difference(story.id for story in state.waiting))
    restored = Restored(
        sources=sources,
        hosts={state.host: state for state in hosts.values()},
        history=histories.get(layout.HISTORY_FILE, History()),
        damaged=frozenset(damaged),
        missing=bool(record_files) and not source_files,
    )
    return restored, seen


def _mend_indexes(indexes: dict[str, Index], record_files: list[str], lookup: Lookup) -> set[str]:
    """Gives the indexes that had to be rebuilt from the archive."""
    folder = lookup.folder

    def index_again(record_path: str, content: bytes) -> None:
        path, index = layout.index_file(record_path), build_index(record_path, content)
        if path in indexes:  # The old index knows more addresses than the records tell.
            index.update(indexes[path])
        folder.write(path, layout.encode(index))
        indexes[path] = index

    for path in filter(lookup.is_on_disk, record_files):
        index = indexes.get(layout.index_file(path))
        if index is None or index.size < folder.size(path):  # The run was killed before it wrote the index.
            whole = layout.whole_lines(folder.read(path))
            if len(whole) < folder.size(path):
                folder.write(path, whole)
            index_again(path, whole)
    unindexed = [path for path in record_files if layout.index_file(path) not in indexes]
    unread = set(unindexed)
    for path, content in lookup.archive.read(unindexed) if lookup.archive else ():
        unread.remove(path)
        index_again(path, content)
    for path in unread:  # An index that lacks one of its file's assets must not pass for whole in the next run.
        folder.delete(layout.index_file(path))
    return {layout.index_file(path) for path in unindexed if path not in unread}
