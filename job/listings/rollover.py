"""Whether a listing has moved on so far that stories may have come and gone unseen."""

from collections.abc import Sequence
from datetime import datetime

from job.models import Entry
from job.state import SourceState

_PER_END = 3


def landmarks(entries: Sequence[Entry]) -> tuple[str, ...]:
    """The ids at the top of a listing, and then as many from its bottom upwards."""
    return tuple(entry.id for entry in (*entries[:_PER_END], *reversed(entries[-_PER_END:])))


def rolled_over(state: SourceState, entries: Sequence[Entry], oldest: datetime) -> bool:
    """Whether nothing but pinned items is left of the last listing."""
    known, pinned = known_ids(state), _pinned(state.landmarks, entries)
    moving = [entry for entry in entries if entry.id not in pinned]
    overlap = any(entry.id in known or (entry.published or oldest) < oldest for entry in moving)
    return bool(known) and len(moving) > 1 and not overlap


def known_ids(state: SourceState) -> set[str]:
    return {*state.shown, *state.old, *state.landmarks, *state.filtered}


def top(state: SourceState) -> tuple[str, ...]:
    """The ids with which the last listing began."""
    return tuple(_ends(state.landmarks)[0])


def _pinned(before: Sequence[str], entries: Sequence[Entry]) -> set[str]:
    """An item is pinned if it keeps its place while others leave. In a listing that only grows, all keep theirs."""
    places = zip(_ends(before), _ends(landmarks(entries)), strict=True)
    stayed = {one for then, now in places for one, other in zip(then, now, strict=False) if one == other}
    gone = set(before).difference(entry.id for entry in entries)
    return stayed if len(gone) >= len(stayed) else set()


def _ends(marks: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    return marks[: len(marks) // 2], marks[len(marks) // 2 :]
