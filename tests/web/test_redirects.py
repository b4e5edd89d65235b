import pytest

from job.errors import Cause
from job.simulated.web import reply
from tests.web.support import OK, error_of, get, in_turn, paths, raw, redirect


def set_cookie(cookie, target="/echo"):
    return raw(
        b"HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: %b\r\nSet-Cookie: %b\r\n\r\n" % (target.encode(), cookie)
    )


async def echo(request):
    return await reply(200, dict(request.raw_headers).get(b"Cookie", b""))(request)


async def test_ten_redirects_are_followed_and_no_more(site, client):
    site.overrides |= {f"/{hops}": redirect(f"/{hops - 1}") for hops in range(1, 12)} | {"/0": OK}
    assert (await get(client, site.url("/10"))).url == site.url("/0")
    assert await error_of(get(client, site.url("/11"))) == (Cause.UNREADABLE, "more than 10 redirects")


@pytest.mark.parametrize(("first", "second", "moved"), [(301, 308, True), (301, 302, False), (307, 301, False)])
async def test_only_permanent_redirects_make_a_move(site, client, first, second, moved):
    site.overrides |= {"/a": redirect("/b", first), "/b": redirect("/feed.xml", second)}
    assert (await get(client, site.url("/a"))).moved is moved


@pytest.mark.parametrize("target", ["file:///no/such/file", "ftp://127.0.0.1/", "data:,news", "http://[broken/"])
async def test_only_http_is_followed(site, client, target):
    site.overrides["/story"] = redirect(target)
    message = "redirects to something that is not an http or https address"
    assert await error_of(get(client, site.url("/story"))) == (Cause.UNREADABLE, message)


async def test_a_location_is_requested_as_it_was_sent(site, client):
    site.overrides |= {"/old": redirect("/new?to=a%26b%2Fc"), "/new": lambda r: reply(200, r.raw_path)(r)}
    assert (await get(client, site.url("/old"))).body == b"/new?to=a%26b%2Fc"


async def test_each_hop_obeys_the_robots_txt_of_its_own_origin(web, client):
    one, other = web.add(), web.add()
    one.overrides["/story"] = redirect(other.url("/drafts/story"))
    assert (await error_of(get(client, one.url("/story"))))[0] is Cause.ROBOTS
    assert paths(web) == ["/robots.txt", "/story", "/robots.txt"]


@pytest.mark.parametrize("cookie", [b"seen=1", b"token=YQ/b+c==", b'quoted="a b"', "town=Malmö".encode()])
async def test_a_cookie_comes_back_as_it_was_set_within_its_chain_alone(site, client, cookie):
    site.overrides["/story"] = in_turn(set_cookie(cookie + b"; Path=/; HttpOnly", "/story"), echo)
    assert [(await get(client, site.url("/story"))).body for _ in range(2)] == [cookie, b""]


@pytest.mark.parametrize(
    "cookie",
    [b"a=1; Domain=elsewhere.test", b"a=1; Secure", b"a=1; Max-Age=0", b"=;;", b"a=\xff", b"a[b]=1", b'a="\\012"'],
)
async def test_a_cookie_that_cannot_be_sent_back_costs_no_story(site, client, cookie):
    site.overrides |= {"/story": set_cookie(cookie), "/echo": echo}
    assert (await get(client, site.url("/story"))).url == site.url("/echo")


async def test_a_cookie_may_last_for_ever(site, client):
    site.overrides |= {"/story": set_cookie(b"a=1; Max-Age=" + b"9" * 400), "/echo": echo}
    assert (await get(client, site.url("/story"))).url == site.url("/echo")
