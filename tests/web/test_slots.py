import asyncio

import pytest

from job.web.slots import Host, Slots


def claim(expected=0, response_s=1):
    return Host(response_s, expected=expected)


async def settle():
    for _ in range(5):
        await asyncio.sleep(0)


async def hold(slots, holders, name):
    async with slots.take(claim()):
        holders.append(name)
        await asyncio.Event().wait()


async def free(slots):
    """How many can take a slot at once."""
    holders = []
    tasks = [asyncio.create_task(hold(slots, holders, number)) for number in range(10)]
    await settle()
    count = len(holders)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    return count


async def test_no_more_hold_a_slot_than_there_are_and_cancelling_them_frees_all():
    slots = Slots(3)
    assert [await free(slots), await free(slots)] == [3, 3]


async def served(claims, holder, meanwhile):
    """The order in which waiters get the one slot, once its holder is done."""
    slots, order = Slots(1), []

    async def take(name):
        async with slots.take(claims[name], goes_first=name == "missed"):
            order.append(name)

    async with asyncio.TaskGroup() as group, slots.take(holder):
        for name in claims:
            group.create_task(take(name))
        await settle()
        meanwhile()
    return order


async def test_slots_go_by_the_work_left_at_the_moment_and_then_by_arrival():
    claims = {"idle": claim(1), "also idle": claim(1), "busy": claim(9), "missed": claim()}
    claims["grown"] = claim()
    order = await served(claims, claim(), meanwhile=lambda: setattr(claims["grown"], "expected", 5))
    assert order == ["missed", "busy", "grown", "idle", "also idle"]


@pytest.mark.parametrize(
    ("expected", "pause_s", "first"),
    [(100, 100, "as long as the pause"), (1, 100, "busy"), (100, 1000, "busy"), (100, 0, "busy")],
)
async def test_a_slot_is_lent_so_that_a_host_far_behind_finds_it_free_after_its_pause(expected, pause_s, first):
    claims = {"quick": claim(1, 1), "as long as the pause": claim(1, 100), "busy": claim(2, 500)}
    holder = claim(expected, 500)
    assert (await served(claims, holder, meanwhile=lambda: holder.hold(pause_s)))[0] == first


@pytest.mark.parametrize("when", ["long before", "just before", "just after"])
async def test_a_waiter_cancelled_around_its_turn_passes_the_slot_on(when):
    slots, holders = Slots(1), []
    async with slots.take(claim()):
        first, second = (asyncio.create_task(hold(slots, holders, name)) for name in ("first", "second"))
        await settle()
        if when != "just after":
            first.cancel()
        if when == "long before":
            await settle()
    if when == "just after":
        first.cancel()
    await settle()
    second.cancel()
    await asyncio.wait([first, second])
    assert (holders, await free(slots)) == (["second"], 1)


def test_a_host_waits_for_the_gentlest_pace_or_the_longest_hold():
    host = Host(response_s=1)
    host.slow_to(100)
    host.slow_to(10)
    assert host.wait_s == 0
    host.replied(1)
    assert 50 < host.wait_s <= 100
    host.hold(1000)
    host.hold(1)
    assert 500 < host.wait_s <= 1000


def test_work_left_starts_from_the_usual_pace_and_follows_the_measured_one():
    host = Host(response_s=1, delay_s=1, expected=10)
    assert host.work_left_s == 20
    host.replied(3)
    assert host.work_left_s == 30
