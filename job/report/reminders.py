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
    known = run.history.reported.get(trouble)
    if not known or known.last < _horizon(run):
        return ""
    return duration(max(0, (run.started_at - known.first).total_seconds()))


def after(run: Run, troubles: Iterable[str]) -> dict[str, Reported]:
    now, horizon = run.started_at.replace(microsecond=0), _horizon(run)
    kept = {trouble: known for trouble, known in run.history.reported.items() if known.last >= horizon}
    return kept | {trouble: Reported(kept[trouble].first if trouble in kept else now, now) for trouble in troubles}


def _horizon(run: Run) -> datetime:
    """What each shard's last run reported is not forgotten, however long ago that was."""
    last_runs = run.history.runs[-2 * run.settings.shard_total + 1 :]
    return min([run.started_at - FORGET_AFTER, *(past.started_at for past in last_runs)])
