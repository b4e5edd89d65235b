"""The one change that would save the most billed minutes, estimated from this run's timings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from job.errors import Cause
from job.outcomes import Outcome, Run
from job.report.cost import DAYS, billed_minutes, dollars
from job.text import count, duration, first_few

IN_FLIGHT_STEPS = (2, 4, 8, 12, 16, 24, 32, 48, 64)
CAP_STEPS = (500, 200, 100, 75, 50, 40, 30, 25, 20, 15, 10, 5, 3, 2, 1)


@dataclass(frozen=True, order=True)
class Floor:
    """The least time in which any scheduler could have made these requests, and the limit that sets it."""

    seconds: float
    bound_by: Literal["in flight", "workers", "host"]
    host: str = ""


@dataclass(frozen=True)
class Advice:
    change: str
    """Markdown that is not escaped, so it must never quote a site."""
    why: str
    """Plain text."""
    saved_s: float
    saved_minutes: int

    def saving(self, run: Run) -> str:
        saved = f"That saves about {duration(self.saved_s)} and {count(self.saved_minutes, 'billed minute')}"
        monthly = self.saved_minutes * run.settings.runs_per_day * DAYS * run.settings.usd_per_minute
        return f"{saved} on a run like this" + ("." if run.public else f", or {dollars(monthly)} a month.")


def floor(
    outcomes: Sequence[Outcome], in_flight: int, workers: int, shares: Mapping[str, float] | None = None
) -> Floor:
    """`shares` gives, by source id, the part of its work that is left after a change."""
    responses = longest_source = 0.0
    hosts: defaultdict[str, float] = defaultdict(float)
    for outcome in outcomes:
        share = (shares or {}).get(outcome.source.id, 1)
        longest_source = max(longest_source, share * outcome.seconds)
        for host, load in outcome.loads.items():
            responses += share * load.response_s
            hosts[host] += share * (load.response_s + load.pause_s)
    busiest = max(hosts, key=hosts.__getitem__, default="")
    return max(
        Floor(responses / in_flight, "in flight"),
        Floor(sum(hosts.values()) / workers if workers < len(outcomes) else 0, "workers"),
        Floor(max(hosts[busiest], longest_source), "host", busiest),
    )


def advise(run: Run) -> Advice | None:
    """The mildest change that saves the most minutes. A pass that was cut short gets none, as it had work left."""
    if run.stopped_by or run.errors:
        return None
    now = floor(run.outcomes, run.settings.max_in_flight, run.settings.workers)
    best = None
    for change, why, after in _changes(run, now):
        saved_s = now.seconds - after.seconds
        minutes = billed_minutes(run.wall_s) - billed_minutes(run.wall_s - saved_s)
        if minutes > (best.saved_minutes if best else 0):
            best = Advice(change, why, saved_s, minutes)
    return best


def _changes(run: Run, now: Floor) -> Iterator[tuple[str, str, Floor]]:
    """Mildest first. None of them shortens a host's pause, or asks a host for two things at once."""
    outcomes, in_flight, workers = run.outcomes, run.settings.max_in_flight, run.settings.workers
    if stuck := [outcome for outcome in outcomes if _only_times_out(outcome)]:
        yield (
            f"Set `enabled = false` on {_ids(stuck)}.",
            f"Waiting for {'it' if len(stuck) == 1 else 'them'} to time out held up the pass, and brought nothing.",
            floor(outcomes, in_flight, workers, {outcome.source.id: 0 for outcome in stuck}),
        )
    if now.bound_by == "workers":
        why = f"With only {count(workers, 'source')} open at once, some request slots went unused."
        yield f"Raise `JOB_WORKERS` to {len(outcomes)}.", why, floor(outcomes, in_flight, len(outcomes))
    for more in (step for step in IN_FLIGHT_STEPS if step > in_flight):
        why = f"Requests had to queue for the {in_flight} slots in flight. Each host still gets one request at a time."
        yield f"Raise `JOB_MAX_IN_FLIGHT` to {more}.", why, floor(outcomes, more, workers)
    on_host = [outcome for outcome in outcomes if now.host in outcome.loads and outcome.source.full_text]
    most = max((outcome.tally.fetched for outcome in on_host), default=0)
    for cap in (step for step in CAP_STEPS if step < most):
        capped = [outcome for outcome in on_host if outcome.tally.fetched > cap]
        shares = {o.source.id: 1 - (o.tally.fetched - cap) / max(o.requests, o.tally.fetched) for o in capped}
        yield (
            f"Set `max_articles = {cap}` on {_ids(capped)}.",
            f"{now.host} alone took {duration(now.seconds)}. Articles past the cap wait up to 30 days for their turn.",
            floor(outcomes, in_flight, workers, shares),
        )


def _only_times_out(outcome: Outcome) -> bool:
    """One bad pass is no reason to drop a source that has given articles before."""
    error = outcome.any_error
    timed_out = error is not None and error.cause in (Cause.SLOW, Cause.OUT_OF_TIME) and not outcome.new_articles
    return timed_out and (outcome.rhythm is None or outcome.health.failed_passes > 1)


def _ids(outcomes: Sequence[Outcome]) -> str:
    return first_few([f"`{outcome.source.id}`" for outcome in outcomes])
