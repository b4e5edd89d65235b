"""Times in stored state. A hand edit can leave one without a zone, and a wrong clock one that has not come yet."""

from dataclasses import fields, is_dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from job.health.verdict import BACK_OFF_HOURS
from job.models import NEVER
from job.state import LONGEST_HOLD_S, History

T = TypeVar("T")

LEEWAY = timedelta(hours=1)  # A run that began after this one may have saved first.
_MOST_AHEAD = {"held_until": timedelta(seconds=LONGEST_HOLD_S), "retry_at": timedelta(hours=max(BACK_OFF_HOURS))}
# A wait that began in the future begins now: as NEVER, it would run out at once, and its story be given up.
_BEGINNINGS = {"since", "missed_since", "changed_at"}
_STORY_FACTS = {"entry", "receipt", "pending"}


def believable(state: T, now: datetime | None = None) -> T:
    """A time without a zone is in UTC. With `now`, forget each that lies further ahead than a pass could put it."""
    judged: T = _judged(state, now, "")
    if now and isinstance(judged, History):
        return replace(judged, runs=tuple(run for run in judged.runs if run.started_at != NEVER))
    return judged


def _judged(value: Any, now: datetime | None, field: str) -> Any:
    now = None if field in _STORY_FACTS else now
    if isinstance(value, datetime):
        time = value if value.tzinfo else value.replace(tzinfo=UTC)
        if now is None or time <= now + LEEWAY + _MOST_AHEAD.get(field, timedelta()):
            return time
        return now if field in _BEGINNINGS else NEVER
    if isinstance(value, dict):
        return {key: _judged(item, now, field) for key, item in value.items()}
    if isinstance(value, tuple) and value and is_dataclass(value[0]):  # Lists of ids and counts are long.
        return tuple(_judged(item, now, field) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        old = {one.name: getattr(value, one.name) for one in fields(value)}
        new = {name: item and _judged(item, now, name) for name, item in old.items()}
        return value if new == old else replace(value, **new)
    return value
