"""What has arrived in the results since a cursor. `export --cursor`, `sync` and `send` all read this."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from job import clock
from job.archive import read
from job.archive.cursor import Cursor, Mark, line_key, needs_mark
from job.archive.filter import Filter
from job.archive.read import StoredArticle
from job.models import Article, Revision
from job.storage import layout
from job.storage.layout import OnDamage, Record
from job.storage.lookup import ids_in
from job.storage.places import Place

FILES_IN_MEMORY = 16


@dataclass(frozen=True)
class Arrival(StoredArticle):
    """The lines of an article that have arrived. The last is now its latest version."""

    earlier: Sequence[Record]
    """Its lines that the cursor has passed. For a revision, the article's own are there only if they were asked for."""

    @property
    def is_new(self) -> bool:
        return not self.earlier and not isinstance(self.records[0].article, Revision)

    @property
    def is_repeat(self) -> bool:
        """Whether a run that raced has only stored it again. Another source may describe the same text otherwise."""
        if not self.earlier:
            return False
        before = read.latest_of(self.earlier).article
        if before.source != self.latest.source and not isinstance(self.latest, Revision):
            return self.latest.text == before.text
        return read.content(self.latest) == read.content(before)


class Arrivals:
    """Only the files that are new or have grown are read, and those that have other lines of their articles."""

    def __init__(self, place: Place, since: Cursor) -> None:
        self._place, self._since, self._is_read = place, since, False
        # These come first. In a folder, a run may finish while it is being read.
        self._finished = {layout.stem(path) for path in place.store.paths(layout.RUNS)}
        self._paths = place.record_files()
        self._latest = min(max(map(layout.written_on, self._paths), default=date.min), clock.now().date())
        stamps = {path: place.store.stamp(path) for path in self._paths if not since.is_past(path)}
        self._marks = {path: Mark(stamp) for path, stamp in stamps.items() if stamp != self._mark_of(path).stamp}

    def read(
        self,
        wanted: Filter,
        on_damage: OnDamage,
        matches: Callable[[Article], bool] | None = None,
        *,
        with_originals: bool = False,
    ) -> Iterator[Arrival]:
        """Each article for which a full export with this filter would now give one of the new lines."""
        matches = matches or wanted.matches
        to_read = [path for path in self._marks if read.may_hold(path, wanted) or self._needs_mark(path)]
        old = [path for path in self._paths if path not in self._marks or self._since.mark_of(path)]
        passed = _Passed(self._place, self._since, old if to_read else [], to_read)
        for stored in read.each_once(self._unread(read.records_in(self._place, to_read, on_damage)), matches):
            is_revised = isinstance(stored.records[0].article, Revision)
            earlier = passed.lines_of(stored.latest.id, only_revisions=is_revised and not with_originals)
            # Of racing copies, an export gives the first that matches.
            rivals = [line for line in earlier if isinstance(line.article, Revision) or matches(line.article)]
            if read.latest_of([*rivals, stored.records[-1]]) is stored.records[-1]:
                yield Arrival(stored.records, earlier if with_originals else rivals)
        self._is_read = True

    def newly_matching(self, wanted: Filter, on_damage: OnDamage) -> Iterator[Article]:
        """The new articles, and the recent ones that pass the filter only now that a text or a tag has come."""
        for arrival in self.read(wanted, on_damage, with_originals=bool(wanted.label)):
            has_original = not all(isinstance(line.article, Revision) for line in (*arrival.records, *arrival.earlier))
            if has_original and not any(wanted.matches(line.article) for line in arrival.earlier):
                yield arrival.latest

    @property
    def cursor(self) -> Cursor:
        """Past all that has arrived."""
        assert self._is_read, "it would pass articles that were not read"
        return self._since.moved(self._marks, self._finished, self._latest)

    def _unread(self, lines: Iterable[Record]) -> Iterator[Record]:
        for path, of_file in groupby(lines, key=attrgetter("path")):
            before, mark = self._mark_of(path), self._marks[path]
            needs_keys = not layout.is_from(path, self._finished) and self._needs_mark(path)
            for line in of_file:
                mark = Mark(mark.stamp, line.number, mark.keys + line_key(line.raw) if needs_keys else "")
                if not before.covers(line.number, line.raw):
                    yield line
            self._marks[path] = mark

    def _mark_of(self, path: str) -> Mark:
        return self._since.mark_of(path) or Mark()

    def _needs_mark(self, path: str) -> bool:
        return needs_mark(path, self._finished, self._latest)


class _Passed:
    """Finds an article's lines that the cursor has passed. The seen index says which files have them."""

    def __init__(self, place: Place, since: Cursor, old: Sequence[str], new: Sequence[str]) -> None:
        self._place, self._since = place, since
        self._files = defaultdict[str, list[str]](list)
        self._lines = lru_cache(FILES_IN_MEMORY)(self._passed_lines)
        indexes, by_index = set(place.store.paths(layout.SEEN)), defaultdict[str, list[str]](list)
        first_day = min(map(layout.day_of, indexes), default=date.max)
        for path in old:
            if layout.written_on(path) >= first_day and (index := layout.index_file(path)) in indexes:
                by_index[index].append(path)
        for index, content in place.read(list(by_index)):
            for story_id in ids_in(content):
                self._files[story_id] += by_index[index]
        indexed = {path for paths in by_index.values() for path in paths}
        for line in read.records_in(place, (path for path in _near(new, old) if path not in indexed)):
            self._files[line.article.id].append(line.path)

    def lines_of(self, story_id: str, *, only_revisions: bool) -> list[Record]:
        """Any revision replaces an article, so the large files of articles can often be spared."""
        paths = (path for path in self._files.get(story_id, ()) if layout.is_revision_file(path) or not only_revisions)
        return [line for path in dict.fromkeys(paths) for line in self._lines(path).get(story_id, ())]

    def _passed_lines(self, path: str) -> dict[str, list[Record]]:
        mark, lines = self._since.mark_of(path), defaultdict[str, list[Record]](list)
        for line in read.records_in(self._place, [path]):
            if not mark or mark.covers(line.number, line.raw):
                lines[line.article.id].append(line)
        return lines


def _near(new: Sequence[str], old: Iterable[str]) -> Iterator[str]:
    """The old files that may share an article with a new one."""
    of_articles, of_any = read.days_near(path for path in new if not layout.is_revision_file(path)), read.days_near(new)
    return (path for path in old if layout.day_of(path) in (of_any if layout.is_revision_file(path) else of_articles))
