"""Two runs changed one state file. The joined file keeps the unfinished work and the holds of both."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from job.results import layout
from job.state import Bookmark, History, HostState, Index, SourceState

T = TypeVar("T")


def join(path: str, ours: bytes, theirs: bytes) -> bytes:
    if ours == theirs:
        return ours
    if path.startswith(layout.SOURCES):
        return _join(SourceState, _sources, ours, theirs)
    if path.startswith(layout.HOSTS):
        return _join(HostState, _hosts, ours, theirs)
    if path.startswith(layout.SEEN):
        return _join(Index, lambda a, b: Index(max(a.size, b.size), a.ids | b.ids), ours, theirs)
    if path == layout.HISTORY_FILE:
        return _join(History, _histories, ours, theirs)
    return theirs


def _join(kind: type[T], rule: Callable[[T, T], T], ours: bytes, theirs: bytes) -> bytes:
    """A damaged side yields to the other."""
    try:
        mine = layout.decode(kind, ours)
    except ValueError:
        return theirs
    try:
        return layout.encode(rule(mine, layout.decode(kind, theirs)))
    except ValueError:
        return ours


def _sources(one: SourceState, other: SourceState) -> SourceState:
    older, newer = sorted((one, other), key=lambda state: state.changed_at)
    waiting = {item.entry.id: item for item in (*older.waiting, *newer.waiting)}
    # What either side has stored meanwhile leaves the list when the next pass reads the indexes.
    return replace(
        newer,
        bookmark=newer.bookmark if newer.bookmark == older.bookmark else Bookmark(),
        shown=tuple(dict.fromkeys((*older.shown, *newer.shown))),
        waiting=tuple(waiting.values()),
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
