"""Drives the pool over the sources' tasks until they are done or the pass must stop, and checkpoints on the way."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from job.crawl.shared import Shared
from job.crawl.task import SourceTask
from job.errors import Cause, FatalError, SourceError
from job.models import Source
from job.pool import run_pool
from job.rules.order import Picker

POLL_S = 0.05
log = logging.getLogger(__name__)


async def crawl(tasks: Sequence[SourceTask], shared: Shared, progress: Callable[[int], object]) -> int:
    """Run the tasks, starting them in this order, and return how many finished. `progress` is told that as it goes."""
    over, finished = asyncio.Event(), list[Source]()

    async def watch_the_deadline() -> None:
        while not shared.deadline.crawl_over:  # A signal handler can end it too, so it is polled.
            progress(len(finished))
            await asyncio.sleep(POLL_S)
        over.set()

    watcher = asyncio.create_task(watch_the_deadline())
    checkpoints = asyncio.create_task(_checkpoint(shared, over))
    try:
        async with shared.client.transport:
            await _run_tasks({task.source.id: task for task in tasks}, finished, shared.settings.workers, over)
    finally:
        over.set()
        watcher.cancel()
        await checkpoints
    return len(finished)


async def _run_tasks(
    tasks: Mapping[str, SourceTask], finished: list[Source], workers: int, over: asyncio.Event
) -> None:
    picker = Picker(task.source for task in tasks.values())

    def on_done(source: Source, error: BaseException | None) -> None:
        picker.close(source)
        finished.append(source)
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, FatalError):  # A write failed, which ends the pass.
            raise error
        if error:
            log.error("%s met a bug in newspool", source.id, exc_info=error)
            tasks[source.id].fail(SourceError(Cause.BUG, f"a bug in newspool: {error!r:.200}"))

    workers = max(1, min(workers, len(tasks)))
    await run_pool(picker, lambda source: tasks[source.id].run(), on_done, workers=workers, stop=over)


async def _checkpoint(shared: Shared, over: asyncio.Event) -> None:
    while shared.results.branch:
        with suppress(TimeoutError):
            await asyncio.wait_for(over.wait(), shared.settings.checkpoint_s)
            return
        try:
            # After a signal, the last push needs all the time that is left.
            await shared.results.checkpoint(abandon_if=lambda: shared.deadline.signal is not None)
        except FatalError as error:
            log.warning("A checkpoint failed; the last push will try again. %s", error)
