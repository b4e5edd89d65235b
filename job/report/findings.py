"""What needs attention, worst first, each with its cause and what to do. One cause makes one finding."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from job.cost import bill, cap
from job.cost.bill import SLIM_LONGEST_RUN_S, SLIM_USD_PER_MINUTE
from job.cost.floor import floor_of, whole_pass
from job.deadline import reserve_s
from job.errors import Cause
from job.outcomes import Outcome, Run
from job.report import reminders
from job.report.symptoms import CONCERNS, FAILURES, SYMPTOMS, Symptom, failure_of
from job.text import count, duration, first_few

PRUNE_NOTICE_DAYS = 30
MOST_SEPARATE_WARNINGS = 3
_ALERTS_ONCE = "Only this run fails for it. `JOB_ALERT_AFTER_HOURS` sets the delay."


@dataclass(frozen=True)
class Finding:
    level: Literal["error", "warning", "notice"]
    title: str
    details: tuple[str, ...] = ()
    """Plain text. Like the title, it may quote a site and must be escaped."""
    hint: str = ""
    """Markdown that is not escaped, so it must never quote a site."""
    keys: tuple[str, ...] = ()
    """By these, the next run knows each trouble in it again."""
    reminder: str = ""
    """If it was reported before: one line of plain text, with its age."""


def findings(run: Run) -> list[Finding]:
    """What is new comes before what was reported before. An error is always told in full."""
    found = [Finding("error", error.title, error.details, error.hint) for error in run.errors]
    found += [*_stops(run), *_unhealthy(run), *_possible_losses(run), *_gaps(run), *_limits(run), *_warnings(run)]
    return sorted(found, key=lambda one: (bool(one.reminder), ("error", "warning", "notice").index(one.level)))


def _stops(run: Run) -> Iterator[Finding]:
    missed, waiting = sum(not o.reached for o in run.outcomes), sum(o.waiting for o in run.outcomes)
    left = f"{count(waiting, 'article')} waiting" + (f" and {count(missed, 'source')} not reached" if missed else "")
    if run.stopped_by == "signal":
        yield Finding("warning", f"The run was cancelled, with {left}", hint="The next run carries on from here.")
    elif run.stopped_by and (capped_s := cap.budget_s(run)):
        title = f"The monthly cap ended the pass at {count(bill.billed_minutes(capped_s), 'minute')}, with {left}"
        yield _lasting(run, "cap", Finding("warning", title, hint=_enough(run, capped_s)))
    elif run.stopped_by:
        bound = floor_of(whole_pass(run)).bound_by
        remedy = {
            "in flight": "raise `JOB_MAX_IN_FLIGHT`",
            "workers": "raise `JOB_WORKERS`",
            "host": "set `max_articles` on the slowest source",
            "cpu": f"use a {'runner' if run.on_actions else 'machine'} with more cores",
        }[bound]
        hint = f"The next run starts with those. If this recurs, {remedy}, or raise `JOB_TIME_BUDGET_S`."
        hint += _past_slim(run, run.settings.time_budget_s + 1)
        yield _lasting(run, "budget", Finding("warning", f"The time budget ended the pass, with {left}", hint=hint))


def _enough(run: Run, capped_s: float) -> str:
    needed_s = whole_pass(run).wall_s + reserve_s(capped_s, run.push_s)
    minutes = max(bill.billed_minutes(needed_s + cap.UNSEEN_S), bill.billed_minutes(capped_s) + 1)
    budget = f", with `JOB_TIME_BUDGET_S` at {60 * minutes}" if needed_s > run.settings.time_budget_s else ""
    return (
        "The next run starts with those, but if this recurs, stories are lost. A run like this needs about "
        f"{minutes} minutes: `JOB_MONTHLY_USD` at {cap.Ledger.of(run).enough_usd(minutes):.2f} would be enough{budget}."
    ) + _past_slim(run, 60 * minutes)


def _past_slim(run: Run, budget_s: float) -> str:
    """A runner does not tell its label, so `ubuntu-slim` is known by its price."""
    if run.settings.usd_per_minute != SLIM_USD_PER_MINUTE or budget_s <= SLIM_LONGEST_RUN_S:
        return ""
    return f" A budget above {SLIM_LONGEST_RUN_S} s does not fit `ubuntu-slim`: it needs shards, or a dearer runner."


def _unhealthy(run: Run) -> Iterator[Finding]:
    unhealthy = [outcome for outcome in run.outcomes if outcome.unhealthy]
    tried = [outcome for outcome in run.outcomes if outcome.tried]
    if tried and all(outcome.error and outcome.error.cause is Cause.UNREACHABLE for outcome in tried):
        hint = "Check the network and `JOB_PROXY`. To see a pass without a network, run `newspool demo`."
        yield Finding(
            "error" if run.too_many_failed else "warning", "No host could be reached", _lines(tried[:1]), hint
        )
        unhealthy = [outcome for outcome in unhealthy if outcome.health.backing_off]
    elif run.too_many_failed:
        share = f"more than the {run.settings.max_failed_share:.0%} allowed"
        title = f"{len(unhealthy)} of {count(sum(o.reached for o in run.outcomes), 'source')} unhealthy, {share}"
        yield Finding("error", title, hint="`JOB_MAX_FAILED_SHARE` sets that limit.")
    if alerts := [outcome for outcome in run.outcomes if outcome.health.alert]:
        title = f"{count(len(alerts), 'source')} stayed unhealthy for too long"
        keys = tuple(_key(symptom, outcome) for symptom in FAILURES for outcome in filter(symptom.shown_by, alerts))
        yield Finding("error", title, _lines(alerts), f"Fix or remove the source. {_ALERTS_ONCE}", keys)
    others = [outcome for outcome in unhealthy if not outcome.health.alert]
    found = [finding for symptom in FAILURES for finding in _of_sources(run, symptom, others)]
    for finding in sorted(found, key=lambda finding: -len(finding.keys)):
        yield replace(finding, reminder="") if run.too_many_failed else finding  # They are why the run is red.


def _possible_losses(run: Run) -> Iterator[Finding]:
    for symptom in SYMPTOMS:
        alerts = [o for o in run.outcomes if any(CONCERNS[concern.sign] is symptom for concern in o.health.overdue)]
        if alerts:
            finding, hint = _finding(symptom, alerts), f"{symptom.hint} {_ALERTS_ONCE}"
            yield replace(finding, level="error", title=f"{finding.title}, and for too long", hint=hint)
        if symptom.level == "warning" or not run.stopped_by:
            yield from _of_sources(run, symptom, [outcome for outcome in run.outcomes if outcome not in alerts])


def _of_sources(run: Run, symptom: Symptom, outcomes: Iterable[Outcome]) -> Iterator[Finding]:
    """One finding for the sources in which the symptom is new, and one for the others."""
    aged = [(o, reminders.age(run, _key(symptom, o))) for o in outcomes if symptom.shown_by(o)]
    if new := [outcome for outcome, age in aged if not age]:
        yield _finding(symptom, new)
    if old := [(outcome, age) for outcome, age in aged if age]:
        finding = _finding(symptom, [outcome for outcome, _ in old])
        each = f": {first_few([f'{outcome.source.id} (for {age})' for outcome, age in old])}"
        only = f", first reported {old[0][1]} ago. {finding.details[0]}"
        yield replace(finding, reminder=finding.title + (only if len(old) == 1 else each))


def _finding(symptom: Symptom, affected: Sequence[Outcome]) -> Finding:
    articles = count(sum(map(symptom.articles, affected)), "article")
    title = symptom.title.format(sources=count(len(affected), "source"), articles=articles)
    keys = tuple(_key(symptom, outcome) for outcome in affected if symptom.lasts)
    return Finding(symptom.level, title, _lines(affected, symptom.describe), symptom.hint, keys)


def _key(symptom: Symptom, outcome: Outcome) -> str:
    """A failure is known by its cause, also while the source backs off. After an edit, all is news again."""
    trouble = str(outcome.health.history.cause) if symptom in FAILURES else symptom.title
    return reminders.key(trouble, outcome.source.id, outcome.source.fingerprint)


def _lasting(run: Run, trouble: str, finding: Finding) -> Finding:
    """For a trouble of the whole run, which is the same though its figures change."""
    age = reminders.age(run, key := reminders.key(trouble, run.settings.shard))
    return replace(finding, keys=(key,), reminder=age and f"{finding.title}, first reported {age} ago")


def _gaps(run: Run) -> Iterator[Finding]:
    if run.started_branch:
        hint = (
            "After the first run, it means that the branch was deleted with its articles, or that "
            "`JOB_RESULTS_BRANCH` has changed. If you have a clone, force-push the branch from it."
        )
        yield Finding("warning" if run.has_run_before else "notice", "This run started a new results branch", hint=hint)
    if gap := run.long_gap:
        hint = "Stories may have been missed meanwhile. GitHub delays and drops scheduled runs: see the Actions tab."
        yield Finding("warning", f"The last run was {duration(gap.total_seconds())} ago", hint=hint)


def _warnings(run: Run) -> list[Finding]:
    if len(run.warnings) > MOST_SEPARATE_WARNINGS:
        found = [Finding("warning", count(len(run.warnings), "other warning"), tuple(map(str, run.warnings)))]
    else:
        found = [Finding("warning", title, (detail,) if detail else ()) for title, detail in run.warnings]
    return [_lasting(run, " ".join((finding.title, *finding.details)), finding) for finding in found]


def _limits(run: Run) -> Iterator[Finding]:
    ahead, days = bill.outlook(run), bill.days_until_archive_is_large(run)
    monthly_usd, ledger = cap.applies(run), cap.Ledger.of(run)
    if monthly_usd and ledger.affordable_minutes(monthly_usd) < 1:
        title = f"The monthly cap of {bill.dollars(monthly_usd)} does not leave a minute for each run"
        hint = (
            "Each still takes one, so the bill will pass the cap. "
            f"Run less often, or raise `JOB_MONTHLY_USD` to {ledger.enough_usd(1):.2f}."
        )
        yield _lasting(run, "low cap", Finding("warning", title, hint=hint))
    if run.priced and ahead.settled and ahead.usd > run.settings.included_usd:
        title = f"At this rate a month costs {bill.dollars(ahead.usd)}, more than the allowance"
        hint = "Run less often, or set `JOB_MONTHLY_USD`, which caps the bill."
        yield _lasting(run, "allowance", Finding("warning", title, hint=hint))
    if days is not None and days < PRUNE_NOTICE_DAYS:
        soon = f"will pass GitHub's advised 1 GB in about {count(round(days) or 1, 'day')}"
        title = f"The archive {soon}" if days else "The archive has passed GitHub's advised 1 GB"
        hint = "With `JOB_ARCHIVE=releases`, new articles go to release assets, which have no such limit."
        hint += " `newspool prune --until DATE` moves old ones out."
        yield _lasting(run, "archive" if days else "full archive", Finding("warning", title, hint=hint))


def _lines(outcomes: Iterable[Outcome], say: Callable[[Outcome], str] = failure_of) -> tuple[str, ...]:
    """Sources with the same message share a line."""
    ids: dict[str, list[str]] = {}
    for outcome in outcomes:
        ids.setdefault(say(outcome), []).append(outcome.source.id)
    return tuple(f"{first_few(names)}: {said}" for said, names in ids.items())
