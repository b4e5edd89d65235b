"""Turns, pauses, clocks, retries and Retry-After."""

import asyncio
from datetime import timedelta

import pytest

from job import clock, urls
from job.errors import Cause
from job.simulated.web import hang, reply
from job.state import HostState
from job.web.client import FAILURES_BEFORE_NO_RETRIES
from job.web.slots import Host
from job.web.transport import PAGE
from tests.web.support import OK, error_of, gaps, get, in_turn, paths, redirect, session, slow

PAUSE_S = 0.04


def most_at_once(hits):
    return max(sum(other.began <= hit.began < other.ended for other in hits) for hit in hits)


async def test_the_bound_holds_over_all_hosts_and_each_gets_one_request_at_a_time(web, new_client):
    client, sites = await new_client(max_in_flight=2), [web.add(response_s=0.01) for _ in range(4)]
    await asyncio.gather(*(get(client, site.url()) for site in sites * 2))
    assert most_at_once(web.hits) <= 2
    for site in sites:
        own = [hit for hit in web.hits if hit.origin == site.url("")]
        assert ([hit.path for hit in own], most_at_once(own)) == (["/robots.txt", "/feed.xml", "/feed.xml"], 1)


async def test_those_who_pause_or_wait_for_their_host_hold_no_slot(web, new_client):
    client, gentle, other = await new_client(max_in_flight=1), web.add(), web.add()
    await session(client).rules(gentle.url())
    waiting = [asyncio.create_task(get(client, gentle.url(), delay_s=50)) for _ in range(2)]
    await get(client, other.url())
    assert [task.cancel() for task in waiting] == [True, True]
    assert paths(web) == ["/robots.txt", "/robots.txt", "/feed.xml"]


async def test_a_cancelled_request_frees_its_slot_and_its_host(web, site, new_client):
    client, site.overrides["/hang"] = await new_client(max_in_flight=1), hang
    stuck = asyncio.create_task(get(client, site.url("/hang")))
    while "/hang" not in paths(web):  # noqa: ASYNC110 - the server's thread adds it.
        await asyncio.sleep(0.002)
    stuck.cancel()
    assert (await asyncio.wait_for(get(client, site.url()), 10)).url == site.url()


async def test_a_free_slot_goes_to_a_missed_source_and_then_to_the_host_with_most_work(web, new_client):
    client = await new_client(max_in_flight=1)
    sites = {name: web.add() for name in ("idle", "busy", "missed")}
    sessions = {name: session(client) for name in sites}
    for name, site in sites.items():
        site.overrides[f"/{name}"] = OK
        await sessions[name].rules(site.url())
    sessions["busy"].expect({urls.host(sites["busy"].url()): 20})
    sessions["missed"].goes_first = True
    async with asyncio.TaskGroup() as group, client.slots.take(Host(1)):
        for name, site in sites.items():
            group.create_task(sessions[name].get(site.url(f"/{name}"), PAGE))
        await asyncio.sleep(0)
    assert paths(web)[3:] == ["/missed", "/busy", "/idle"]


async def test_the_pause_holds_across_robots_hops_retries_and_sources(web, site, client):
    site.overrides |= {"/old": redirect("/new"), "/new": in_turn(reply(500), OK)}
    await get(client, site.url("/old"), delay_s=PAUSE_S)
    await get(client, site.url(), delay_s=0)
    assert paths(web) == ["/robots.txt", "/old", "/new", "/new", "/feed.xml"]
    assert min(gaps(web.hits)) >= PAUSE_S
    assert gaps(web.hits)[2] >= 2 * PAUSE_S


@pytest.mark.parametrize("queue", ["slot", "host"])
async def test_queueing_counts_against_no_timeout(site, new_client, mocked, queue):
    client = await new_client(max_in_flight=1, request_timeout_s=0.2, retries=0)
    mocked.get(site.url("/robots.txt"), status=404)
    mocked.get(site.url(), body="news")
    taken = client.slots.take(Host(1)) if queue == "slot" else client.host(urls.host(site.url())).turn
    async with taken:
        queued = asyncio.create_task(get(client, site.url(), timeout_s=0.2))
        await asyncio.sleep(0.25)
    assert (await queued).body == b"news"


async def test_a_source_has_one_clock_for_all_its_requests(web, site, client):
    await session(client).rules(site.url())
    site.overrides["/slow"], source = slow(10), session(client, timeout_s=0.1)
    for path in ("/slow", "/feed.xml"):
        assert await error_of(source.get(site.url(path), PAGE)) == (Cause.OUT_OF_TIME, "the source's 0.1 s ran out")
    assert "/feed.xml" not in paths(web)


async def test_a_pause_that_the_source_cannot_afford_is_not_slept(site, client):
    message = "the source's 3 min ran out, at 10 min between requests"
    assert await error_of(get(client, site.url(), delay_s=600)) == (Cause.OUT_OF_TIME, message)


@pytest.mark.parametrize(("status", "retry", "requests"), [(500, True, 3), (500, False, 1), (404, True, 1)])
async def test_only_passing_faults_are_retried(web, site, client, status, retry, requests):
    site.overrides["/story"] = reply(status)
    await error_of(session(client).get(site.url("/story"), PAGE, retry=retry))
    assert paths(web).count("/story") == requests


async def test_a_host_that_keeps_failing_gets_no_retries_until_it_answers(web, site, client):
    site.overrides["/stories/*"] = reply(500)
    for path in [*(f"/stories/{number}" for number in range(5)), "/gone", "/stories/5"]:
        await error_of(get(client, site.url(path)))
    assert [paths(web).count(f"/stories/{number}") for number in range(6)] == [3, 3, 3, 1, 1, 3]


async def test_a_host_that_keeps_saying_429_is_left_alone(web, site, client):
    site.overrides["/stories/*"] = reply(429)
    faults = [await error_of(get(client, site.url(f"/stories/{number}"))) for number in range(30)]
    assert {cause for cause, _ in faults} == {Cause.RATE_LIMITED}
    assert [hit.status for hit in web.hits].count(429) == FAILURES_BEFORE_NO_RETRIES + 1


@pytest.mark.parametrize("status", [429, 503])
async def test_retry_after_holds_back_every_source_of_the_host(web, site, client, status):
    site.overrides["/story"] = reply(status, headers={"Retry-After": "0.1"})
    await error_of(session(client).get(site.url("/story"), PAGE, retry=False))
    await get(client, site.url())
    assert gaps(web.hits)[-1] >= 0.1


async def test_a_long_retry_after_is_remembered_for_later_passes(web, site, new_client):
    site.overrides["/story"], learned = reply(429, headers={"Retry-After": "3600"}), {}
    first, second = await new_client(), await new_client()
    first.on_learned = lambda state: learned.update({state.host: state})
    assert await error_of(get(first, site.url("/story"))) == (Cause.RATE_LIMITED, "HTTP 429 Too Many Requests")
    second.known = learned
    for client in (first, second):
        assert (await error_of(get(client, site.url())))[0] is Cause.RATE_LIMITED
    assert paths(web) == ["/robots.txt", "/story"]
    (state,) = learned.values()
    assert timedelta(minutes=55) < state.held_until - clock.now() <= timedelta(hours=1)


async def test_a_source_that_cannot_wait_out_a_hold_does_not_lengthen_it(site, client):
    name = urls.host(site.url())
    await session(client).rules(site.url())
    client.known[name] = state = HostState(host=name, held_until=clock.now() + timedelta(seconds=30))
    for _ in range(10):
        await error_of(get(client, site.url(), timeout_s=5))
    assert (client.known[name], client.host(name).failures_in_a_row) == (state, 0)


async def test_conditional_requests(site, client):
    first = await get(client, site.url())
    again = await session(client).get(site.url(), PAGE, {"If-None-Match": first.etag})
    assert (first.not_modified, again.not_modified, again.body) == (False, True, b"")


async def test_a_304_that_nobody_asked_for_is_a_fault(site, client):
    site.overrides["/story"] = reply(304)
    assert (await error_of(get(client, site.url("/story"))))[0] is Cause.BROKEN
