import json
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from bs4 import BeautifulSoup

from job.errors import SourceError
from job.models import Document, ListingKind
from job.parse.listing import read_listing
from job.parse.records import LISTED_FIELDS, cleaned
from tests.support import source

URL = "https://paper.example/api/posts"
NOON = datetime(2026, 10, 17, 12, tzinfo=UTC)


def tag(markup):
    return BeautifulSoup(markup, "html.parser").find()


def read(reply, expression="@", **keys):
    return read_listing(Document(url=URL, body=json.dumps(reply).encode()), source(URL, json=expression, **keys))


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("url", " /a?utm_source=x ", "https://paper.example/a"),
        ("url", tag('<a href="b">B</a>'), "https://paper.example/api/b"),
        ("image", tag('<meta content="/i.jpg">'), "https://paper.example/i.jpg"),
        ("image", False, None),
        ("title", "Tom&#8217;s <em>day</em>", "Tom’s day"),
        ("title", tag("<h1>A <b>b</b></h1>"), "A b"),
        ("title", tag("<h1>A</h1>").string, "A"),
        ("title", 1984, "1984"),
        ("text", "<p>One\ntwo</p><script>x</script><p>Three</p>", "One two\nThree"),
        ("text", "If a<b\n\nthen c", "If a<b\nthen c"),
        ("text", tag("<div><p>One</p><p>Two</p></div>").select("p"), "One\nTwo"),
        ("authors", "By Ann Lee and Bo Chen", ("Ann Lee", "Bo Chen")),
        ("authors", ["Ann Lee", None, tag("<a>Bo Chen</a>")], ("Ann Lee", "Bo Chen")),
        ("published", NOON.timestamp(), NOON),
        ("published", int(NOON.timestamp()) * 1000, NOON),
        ("published", str(int(NOON.timestamp())), NOON),
        ("published", NOON.replace(tzinfo=None), NOON),
        ("published", NOON.astimezone(timezone(timedelta(hours=3))), NOON),
        ("published", date(2026, 10, 17), NOON.replace(hour=0)),
        ("published", tag('<time datetime="2026-10-17T12:00Z">today</time>'), NOON),
        ("published", 0, None),
        ("published", float("nan"), None),
    ],
)
def test_a_field_becomes_a_plain_value(name, given, expected):
    value = cleaned({name: given}, URL, LISTED_FIELDS).get(name)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("reply", "expression", "message"),
    [
        ([{"url": "/a", "titel": "A"}], "@", "'titel' is not a field (did you mean title?)"),
        ([{"url": "/a", "title": {"rendered": "A"}}], "@", "`title` must be a string, not the dict {'rendered': 'A'}"),
        ([{"url": "/a", "authors": [{"name": "A"}]}], "@", "`authors` must be a string, not the dict"),
        ([{"url": "/a", "authors": 7}], "@", "`authors` must be a string, not the int 7"),
        ([{"link": "/a"}], "[].{url: lnik}", "item 1: it has no `url`"),
        ([{"url": "javascript:go()"}], "@", "not a web address"),
        (["/a"], "@", "it is the str '/a', not a dict of fields"),
        ({"error": "bad key"}, "posts[]", "matches nothing in the reply, the dict {'error': 'bad key'}"),
        ({"url": "/a"}, "@", "must give a list of objects"),
        ([{"id": 1}], "[].{url: join('', ['/', id])}", "`json` fails on the reply"),
    ],
)
def test_a_mistake_is_named(reply, expression, message):
    with pytest.raises(SourceError) as raised:
        read(reply, expression)
    assert message in raised.value.message


def test_one_bad_item_costs_only_itself_and_is_named():
    listing = read([{"url": "/a"}, {"title": "B"}])
    assert [entry.url for entry in listing.entries] == ["https://paper.example/a"]
    assert listing.flaw.message == "`json` gave 2 items, with 1 left out; item 2: it has no `url`"


@pytest.mark.parametrize("reply", [{"posts": []}, [], {}])
def test_an_empty_reply_is_a_listing_without_entries(reply):
    listing = read(reply, "posts[].{url: link}")
    assert (listing.kind, listing.entries) == (ListingKind.API, ())


def test_remove_applies_to_a_listed_text():
    (entry,) = read([{"url": "/a", "text": '<p>News</p><p class="ad">Buy</p>'}], remove=".ad").entries
    assert entry.text == "News"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \n\n"])
def test_a_plain_text_sitemap_lists_its_stories(end):
    stories = [f"https://paper.example/2026/10/the-ferry-is-late-{number}" for number in (1, 2)]
    body = end.join(["\ufeff# All pages", "https://paper.example/", *stories]).encode()
    listing = read_listing(Document(url=URL, body=body), source(URL))
    assert (listing.kind, [entry.url for entry in listing.entries]) == (ListingKind.SITEMAP, stories)


def test_an_error_that_quotes_an_address_is_no_sitemap():
    with pytest.raises(SourceError, match="not a feed"):
        read_listing(Document(url=URL, body=b"Moved. See\nhttps://paper.example/2026/10/we-have-moved"), source(URL))
