"""Drives the pool over the sources' tasks until they are done or the pass must stop, and checkpoints on the way."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from job import urls
from job.deadline import LEAST_TIME_TO_SAVE_S
from job.errors import FatalError
from job.models import Source
from job.pool import run_pool
from job.run.context import Context
from job.run.order import spread
from job.run.task import SourceTask

POLL_S = 0.05
CHECKPOINT_GRACE_S = 5
EARLIEST_TRIAL_PUSH_S = 10
log = logging.getLogger(__name__)


async def crawl(tasks: Sequence[SourceTask], context: Context, progress: Callable[[int, int], object]) -> int:
    """Start the tasks in this order, and return how many finished. `progress` is told that, and out of how many."""
    task_of = {task.source.id: task for task in tasks}
    context.claims.set_listers(tasks)
    open_at: Counter[str] = Counter()
    sources = spread((task.source for task in tasks), open_at)
    workers = max(1, min(context.settings.workers, len(tasks)))
    over, overdue, finished = asyncio.Event(), asyncio.Event(), 0

    def on_done(source: Source, error: BaseException | None) -> None:
        nonlocal finished
        finished += 1
        open_at[urls.host(source.url)] -= 1
        if error:
            task_of[source.id].fail(error)

    async def watch_the_deadline() -> None:
        while not context.deadline.crawl_over:  # A signal handler can end it too, so it is polled.
            progress(finished, len(tasks))
            await asyncio.sleep(POLL_S)
        over.set()

    watcher = asyncio.create_task(watch_the_deadline())
    checkpoints = asyncio.create_task(_checkpoint(context, over, overdue))
    try:
        async with context.client.transport:
            await run_pool(sources, lambda source: task_of[source.id].run(), on_done, workers=workers, stop=over)
    finally:
        over.set()
        watcher.cancel()
        await asyncio.wait([checkpoints], timeout=CHECKPOINT_GRACE_S)
        overdue.set()
        await checkpoints
    return finished


async def _checkpoint(context: Context, over: asyncio.Event, overdue: asyncio.Event) -> None:
    # A run with a short budget pushes halfway, to learn how much time its last push will need.
    wait_s = min(context.settings.checkpoint_s, max(context.deadline.crawl_left_s / 2, EARLIEST_TRIAL_PUSH_S))
    while context.results.branch:
        with suppress(TimeoutError):
            await asyncio.wait_for(over.wait(), wait_s)
            return
        wait_s, began, landed = context.settings.checkpoint_s, time.monotonic(), False
        try:
            # The time after the crawl belongs to the last push, which sends all that a checkpoint would.
            await context.results.checkpoint(abandon_if=lambda: context.deadline.crawl_over or overdue.is_set())
            landed = True
        except FatalError as error:
            if not context.deadline.crawl_over:
                log.warning("A checkpoint failed; the last push will try again. %s", error)
        took_s = time.monotonic() - began
        if landed or took_s > LEAST_TIME_TO_SAVE_S:  # One that failed at once says nothing of a push's length.
            context.deadline.push_s = max(context.deadline.push_s or 0, took_s)
