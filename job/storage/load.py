"""Loads what earlier runs left in a results folder, and mends what a kill or damage has broken."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from job.models import Article, Source
from job.state import History, HostState, Index, SourceState
from job.storage import layout, migrate
from job.storage.folder import Folder
from job.storage.lookup import Lookup
from job.storage.places import Place
from job.storage.seen import SeenIndex, build_index, is_recent
from job.storage.times import believable, with_zones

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


def load(
    folder: Folder, now: datetime, archive: Place | None, listed: Iterable[Source] = ()
) -> tuple[Restored, SeenIndex]:
    """From the archive, only those record files are downloaded that an upgrade or a lost index needs."""
    marker = folder.read(layout.FORMAT_FILE)
    layout.refuse_newer(marker)
    if marker != layout.format_marker():
        folder.write(layout.FORMAT_FILE, layout.format_marker())
    damaged: set[str] = set()

    def read_all(kind: type[T], paths: Iterable[str]) -> dict[str, T]:
        states = {}
        for path in paths:
            try:
                states[path] = layout.decode(kind, migrate.upgraded(kind, folder.read(path)))
            except ValueError:
                damaged.add(path)
                folder.delete(path)
        return states

    def read_timed(kind: type[T], paths: Iterable[str]) -> dict[str, T]:
        states = read_all(kind, paths)
        for path, stored in states.items():
            states[path] = believable(with_zones(stored), now)
            if states[path] != stored:  # Unless it is saved, a wait that begins now would begin anew in every pass.
                folder.write(path, layout.encode(states[path]))
        return states

    def articles_in(is_wanted: Callable[[str], bool]) -> Iterator[Article]:
        found = Lookup(folder, archive).records_in(lambda path: not layout.is_revision_file(path) and is_wanted(path))
        return (filed.record for filed in found)

    on_disk = set(folder.paths(layout.ARTICLES, layout.REVISIONS))
    record_files = sorted(filter(layout.is_record_file, on_disk.union(archive.paths() if archive else ())))
    source_files = folder.paths(layout.SOURCES)
    stored = {layout.source_id(path): state for path, state in read_timed(SourceState, source_files).items()}
    sources = migrate.completed(stored, listed, articles_in, now)
    for name, state in sources.items():
        if state != stored[name] or marker != layout.format_marker():
            folder.write(layout.source_file(name), layout.encode(state))
    hosts = read_timed(HostState, folder.paths(layout.HOSTS))
    histories = read_timed(History, filter(folder.exists, [layout.HISTORY_FILE]))
    indexes = read_all(Index, folder.paths(layout.SEEN, layout.PRUNED))
    recent = [path for path in record_files if is_recent(path, now)]
    for path in filter(on_disk.__contains__, recent):
        index = indexes.get(layout.index_file(path))
        if index is None or index.size < folder.size(path):  # The run was killed before it wrote the index.
            _index_again(folder, indexes, path, _cut_torn_line(folder, path))
    unindexed = [path for path in recent if layout.index_file(path) not in indexes]
    unread = set(unindexed)
    for path, content in archive.read(unindexed) if archive else ():
        unread.remove(path)
        damaged.add(layout.index_file(path))
        _index_again(folder, indexes, path, content)
    for path in unread:  # An index that lacks one of its file's assets must not pass for whole in the next run.
        folder.delete(layout.index_file(path))
    seen = SeenIndex()
    for path in sorted(indexes):  # Each index is freed once it is copied, to save memory.
        seen.add(indexes.pop(path), revises=layout.indexes_revisions(path))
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


def _cut_torn_line(folder: Folder, path: str) -> bytes:
    content = folder.read(path)
    whole = layout.whole_lines(content)
    if whole != content:
        folder.write(path, whole)
    return whole


def _index_again(folder: Folder, indexes: dict[str, Index], record_path: str, content: bytes) -> None:
    path, index = layout.index_file(record_path), build_index(record_path, content)
    if path in indexes:  # The old index knows more addresses than the records tell.
        index.update(indexes[path])
    folder.write(path, layout.encode(index))
    indexes[path] = index
