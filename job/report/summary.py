"""The summary: Markdown for the run's page, and a short plain version for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from job import urls
from job.config.access import keys_in
from job.cost.advice import advise
from job.outcomes import Outcome, Run
from job.report import events, overview, symptoms
from job.report.findings import Finding, findings
from job.report.markdown import escape, folded, link, table
from job.text import count, duration

MOST_DETAILS = 5
MOST_ERROR_DETAILS = 30
MOST_TABLE_BYTES = 600_000  # GitHub drops the whole of a summary that passes 1 MiB.
_ICONS = {"error": "❌", "warning": "⚠️", "notice": "ℹ️"}
_KNOWN = "🔁"


def as_markdown(run: Run) -> str:
    return "\n\n".join(filter(None, _blocks(run))) + "\n"


def as_text(run: Run) -> list[str]:
    found = findings(run)
    lines = []
    if run.outcomes or not run.errors:
        figures = (f"{name}: {figure}." for name, figure in overview.figures(run).items() if name != "New articles")
        lines = [f"{overview.verdict(run, found)}.", "  ".join(figures), *overview.remarks(run)]
        lines += filter(None, [overview.time_saved(run)])
    for finding in (finding for finding in found if not finding.reminder):
        lines += ["", f"{finding.level.capitalize()}: {finding.title}."]
        lines += [f"  {line}" for line in (*details(finding), finding.hint) if line]
    if reminders := [f"  {finding.reminder}" for finding in found if finding.reminder]:
        lines += ["", "Reported before (`newspool status` says what to do about a source):", *reminders]
    for advice in advise(run):
        lines += ["", f"To save {advice.saves}: {advice.change} {advice.why} {advice.saving}"]
    lines += events.as_text(run.news)
    return lines if lines[0] else lines[1:]


def details(finding: Finding) -> list[str]:
    most = MOST_ERROR_DETAILS if finding.level == "error" else MOST_DETAILS
    if len(finding.details) <= most + 1:
        return list(finding.details)
    return [*finding.details[:most], f"and {len(finding.details) - most:,} more"]


def _blocks(run: Run) -> Iterator[str]:
    found, figures = findings(run), overview.figures(run)
    new, known = [one for one in found if not one.reminder], [one for one in found if one.reminder]
    yield f"## {_icon(run, found)} {escape(overview.verdict(run, found))}"
    yield table([f"{name}:" for name in figures], [list(figures.values())])
    yield " ".join(overview.remarks(run))
    yield from _findings(finding for finding in new if finding.level == "error")
    yield from events.topics(run.news)
    milder, advised = [finding for finding in new if finding.level != "error"], advise(run)
    if any(run.news.topics.values()) and (milder or known or advised):  # They would seem to belong to the last topic.
        yield "### About this run"
    yield from _findings(milder)
    if known:
        yield f"{_KNOWN} **Reported before.** The details are folded at the end."
        yield "\n".join(f"- {escape(finding.reminder)}" for finding in known)
    for advice in advised:
        yield f"💡 **{advice.change}** {escape(advice.why)} {advice.saving}"
    if run.outcomes:
        yield "### Time and cost"
        yield from overview.trends(run)
        yield f"{overview.time_saved(run)} {_slowest(run.outcomes)}".strip()
    yield from events.headlines(run.news)
    if known:
        yield folded("Reported before, and what to do", "\n\n".join(filter(None, _findings(known))))
    if run.outcomes:
        yield folded(f"Every source ({len(run.outcomes):,})", _every_source(run))
    if run.shown_settings:
        rows = ((f"`{name}`", escape(value)) for name, value in run.shown_settings.items() if value)
        yield folded("Limits in force", table(("Setting", "Value"), rows))


def _icon(run: Run, found: Sequence[Finding]) -> str:
    if worst := next((finding for finding in found if finding.level != "notice"), None):
        return _KNOWN if worst.reminder else _ICONS[worst.level]
    return _ICONS["notice"] if run.started_branch else "✅"


def _findings(found: Iterable[Finding]) -> Iterator[str]:
    for finding in found:
        yield f"{_ICONS[finding.level]} **{escape(finding.title)}.** {finding.hint}".rstrip()
        yield "\n".join(f"- {escape(line)}" for line in details(finding))


def _slowest(outcomes: Sequence[Outcome]) -> str:
    slowest = sorted((outcome for outcome in outcomes if outcome.requests), key=lambda outcome: -outcome.seconds)[:3]
    said = (f"{escape(o.source.id)} ({duration(o.seconds)}, {count(o.requests, 'request')})" for o in slowest)
    return f"Slowest sources: {', '.join(said)}." if slowest else ""


def _every_source(run: Run) -> str:
    def row(outcome: Outcome) -> tuple[object, ...]:
        source, took = outcome.source, duration(outcome.seconds)
        name = f"{source.name} ({source.id})" if source.name else source.id
        figures = outcome.listing.found, outcome.new_articles, outcome.waiting, outcome.requests, took
        url = urls.origin(source.url) if keys_in(source.url) else source.url
        return link(name, url), outcome.status.value, *figures, escape(_remark(outcome), 200)

    rows = list(map(row, sorted(run.outcomes, key=lambda o: (not o.unhealthy, not _remark(o), -o.seconds))))
    fitting = sum(total < MOST_TABLE_BYTES for total in accumulate(len(str(cells).encode()) for cells in rows))
    header = ("Source", "Status", "Found:", "New:", "Waiting:", "Requests:", "Time:", "Remark")
    rest = f"\n\nThe other {len(rows) - fitting:,} are in the run's file in `runs/`." if fitting < len(rows) else ""
    return table(header, rows[:fitting]) + rest


def _remark(outcome: Outcome) -> str:
    """Repeats the findings for one source, since a finding names only the first few."""
    shown = [one.detail for one in (*symptoms.concerns(outcome), *symptoms.losses(outcome), *symptoms.notices(outcome))]
    return "; ".join([str(outcome.message), *shown] if outcome.unhealthy else shown)
