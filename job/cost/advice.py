"""What would lower the bill, estimated from this run's timings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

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
    saved_s: float = 0
    saving: str = ""
    saves: str = "time"


def advise(run: Run) -> list[Advice]:
    if run.errors or run.stopped_by == "signal" or not run.outcomes:
        return []
    return list(filter(None, [_to_finish(run) if run.stopped_by else _to_save_minutes(run), _cheaper_runner(run)]))


def _to_save_minutes(run: Run) -> Advice | None:
    """The mildest change that saves the most minutes."""
    changes = [*_dropped_sources(run), *_raised_limits(run), *_capped_sources(run)]
    if best := _most_minutes(run, changes):
        minutes: float = _saved_minutes(run, best)
        billed = f"{count(int(minutes), 'billed minute')} on a run like this"
    else:
        # Rounding hid the saving this time. Runs vary in length, so 20 s less is a minute less in one run of three.
        most_s = min(max((change.saved_s for change in changes), default=0), run.wall_s - 60)
        if most_s < 60 * LEAST_SHARE_OF_RUNS:
            return None
        best = next(change for change in changes if change.saved_s >= 0.9 * most_s)
        minutes = min(best.saved_s, most_s) / 60
        billed = f"a billed minute in about {round(10 * minutes)} runs of 10, though not in this one"
    if not run.public:
        billed += f", or {dollars(minutes * run.settings.runs_per_day * DAYS * run.settings.usd_per_minute)} a month"
    gain = f"and {billed}" if run.priced else "on a run like this"
    return replace(best, saving=f"That saves about {duration(best.saved_s)} {gain}.")


def _to_finish(run: Run) -> Advice | None:
    """A pass that was cut short is promised no saving, as the time would go to the work that it left."""
    whole = whole_pass(run)
    if not (best := _most_minutes(whole, _raised_limits(whole))):
        return None
    after, before = duration(whole.wall_s - best.saved_s), duration(whole.wall_s)
    return replace(best, saving=f"With the work that was left, a run would take about {after}, not {before}.")


def _cheaper_runner(run: Run) -> Advice | None:
    settings, ahead, whole = run.settings, outlook(run), whole_pass(run)
    one_core_s = whole.wall_s + max(0, whole.cpu_s - whole.crawl_s) * (run.cores > 1)
    fits = one_core_s <= min(settings.time_budget_s, SLIM_LONGEST_RUN_S)
    if not run.hosted or not fits or settings.only or run.refetching or settings.usd_per_minute <= SLIM_USD_PER_MINUTE:
        return None
    saved = ahead.usd - ahead.minutes * billed_minutes(one_core_s) / billed_minutes(run.wall_s) * SLIM_USD_PER_MINUTE
    if run.stopped_by and budget_s(run):  # The cap would be spent all the same, on the work that was left.
        saving = f"The cap then buys {settings.usd_per_minute / SLIM_USD_PER_MINUTE:.2g} times as many minutes."
    elif not run.stopped_by and saved >= 0.01:
        saving = f"That saves about {dollars(saved)} a month."
    else:
        return None
    saving += " In a fork, set the repository variable `NEWSPOOL_RUNNER` to `ubuntu-slim`."
    saving += f" In your own workflow, set `runs-on: ubuntu-slim` and `JOB_USD_PER_MINUTE: {SLIM_USD_PER_MINUTE}`."
    if settings.time_budget_s > SLIM_LONGEST_RUN_S:
        saving += f" Lower `JOB_TIME_BUDGET_S` to {SLIM_LONGEST_RUN_S}."
    why = "This run fits its one core and its 15 minutes."
    return Advice("Switch to the `ubuntu-slim` runner.", why, saving=saving, saves="money")


def _most_minutes(run: Run, changes: Iterable[Advice]) -> Advice | None:
    saving = (change for change in changes if _saved_minutes(run, change))
    return max(saving, key=lambda change: _saved_minutes(run, change), default=None)


def _saved_minutes(run: Run, change: Advice) -> int:
    return billed_minutes(run.wall_s) - billed_minutes(run.wall_s - change.saved_s)


def _saved_s(run: Run, in_flight: int = 0, workers: int = 0, shares: Mapping[str, float] | None = None) -> float:
    return floor_of(run).seconds - floor_of(run, in_flight, workers, shares).seconds


def _dropped_sources(run: Run) -> Iterator[Advice]:
    if stuck := [outcome for outcome in run.outcomes if _only_times_out(outcome)]:
        why = f"Waiting for {'it' if len(stuck) == 1 else 'them'} to time out held up the pass, and brought nothing."
        shares = {outcome.source.id: 0 for outcome in stuck}
        yield Advice(f"Set `enabled = false` on {_ids(stuck)}.", why, _saved_s(run, shares=shares))


def _raised_limits(run: Run) -> Iterator[Advice]:
    """Mildest first. None of them shortens a host's pause, or asks a host for two things at once."""
    in_flight, sources = run.settings.max_in_flight, len(run.outcomes)
    if floor_of(run).bound_by == "workers":
        why = f"With only {count(run.settings.workers, 'source')} open at once, some request slots went unused."
        yield Advice(f"Raise `JOB_WORKERS` to {sources}.", why, _saved_s(run, workers=sources))
    why = f"Requests had to queue for the {in_flight} slots in flight. Each host still gets one request at a time."
    for more in (step for step in IN_FLIGHT_STEPS if step > in_flight):
        yield Advice(f"Raise `JOB_MAX_IN_FLIGHT` to {more}.", why, _saved_s(run, in_flight=more))


def _capped_sources(run: Run) -> Iterator[Advice]:
    now = floor_of(run)
    on_host = [outcome for outcome in run.outcomes if now.host in outcome.loads and outcome.source.full_text]
    most = max((outcome.tally.fetched for outcome in on_host), default=0)
    why = f"{now.host} alone took {duration(now.seconds)}. "
    why += f"Articles past the cap wait up to {LONGEST_WAIT.days} days for their turn."
    for cap in (step for step in CAP_STEPS if step < most):
        capped = [outcome for outcome in on_host if outcome.tally.fetched > cap]
        shares = {o.source.id: 1 - (o.tally.fetched - cap) / max(o.requests, o.tally.fetched) for o in capped}
        yield Advice(f"Set `max_articles = {cap}` on {_ids(capped)}.", why, _saved_s(run, shares=shares))


def _only_times_out(outcome: Outcome) -> bool:
    """One bad pass is no reason to drop a source that has given articles before."""
    error = outcome.any_error
    timed_out = error is not None and error.cause in (Cause.SLOW, Cause.OUT_OF_TIME) and not outcome.new_articles
    return timed_out and (not outcome.has_given_stories or outcome.health.failed_passes > 1)


def _ids(outcomes: Sequence[Outcome]) -> str:
    return first_few([f"`{outcome.source.id}`" for outcome in outcomes])
