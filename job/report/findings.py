"""What needs attention, worst first, each with its cause and what to do. One cause makes one finding."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from job.faults import Cause
from job.outcomes import Outcome, Run
from job.report import cost
from job.report.advice import floor
from job.report.signs import SIGNS
from job.report.troubles import BACKING_OFF, TROUBLES, Complaint
from job.text import count, duration, first_few, when

PRUNE_NOTICE_DAYS = 30
MOST_SEPARATE_WARNINGS = 3


@dataclass(frozen=True)
class Finding:
    level: Literal["error", "warning", "notice"]
    title: str
    details: tuple[str, ...] = ()
    """Like the title, plain text that may quote a stranger."""
    cure: str = ""
    """Our own words, with code in backticks."""


def findings(run: Run) -> list[Finding]:
    found = [Finding("error", error.title, error.details, error.cure) for error in run.errors]
    found += [*_stops(run), *_unhealthy(run), *_quiet_losses(run), *_limits(run)]
    if len(run.warnings) > MOST_SEPARATE_WARNINGS:
        found.append(Finding("warning", count(len(run.warnings), "other warning"), tuple(run.warnings)))
    else:
        sentences = (warning.partition(". ") for warning in run.warnings)
        found += [Finding("warning", first.removesuffix("."), (rest,) if rest else ()) for first, _, rest in sentences]
    return sorted(found, key=lambda finding: ("error", "warning", "notice").index(finding.level))


def _stops(run: Run) -> Iterator[Finding]:
    missed, waiting = sum(not o.reached for o in run.outcomes), sum(o.waiting for o in run.outcomes)
    left = f"{count(waiting, 'article')} waiting" + (f" and {count(missed, 'source')} not reached" if missed else "")
    if run.stopped_by == "signal":
        yield Finding("warning", f"The run was cancelled, with {left}", cure="The next run carries on from here.")
    elif run.stopped_by:
        bound = floor(run.outcomes, run.terms.max_in_flight, run.terms.workers).bound_by
        remedy = {
            "in flight": "raise `JOB_MAX_IN_FLIGHT`",
            "workers": "raise `JOB_WORKERS`",
            "host": "set `max_articles` on the slowest source",
        }[bound]
        cure = f"The next run starts with those. If this recurs, {remedy}, or raise `JOB_TIME_BUDGET_S`."
        yield Finding("warning", f"The time budget ended the pass, with {left}", cure=cure)


def _unhealthy(run: Run) -> Iterator[Finding]:
    unhealthy = [outcome for outcome in run.outcomes if outcome.unhealthy]
    tried = [outcome for outcome in run.outcomes if outcome.reached and not outcome.backing_off]
    if tried and all(outcome.fault and outcome.fault.cause is Cause.UNREACHABLE for outcome in tried):
        cure = "Check the network and `JOB_PROXY`. To see a pass without a network, run `newspool demo`."
        yield Finding(
            "error" if run.too_many_failed else "warning", "No host could be reached", _lines(tried[:1]), cure
        )
        unhealthy = [outcome for outcome in unhealthy if outcome.backing_off]
    elif run.too_many_failed:
        share = f"more than the {run.terms.max_failed_share:.0%} allowed"
        title = f"{len(unhealthy)} of {count(sum(o.reached for o in run.outcomes), 'source')} unhealthy, {share}"
        yield Finding("error", title, cure="`JOB_MAX_FAILED_SHARE` sets that limit.")
    if alerts := [outcome for outcome in run.outcomes if outcome.alert]:
        cure = "Mend or remove it. This turns one run red, once; `JOB_ALERT_AFTER_HOURS` sets when."
        yield Finding("error", f"{count(len(alerts), 'source')} stayed unhealthy for too long", _lines(alerts), cure)
    groups: dict[Complaint, list[Outcome]] = {}
    for outcome in unhealthy:
        fault = outcome.fault or outcome.setback
        if not outcome.alert:
            groups.setdefault(TROUBLES[fault.cause] if fault else BACKING_OFF, []).append(outcome)
    for (what, cure), outcomes in sorted(groups.items(), key=lambda group: -len(group[1])):
        yield Finding("warning", f"{count(len(outcomes), 'source')} {what}", _lines(outcomes), cure)


def _quiet_losses(run: Run) -> Iterator[Finding]:
    for sign in SIGNS:
        if affected := [outcome for outcome in run.outcomes if sign.shown_by(outcome)]:
            articles = count(sum(map(sign.articles, affected)), "article")
            title = sign.title.format(sources=count(len(affected), "source"), articles=articles)
            if sign.level == "warning" or not run.stopped_by:
                yield Finding(sign.level, title, _lines(affected, sign.describe), sign.cure)
    if gap := run.long_gap:
        cure = "Stories may have come and gone meanwhile. GitHub delays and drops scheduled runs: see the Actions tab."
        yield Finding("warning", f"The last run was {duration(gap.total_seconds())} ago", cure=cure)


def _limits(run: Run) -> Iterator[Finding]:
    ahead, days = cost.outlook(run), cost.days_until_archive_is_large(run)
    if ahead.settled and ahead.usd > run.terms.included_usd:
        title = f"At this rate a month costs {cost.dollars(ahead.usd)}, more than the allowance"
        yield Finding("warning", title, cure="Run less often, or lower `JOB_TIME_BUDGET_S`, which caps the bill.")
    if days is not None and days < PRUNE_NOTICE_DAYS:
        soon = f"will pass GitHub's advised 1 GB in about {count(round(days) or 1, 'day')}"
        title = f"The archive {soon}" if days else "The archive has passed GitHub's advised 1 GB"
        yield Finding("warning", title, cure="Move old articles out with `newspool prune --until DATE`.")


def _error(outcome: Outcome) -> str:
    trouble, said = outcome.trouble, str(outcome.error)
    if trouble and trouble.passes > 1:
        said += f", since {when(trouble.since)}"
    return f"{said}; next try after {when(trouble.retry_at)}" if trouble and outcome.backing_off else said


def _lines(outcomes: Iterable[Outcome], say: Callable[[Outcome], str] = _error) -> tuple[str, ...]:
    """Sources of which the same is said share a line."""
    ids: dict[str, list[str]] = {}
    for outcome in outcomes:
        ids.setdefault(say(outcome), []).append(outcome.source.id)
    return tuple(f"{first_few(names)}: {said}" for said, names in ids.items())
