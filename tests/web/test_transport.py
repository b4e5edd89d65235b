"""Servers that misbehave below the level of statuses."""

import gzip
import json
import resource

import pytest

from job.errors import Cause
from job.simulated.web import hang, reply
from job.web.transport import LISTING, PAGE, ROBOTS, BodyLimits
from tests.web.support import HTML, OK, endless, error_of, get, in_turn, paths, raw, session

HEAD = b"HTTP/1.1 200 OK\r\n"
GZIP = HTML | {"Content-Encoding": "gzip"}
BROKEN = {
    "reset": (raw(b""), "the connection was dropped"),
    "not HTTP": (raw(b"220 ready\r\n\r\n"), "the reply is not valid HTTP"),
    "short": (raw(HEAD + b"Content-Length: 99\r\n\r\n<html>"), "the reply was cut off"),
    "cut chunk": (raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\n6\r\n<html>\r\n"), "the reply was cut off"),
    "cut gzip": (reply(200, gzip.compress(b"<html>")[:-4], GZIP), "the compressed reply is damaged or cut off"),
}


@pytest.mark.parametrize(("answer", "message"), BROKEN.values(), ids=BROKEN)
async def test_a_broken_reply_costs_one_request_and_is_retried(web, site, client, answer, message):
    site.overrides["/story"] = in_turn(answer, answer, OK)
    assert await error_of(session(client).get(site.url("/story"), PAGE, retry=False)) == (Cause.BROKEN, message)
    assert paths(web).count("/story") == 1
    assert (await get(client, site.url("/story"))).body == b"<html>news</html>"


@pytest.mark.parametrize("answer", [hang, endless(b".", every_s=0.01)], ids=["hang", "drip"])
async def test_the_timeout_runs_to_the_last_byte(site, client, answer):
    await session(client).rules(site.url())
    site.overrides["/story"], client.request_timeout_s, client.retries = answer, 0.1, 0
    assert await error_of(get(client, site.url("/story"))) == (Cause.SLOW, "no complete reply in 0.1 s")


@pytest.mark.parametrize(
    ("limits", "first"), [(PAGE, "text/html"), (LISTING, "application/rss+xml"), (ROBOTS, "text/plain")]
)
async def test_a_request_names_the_types_that_it_reads_and_refuses_none(site, client, limits, first):
    site.overrides["/echo"] = lambda request: reply(200, request.headers["Accept"], HTML)(request)
    accepted = (await get(client, site.url("/echo"), limits)).body.decode().split(", ")
    assert (accepted[0], accepted[-1]) == (first, "*/*;q=0.8")


def test_the_stated_limits():
    assert (PAGE.max_bytes, LISTING.max_bytes, ROBOTS.max_bytes) == (10_000_000, 50_000_000, 512_000)


@pytest.mark.parametrize(
    "serve",
    [
        pytest.param(lambda body: reply(200, body, HTML), id="announced"),
        pytest.param(lambda body: raw(HEAD + b"\r\n" + body), id="unannounced"),
        pytest.param(lambda body: reply(200, gzip.compress(body, 1), GZIP), id="compressed"),
    ],
)
@pytest.mark.parametrize(
    ("limits", "stated"), [(PAGE, "10 MB"), (BodyLimits(500_000), "0.5 MB")], ids=["page", "listing"]
)
async def test_limits_hold_to_the_byte(web, site, client, serve, limits, stated):
    site.overrides |= {"/fits": serve(bytes(limits.max_bytes)), "/over": serve(bytes(limits.max_bytes + 1))}
    assert len((await get(client, site.url("/fits"), limits)).body) == limits.max_bytes
    fault = await error_of(get(client, site.url("/over"), limits))
    assert (fault, paths(web).count("/over")) == ((Cause.TOO_LARGE, f"larger than the limit of {stated}"), 1)


async def test_an_endless_body_is_left_at_the_limit(site, client):
    site.overrides["/story"] = endless(bytes(10_000), every_s=0.001)
    assert (await error_of(get(client, site.url("/story"), BodyLimits(50_000))))[0] is Cause.TOO_LARGE


async def test_a_compressed_bot_check_is_a_wall_and_is_not_retried(web, site, client):
    site.overrides["/story"] = reply(503, gzip.compress(b"<html><title>Just a moment...</title></html>"), GZIP)
    assert await error_of(get(client, site.url("/story"))) == (Cause.WALL, "a bot check (HTTP 503)")
    assert paths(web).count("/story") == 1


async def test_retry_after_counts_even_if_its_page_is_cut_off(web, site, client):
    site.overrides["/story"] = raw(b"HTTP/1.1 503 Busy\r\nRetry-After: 3600\r\nContent-Length: 99\r\n\r\n<html>")
    await error_of(get(client, site.url("/story")))
    assert paths(web).count("/story") == 1


async def test_long_and_many_headers_are_no_fault(site, client):
    headers = {f"X-{number}": "1" for number in range(200)} | {"Content-Security-Policy": "a" * 30_000}
    site.overrides["/story"] = reply(200, "news", headers)
    assert (await get(client, site.url("/story"))).body == b"news"


async def test_a_request_says_who_asks_and_what_can_be_unpacked(site, new_client):
    site.overrides["/echo"] = lambda request: reply(200, json.dumps(dict(request.headers)))(request)
    sent = json.loads((await get(await new_client(user_agent="digest/2"), site.url("/echo"))).body)
    assert (sent["User-Agent"], sent["Accept-Encoding"]) == ("digest/2", "gzip, deflate, br, zstd")


async def test_a_disk_that_fills_at_the_last_byte_fails_only_that_request(site, new_client):
    client = await new_client(max_in_flight=64, retries=0)
    site.overrides["/story"] = reply(200, "news " * 40_000, HTML)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (199_999, before[1]))
    try:
        error = await error_of(get(client, site.url("/story")))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert error == (Cause.BROKEN, "the reply could not be kept in TMPDIR: File too large")


@pytest.mark.parametrize(("in_flight", "needs_disk"), [(1, False), (8, False), (64, True)])
async def test_more_requests_in_flight_leave_each_less_memory(site, new_client, monkeypatch, in_flight, needs_disk):
    client = await new_client(max_in_flight=in_flight, retries=0)
    site.overrides["/story"] = reply(200, body := "news " * 20_000, HTML)
    assert (await get(client, site.url("/story"))).body == body.encode()
    monkeypatch.setattr("tempfile.tempdir", "/no/such/folder")
    if needs_disk:
        message = "the reply could not be kept in TMPDIR: No such file or directory"
        assert await error_of(get(client, site.url("/story"))) == (Cause.BROKEN, message)
    else:
        await get(client, site.url("/story"))
