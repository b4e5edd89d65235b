"""What has arrived in the results since a cursor. `export --cursor`, `sync` and `send` all read this."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from job import clock
from job.archive import read
from job.archive.cursor import Cursor, Mark, line_key, needs_mark
from job.archive.filter import Filter
from job.archive.read import Record, StoredArticle
from job.models import Article, Revision
from job.storage import layout
from job.storage.lookup import ids_in
from job.storage.places import Place

FILES_IN_MEMORY = 16


@dataclass(frozen=True)
class Arrival(StoredArticle):
    """The lines of an article that have arrived. The last is now its latest version."""

    before: Article | None
    """The version that it replaces, if that was looked up: an article is not, for its first revision."""

    @property
    def is_new(self) -> bool:
        return not self.before and not isinstance(self.records[0].article, Revision)

    @property
    def is_repeat(self) -> bool:
        """Whether a run that raced has only stored it again. Another source may describe the same text otherwise."""
        if self.before and self.before.source != self.latest.source and not isinstance(self.latest, Revision):
            return self.latest.text == self.before.text
        return bool(self.before and read.content(self.latest) == read.content(self.before))


class Arrivals:
    """Only the files that are new or have grown are read, and those that have other lines of their articles."""

    def __init__(self, place: Place, since: Cursor) -> None:
        self._place, self._since = place, since
        # These come first. In a folder, a run may finish while it is being read.
        self._finished = {layout.stem(path) for path in place.under(layout.RUNS)}
        self._paths = list(filter(layout.is_record_file, place.paths()))
        self._latest = min(max(map(layout.written_on, self._paths), default=date.min), clock.now().date())
        versions = {path: place.version(path) for path in self._paths if not since.is_past(path)}
        self._marks = {path: Mark(now) for path, now in versions.items() if now != self._mark_of(path).version}

    def read(self, wanted: Filter, on_damage: Callable[[str, int], object]) -> Iterator[Arrival]:
        """`wanted` only spares the files of other days. It is for the caller to filter the articles."""
        to_read = [path for path in self._marks if read.may_hold(path, wanted) or self._needs_mark(path)]
        earlier = _Earlier(self._place, self._since, self._paths, self._marks.keys(), to_read)
        lines = self._unread(read.records(self._place, Filter(), on_damage, to_read))
        for stored in read.each_once(lines, lambda _: True):
            before = earlier.records(stored)
            if read.latest_of([*before, stored.records[-1]]) is stored.records[-1]:
                yield Arrival(stored.records, read.latest_of(before).article if before else None)

    @property
    def cursor(self) -> Cursor:
        """It is past all that has arrived, so it must be kept only after `read` has come to its end."""
        return self._since.moved(self._marks, self._finished, self._latest)

    def _unread(self, lines: Iterable[Record]) -> Iterator[Record]:
        for line in lines:
            mark = self._marks[line.path]
            key = line_key(line.raw) if self._needs_keys(line.path) else ""
            self._marks[line.path] = Mark(mark.version, line.number, mark.keys + key)
            if not self._mark_of(line.path).covers(line.number, line.raw):
                yield line

    def _mark_of(self, path: str) -> Mark:
        return self._since.files.get(path, Mark())

    def _needs_mark(self, path: str) -> bool:
        return needs_mark(path, self._finished, self._latest)

    def _needs_keys(self, path: str) -> bool:
        return not layout.is_from(path, self._finished) and self._needs_mark(path)


class _Earlier:
    """Finds an article's lines that the cursor has passed. The seen index says which files have them."""

    def __init__(
        self, place: Place, since: Cursor, paths: Sequence[str], changed: Iterable[str], to_read: Sequence[str]
    ) -> None:
        self._place, self._since = place, since
        self._files = defaultdict[str, list[str]](list)
        self._lines = lru_cache(FILES_IN_MEMORY)(self._passed_lines)
        new = set(changed).difference(since.files)
        passed = [path for path in paths if path not in new] if to_read else []
        indexes, by_index = set(place.under(layout.SEEN)), defaultdict[str, list[str]](list)
        first_day = min(map(layout.day_of, indexes), default=date.max)
        for path in passed:
            if layout.written_on(path) >= first_day and (index := layout.index_file(path)) in indexes:
                by_index[index].append(path)
        for index, content in place.read(list(by_index)):
            for story_id in ids_in(content):
                self._files[story_id] += by_index[index]
        indexed = {path for paths in by_index.values() for path in paths}
        for line in self._read([path for path in _near(to_read, passed) if path not in indexed]):
            self._files[line.article.id].append(line.path)

    def records(self, stored: StoredArticle) -> list[Record]:
        """Any revision replaces an article, so for one of those only other revisions are looked up."""
        story_id, is_revised = stored.latest.id, isinstance(stored.records[0].article, Revision)
        paths = (path for path in self._files.get(story_id, ()) if layout.is_revision_file(path) or not is_revised)
        return [line for path in dict.fromkeys(paths) for line in self._lines(path).get(story_id, ())]

    def _passed_lines(self, path: str) -> dict[str, list[Record]]:
        mark, lines = self._since.files.get(path), defaultdict[str, list[Record]](list)
        for line in self._read([path]):
            if not mark or mark.covers(line.number, line.raw):
                lines[line.article.id].append(line)
        return lines

    def _read(self, paths: Sequence[str]) -> Iterator[Record]:
        return read.records(self._place, Filter(), lambda *_: None, paths)


def _near(new: Sequence[str], old: Iterable[str]) -> Iterator[str]:
    """The old files that may share an article with a new one. Runs race across midnight."""

    def around(paths: Iterable[str]) -> set[date]:
        return {layout.day_of(path) + timedelta(days=offset) for path in paths for offset in (-1, 0, 1)}

    of_articles, of_any = around(path for path in new if not layout.is_revision_file(path)), around(new)
    return (path for path in old if layout.day_of(path) in (of_any if layout.is_revision_file(path) else of_articles))
