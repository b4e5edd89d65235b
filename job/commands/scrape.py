"""`newspool`: one pass. Whatever happens to it, the summary is written."""

import gc
import logging
import os
import resource
import sys
import warnings
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime

from job import actions, console
from job.faults import Bug, Fatal
from job.outcomes import Run
from job.parsers.pool import Parsers
from job.report import record, summary
from job.report.findings import findings
from job.stop import Stop

MOST_PARSERS = 4
log = logging.getLogger(__name__)


def scrape(started_at: datetime, stop: Stop) -> int:
    run = Run(id=actions.run_id(started_at, "1/1"), started_at=started_at)
    try:
        with Parsers(min(os.cpu_count() or 1, MOST_PARSERS)) as parsers:
            _run(run, parsers, stop)
    except Fatal as error:
        run.errors.append(error)
    except Exception as error:
        log.exception("The pass failed")
        run.errors.append(Bug(error))
    run.wall_s = (datetime.now(UTC) - run.started_at).total_seconds()
    _report(run)
    return 128 + stop.signal if stop.signal else run.exit_code


def _run(run: Run, parsers: Parsers, stop: Stop) -> None:
    # These imports are most of the start-up, and the parser processes spend that time on theirs.
    _skip_soupsieve()
    gc.disable()
    from job.commands.configure import configure
    from job.config.sources import load_sources
    from job.flow.one_pass import run_pass

    gc.freeze()  # What is loaded stays, so the collector need never look at it, not even at the exit.
    gc.enable()
    settings = configure(run.warnings.append)
    if settings.started_at:
        run.started_at = min(run.started_at, datetime.fromtimestamp(settings.started_at, UTC))
    run.id, run.terms = actions.run_id(run.started_at, settings.shard), settings.terms(actions.is_public())
    sources = load_sources(settings, run.warnings, public=run.terms.public)
    stop.set_budget(settings.time_budget_s, spent_s=(datetime.now(UTC) - run.started_at).total_seconds())
    _allow_a_socket_for_every_host()
    with console.progress() as show_progress:
        # Once the sweep is over, the push can use the parsers' memory and cores.
        run_pass(run, settings, sources, parsers, stop, show_progress, after_sweep=parsers.close)


def _skip_soupsieve() -> None:
    """Beautiful Soup only decodes the source list, but would spend a tenth of the start-up on its optional CSS."""
    sys.modules.setdefault("soupsieve", None)  # type: ignore[arg-type]
    warnings.filterwarnings("ignore", "The soupsieve package")


def _allow_a_socket_for_every_host() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))


def _report(run: Run) -> None:
    try:
        actions.append_summary(console.redact(summary.as_markdown(run)))
        actions.set_outputs(record.outputs(run))
    except OSError as error:
        run.errors.append(Fatal("The summary could not be written", f"{error}."))
    console.say(*summary.as_text(run))
    made: Counter[str] = Counter()
    for finding in findings(run) if actions.is_running() else ():
        made[finding.level] += 1
        if made[finding.level] <= actions.MOST_ANNOTATIONS:
            message = console.redact("\n".join((*summary.details(finding), finding.cure)))
            print(actions.annotation(finding.level, console.redact(finding.title), message))
