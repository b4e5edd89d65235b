import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.errors import Cause
from job.simulated.web import reply
from job.web.credentials import Credentials, Echoes
from job.web.transport import LISTING
from tests.support import source
from tests.web.support import OK, error_of, in_turn, redirect, session

KEY = "k3y/+= &é-0123456789"
BEARER = (("Authorization", "Bearer ${SOURCE_KEY}"),)
SPELLINGS = (
    str,
    quote,
    quote_plus,
    html.escape,
    lambda text: quote(quote(text, safe=""), safe=""),
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: json.dumps(html.escape(text))[1:-1].replace("&", "\\u0026"),
    lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
)


@pytest.fixture(autouse=True)
def key(monkeypatch, clean_environment):
    monkeypatch.setenv("SOURCE_KEY", f"{KEY}\n")


def listen(site, path, handler=OK):
    """The requests that arrive there."""
    requests = []

    async def note(request):
        requests.append(request)
        return await handler(request)

    site.overrides[path] = note
    return requests


async def test_only_the_sources_own_origin_gets_them_and_not_its_robots_txt(web, client):
    own, other = web.add(), web.add()
    url = own.url("/api?key=${SOURCE_KEY}")
    robots, abroad = listen(own, "/robots.txt"), listen(other, "/api", reply(401))
    home = listen(own, "/api", redirect(other.url(f"/api?key={quote(KEY, safe='')}")))
    cause, message = await error_of(session(client, url=url, headers=BEARER).get(url, LISTING))
    assert (home[0].query["key"], home[0].headers["Authorization"]) == (KEY, f"Bearer {KEY}")
    assert [request.headers.get("Authorization") for request in (*robots, *abroad)] == [None, None]
    assert abroad[0].query["key"] == "${SOURCE_KEY}"
    assert cause is Cause.REFUSED
    assert f"from {other.url('')}, which gets no secret" in message


@pytest.mark.parametrize(
    ("own", "asked", "sent"),
    [
        ("http://a.example", "https://a.example", True),
        ("https://a.example", "http://a.example", False),
        ("http://a.example:8080", "https://a.example:8080", False),
        ("https://a.example", "https://www.a.example", False),
    ],
)
def test_an_upgrade_to_https_is_the_only_other_origin(own, asked, sent):
    _, headers = Credentials(source(own, headers=BEARER)).add_to(f"{asked}/story", {})
    assert ("Authorization" in headers) == sent


def test_a_link_cannot_ask_for_another_sources_secret(monkeypatch):
    monkeypatch.setenv("SOURCE_OTHER", "another-secret")
    link = "https://paper.example/?a=${SOURCE_OTHER}"
    assert Credentials(source(headers=BEARER)).address(link) == link


async def test_an_echoed_next_link_and_etag_hold_no_key_and_still_work(web, client, monkeypatch):
    monkeypatch.setenv("SOURCE_KEY", key := "abc/def+0123456789")
    site = web.add()
    echo = reply(200, "news", {"Link": f'</api?page=2&key={quote(key, safe="")}>; rel="next"', "ETag": f'"{key}"'})
    requests, url = listen(site, "/api", echo), site.url("/api?key=${SOURCE_KEY}")
    keyed = session(client, url=url)
    first = await keyed.get(url, LISTING)
    await keyed.get(first.next_url, LISTING, {"If-None-Match": first.etag})
    assert "0123456789" not in repr(first)
    assert (dict(requests[1].query), requests[1].headers["If-None-Match"]) == ({"page": "2", "key": key}, f'"{key}"')


async def test_the_sources_headers_replace_ours_and_its_cookies_join_the_sites(web, client):
    site = web.add()
    requests = listen(site, "/api", in_turn(reply(302, headers={"Location": "/api", "Set-Cookie": "b=new"}), OK))
    headers = (("cookie", "a=1; b=old"), ("accept", "application/json"))
    await session(client, url=site.url(), headers=headers).get(site.url("/api"), LISTING)
    assert [request.headers.getall("Cookie") for request in requests] == [["a=1; b=old"], ["a=1; b=new"]]
    assert requests[0].headers.getall("Accept") == ["application/json"]


@pytest.mark.parametrize(("value", "fault"), [("", "is not set"), (" \n", "is not set"), ("a\nb", "holds a line")])
async def test_a_secret_that_cannot_be_sent_is_named_before_any_request(web, client, monkeypatch, value, fault):
    monkeypatch.setenv("SOURCE_KEY", value)
    url = web.add().url()
    cause, message = await error_of(session(client, url=url, headers=BEARER).get(url, LISTING))
    assert (cause, web.hits) == (Cause.MISCONFIGURED, [])
    assert f"SOURCE_KEY {fault}" in message


@given(st.text("ab01+/= &%\"'<\\~é😀", min_size=4, max_size=12), st.sampled_from(SPELLINGS))
def test_every_spelling_becomes_the_placeholder(tail, spell):
    echoes = Echoes({"SOURCE_KEY": f"k3y-{tail}z"}, ["${SOURCE_KEY}"])
    assert echoes.hide(f"({spell(f'k3y-{tail}z')})") == "(${SOURCE_KEY})"


def test_a_value_that_begins_with_another_is_hidden_whole():
    echoes = Echoes({"SOURCE_A": "01234567", "SOURCE_B": "01234567-and-more"}, ["${SOURCE_A} ${SOURCE_B}"])
    assert echoes.hide("01234567-and-more 01234567") == "${SOURCE_B} ${SOURCE_A}"


@pytest.mark.parametrize("word", ["test", "dailypaper"])
def test_a_value_that_is_an_ordinary_word_too_leaves_the_text_alone(word):
    echoes = Echoes({"SOURCE_KEY": word}, ["https://dailypaper.example/?key=${SOURCE_KEY}"])
    text = f"A {word} of /{word}?id={word}&key={word}s"
    assert echoes.hide(f"{text} /?key={word}&page=2") == text + " /?key=${SOURCE_KEY}&page=2"
