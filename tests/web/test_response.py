from datetime import timedelta
from email.utils import format_datetime
from io import BytesIO

import pytest

from job import clock
from job.errors import Cause
from job.web.response import LONGEST_HOLD_S
from job.web.transport import LISTING, PAGE
from tests.web.support import error_of, get

URL = "https://paper.test/story"


@pytest.fixture
def answer(mocked):
    mocked.get("https://paper.test/robots.txt", status=404)
    return lambda **response: mocked.get(URL, repeat=True, **{"content_type": "text/html"} | response)


@pytest.mark.parametrize(
    ("status", "cause", "message"),
    [
        (302, Cause.GONE, "HTTP 302 Found"),
        (401, Cause.REFUSED, "HTTP 401 Unauthorized"),
        (403, Cause.REFUSED, "HTTP 403 Forbidden"),
        (404, Cause.GONE, "HTTP 404 Not Found"),
        (408, Cause.BROKEN, "HTTP 408 Request Timeout"),
        (429, Cause.RATE_LIMITED, "HTTP 429 Too Many Requests"),
        (503, Cause.BROKEN, "HTTP 503 Service Unavailable"),
        (522, Cause.BROKEN, "HTTP 522"),
    ],
)
async def test_statuses(client, answer, status, cause, message):
    answer(status=status)
    assert await error_of(get(client, URL)) == (cause, message)


@pytest.mark.parametrize("limits", [LISTING, PAGE], ids=["listing", "page"])
@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (403, {"cf-mitigated": "challenge"}),
        (202, {"x-amzn-waf-action": "challenge"}),
        (405, {"X-Amzn-Waf-Action": "CAPTCHA"}),
    ],
)
async def test_a_challenge_is_a_wall(client, answer, limits, status, headers):
    answer(status=status, headers=headers)
    assert await error_of(get(client, URL, limits)) == (Cause.WALL, f"a bot check (HTTP {status})")


@pytest.mark.parametrize(
    ("status", "given", "seconds"),
    [
        (429, "120", 120),
        (503, "0", 0),
        (503, "9" * 400, LONGEST_HOLD_S),
        (429, "Sun, 06 Nov 1994 08:49:37 GMT", 0),
        (429, "Fri Dec 31 23:59:59 9999", LONGEST_HOLD_S),
        (429, "soon", None),
        (429, "-5", None),
        (429, "", None),
        (200, "120", None),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_retry_after(client, answer, status, given, seconds):
    answer(status=status, headers={"Retry-After": given})
    assert (await client.transport.send(URL, {}, PAGE, BytesIO())).retry_after_s == seconds


async def test_retry_after_as_a_date(client, answer):
    answer(status=429, headers={"Retry-After": format_datetime(clock.now() + timedelta(hours=1), usegmt=True)})
    assert 3300 < (await client.transport.send(URL, {}, PAGE, BytesIO())).retry_after_s <= 3600


@pytest.mark.parametrize(("etag", "kept"), [('W/"7"', True), ("é", False), pytest.param("7" * 513, False, id="long")])
async def test_only_validators_that_can_be_sent_back_are_kept(client, answer, etag, kept):
    answer(headers={"ETag": etag, "Last-Modified": "Sun, 06 Nov 1994 08:49:37 GMT"})
    reply = await get(client, URL)
    assert (reply.etag, reply.last_modified) == (etag if kept else None, "Sun, 06 Nov 1994 08:49:37 GMT")


@pytest.mark.parametrize(
    ("body", "headers", "maybe_cut"),
    [
        ("<html><p>News</p></html>\n<!-- cached -->", {}, False),
        ('{"items": []}\n', {}, False),
        ("<html><p>Ne", {"Content-Length": "11"}, False),
        ("<html><p>Ne", {}, True),
        ("<html><p>Ne", {"Content-Encoding": "identity"}, True),
        ("<html><style>p {color: red}\n", {}, True),
        ('{"items": [{"content_html": "<html></html>', {}, True),
        ("", {"Content-Encoding": "gzip"}, True),
    ],
)
async def test_a_body_without_framing_must_end_properly(client, answer, body, headers, maybe_cut):
    answer(body=body, headers=headers)
    assert (await get(client, URL)).maybe_cut is maybe_cut


@pytest.mark.parametrize("rel", ["next", '"next last"', '"Next"'])
async def test_the_next_page_may_be_in_any_link_header(client, answer, rel):
    answer(headers={"Link": '</api>; rel="https://api.test/"', "link": f"</2>; rel={rel}"})
    assert (await get(client, URL)).next_url == "https://paper.test/2"


async def test_a_page_must_be_html_but_a_listing_may_be_anything(client, answer):
    answer(body="%PDF", content_type="application/pdf")
    assert await error_of(get(client, URL, PAGE)) == (Cause.UNREADABLE, "not HTML but application/pdf")
    assert (await get(client, URL)).body == b"%PDF"
