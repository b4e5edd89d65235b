"""What a pass says about a source in the long run: back-off, alerts and silence."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from job.models import NEVER, Source
from job.outcomes import Health, Outcome
from job.state import FailureStreak, Rhythm, SourceState

PASSES_BEFORE_BACK_OFF = 3
BACK_OFF_HOURS = (3, 6, 12, 24)
OUTAGE_SHARE = 0.8
SHORTEST_SILENCE = timedelta(days=3)


def at_start(source: Source, state: SourceState, now: datetime, *, forced: bool) -> Health:
    """A source's health before the pass. Editing its entry clears its failures; `forced` only skips its back-off."""
    streak = state.streak if state.streak and state.streak.fingerprint == source.fingerprint else None
    backing_off = bool(streak and now < streak.retry_at and not forced)
    return Health(streak=streak, backing_off=backing_off, missed_since=state.missed_since)


def judge_all(outcomes: Sequence[Outcome], now: datetime, alert_hours: float | None) -> list[Health]:
    """Each source's health after this pass. Without `alert_hours`, no alert is raised."""
    outage = is_outage(outcomes)
    return [_judge(outcome, now, outage, alert_hours) for outcome in outcomes]


def is_outage(outcomes: Sequence[Outcome]) -> bool:
    """Whether so many failed that the runner or the network is to blame. Sources that failed before prove nothing."""
    tried = [outcome for outcome in outcomes if outcome.tried]
    were_well = [outcome for outcome in tried if not outcome.health.failed_passes] or tried
    return sum(outcome.unhealthy for outcome in were_well) >= OUTAGE_SHARE * len(were_well)


def streak_after(outcome: Outcome, now: datetime, *, outage: bool) -> FailureStreak | None:
    streak, error = outcome.health.streak, outcome.message or ""
    if outcome.status.healthy:
        return None
    if not outcome.tried:
        return streak
    streak = streak or FailureStreak(fingerprint=outcome.source.fingerprint, since=now, passes=0, error=error)
    if outage:
        return streak  # An outage does not count towards a back-off, but it does towards the alert.
    if outcome.own_parser_failed:  # The site is well, and what it lists meanwhile must not be missed.
        return replace(streak, passes=streak.passes + 1, error=error)
    beyond = streak.passes + 1 - PASSES_BEFORE_BACK_OFF
    retry_at = now + timedelta(hours=BACK_OFF_HOURS[min(beyond, len(BACK_OFF_HOURS) - 1)]) if beyond >= 0 else NEVER
    return replace(streak, passes=streak.passes + 1, error=error, retry_at=retry_at)


def alert_is_due(streak: FailureStreak, now: datetime, after_hours: float | None) -> bool:
    return bool(after_hours and not streak.alerted and now - streak.since >= timedelta(hours=after_hours))


def silent_since(rhythm: Rhythm | None, now: datetime) -> datetime | None:
    """A source is silent once it has been quiet five times as long as is usual for it."""
    if rhythm is None or rhythm.passes < 5:
        return None
    usual_gap = (rhythm.last - rhythm.first) / (rhythm.passes - 1)
    return rhythm.last if now - rhythm.last > max(SHORTEST_SILENCE, 5 * usual_gap) else None


def _judge(outcome: Outcome, now: datetime, outage: bool, alert_hours: float | None) -> Health:
    streak = streak_after(outcome, now, outage=outage)
    alert = bool(streak and outcome.reached and alert_is_due(streak, now, alert_hours))
    return replace(
        outcome.health,
        streak=replace(streak, alerted=True) if streak and alert else streak,
        alert=alert,
        silent_since=silent_since(outcome.rhythm, now) if outcome.status.healthy else None,
        missed_since=None if outcome.reached else outcome.health.missed_since or now,
    )
