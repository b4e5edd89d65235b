"""One pass from end to end: restore, sweep the sources, settle the accounts, push."""

import asyncio
from collections.abc import Callable, Container
from datetime import UTC, datetime, timedelta

from job.config.settings import Settings
from job.flow.ledger import Ledger
from job.flow.sweep import ShowProgress, Sweep, take_snapshot
from job.models import Source
from job.outcomes import Outcome, Run
from job.parsers.pool import Parsers
from job.plan import health, history, order, stories
from job.report import cost, record
from job.report.headlines import Headlines
from job.results import layout
from job.results.branch import Branch
from job.results.folder import disk_trouble
from job.results.opening import open_results
from job.results.store import Store
from job.state import SourceState
from job.stop import Stop
from job.text import count, first_few

ORPHANED_AFTER = stories.LONGEST_WAIT + timedelta(days=2)


def run_pass(
    run: Run,
    settings: Settings,
    sources: list[Source],
    parsers: Parsers,
    stop: Stop,
    show_progress: ShowProgress,
    after_sweep: Callable[[], object] = lambda: None,
) -> None:
    """Fills in `run` as it goes, so that whatever ends it, there is something to report. Raises `Fatal`."""
    with open_results(
        settings.data_dir,
        settings.remote,
        run.id,
        run.started_at,
        dry_run=settings.dry_run,
        give_up=lambda: stop.saving_over,
    ) as (store, branch):
        _open_accounts(run, settings, order.in_shard(sources, settings.shard), store)
        ledger = Ledger(store, Headlines(run, settings.watch), stop)
        sweep = Sweep(run, settings, ledger, parsers, stop)
        try:
            asyncio.run(sweep.sweep(branch, show_progress))
        finally:
            after_sweep()
            if sweep.unfinished and not ledger.error:
                run.stopped_by = "signal" if stop.signal else "budget"
            stop.allow_saving()
            # A cancelled run sends no mail, so it must not use up an alert.
            _settle_sources(run, 0 if stop.signal else settings.alert_after_hours, sweep.states, ledger)
            if not settings.only and settings.shard.startswith("1/"):
                ledger.submit(_give_up_orphans, run, {source.id for source in sources}, ledger)
            ledger.submit(_close_accounts, run, ledger)
            ledger.close()
            run.errors += filter(None, [ledger.error])
            if branch:
                _push(run, ledger, branch)


def _open_accounts(run: Run, settings: Settings, sources: list[Source], store: Store) -> None:
    states = [store.sources.get(source.id, SourceState()) for source in sources]
    for source, state in zip(sources, states, strict=True):
        backing_off = not settings.only and health.is_backing_off(source, state, run.started_at)
        run.outcomes.append(
            Outcome(source=source, trouble=state.trouble, backing_off=backing_off, has_published=bool(state.rhythm))
        )
    run.history = store.history
    run.catching_up = history.is_catching_up(run, states)
    if not settings.dry_run:
        run.articles_dir = str(settings.data_dir.absolute() / layout.day_folder("articles", run.started_at))
    if store.damaged:
        lists_lost = any(path.startswith(layout.SOURCES) for path in store.damaged)
        run.warnings.append(
            f"Damaged state was rebuilt from the recent articles. It was in {first_few(sorted(store.damaged), 3)}."
            + (" A story that was only waiting there, and is no longer listed, is lost." if lists_lost else "")
        )


def _settle_sources(run: Run, alert_hours: float, states: dict[str, SourceState], ledger: Ledger) -> None:
    ledger.catch_up()  # The counts are final once the last write is done.
    now, outage = datetime.now(UTC), health.is_outage(run.outcomes)
    for outcome in run.outcomes:
        state = health.judge(outcome, states[outcome.source.id], now, outage=outage, alert_hours=alert_hours)
        ledger.submit(ledger.settle, outcome, state)


def _give_up_orphans(run: Run, listed: Container[str], ledger: Ledger) -> None:
    """A source that has left the list is never opened again, so what it left waiting would be lost in silence."""
    for source_id, state in list(ledger.store.sources.items()):
        if source_id not in listed and any(run.started_at - item.since > ORPHANED_AFTER for item in state.waiting):
            orphan = Outcome(source=Source(id=source_id, url=""))
            ledger.settle(orphan, state)
            if orphan.given_up:
                run.warnings.append(
                    f"{count(orphan.given_up, 'article')} that {source_id} left waiting had to be given up, since it "
                    "is no longer in the source list. What its listing said is stored."
                )


def _close_accounts(run: Run, ledger: Ledger) -> None:
    store = ledger.store
    run.archive_bytes = store.packed_bytes
    run.wall_s = (datetime.now(UTC) - run.started_at).total_seconds()
    store.write_index()
    store.drop_old_state()
    store.save_run(record.run_record(run), history.extended(store.history, cost.past_run(run), run.outcomes))


def _push(run: Run, ledger: Ledger, branch: Branch) -> None:
    run.unpushed = True
    try:
        branch.push(take_snapshot(ledger, branch), record.commit_message(run))
    except OSError as error:
        raise disk_trouble(error) from None
    run.unpushed = False
