"""A pass's only way to write. Each call is whole or undone when it returns, and raises `FatalError` if it fails.

An article's line is the only proof that it is stored. Its index can be rebuilt from it, and a source's state keeps a
story on its waiting list until the index has it. So a kill between any two writes loses nothing and repeats nothing.
"""

import json
import zlib
from collections.abc import Mapping
from datetime import datetime, timedelta

from job.models import Article
from job.state import NEVER, History, HostState, Index, SourceState
from job.storage import layout
from job.storage.folder import Folder, disk_errors
from job.storage.load import Restored
from job.storage.seen import SeenIndex, is_recent

MOST_FILE_BYTES = 25_000_000
KEEP_SOURCES_FOR = timedelta(days=60)
KEEP_HOSTS_FOR = timedelta(days=7)


class Writer:
    def __init__(self, folder: Folder, seen: SeenIndex, run_id: str, started_at: datetime) -> None:
        self.seen, self.run_id = seen, run_id
        self._folder, self._started_at = folder, started_at
        self._part, self._size = 1, 0
        self._marks: dict[str, str] = {}
        self._packer, self._packed_bytes = zlib.compressobj(), 0
        self._saved: set[str] = set()

    @disk_errors()
    def add_article(self, article: Article, marks: Mapping[str, str]) -> None:
        line = layout.encode_line(article)
        if self._size and self._size + len(line) > MOST_FILE_BYTES:
            self.write_index()
            self._part, self._size, self._marks = self._part + 1, 0, {}
        self._folder.append(self._article_file, line)
        self._size += len(line)
        self._packed_bytes += len(self._packer.compress(line))
        self.mark_seen(marks)

    def mark_seen(self, marks: Mapping[str, str]) -> None:
        """Count these ids as stored. They reach the disk with the next `write_index`."""
        new = {story: mark for story, mark in marks.items() if story not in self.seen}
        self._marks |= new
        self.seen.add(new)

    @disk_errors()
    def write_index(self) -> None:
        if not self._marks:
            return
        path = layout.index_file(self._article_file)
        try:
            self._folder.write(path, layout.encode(Index(self._size, self._marks)))
        except OSError:
            self._folder.delete(path)  # The next run would trust a stale index on the branch, but rebuilds a lost one.
            raise

    def save_source(self, source_id: str, state: SourceState) -> None:
        self._save(layout.source_file(source_id), layout.encode(state))

    def save_host(self, state: HostState) -> None:
        self._save(layout.host_file(state.host), layout.encode(state))

    def save_run(self, record: dict[str, object], history: History) -> None:
        self._save(layout.HISTORY_FILE, layout.encode(history))
        text = json.dumps(record, indent=1, ensure_ascii=False) + "\n"
        self._save(layout.run_file(self.run_id, self._started_at), text.encode(errors="replace"))

    @disk_errors()
    def drop_old_state(self, restored: Restored) -> None:
        """Delete state by age alone, since a source that is not in this run may belong to another shard or list."""
        now = self._started_at
        old = [path for path in self._folder.paths(layout.SEEN) if not is_recent(path, now)]
        for source_id, state in restored.sources.items():
            if now - state.changed_at > KEEP_SOURCES_FOR and not state.waiting:
                old.append(layout.source_file(source_id))
        for name, host in restored.hosts.items():
            last_used = max((file.fetched_at for file in host.robots.values()), default=NEVER)
            if now - max(last_used, host.held_until) > KEEP_HOSTS_FOR:
                old.append(layout.host_file(name))
        for path in set(old) - self._saved:
            self._folder.delete(path)

    @property
    def packed_bytes(self) -> int:
        """About what this run's articles add to the branch, since git compresses them in the same way."""
        return self._packed_bytes + len(self._packer.copy().flush()) if self._size else 0

    @property
    def _article_file(self) -> str:
        return layout.record_file(layout.ARTICLES, self._started_at, self.run_id, self._part)

    @disk_errors()
    def _save(self, path: str, data: bytes) -> None:
        self._folder.write(path, data)
        self._saved.add(path)
