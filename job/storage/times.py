"""Times in stored state. A hand edit can leave one without a zone, and a wrong clock one that has not come yet."""

from collections.abc import Callable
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


def with_zones(state: T) -> T:
    """Every time is written in UTC, so that is the zone of one that names none."""
    zoned: T = _map_times(state, lambda time, _: time if time.tzinfo else time.replace(tzinfo=UTC))
    return zoned


def believable(state: T, now: datetime) -> T:
    """Forget each time that lies further ahead than a pass could have put it."""

    def judge(time: datetime, names: tuple[str, ...]) -> datetime:
        if _STORY_FACTS.intersection(names) or time <= now + LEEWAY + _MOST_AHEAD.get(names[-1], timedelta()):
            return time
        return now if names[-1] in _BEGINNINGS else NEVER

    judged: T = _map_times(state, judge)
    if isinstance(judged, History):
        return replace(judged, runs=tuple(run for run in judged.runs if run.started_at != NEVER))
    return judged


def _map_times(value: Any, change: Callable[[datetime, tuple[str, ...]], datetime], names: tuple[str, ...] = ()) -> Any:
    """`change` is given each time, and the names of the fields that lead to it."""
    if isinstance(value, datetime):
        return change(value, names)
    if isinstance(value, dict):
        return {key: _map_times(item, change, names) for key, item in value.items()}
    if isinstance(value, tuple) and value and is_dataclass(value[0]):  # Lists of ids and counts are long.
        return tuple(_map_times(item, change, names) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        old = {field.name: getattr(value, field.name) for field in fields(value)}
        new = {name: item and _map_times(item, change, (*names, name)) for name, item in old.items()}
        return value if new == old else replace(value, **new)
    return value
