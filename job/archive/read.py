"""Joins each stored article to its revisions. It holds one file, and the revisions of two days, at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from itertools import groupby
from operator import attrgetter
from posixpath import basename

from job.archive.filter import Filter
from job.models import NEVER, Article, Revision
from job.storage import layout
from job.storage.layout import OnDamage, Record
from job.storage.places import Place

# Runs that race across midnight may each store a story, so its revisions may be filed under the next day.
_LOOK_AHEAD = timedelta(days=1)
content = attrgetter(*(field.name for field in fields(Article) if field.name != "fetched_at"))


@dataclass(frozen=True)
class StoredArticle:
    """An article's line and then its revisions, oldest first. The first is a revision if the article was pruned."""

    records: list[Record]

    @property
    def latest(self) -> Article:
        return self.records[-1].article

    @property
    def versions(self) -> list[Record]:
        """Without the repeats that racing runs write."""
        return [next(same) for _, same in groupby(self.records, key=lambda record: content(record.article))]


def records(place: Place, wanted: Filter, on_damage: OnDamage) -> Iterator[Record]:
    """The lines of the days asked for."""
    return records_in(place, (path for path in place.record_files() if may_hold(path, wanted)), on_damage)


def records_in(place: Place, paths: Iterable[str], on_damage: OnDamage = lambda *_: None) -> Iterator[Record]:
    """Each day's revisions come well ahead of its articles."""
    for path, data in place.read(sorted(paths, key=_file_order)):
        yield from layout.records_of(path, data, on_damage)


def may_hold(path: str, wanted: Filter) -> bool:
    return wanted.may_match(layout.day_of(path)) or wanted.may_match(_needed_on(path))


def days_near(paths: Iterable[str]) -> set[date]:
    """The days whose files may share an article with these. Runs race across midnight."""
    return {layout.day_of(path) + offset * _LOOK_AHEAD for path in paths for offset in (-1, 0, 1)}


def latest_of(lines: Iterable[Record]) -> Record:
    """Of one article's lines, the one that a full export gives: its last revision, or else its first copy."""
    in_order = sorted(lines, key=lambda line: (_revised_at(line), _file_order(line.path), line.number))
    return in_order[-1 if isinstance(in_order[-1].article, Revision) else 0]


def every_copy(lines: Iterable[Record], matches: Callable[[Article], bool]) -> Iterator[StoredArticle]:
    """The stories whose latest version matches. A second copy of a revised article follows the first."""
    revised: dict[str, bool] = {}
    for story in _joined(lines):
        latest = story.latest
        if isinstance(latest, Revision):
            revised[latest.id] = matches(latest)
        if revised[latest.id] if latest.id in revised else matches(latest):
            yield story


def each_once(lines: Iterable[Record], matches: Callable[[Article], bool]) -> Iterator[StoredArticle]:
    """Each matching story once, though runs that raced may both have stored it."""
    given: set[str] = set()
    for story in every_copy(lines, matches):
        if story.latest.id not in given:
            given.add(story.latest.id)
            yield story


def _joined(lines: Iterable[Record]) -> Iterator[StoredArticle]:
    unclaimed: dict[str, list[Record]] = {}

    def claim(story_id: str) -> list[Record]:
        return sorted(unclaimed.pop(story_id, ()), key=_revised_at)

    for today, of_day in groupby(lines, key=lambda record: _needed_on(record.path)):
        for orphan in [key for key, later in unclaimed.items() if layout.day_of(later[0].path) < today]:
            yield StoredArticle(claim(orphan))
        for record in of_day:
            if isinstance(record.article, Revision):
                unclaimed.setdefault(record.article.id, []).append(record)
            else:
                yield StoredArticle([record, *claim(record.article.id)])
    yield from (StoredArticle(claim(orphan)) for orphan in list(unclaimed))


def _file_order(path: str) -> tuple[date, bool, str]:
    return _needed_on(path), not layout.is_revision_file(path), basename(path)


def _needed_on(path: str) -> date:
    """The day whose articles this file is read with."""
    return layout.day_of(path) - _LOOK_AHEAD if layout.is_revision_file(path) else layout.day_of(path)


def _revised_at(record: Record) -> datetime:
    return record.article.revised_at if isinstance(record.article, Revision) else NEVER
