"""Two runs changed one state file. The merged file keeps the unfinished work and the holds of both."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from job.health import readings
from job.state import History, HostState, Index, ListingCache, SourceState
from job.storage import layout, migrate
from job.storage.times import believable

T = TypeVar("T")


def merge(path: str, ours: bytes, theirs: bytes) -> bytes:
    if ours == theirs:
        return ours
    if path.startswith(layout.SOURCES):
        return _merge(SourceState, merge_sources, ours, theirs)
    if path.startswith(layout.HOSTS):
        return _merge(HostState, _hosts, ours, theirs)
    if path.startswith(layout.SEEN):
        return _merge(Index, _indexes, ours, theirs)
    if path == layout.HISTORY_FILE:
        return _merge(History, _histories, ours, theirs)
    if path == layout.FORMAT_FILE:
        return layout.FORMAT_MARKER  # A newer one has been refused by now.
    return theirs


def _merge(kind: type[T], rule: Callable[[T, T], T], ours: bytes, theirs: bytes) -> bytes:
    """If one side is damaged, the other is kept."""
    try:
        mine = believable(migrate.decode(kind, ours))
    except ValueError:
        return theirs
    try:
        return layout.encode(rule(mine, believable(migrate.decode(kind, theirs))))
    except ValueError:
        return ours


def merge_sources(one: SourceState, other: SourceState) -> SourceState:
    older, newer = sorted((one, other), key=lambda state: state.changed_at)
    # Work that either side has finished comes back. The next pass reads the indexes, and so stores nothing twice.
    stories = sorted(
        (*older.open, *newer.open), key=lambda story: (bool(story.receipt or story.pending), bool(story.reason))
    )
    return replace(
        newer,
        cache=newer.cache if newer.cache == older.cache else ListingCache(fingerprint=newer.cache.fingerprint),
        shown=tuple(dict.fromkeys((*older.shown, *newer.shown))),
        longest=max(older.longest, newer.longest),
        old=tuple(dict.fromkeys((*older.old, *newer.old))),
        too_old=tuple(dict.fromkeys((*newer.too_old, *older.too_old))),
        unread=tuple(dict.fromkeys((*older.unread, *newer.unread))),
        open=tuple({story.id: story for story in stories}.values()),
        error_pages=tuple(dict.fromkeys((*older.error_pages, *newer.error_pages))),
        blurbs=older.blurbs | newer.blurbs,
        untagged=tuple(dict.fromkeys((*older.untagged, *newer.untagged))),
        sightings=tuple({one.id: one for one in (*older.sightings, *newer.sightings)}.values()),
    )


def _indexes(one: Index, other: Index) -> Index:
    one.update(other)
    return replace(one, size=max(one.size, other.size))


def _hosts(one: HostState, other: HostState) -> HostState:
    files = sorted((*one.robots.items(), *other.robots.items()), key=lambda item: item[1].fetched_at)
    return replace(one, robots=dict(files), held_until=max(one.held_until, other.held_until))


def _histories(one: History, other: History) -> History:
    runs = {run.run_id: run for run in (*one.runs, *other.runs)}
    paces = sorted((*one.paces.items(), *other.paces.items()), key=lambda item: item[1].measured_at)
    return replace(
        max(one, other, key=lambda history: history.counted_to),
        runs=tuple(sorted(runs.values(), key=lambda run: run.started_at)),
        paces=dict(paces),
        sources=_joined(one.sources, other.sources, readings.merged),
        reported=_joined(one.reported, other.reported, lambda *both: max(both, key=lambda one: one.last)),
    )


def _joined(one: dict[str, T], other: dict[str, T], rule: Callable[[T, T], T]) -> dict[str, T]:
    return one | other | {key: rule(one[key], other[key]) for key in one if key in other and one[key] != other[key]}
