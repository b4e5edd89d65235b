"""A pass's only way to write. Each call is whole or undone when it returns, and raises `FatalError` if it fails.

An article's line is the only proof that it is stored. Its index can be rebuilt from it, and a source's state keeps a
story on its waiting list until the index has it. So a kill between any two writes loses nothing and repeats nothing.
"""

import json
import zlib
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from job.models import NEVER, Article, Revision
from job.receipts import Receipt
from job.state import History, HostState, Index, SourceState
from job.storage import layout
from job.storage.folder import Folder, disk_errors
from job.storage.load import Restored
from job.storage.seen import SeenIndex, index_of, is_recent

MOST_FILE_BYTES = 25_000_000
KEEP_SOURCES_FOR = timedelta(days=60)
KEEP_HOSTS_FOR = timedelta(days=7)
MOST_LASTING_PRUNE_BYTES = 20_000  # About 1,000 ids. What is taken down stays down, but a clear-out is forgotten.


@dataclass
class _RecordFile:
    path: str
    part: int = 1
    size: int = 0
    index: Index = field(default_factory=lambda: Index(0, {}))


class Writer:
    def __init__(self, folder: Folder, seen: SeenIndex, run_id: str, started_at: datetime) -> None:
        self.seen, self.run_id, self.day = seen, run_id, started_at.date()
        self._folder, self._started_at = folder, started_at
        self._files: dict[tuple[str, date], _RecordFile] = {}
        self._packer, self._packed_bytes = zlib.compressobj(), 0
        self._saved: set[str] = set()

    @disk_errors()
    def add(self, record: Article, receipt: Receipt, canonical: str | None = None) -> None:
        """An article or a revision, which goes under the receipt's day."""
        top, day = layout.REVISIONS if isinstance(record, Revision) else layout.ARTICLES, receipt.day
        line, file = layout.encode_line(record), self._file(top, day)
        if file.size and file.size + len(line) > MOST_FILE_BYTES:
            self._write_index(file)
            path = layout.record_file(top, day, self.run_id, file.part + 1)
            self._files[top, day] = file = _RecordFile(path, file.part + 1)
        self._folder.append(file.path, line)
        file.size += len(line)
        self._packed_bytes += len(self._packer.compress(line))
        self._index(file, index_of(record, receipt, canonical))

    def add_alias(self, story_id: str, twin: str) -> None:
        """Count another id of a stored story as stored. It reaches the disk with the next `write_index`."""
        self._index(self._file(layout.ARTICLES, self.day), Index(0, {story_id: str(Receipt.alias(twin))}))

    def write_index(self) -> None:
        for file in self._files.values():
            self._write_index(file)

    def save_source(self, source_id: str, state: SourceState) -> None:
        self._save(layout.source_file(source_id), layout.encode(state))

    @disk_errors()
    def forget_source(self, source_id: str) -> None:
        self._folder.delete(layout.source_file(source_id))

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
        large = (
            path for path in self._folder.paths(layout.PRUNED) if self._folder.size(path) > MOST_LASTING_PRUNE_BYTES
        )
        old = [path for path in (*self._folder.paths(layout.SEEN), *large) if not is_recent(path, now)]
        for source_id, state in restored.sources.items():
            if now - state.changed_at > KEEP_SOURCES_FOR and not state.waiting:
                old.append(layout.source_file(source_id))
        for name, host in restored.hosts.items():
            last_used = max((file.fetched_at for file in host.robots.values()), default=NEVER)
            if now - max(last_used, host.held_until) > KEEP_HOSTS_FOR:
                old.append(layout.host_file(name))
        for path in set(old) - self._saved:
            self._folder.delete(path)

    @disk_errors()
    def gather_articles(self) -> str:
        """A folder with this run's article files alone. If the day's folder has other runs' too, ours are copied."""
        for path in self._folder.paths(layout.THIS_RUN):
            self._folder.delete(path)
        last, day = self._file(layout.ARTICLES, self.day), layout.day_folder(layout.ARTICLES, self.day)
        ours = {layout.record_file(layout.ARTICLES, self.day, self.run_id, part + 1) for part in range(last.part)}
        if ours.issuperset(self._folder.paths(day)):
            return day
        (self._folder.root / layout.THIS_RUN).mkdir(exist_ok=True)
        for path in filter(self._folder.exists, ours):
            self._folder.write(path.replace(day, layout.THIS_RUN), self._folder.read(path))
        return layout.THIS_RUN

    @property
    def packed_bytes(self) -> int:
        """About what this run's articles add to the branch, since git compresses them in the same way."""
        if not any(file.size for file in self._files.values()):
            return 0
        return self._packed_bytes + len(self._packer.copy().flush())

    def _file(self, top: str, day: date) -> _RecordFile:
        return self._files.setdefault((top, day), _RecordFile(layout.record_file(top, day, self.run_id)))

    def _index(self, file: _RecordFile, index: Index) -> None:
        file.index.update(index)
        self.seen.add(index, revises=layout.is_revision_file(file.path))

    @disk_errors()
    def _write_index(self, file: _RecordFile) -> None:
        if not file.index.receipts:
            return
        path = layout.index_file(file.path)
        try:
            self._folder.write(path, layout.encode(replace(file.index, size=file.size)))
        except OSError:
            self._folder.delete(path)  # The next run would trust a stale index on the branch, but rebuilds a lost one.
            raise

    @disk_errors()
    def _save(self, path: str, data: bytes) -> None:
        self._folder.write(path, data)
        self._saved.add(path)
