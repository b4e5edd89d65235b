"""What a pass says about a source in the long run: back-off, concerns and alerts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from statistics import geometric_mean

from job.health import readings
from job.health.concerns import concerns, is_borne_out
from job.models import NEVER, Source
from job.outcomes import Health, Outcome, Run
from job.state import Concern, FailureStreak, History, Reading, Sign, SourceHistory, SourceState

PASSES_BEFORE_BACK_OFF = 3
BACK_OFF_HOURS = (3, 6, 12, 24)
OUTAGE_SHARE = 0.8


def at_start(source: Source, state: SourceState, history: History, now: datetime, *, forced: bool) -> Health:
    """A source's health before the pass. Editing its entry clears its failures; `forced` only skips its back-off."""
    streak = state.streak if state.streak and state.streak.fingerprint == source.fingerprint else None
    backing_off = bool(streak and now < streak.retry_at and not forced)
    # A renamed source has taken over the state of its old id, and that leads to its past.
    former = (one for one in history.sources.values() if one.fingerprint and one.fingerprint == state.cache.fingerprint)
    own = history.sources.get(source.id) or next(former, SourceHistory())
    return Health(streak=streak, backing_off=backing_off, missed_since=state.missed_since, history=own)


def judge_all(outcomes: Sequence[Outcome], now: datetime, alert_hours: float | None) -> list[Health]:
    """Each source's health after this pass. Without `alert_hours`, no alert is raised."""
    outage = is_outage(outcomes)
    return [_judge(outcome, now, outage, alert_hours) for outcome in outcomes]


def source_histories(run: Run) -> dict[str, SourceHistory]:
    """They are dropped by age alone, since a source that is not in this run may belong to another shard or list."""
    histories = run.history.sources | {outcome.source.id: outcome.health.history for outcome in run.outcomes}
    return {name: one for name, one in histories.items() if (run.started_at - one.checked_at).days < readings.KEEP_DAYS}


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


def alert_is_due(trouble: FailureStreak | Concern, now: datetime, after_hours: float | None) -> bool:
    return bool(after_hours and not trouble.alerted and now - trouble.since >= timedelta(hours=after_hours))


def _judge(outcome: Outcome, now: datetime, outage: bool, alert_hours: float | None) -> Health:
    streak = streak_after(outcome, now, outage=outage)
    alert = bool(streak and outcome.reached and alert_is_due(streak, now, alert_hours))
    history = _with_status(outcome, streak, now.replace(microsecond=0))
    history = _with_reading(history, outcome) if outcome.listing.read else history
    # A publisher may well write less, and nobody need be woken for that.
    serious = [concern for concern in history.concerns if outcome.listing.read and concern.sign is not Sign.FEWER]
    overdue = tuple(c for c in serious if alert_is_due(c, now, alert_hours) and is_borne_out(c, history.readings))
    noted = tuple(replace(concern, alerted=True) if concern in overdue else concern for concern in history.concerns)
    return replace(
        outcome.health,
        streak=replace(streak, alerted=True) if streak and alert else streak,
        alert=alert,
        missed_since=None if outcome.reached else outcome.health.missed_since or now,
        history=replace(history, concerns=noted),
        overdue=overdue,
    )


def _with_status(outcome: Outcome, streak: FailureStreak | None, now: datetime) -> SourceHistory:
    before = outcome.health.history
    after = replace(before, checked_at=now, status=outcome.status.value)
    if not streak:
        return replace(after, since=now if before.error or not before.status else before.since, cause=None, error=None)
    if error := outcome.any_error:
        return replace(after, since=streak.since, cause=error.cause, error=error.message)
    return replace(after, since=streak.since, error=before.error or streak.error)


def _with_reading(history: SourceHistory, outcome: Outcome) -> SourceHistory:
    listing, now, wants_text = outcome.listing, history.checked_at, outcome.source.full_text
    if history.fingerprint not in ("", listing.fingerprint):
        history = replace(history, edited_at=now, dates=())
    lengths = outcome.tally.text_lengths if wants_text else []
    reading = Reading(
        at=int(now.timestamp()),
        stories=listing.new + listing.too_old,
        too_old=listing.too_old,
        wanted=outcome.tally.fetched if wants_text else 0,
        texts=len(lengths),
        chars=round(geometric_mean(lengths)) if lengths else 0,
        waiting=outcome.waiting,
    )
    # A listing without dates ages from the day on which it was first read.
    dates = listing.dates or ([now.date()] if listing.found and not history.dates else [])
    history = readings.extended(replace(history, fingerprint=listing.fingerprint), [reading], dates)
    return replace(history, concerns=concerns(history, wants_text=wants_text))
