"""What would lower the bill, estimated from this run's timings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from job.cost.bill import SLIM_LONGEST_RUN_S, SLIM_USD_PER_MINUTE, billed_minutes, dollars, outlook
from job.cost.cap import DAYS, budget_s
from job.cost.floor import floor_of, whole_pass
from job.errors import Cause
from job.outcomes import Outcome, Run
from job.state import LONGEST_WAIT
from job.text import count, duration, first_few

IN_FLIGHT_STEPS = (2, 4, 8, 12, 16, 24, 32, 48, 64)
CAP_STEPS = (500, 200, 100, 75, 50, 40, 30, 25, 20, 15, 10, 5, 3, 2, 1)
LEAST_SHARE_OF_RUNS = 1 / 3


@dataclass(frozen=True)
class Advice:
    change: str
    """Markdown that is not escaped, so it must never quote a site. The same goes for `saving`."""
    why: str
    """Plain text."""
    saving: str
    saves: str = "time"


class _Change(NamedTuple):
    what: str
    why: str
    saved_s: float


def advise(run: Run) -> list[Advice]:
    if run.errors or run.stopped_by == "signal" or not run.outcomes:
        return []
    found = [_to_finish(run) if run.stopped_by else _to_save_minutes(run), _cheaper_runner(run)]
    return list(filter(None, found))


def _to_save_minutes(run: Run) -> Advice | None:
    """The mildest change that saves the most minutes."""
    if not (changes := [*_dropped_sources(run), *_raised_limits(run), *_capped_sources(run)]):
        return None

    def saving(change: _Change, minutes: float, words: str) -> Advice:
        if not run.priced:
            return Advice(change.what, change.why, f"That saves about {duration(change.saved_s)} on a run like this.")
        monthly = minutes * run.settings.runs_per_day * DAYS * run.settings.usd_per_minute
        money = "" if run.public else f", or {dollars(monthly)} a month"
        return Advice(change.what, change.why, f"That saves about {duration(change.saved_s)} and {words}{money}.")

    best = max(changes, key=lambda change: _saved_minutes(run, change))
    if minutes := _saved_minutes(run, best):
        return saving(best, minutes, f"{count(minutes, 'billed minute')} on a run like this")
    # Rounding hid the saving this time. Runs vary in length, so 20 s less is a minute less in one run of three.
    most_s = min(max(change.saved_s for change in changes), run.wall_s - 60)
    if most_s < 60 * LEAST_SHARE_OF_RUNS:
        return None
    best = next(change for change in changes if change.saved_s >= 0.9 * most_s)
    share = min(best.saved_s, most_s) / 60
    return saving(best, share, f"a billed minute in about {round(10 * share)} runs of 10, though not in this one")


def _to_finish(run: Run) -> Advice | None:
    """A pass that was cut short is promised no saving, as the time would go to the work that it left."""
    whole = whole_pass(run)
    best = max(_raised_limits(whole), key=lambda change: _saved_minutes(whole, change), default=None)
    if not best or not _saved_minutes(whole, best):
        return None
    after, before = duration(whole.wall_s - best.saved_s), duration(whole.wall_s)
    return Advice(best.what, best.why, f"With the work that was left, a run would take about {after}, not {before}.")


def _cheaper_runner(run: Run) -> Advice | None:
    settings, ahead = run.settings, outlook(run)
    capped = run.stopped_by and budget_s(run)
    if run.stopped_by and not capped:
        return None
    whole = whole_pass(run)
    one_core_s = whole.wall_s + max(0, whole.cpu_s - whole.crawl_s) * (run.cores > 1)
    fits = one_core_s <= min(settings.time_budget_s, SLIM_LONGEST_RUN_S)
    if not run.hosted or not fits or settings.only or run.refetching:
        return None
    saved = ahead.usd - ahead.minutes * billed_minutes(one_core_s) / billed_minutes(run.wall_s) * SLIM_USD_PER_MINUTE
    gain = f"That saves about {dollars(saved)} a month."
    if capped:  # The cap would be spent all the same, on the work that was left.
        gain = f"The cap then buys {settings.usd_per_minute / SLIM_USD_PER_MINUTE:.2g} times as many minutes."
    if settings.usd_per_minute <= SLIM_USD_PER_MINUTE or (saved < 0.01 and not capped):
        return None
    budget = f" Lower `JOB_TIME_BUDGET_S` to {SLIM_LONGEST_RUN_S}." * (settings.time_budget_s > SLIM_LONGEST_RUN_S)
    return Advice(
        "Switch to the `ubuntu-slim` runner.",
        "This run fits its one core and its 15 minutes.",
        f"{gain} In a fork, set the repository variable `NEWSPOOL_RUNNER` to "
        "`ubuntu-slim`. In your own workflow, set `runs-on: ubuntu-slim` and "
        f"`JOB_USD_PER_MINUTE: {SLIM_USD_PER_MINUTE}`.{budget}",
        saves="money",
    )


def _saved_minutes(run: Run, change: _Change) -> int:
    return billed_minutes(run.wall_s) - billed_minutes(run.wall_s - change.saved_s)


def _saved_s(run: Run, in_flight: int = 0, workers: int = 0, shares: Mapping[str, float] | None = None) -> float:
    return floor_of(run).seconds - floor_of(run, in_flight, workers, shares).seconds


def _dropped_sources(run: Run) -> Iterator[_Change]:
    if stuck := [outcome for outcome in run.outcomes if _only_times_out(outcome)]:
        yield _Change(
            f"Set `enabled = false` on {_ids(stuck)}.",
            f"Waiting for {'it' if len(stuck) == 1 else 'them'} to time out held up the pass, and brought nothing.",
            _saved_s(run, shares={outcome.source.id: 0 for outcome in stuck}),
        )


def _raised_limits(run: Run) -> Iterator[_Change]:
    """Mildest first. None of them shortens a host's pause, or asks a host for two things at once."""
    in_flight, sources = run.settings.max_in_flight, len(run.outcomes)
    if floor_of(run).bound_by == "workers":
        why = f"With only {count(run.settings.workers, 'source')} open at once, some request slots went unused."
        yield _Change(f"Raise `JOB_WORKERS` to {sources}.", why, _saved_s(run, workers=sources))
    why = f"Requests had to queue for the {in_flight} slots in flight. Each host still gets one request at a time."
    for more in (step for step in IN_FLIGHT_STEPS if step > in_flight):
        yield _Change(f"Raise `JOB_MAX_IN_FLIGHT` to {more}.", why, _saved_s(run, in_flight=more))


def _capped_sources(run: Run) -> Iterator[_Change]:
    now = floor_of(run)
    on_host = [outcome for outcome in run.outcomes if now.host in outcome.loads and outcome.source.full_text]
    most = max((outcome.tally.fetched for outcome in on_host), default=0)
    for cap in (step for step in CAP_STEPS if step < most):
        capped = [outcome for outcome in on_host if outcome.tally.fetched > cap]
        shares = {o.source.id: 1 - (o.tally.fetched - cap) / max(o.requests, o.tally.fetched) for o in capped}
        yield _Change(
            f"Set `max_articles = {cap}` on {_ids(capped)}.",
            f"{now.host} alone took {duration(now.seconds)}. "
            f"Articles past the cap wait up to {LONGEST_WAIT.days} days for their turn.",
            _saved_s(run, shares=shares),
        )


def _only_times_out(outcome: Outcome) -> bool:
    """One bad pass is no reason to drop a source that has given articles before."""
    error = outcome.any_error
    timed_out = error is not None and error.cause in (Cause.SLOW, Cause.OUT_OF_TIME) and not outcome.new_articles
    return timed_out and (not outcome.has_given_stories or outcome.health.failed_passes > 1)


def _ids(outcomes: Sequence[Outcome]) -> str:
    return first_few([f"`{outcome.source.id}`" for outcome in outcomes])
