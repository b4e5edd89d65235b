"""Remembers which troubles the summary has reported, so that it can put the new ones first."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from job.outcomes import Run
from job.state import Reported
from job.text import duration, hashed

FORGET_AFTER = timedelta(hours=36)
"""A trouble that shows in only some of a day's passes is still one trouble."""


def key(*parts: str) -> str:
    return hashed(" ".join(parts), 12)


def age(run: Run, trouble: str) -> str:
    """How long ago it was first reported. Empty if it is new."""
    known = _remembered(run.history.reported.get(trouble), run.started_at)
    return duration(max(0, (run.started_at - known.first).total_seconds())) if known else ""


def after(run: Run, troubles: Iterable[str]) -> dict[str, Reported]:
    now = run.started_at.replace(microsecond=0)
    kept = {trouble: known for trouble, known in run.history.reported.items() if _remembered(known, now)}
    return kept | {trouble: Reported(kept[trouble].first if trouble in kept else now, now) for trouble in troubles}


def _remembered(known: Reported | None, now: datetime) -> Reported | None:
    return known if known and now - known.last < FORGET_AFTER else None
