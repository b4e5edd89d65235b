"""Joins each stored article to its revisions. It holds one file, and the revisions of two days, at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from itertools import groupby
from operator import attrgetter
from posixpath import basename
from typing import NamedTuple

from job.archive.filter import Filter
from job.models import NEVER, Article, Revision
from job.storage import layout
from job.storage.places import Place

# Runs that race across midnight may each store a story, so its revisions may be filed under the next day.
_LOOK_AHEAD = timedelta(days=1)
content = attrgetter(*(field.name for field in fields(Article) if field.name != "fetched_at"))


class Record(NamedTuple):
    """One line of an article or revision file."""

    path: str
    number: int
    raw: bytes
    article: Article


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


def records(
    place: Place, wanted: Filter, on_damage: Callable[[str, int], object], among: Iterable[str] | None = None
) -> Iterator[Record]:
    """The lines of the days asked for, each day's revisions well ahead of its articles."""
    paths = filter(layout.is_record_file, place.paths() if among is None else among)
    for path, data in place.read(sorted((path for path in paths if may_hold(path, wanted)), key=_file_order)):
        for number, line in enumerate(layout.lines_of(path, data), 1):
            if line.article:
                yield Record(path, number, line.raw, line.article)
            else:
                on_damage(path, number)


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
