"""Two runs changed one state file. The merged file keeps the unfinished work and the holds of both."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from job.state import History, HostState, Index, ListingCache, SourceState
from job.storage import layout
from job.storage.times import with_zones

T = TypeVar("T")


def merge(path: str, ours: bytes, theirs: bytes) -> bytes:
    if ours == theirs:
        return ours
    if path.startswith(layout.SOURCES):
        return _merge(SourceState, merge_sources, ours, theirs)
    if path.startswith(layout.HOSTS):
        return _merge(HostState, _hosts, ours, theirs)
    if path.startswith(layout.SEEN):
        return _merge(Index, lambda a, b: Index(max(a.size, b.size), a.ids | b.ids, a.hints | b.hints), ours, theirs)
    if path == layout.HISTORY_FILE:
        return _merge(History, _histories, ours, theirs)
    if path == layout.FORMAT_FILE:
        return layout.format_marker()  # A newer one has been refused by now.
    return theirs


def _merge(kind: type[T], rule: Callable[[T, T], T], ours: bytes, theirs: bytes) -> bytes:
    """If one side is damaged, the other is kept."""
    try:
        mine = with_zones(layout.decode(kind, ours))
    except ValueError:
        return theirs
    try:
        return layout.encode(rule(mine, with_zones(layout.decode(kind, theirs))))
    except ValueError:
        return ours


def merge_sources(one: SourceState, other: SourceState) -> SourceState:
    older, newer = sorted((one, other), key=lambda state: state.changed_at)
    # Work that either side has finished comes back. The next pass reads the indexes, and so stores nothing twice.
    return replace(
        newer,
        cache=newer.cache if newer.cache == older.cache else ListingCache(fingerprint=newer.cache.fingerprint),
        shown=tuple(dict.fromkeys((*older.shown, *newer.shown))),
        longest=max(older.longest, newer.longest),
        old=tuple(dict.fromkeys((*older.old, *newer.old))),
        unread=tuple(dict.fromkeys((*older.unread, *newer.unread))),
        waiting=tuple({item.id: item for item in (*older.waiting, *newer.waiting)}.values()),
        revisits=tuple({item.id: item for item in (*older.revisits, *newer.revisits)}.values()),
        suspects=tuple({one.stored.id: one for one in (*older.suspects, *newer.suspects)}.values()),
        rejected=tuple(dict.fromkeys((*older.rejected, *newer.rejected))),
        sightings=older.sightings | newer.sightings,
        tracked=older.tracked | newer.tracked,
    )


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
    )
