"""Drives the pool over the sources until they are done or the pass must stop, and checkpoints on the way."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from statistics import median

from job.config.settings import Settings
from job.faults import Cause, Fatal, Fault
from job.flow.collector import Collector, Shared
from job.flow.connect import connect
from job.flow.ledger import Ledger
from job.models import Source
from job.outcomes import Run
from job.parsers.pool import Parsers
from job.plan.order import Picker, by_urgency
from job.pool import run_pool
from job.results.branch import Branch, Snapshot
from job.state import History, SourceState
from job.stop import Stop

POLL_S = 0.05
log = logging.getLogger(__name__)

ShowProgress = Callable[[int, int, int], object]
"""Takes the sources done, the sources in all, and the new articles."""


class Sweep:
    def __init__(self, run: Run, settings: Settings, ledger: Ledger, parsers: Parsers, stop: Stop) -> None:
        self._run, self._settings, self._ledger, self._parsers, self._stop = run, settings, ledger, parsers, stop
        self._outcomes = {outcome.source.id: outcome for outcome in run.outcomes if not outcome.backing_off}
        self._over = asyncio.Event()
        self.states = {o.source.id: ledger.store.sources.get(o.source.id, SourceState()) for o in run.outcomes}
        """Each source's state, as far as it has come."""
        self.unfinished = set(self._outcomes)

    async def sweep(self, branch: Branch | None, show_progress: ShowProgress) -> None:
        began = time.monotonic()
        async with asyncio.TaskGroup() as beside:
            watch = beside.create_task(self._watch(show_progress))
            if branch:
                beside.create_task(self._checkpoint(branch))
            await self._drive()
            self._run.scrape_s = time.monotonic() - began
            self._over.set()
            watch.cancel()

    async def _drive(self) -> None:
        ledger, response_s = self._ledger, _usual_response_s(self._run.history)
        sources = (outcome.source for outcome in self._outcomes.values())
        picker = Picker(by_urgency(sources, self.states, response_s, self._run.started_at))

        async def collect(source: Source) -> None:
            collector = Collector(self._outcomes[source.id], self.states[source.id], shared)
            try:
                await collector.collect()
            finally:
                self.states[source.id] = collector.state

        def finished(source: Source, error: Exception | None) -> None:
            picker.close(source)
            self.unfinished.remove(source.id)
            if error:
                log.error("%s met a bug in newspool", source.id, exc_info=error)
                self._outcomes[source.id].fault = Fault(Cause.BUG, f"a bug in newspool: {error!r:.200}")

        async with connect(self._settings) as client:
            client.known, client.usual_response_s = dict(ledger.store.hosts), response_s
            client.on_learned = lambda host: ledger.submit(ledger.store.save_host, host)
            shared = Shared(client, self._parsers, ledger, claimed=set())
            workers = max(1, min(self._settings.workers, len(self._outcomes)))
            await run_pool(picker, collect, finished, workers=workers, stop=self._over)

    async def _watch(self, show_progress: ShowProgress) -> None:
        while not (self._stop.scraping_over or self._ledger.error):  # A thread or a signal sets them.
            show_progress(len(self._outcomes) - len(self.unfinished), len(self._outcomes), self._run.new_articles)
            await asyncio.sleep(POLL_S)
        self._over.set()

    async def _checkpoint(self, branch: Branch) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._over.wait(), self._settings.checkpoint_s)
                return
            if snapshot := await self._ledger.do(take_snapshot, self._ledger, branch):
                self._stop.checkpointing = True
                try:
                    await asyncio.to_thread(branch.push, snapshot, f"Checkpoint run {self._run.id}")
                except (Fatal, OSError) as error:
                    log.warning("A checkpoint failed; the last push will try again. %s", error)
                finally:
                    self._stop.checkpointing = False


def take_snapshot(ledger: Ledger, branch: Branch) -> Snapshot:
    with suppress(OSError):  # On a full disk the articles still go out, and the next pass indexes them.
        ledger.store.write_index()
    return branch.snapshot()


def _usual_response_s(history: History) -> Callable[[str], float]:
    paces = {host: pace.response_s for host, pace in history.paces.items()}
    typical = median(paces.values()) if paces else 1.0
    return lambda host: paces.get(host, typical)
