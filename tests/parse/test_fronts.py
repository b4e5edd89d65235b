import pytest

from job.models import Document, ListingKind
from job.parse.listing import read_listing
from tests.support import source

SITE = "https://example.org"
HEADLINE = "Council votes to rebuild the old harbour wall"


def read(markup, links=None):
    reply = Document(url=f"{SITE}/city/", body=f"<!doctype html>{markup}".encode())
    return read_listing(reply, source(SITE, links=links))


def found(markup, links=None):
    return [(entry.url.removeprefix(SITE), entry.title) for entry in read(markup, links).entries]


@pytest.mark.parametrize(
    ("href", "label"),
    [
        ("/2026/03/04/wall", "More"),
        ("/council-votes-to-rebuild-the-wall", ""),
        ("/news/48151623", HEADLINE),
        ("/view.php?id=7&section=2", HEADLINE),
        ("/articles/c4g7x2k9d1mo", "Harbour wall"),
        ("/n/20260304001.html", "市議会が古い防波堤の再建を決定"),
        ("https://sport.example.org/rowers-win-the-cup", HEADLINE),
    ],
)
def test_stories(href, label):
    assert found(f'<a href="{href}">{label}</a>') == [(href, label or None)]


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="/world/middle-east/">Middle East</a>',
        '<a href="/tag/war-in-the-north">War in the north</a>',
        '<a href="/author/jo-van-der-berg-10234">Jo van der Berg</a>',
        '<a href="/2026/03/04/">4 March 2026</a>',
        '<footer><a href="/how-to-write-to-us">How to write to us</a></footer>',
        f'<a href="#top">{HEADLINE}</a>',
        f'<a href="/2026/03/04/wall.jpg">{HEADLINE}</a>',
        f'<a href="https://other.example/2026/03/04/wall">{HEADLINE}</a>',
    ],
)
def test_other_links(markup):
    assert found(markup) == []


def test_a_story_linked_thrice_is_listed_once_under_its_heading():
    markup = f"""<base href="/news/"><a href="wall"><img></a><a href="wall#talk">Read what forty of our readers have
        said about this</a><a href="wall"><span>City</span><h3>{HEADLINE}</h3><p>A teaser.</p></a>"""
    assert found(markup) == [("/news/wall", HEADLINE)]


@pytest.mark.parametrize("selector", ["li a", "li", "li b"])
def test_a_selector_overrides_detection(selector):
    markup = '<li><a href="https://other.example/x"><b>X</b></a></li><a href="/2026/03/04/wall">Wall</a>'
    assert found(markup, selector) == [("https://other.example/x", "X")]


def test_announced_feeds_come_best_first_and_without_comments():
    feeds = {"/feed/": "All", "/comments/feed/": "", "/talk.xml": "Comments Feed", "/city/feed/": "City"}
    markup = "".join(
        f'<link rel=alternate type="application/rss+xml" href="{f}" title="{t}">' for f, t in feeds.items()
    )
    listing = read(markup + '<link rel="alternate" type="application/json" href="/api">')
    assert (listing.kind, listing.feeds) == (ListingKind.PAGE, (f"{SITE}/city/feed/", f"{SITE}/feed/"))
