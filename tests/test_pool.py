import asyncio
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.pool import run_pool


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


@given(st.lists(st.integers(1, 5), max_size=20), st.integers(1, 6))
def test_each_item_is_handled_once_and_never_more_than_n_at_once(lengths, workers):
    busy, most, done = set(), [0], []

    async def work(number):
        busy.add(number)
        most.append(len(busy))
        await turns(lengths[number])
        busy.remove(number)
        return -number

    asyncio.run(run_pool(range(len(lengths)), work, lambda *pair: done.append(pair), workers=workers))
    assert sorted(done) == [(number, -number) for number in range(len(lengths))]
    assert max(most) == min(workers, len(lengths))


async def test_a_slow_item_holds_up_only_its_own_worker():
    others_done, order = asyncio.Event(), []

    async def work(item):
        if item == 0:
            await others_done.wait()
        if item == 9:
            others_done.set()

    await run_pool(range(10), work, lambda item, _: order.append(item), workers=2)
    assert order == [*range(1, 10), 0]


async def test_an_error_stays_with_its_item():
    results = {}

    async def work(item):
        return 6 // item

    await run_pool([2, 0, 3], work, results.__setitem__, workers=1)
    assert (results[2], type(results[0]), results[3]) == (3, ZeroDivisionError, 2)


async def test_the_stop_signal_halts_an_endless_list_and_leaves_no_task():
    stop, done, items = asyncio.Event(), [], itertools.count()

    async def work(item):
        if item == 5:
            stop.set()
        if item in (1, 5):
            await asyncio.Event().wait()

    await run_pool(items, work, lambda item, _: done.append(item), workers=2, stop=stop)
    assert done == [0, 2, 3, 4]
    assert next(items) == 6
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_nothing_starts_after_the_stop_signal():
    stop, items = asyncio.Event(), iter([1])
    stop.set()
    await run_pool(items, turns, print, workers=3, stop=stop)
    assert list(items) == [1]


async def test_cancellation_leaves_no_task():
    pool = asyncio.create_task(run_pool(range(9), lambda _: asyncio.Event().wait(), print, workers=3))
    await turns(3)
    pool.cancel()
    with pytest.raises(asyncio.CancelledError):
        await pool
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_an_error_in_the_callback_ends_the_pool():
    with pytest.raises(KeyError):
        await run_pool([1, 500], turns, lambda item, _: {}[item], workers=2)
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_a_pool_needs_a_worker():
    with pytest.raises(ValueError, match="at least 1"):
        await run_pool([], turns, print, workers=0)
