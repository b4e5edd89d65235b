import asyncio
import gzip

import pytest

from job import clock, urls
from job.errors import Cause
from job.simulated.web import hang, reply
from job.state import HostState, RobotsFile
from job.web.robots import Rules, robots_text
from job.web.transport import ROBOTS
from tests.web.support import HTML, closed_port, error_of, gaps, get, paths, redirect, session

FORBID_ALL = "User-agent: *\nDisallow: /\n"
CHALLENGE = {"cf-mitigated": "challenge"}


def allows(body, path="/story", user_agent="newspool/1.0 (+https://example.org/bot)"):
    return Rules(robots_text(body.encode()), user_agent).allows(f"https://example.org{path}")


@pytest.mark.parametrize(
    ("body", "allowed"),
    [
        ("", True),
        ("<html>Not found</html>", True),
        (FORBID_ALL, False),
        ("\ufeff" + FORBID_ALL, False),
        (FORBID_ALL.replace("\n", "\r"), False),
        ("User-agent: * # all\nDisallow: /*ory$", False),
        (FORBID_ALL + "Allow: /sto", True),
        (FORBID_ALL + "User-agent: newspool\nDisallow:", True),
        ("User-agent: newspool\nDisallow: /a\nUser-agent: b\nAllow: /\nUser-agent: newspool\nDisallow: /s", False),
    ],
)
def test_rules(body, allowed):
    assert allows(body) is allowed


@pytest.mark.parametrize(("path", "allowed"), [("/news?tag=a&page=2", False), ("/news?page=2", True), ("/news", True)])
def test_a_rule_may_name_a_query_parameter(path, allowed):
    assert allows("User-agent: *\nDisallow: /*&page=", path) is allowed


@pytest.mark.parametrize("agent", ["newspool", "NewsPool", "newspool/2.0", "newspool*", "other\nUser-agent: newspool"])
def test_a_group_for_our_token_applies(agent):
    assert not allows(f"User-agent: {agent}\nDisallow: /")


@pytest.mark.parametrize("agent", ["news", "newspooler", "newspool-images", "bot", "example"])
def test_a_group_for_a_similar_token_does_not(agent):
    assert allows(f"User-agent: {agent}\nDisallow: /")


@pytest.mark.parametrize("user_agent", ["Digest", "digest/2", "digest(+https://example.org)", "digest; by Jo"])
def test_the_token_is_the_first_word_of_a_custom_user_agent(user_agent):
    assert not allows("User-agent: digest\nDisallow: /", user_agent=user_agent)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_rule_that_the_limit_cuts_is_dropped_whole(newline):
    start, half = FORBID_ALL.replace("\n", newline), f"{newline}Allow: /s"
    assert not allows(start.ljust(ROBOTS.max_bytes - len(half), "#") + half + "omething-else")


def test_sitemaps_are_web_addresses():
    rules = Rules("Sitemap: /map.xml\nSitemap: ftp://news.example/map.xml", "newspool")
    assert rules.sitemaps("https://news.example/") == ["https://news.example/map.xml"]


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
async def test_the_first_500_kib_count(site, client, encoding):
    last = b"\nDisallow: /early\n"
    body = b"User-agent: *\n".ljust(ROBOTS.max_bytes - len(last), b"#") + last + b"Disallow: /late\n" * 50_000
    packed = gzip.compress(body) if encoding == "gzip" else body
    site.overrides["/robots.txt"] = reply(200, packed, {"Content-Encoding": encoding})
    rules = await session(client).rules(site.url())
    assert (rules.allows(site.url("/early")), rules.allows(site.url("/late"))) == (False, True)


@pytest.mark.parametrize(("status", "headers"), [(401, {}), (403, {}), (403, CHALLENGE), (404, {}), (410, {})])
async def test_a_4xx_forbids_nothing(site, client, status, headers):
    site.overrides["/robots.txt"] = reply(status, FORBID_ALL, headers)
    assert (await get(client, site.url())).url == site.url()


@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(reply(500), id="500"),
        pytest.param(reply(429), id="429"),
        pytest.param(reply(503, "<html><title>Just a moment...</title></html>", HTML), id="503 bot check"),
        pytest.param(reply(503, headers=CHALLENGE), id="503 challenge"),
        pytest.param(hang, id="hang"),
    ],
)
async def test_while_it_is_down_everything_waits_and_nothing_is_kept(web, site, new_client, answer):
    client = await new_client(retries=0, request_timeout_s=0.1 if answer is hang else 10)
    site.overrides["/robots.txt"] = answer
    faults = [await error_of(get(client, site.url())) for _ in range(3)]
    assert all(cause.transient for cause, _ in faults)
    assert (paths(web), client.known) == (["/robots.txt"], {})


@pytest.mark.parametrize(("status", "action"), [(202, "challenge"), (405, "captcha")])
async def test_a_bot_check_does_not_pass_for_an_empty_or_missing_one(web, site, client, status, action):
    site.overrides["/robots.txt"] = reply(status, headers={"x-amzn-waf-action": action})
    faults = {await error_of(get(client, site.url())) for _ in range(2)}
    assert faults == {(Cause.WALL, f"robots.txt: a bot check (HTTP {status})")}
    assert (paths(web), client.known) == (["/robots.txt"], {})


async def test_an_unreachable_one_is_not_kept(client):
    fault = await error_of(get(client, f"http://127.0.0.1:{closed_port()}/"))
    assert (fault, client.known) == ((Cause.UNREACHABLE, "cannot connect (connection refused)"), {})


async def test_a_source_that_runs_out_of_time_on_it_does_not_speak_for_the_others(site, client):
    site.overrides["/robots.txt"] = hang
    assert (await error_of(get(client, site.url(), timeout_s=0.02)))[0] is Cause.OUT_OF_TIME
    site.overrides.clear()
    assert (await get(client, site.url())).url == site.url()


async def test_crawl_delay_sets_the_pace(web, site, client):
    site.overrides["/robots.txt"] = reply(200, "User-agent: *\nCrawl-delay: 0.05")
    await asyncio.gather(get(client, site.url()), get(client, site.url()))
    assert [gap >= 0.05 for gap in gaps(web.hits)] == [True, True]


async def test_an_endless_crawl_delay_is_obeyed_without_sleeping(web, site, client):
    site.overrides["/robots.txt"] = reply(200, "User-agent: *\nCrawl-delay: 1e9")
    assert ((await error_of(get(client, site.url())))[0], paths(web)) == (Cause.OUT_OF_TIME, ["/robots.txt"])


@pytest.mark.parametrize(("age_hours", "asked"), [(23.9, []), (24.1, ["/robots.txt"])])
async def test_it_is_kept_for_24_hours(web, site, client, advance, age_hours, asked):
    name, kept = urls.host(site.url()), RobotsFile(FORBID_ALL, clock.now())
    advance(hours=age_hours)
    client.known[name] = HostState(host=name, robots={site.url(""): kept})
    assert (await session(client).rules(site.url())).allows(site.url()) is bool(asked)
    assert (paths(web), client.known[name].robots[site.url("")] is kept) == (asked, not asked)


async def test_a_redirected_one_governs_the_origin_that_was_asked(web, client):
    asked, other = web.add(), web.add()
    asked.overrides["/robots.txt"], other.overrides["/rules"] = redirect(other.url("/rules")), reply(200, FORBID_ALL)
    assert await error_of(get(client, asked.url())) == (Cause.ROBOTS, "robots.txt forbids it")
    assert (await get(client, other.url())).url == other.url()


async def test_two_that_redirect_to_each_other_forbid_nothing_and_do_not_deadlock(web, client):
    one, other = web.add(), web.add()
    one.overrides["/robots.txt"] = redirect(other.url("/robots.txt"))
    other.overrides["/robots.txt"] = redirect(one.url("/robots.txt"))
    await asyncio.wait_for(asyncio.gather(get(client, one.url()), get(client, other.url())), 10)
    assert (paths(web).count("/robots.txt"), paths(web).count("/feed.xml")) == (22, 2)
