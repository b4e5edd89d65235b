"""What a pass says about a source in the long run: back-off, alerts and silence."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from job import urls
from job.models import Source
from job.outcomes import Outcome
from job.state import NEVER, Rhythm, SourceState, Trouble

PASSES_BEFORE_BACK_OFF = 3
BACK_OFF_HOURS = (3, 6, 12, 24)
OUTAGE_SHARE = 0.8
SHORTEST_SILENCE = timedelta(days=3)


def is_backing_off(source: Source, state: SourceState, now: datetime) -> bool:
    return bool(state.trouble and state.trouble.fingerprint == _fingerprint(source) and now < state.trouble.retry_at)


def is_outage(outcomes: Sequence[Outcome]) -> bool:
    """Whether so many failed that the runner or the network is to blame. Sources already in trouble prove nothing."""
    tried = [outcome for outcome in outcomes if outcome.reached and not outcome.backing_off]
    witnesses = [outcome for outcome in tried if not (outcome.trouble and outcome.trouble.passes)] or tried
    return sum(outcome.unhealthy for outcome in witnesses) >= OUTAGE_SHARE * len(witnesses)


def trouble_after(outcome: Outcome, now: datetime, *, outage: bool) -> Trouble | None:
    before, fingerprint = outcome.trouble, _fingerprint(outcome.source)
    if outcome.status.healthy:
        return None
    if outcome.backing_off or not outcome.reached:
        return before
    if before is None or before.fingerprint != fingerprint:
        before = Trouble(fingerprint=fingerprint, since=now, passes=0, error=outcome.error or "")
    if outage:
        return before  # It brings no back-off nearer, but the alert's clock runs.
    beyond = before.passes + 1 - PASSES_BEFORE_BACK_OFF
    retry_at = now + timedelta(hours=BACK_OFF_HOURS[min(beyond, len(BACK_OFF_HOURS) - 1)]) if beyond >= 0 else NEVER
    return replace(before, passes=before.passes + 1, error=outcome.error or "", retry_at=retry_at)


def judge(outcome: Outcome, state: SourceState, now: datetime, *, outage: bool, alert_hours: float) -> SourceState:
    """Complete the outcome with the long view, and return the state that remembers it."""
    trouble = trouble_after(outcome, now, outage=outage)
    if trouble and outcome.reached and alert_is_due(trouble, now, alert_hours):
        trouble, outcome.alert = replace(trouble, alerted=True), True
    outcome.trouble = trouble
    outcome.silent_since = silent_since(state.rhythm, now) if outcome.status.healthy else None
    return replace(state, trouble=trouble, missed_since=None if outcome.reached else state.missed_since or now)


def alert_is_due(trouble: Trouble, now: datetime, after_hours: float) -> bool:
    return bool(after_hours) and not trouble.alerted and now - trouble.since >= timedelta(hours=after_hours)


def silent_since(rhythm: Rhythm | None, now: datetime) -> datetime | None:
    """A source is silent once it has been quiet five times as long as is usual for it."""
    if rhythm is None or rhythm.passes < 5:
        return None
    usual_gap = (rhythm.last - rhythm.first) / (rhythm.passes - 1)
    return rhythm.last if now - rhythm.last > max(SHORTEST_SILENCE, 5 * usual_gap) else None


def _fingerprint(source: Source) -> str:
    return urls.digest(repr(source), 8)
