"""A bounded asyncio pool for any "for each item, call the network" loop."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


async def run_pool(
    items: Iterable[T],
    work: Callable[[T], Awaitable[R]],
    on_done: Callable[[T, R | Exception], object],
    *,
    workers: int,
    stop: asyncio.Event | None = None,
) -> None:
    """Await `work(item)` for each item, at most `workers` at a time.

    A worker takes the next item the moment it is free, so `items` may be lazy or endless. `on_done` gets each item
    with its result, or with the exception that it raised. Setting `stop` cancels the work under way, which is not
    reported, and returns. An exception from `items` or `on_done` ends the pool and is raised. No task outlives it.
    """
    if workers < 1:
        raise ValueError(f"workers must be at least 1, not {workers}")
    pending, halt = iter(items), stop or asyncio.Event()

    async def drain() -> None:
        if halt.is_set():
            return
        for item in pending:
            try:
                result: R | Exception = await work(item)
            except Exception as error:
                result = error
            on_done(item, result)
            await asyncio.sleep(0)  # Work that never waits must not shut out the stop signal.
            if halt.is_set():
                return

    tasks = [asyncio.create_task(drain()) for _ in range(workers)]
    drained, halted = asyncio.gather(*tasks), asyncio.create_task(halt.wait())
    either: list[asyncio.Future[Any]] = [drained, halted]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if drained.done():
            drained.result()
    finally:
        for task in (*tasks, halted):
            task.cancel()
        await asyncio.gather(*tasks, drained, halted, return_exceptions=True)
