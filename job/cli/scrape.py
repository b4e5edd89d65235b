"""`newspool` and `newspool refetch`: configure, make one pass, and report. Whatever happens, there is a summary."""

import os
from collections import Counter
from datetime import UTC, datetime

import loky

from job import clock
from job.archive.filter import Filter
from job.cli import actions, console
from job.cli.configure import configure
from job.cli.refetch import choose
from job.config.settings import Settings
from job.config.sources import load_sources
from job.deadline import Deadline
from job.errors import FatalError
from job.outcomes import Run
from job.processes.pool import ParserPool
from job.report import record, summary
from job.report.findings import findings
from job.run.order import in_pass
from job.run.stages import run_pass


def scrape(started_at: datetime, parsers: ParserPool, deadline: Deadline, refetch: Filter | None = None) -> int:
    defaults = Settings.model_construct()  # A run whose settings are invalid is still billed, and reported.
    run = Run(id=actions.run_id(started_at, defaults.shard), started_at=started_at, settings=defaults)
    run.on_actions = actions.is_running()
    with run.collecting_errors():
        _configure(run, deadline)
        sources = load_sources(run.settings, run.warnings, public=run.public)
        chosen = choose(run, refetch, sources, deadline) if refetch else None
        run.settings = run.settings.for_sources(in_pass(sources, run.settings.shard, chosen))
        run.shown_settings = run.settings.shown()
        with console.progress() as progress:
            headlines = run_pass(run, sources, parsers, deadline, progress, chosen)
        # Grouping comes once the results are safe, and takes the memory that the parsers give back.
        parsers.close()
        run.news = headlines.news()
        _send_digest(run, deadline)
    parsers.close()  # A process's CPU time is counted only once it has ended.
    run.cpu_s, run.cores = sum(os.times()[:4]), loky.cpu_count()
    run.wall_s = (clock.now() - run.started_at).total_seconds()
    _report(run, was_cancelled=bool(deadline.signal))
    return 128 + deadline.signal if deadline.signal else run.exit_code


def _configure(run: Run, deadline: Deadline) -> None:
    run.settings = settings = configure(run.warnings.append)
    if settings.started_at:
        run.started_at = min(run.started_at, datetime.fromtimestamp(settings.started_at, UTC))
    run.id = actions.run_id(run.started_at, settings.shard)
    run.public, run.shown_settings = actions.is_public(), settings.shown()
    run.hosted, run.has_run_before = actions.is_hosted(), actions.has_run_before()
    deadline.set_budget(settings.time_budget_s, spent_s=(clock.now() - run.started_at).total_seconds())


def _send_digest(run: Run, deadline: Deadline) -> None:
    """Even its addresses are checked only now, so that a wrong one does not stop the collecting."""
    settings = run.settings
    is_sender = settings.shard_index == 1 and not (settings.dry_run or run.refetching)
    if settings.digest_at is not None and is_sender and not (run.unpushed or deadline.signal):
        from job.cli.send import send_if_due  # Only a pass that may send pays for loading it.

        send_if_due(run, settings.digest_at, deadline)


def _report(run: Run, *, was_cancelled: bool) -> None:
    try:
        actions.append_summary(console.redact(summary.as_markdown(run)))
        actions.set_outputs(record.outputs(run))
    except OSError as error:
        run.errors.append(FatalError("The summary could not be written", f"{error}."))
    if run.exit_code or was_cancelled or not console.is_quiet():
        console.say(*summary.as_text(run))
    made: Counter[str] = Counter()
    for finding in findings(run) if actions.is_running() else ():
        level = "notice" if finding.reminder else finding.level
        made[level] += 1
        if made[level] <= actions.MOST_ANNOTATIONS:
            message = console.redact("\n".join((*summary.details(finding), finding.hint)))
            print(actions.annotation(level, console.redact(finding.title), message))
