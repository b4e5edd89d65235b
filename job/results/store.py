"""Articles and state in a folder. One thread writes, in an order that a kill at any instant cannot hurt.

An article's line is the only proof that it is stored. Its index can be rebuilt from it, and a source's state keeps a
story on its waiting list until the index has it.
"""

import json
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TypeVar

from job.models import Article, Entry
from job.results import layout, seen
from job.results.folder import Folder
from job.state import NEVER, History, HostState, Index, SourceState

T = TypeVar("T")
Fetch = Callable[[list[str]], Iterable[tuple[str, bytes]]]

MOST_FILE_BYTES = 25_000_000
KEEP_SOURCES_FOR = timedelta(days=60)
KEEP_HOSTS_FOR = timedelta(days=7)


class Store:
    def __init__(self, folder: Folder, run_id: str, now: datetime) -> None:
        self.folder, self._run_id, self._now = folder, run_id, now
        self.seen: dict[str, str] = {}
        self.sources: dict[str, SourceState] = {}
        self.hosts: dict[str, HostState] = {}
        self.history = History()
        self.damaged: set[str] = set()
        self._part, self._size = 1, 0
        self._ids: dict[str, str] = {}
        self._packer, self._packed_bytes = zlib.compressobj(), 0

    def load(self, archived: Iterable[str] = (), fetch: Fetch = lambda _: ()) -> None:
        """Read the state, and mend it. `fetch` gets those of the `archived` article files whose index is lost."""
        marker = self.folder.read(layout.FORMAT_FILE)
        layout.refuse_newer(marker)
        if marker != layout.format_marker():
            self.folder.write(layout.FORMAT_FILE, layout.format_marker())
        for path in self.folder.paths(layout.SOURCES):
            if state := self._read(SourceState, path):
                self.sources[path.removeprefix(layout.SOURCES).removesuffix(".json")] = state
        hosts = (self._read(HostState, path) for path in self.folder.paths(layout.HOSTS))
        self.hosts = {state.host: state for state in hosts if state}
        if (self.folder.root / layout.HISTORY_FILE).exists():
            self.history = self._read(History, layout.HISTORY_FILE) or History()
        self._load_indexes(archived, fetch)

    def add(self, article: Article, entry: Entry) -> Article | None:
        """Store a listed story and return its record, or None if it is stored already."""
        record = seen.admit(article, entry, self.seen)
        if record:
            line = layout.encode_line(record)
            if self._size and self._size + len(line) > MOST_FILE_BYTES:
                self.write_index()
                self._part, self._size, self._ids = self._part + 1, 0, {}
            self.folder.append(self._article_file, line)
            self._size += len(line)
            self._packed_bytes += len(self._packer.compress(line))
        known = (seen.ids_of(record) if record else {}) | {entry.id: seen.mark_of(record or article)}
        ids = {story: mark for story, mark in known.items() if story not in self.seen}
        self._ids |= ids
        self.seen |= ids
        return record

    def write_index(self) -> None:
        if not self._ids:
            return
        path = layout.index_file(self._article_file)
        try:
            self.folder.write(path, layout.encode(Index(self._size, self._ids)))
        except OSError:
            self.folder.delete(path)  # On the branch, a missing index is rebuilt, but a stale one would be believed.
            raise

    def save_source(self, source_id: str, state: SourceState, now: datetime) -> None:
        before = self.sources.get(source_id, SourceState())
        if replace(state, changed_at=before.changed_at) != before:
            state = replace(state, changed_at=now)
            self.folder.write(layout.source_file(source_id), layout.encode(state))
            self.sources[source_id] = state

    def save_host(self, state: HostState) -> None:
        self.folder.write(layout.host_file(state.host), layout.encode(state))
        self.hosts[state.host] = state

    def save_run(self, record: dict[str, object], history: History) -> None:
        self.folder.write(layout.HISTORY_FILE, layout.encode(history))
        text = json.dumps(record, indent=1, ensure_ascii=False) + "\n"
        self.folder.write(layout.run_file(self._run_id, self._now), text.encode(errors="replace"))

    def drop_old_state(self) -> None:
        """By age alone: a source that is missing from this run may belong to another shard or another list."""
        for path in self.folder.paths(layout.SEEN):
            if not seen.is_recent(path, self._now):
                self.folder.delete(path)
        for source_id, state in self.sources.items():
            if self._now - state.changed_at > KEEP_SOURCES_FOR and not state.waiting:
                self.folder.delete(layout.source_file(source_id))
        for name, host in self.hosts.items():
            last_used = max((file.fetched_at for file in host.robots.values()), default=NEVER)
            if self._now - max(last_used, host.held_until) > KEEP_HOSTS_FOR:
                self.folder.delete(layout.host_file(name))

    @property
    def packed_bytes(self) -> int:
        """About what this run's articles add to the branch, since git compresses them in the same way."""
        return self._packed_bytes + len(self._packer.copy().flush()) if self._size else 0

    @property
    def _article_file(self) -> str:
        return layout.article_file(self._run_id, self._now, self._part)

    def _read(self, kind: type[T], path: str) -> T | None:
        with suppress(ValueError):
            return layout.decode(kind, self.folder.read(path))
        self.damaged.add(path)
        self.folder.delete(path)
        return None

    def _load_indexes(self, archived: Iterable[str], fetch: Fetch) -> None:
        covered: dict[str, int] = {}
        for path in self.folder.paths(layout.SEEN):
            if index := self._read(Index, path):
                covered[path] = index.size
                self.seen |= index.ids
        on_disk, lost = set(self.folder.paths("articles")), []
        for path in sorted(filter(layout.is_article_file, on_disk.union(archived))):
            if not seen.is_recent(path, self._now):
                continue
            size = covered.get(layout.index_file(path))
            if path in on_disk and (size is None or size < self.folder.size(path)):
                self._index_again(path, self._cut_torn_line(path))
            elif size is None:
                lost.append(path)
        for path, lines in fetch(lost):
            self.damaged.add(layout.index_file(path))
            self._index_again(path, lines)

    def _cut_torn_line(self, path: str) -> bytes:
        lines = self.folder.read(path)
        whole = lines[: lines.rfind(b"\n") + 1]
        if whole != lines:
            self.folder.write(path, whole)
        return whole

    def _index_again(self, article_path: str, lines: bytes) -> None:
        path, index = layout.index_file(article_path), seen.index_of(lines)
        with suppress(ValueError):  # Other addresses of its stories are known only to the old index.
            index = Index(index.size, layout.decode(Index, self.folder.read(path)).ids | index.ids)
        self.folder.write(path, layout.encode(index))
        self.seen |= index.ids
