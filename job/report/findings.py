"""What needs attention, worst first, each with its cause and what to do. One cause makes one finding."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from job.cost import bill, cap
from job.cost.bill import SLIM_LONGEST_RUN_S, SLIM_USD_PER_MINUTE
from job.cost.floor import floor_of, whole_pass
from job.deadline import reserve_s
from job.errors import Cause
from job.outcomes import Outcome, Run
from job.report import reminders, symptoms
from job.report.symptoms import Level, Symptom
from job.text import count, duration, first_few

PRUNE_NOTICE_DAYS = 30
MOST_SEPARATE_WARNINGS = 3
_Case = tuple[Outcome, Symptom]


@dataclass(frozen=True)
class Finding:
    level: Level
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
    found += [*_stops(run), *_unhealthy(run)]
    found += _grouped(run, _cases(run, symptoms.concerns))
    found += _grouped(run, _cases(run, symptoms.losses))
    if not run.stopped_by:  # Otherwise much is left waiting, and the stop has said so.
        found += _grouped(run, _cases(run, symptoms.notices))
    found += [*_gaps(run), *_limits(run), *_warnings(run)]
    return sorted(found, key=lambda one: (bool(one.reminder), get_args(Level).index(one.level)))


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
        f"{minutes} minutes: `JOB_MONTHLY_USD` at {cap.Ledger(run).enough_usd(minutes):.2f} would be enough{budget}."
    ) + _past_slim(run, 60 * minutes)


def _past_slim(run: Run, budget_s: float) -> str:
    """A runner does not tell its label, so `ubuntu-slim` is known by its price."""
    if run.settings.usd_per_minute != SLIM_USD_PER_MINUTE or budget_s <= SLIM_LONGEST_RUN_S:
        return ""
    return f" A budget above {SLIM_LONGEST_RUN_S} s does not fit `ubuntu-slim`: it needs shards, or a dearer runner."


def _unhealthy(run: Run) -> Iterator[Finding]:
    failures = [(outcome, symptoms.failure(outcome)) for outcome in run.outcomes if outcome.unhealthy]
    tried = [outcome for outcome in run.outcomes if outcome.tried]
    if tried and all(outcome.error and outcome.error.cause is Cause.UNREACHABLE for outcome in tried):
        example = f"{tried[0].source.id}: {symptoms.failure(tried[0]).detail}"
        hint = "Check the network and `JOB_PROXY`. To see a pass without a network, run `newspool demo`."
        yield Finding("error" if run.too_many_failed else "warning", "No host could be reached", (example,), hint)
        failures = [(o, failure) for o, failure in failures if o.health.backing_off or o.health.alert]
    elif run.too_many_failed:
        share = f"more than the {run.settings.max_failed_share:.0%} allowed"
        title = f"{len(failures)} of {count(sum(o.reached for o in run.outcomes), 'source')} unhealthy, {share}"
        yield Finding("error", title, hint="`JOB_MAX_FAILED_SHARE` sets that limit.")
    yield from _grouped(run, failures, in_full=run.too_many_failed)  # They are why the run is red.


def _cases(run: Run, shown_by: Callable[[Outcome], Iterable[Symptom]]) -> list[_Case]:
    return [(outcome, symptom) for outcome in run.outcomes for symptom in shown_by(outcome)]


def _grouped(run: Run, cases: Iterable[_Case], *, in_full: bool = False) -> Iterator[Finding]:
    """For each symptom, the most widespread first: a finding for the sources in which it is new, and one for others."""
    groups: defaultdict[tuple[str, bool], list[_Case]] = defaultdict(list)
    for outcome, symptom in cases:
        is_known = not in_full and symptom.level != "error" and bool(reminders.age(run, _key(outcome, symptom)))
        groups[symptom.title, is_known].append((outcome, symptom))
    for (_, is_known), group in sorted(groups.items(), key=lambda item: -len(item[1])):
        finding = _finding(group)
        if is_known:
            ages = {outcome.source.id: reminders.age(run, _key(outcome, symptom)) for outcome, symptom in group}
            each = f": {first_few([f'{name} (for {age})' for name, age in ages.items()])}"
            only = f", first reported {reminders.age(run, finding.keys[0])} ago. {finding.details[0]}"
            finding = replace(finding, reminder=finding.title + (only if len(group) == 1 else each))
        yield finding


def _finding(group: Sequence[_Case]) -> Finding:
    """Sources with the same detail share a line."""
    ids: defaultdict[str, list[str]] = defaultdict(list)
    for outcome, symptom in group:
        ids[symptom.detail].append(outcome.source.id)
    details = tuple(f"{first_few(names)}: {detail}" for detail, names in ids.items())
    first, articles = group[0][1], sum(symptom.articles for _, symptom in group)
    title = first.title.format(sources=count(len(group), "source"), articles=count(articles, "article"))
    return Finding(first.level, title, details, first.hint, tuple(_key(*case) for case in group if first.lasts))


def _key(outcome: Outcome, symptom: Symptom) -> str:
    """After a source is edited, all is news again."""
    return reminders.key(symptom.trouble or symptom.title, outcome.source.id, outcome.source.fingerprint)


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
    monthly_usd, ledger = cap.applies(run), cap.Ledger(run)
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
