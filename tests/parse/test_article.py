import json
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import urljoin

import pytest

from job.errors import Cause, SourceError
from job.models import Article, Document, Entry, Evidence
from job.parse import walls
from job.parse.page import NOT_SHOWN, OTHER_HEADLINE, read_page
from tests.support import source

SITE = "https://example.org"
NOW = datetime(2026, 3, 5, tzinfo=UTC)
LISTED = Entry(url=f"{SITE}/city/harbour-wall-to-be-rebuilt", title="Engineers give up on old wall", published=NOW)
PROSE = [f"Engineers said on day {n} that the old wall would not survive another winter of storms." for n in range(8)]
TEXT = "\n".join(PROSE)


def page(head="", lines=PROSE, extra=""):
    article = f"<article>{extra}{''.join(f'<p>{line}</p>' for line in lines)}</article>"
    return f"<html><head>{head}</head><body><nav><a href='/'>Home</a></nav>{article}<footer>Imprint</footer></html>"


def linked(**keys):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **keys})}</script>'


def parse(body, entry=LISTED, *, url=None, selector=None, charset=None):
    reply = Document(url=url or entry.url, body=body.encode(charset or "utf-8"), charset=charset)
    return read_page(reply, entry, source(SITE, id="s", body=selector), NOW)


def read(*arguments, **options):
    return parse(*arguments, **options).article


def refusal(*arguments, **options):
    with pytest.raises(SourceError) as raised:
        parse(*arguments, **options)
    return raised.value.cause, raised.value.message


def test_every_field():
    head = linked(headline="Wall | Bugle", datePublished="2026-03-04T10:00+01:00", author="Ann Lee", inLanguage="en-GB")
    head += '<meta property="og:image" content="/wall.jpg"><meta name="description" content="It goes.">'
    furniture = "<h1>Wall</h1><figure><figcaption>The wall in May.</figcaption></figure>"
    listed = replace(LISTED, url=f"{SITE}/2026/03/04/wall")
    assert read(page(head, extra=furniture), listed, url=f"{listed.url}?utm_medium=x") == Article(
        id=listed.id,
        source="s",
        url=f"{SITE}/2026/03/04/wall",
        title="Wall",
        published=datetime(2026, 3, 4, 9, tzinfo=UTC),
        authors=("Ann Lee",),
        summary="It goes.",
        text=TEXT,
        language="en",
        image=f"{SITE}/wall.jpg",
        paywalled=False,
        fetched_at=NOW,
        note=None,
    )


def test_a_redirect_takes_no_headline_away():
    article = read(page(linked(headline="Library opens on Sundays")), url=f"{SITE}/2026/03/04/library-opens-on-sundays")
    assert (article.title, article.text, article.note) == (LISTED.title, TEXT, OTHER_HEADLINE)


def test_odd_linked_data_gives_its_good_parts():
    script = """//<![CDATA[
        [{"@graph": [7, {"@type": ["Thing", "BlogPosting"], "headline": ["Wall &amp;\nquay"], "author": [{"@id": "#a"}],
        "hasPart": {"isAccessibleForFree": false},}, {"@id": "#a", "name": "Ann Lee"},
        {"@type": "NewsArticle", "author": "Of Another Story"}]}]; //]]>"""
    article = read(page("".join(f'<script type="application/ld+json">{one}</script>' for one in ("{oops", script))))
    assert (article.title, article.authors, article.paywalled) == ("Wall & quay", ("Ann Lee",), True)


def test_a_page_without_metadata_is_searched():
    extra = '<h1>Wall</h1><div class="byline">Ann Lee</div><time datetime="2026-03-04">Wednesday</time>'
    article = read(page(extra=extra), Entry(url=LISTED.url))
    assert (article.title, article.authors, article.published.day) == ("Wall", ("Ann Lee",), 4)


@pytest.mark.parametrize(
    ("shown", "date"),
    [
        ("<h1>The season 2025-11 in review</h1>", None),
        ("<h1>Issue 11/2025 is out</h1>", None),
        ('<span class="date">03/02/2026</span>', None),
        ('<span class="date">02/02/2026</span>', "2026-02-02"),
        ('<span class="date">13/02/2026</span>', "2026-02-13"),
        ('<span class="date">03.02.2026</span>', "2026-02-03"),
        ('<span class="date">2026/02/01</span>', "2026-02-01"),
    ],
)
def test_a_date_in_the_page_counts_only_if_it_is_whole_and_clear(shown, date):
    published = read(page(extra=shown), Entry(url=LISTED.url)).published
    assert (published and f"{published:%Y-%m-%d}") == date


@pytest.mark.parametrize(("written", "listed", "day"), [("T09:00Z", NOW, 4), ("T09:00", NOW, 5), ("", None, 4)])
def test_only_an_exact_date_beats_the_listing(written, listed, day):
    article = read(page(linked(datePublished=f"2026-03-04{written}")), replace(LISTED, published=listed))
    assert article.published.day == day


@pytest.mark.parametrize("canonical", ["/city/88", "/", "https://other.example/city/wall-to-go"])
def test_a_canonical_link_is_passed_on_and_changes_neither_id_nor_address(canonical):
    parsed = parse(page(f'<link rel="canonical" href="{canonical}">'))
    assert (parsed.article.id, parsed.article.url) == (LISTED.id, LISTED.url)
    assert parsed.canonical == urljoin(SITE, canonical)


@pytest.mark.parametrize(
    ("body", "wall"),
    [
        ("<html><title>Just a moment…</title>", walls.BOT_CHECK),
        (page(lines=["Please confirm that you are not a robot by ticking the box below."]), walls.BOT_CHECK),
        (page("<title>Cookie consent | Bugle</title>"), walls.CONSENT),
        (page(linked(), ["Wir und unsere 214 Partner speichern Daten auf Ihrem Gerät."]), walls.CONSENT),
    ],
)
def test_a_wall_is_a_refusal(body, wall):
    assert refusal(body, url="https://gate.example/?next=1") == (Cause.WALL, wall.note)


@pytest.mark.parametrize(
    "body",
    [
        page("<title>Sign in - Bugle</title>", ["Enter your address and your password."]),
        page(lines=["Subscribe today for unlimited access.", "Cancel whenever you like."]),
    ],
)
def test_a_paywall_leaves_what_the_listing_said(body):
    entry = replace(LISTED, text="From the feed.")
    expected = Article.of(entry, "s", NOW, note=walls.OFFER.note, paywalled=True)
    assert read(body, entry, url="https://gate.example/?next=1") == expected


def test_a_short_page_that_shows_nothing_of_its_story_is_an_error_page():
    body = page("<title>Virhe</title>", ["Etsimääsi sivua ei valitettavasti löytynyt palvelustamme."])
    assert refusal(body) == (Cause.GONE, NOT_SHOWN)


def test_a_long_page_that_shows_nothing_of_its_story_is_kept_with_a_note():
    parsed = parse(page(), replace(LISTED, title="Library opens on Sundays"))
    assert (parsed.article.text, parsed.article.note, parsed.evidence) == (TEXT, NOT_SHOWN, Evidence.AGAINST)


def test_a_story_about_walls_is_a_story():
    lines = [
        "“We use cookies to improve your visit,” the banner says, and few readers ever refuse.",
        'Next comes a captcha, then "Subscribe to continue reading", the regulator found.',
        "People who subscribe to read the news dislike both, and want to enable JavaScript and cookies to continue.",
    ]
    article = read(page("<title>Cookie consent is broken</title>", lines), Entry(url=LISTED.url))
    assert (article.text, article.paywalled, article.note) == ("\n".join(lines), False, None)


@pytest.mark.parametrize("plea", ["Subscribe to keep reading.", "SUBSCRIBE to İzmir Post to continue."])
def test_a_teaser_is_kept_and_its_offer_is_not(plea):
    offer = ["Support local news", plea, "It costs less than a coffee a week."]
    article = read(page(linked(articleBody=TEXT), PROSE[:2] + offer))
    assert (article.text, article.paywalled) == ("\n".join(PROSE[:2]), True)


@pytest.mark.parametrize("path", ["/", "/?missing=1", "/city/", "/latest"])
def test_a_redirect_to_a_front_page_is_not_the_story(path):
    note = "it redirects to the home page or a section"
    assert refusal(page(), url=SITE + path) == (Cause.GONE, note)


@pytest.mark.parametrize("body", ["%PDF-1.7 <html>", '{"a": 1}', "<rss></rss>"])
def test_what_is_not_html(body):
    assert refusal(body) == (Cause.UNREADABLE, "not an HTML page")


def test_an_empty_reply_is_worth_another_try():
    assert refusal("") == (Cause.GONE, "not an HTML page")


def test_a_page_without_text_keeps_its_metadata():
    article = read(page(f"<title>Bugle</title>{linked(headline='Wall')}", []))
    assert (article.title, article.text, article.note) == ("Wall", None, "no text was found on the page")


def test_a_stub_gives_way_to_the_whole_text():
    assert read(page(lines=PROSE[:1]), replace(LISTED, text=TEXT)).text == TEXT
    assert read(page(linked(articleBody=TEXT), PROSE[:1])).text == TEXT
    assert read(page(), replace(LISTED, text=PROSE[0])).text == TEXT


def test_a_selector_overrides_detection_unless_it_matches_nothing():
    body = page(extra="<div class=x>One<div class=x>Two</div></div>")
    assert read(body, replace(LISTED, text=TEXT), selector=".x").text == "One\nTwo"
    article = read(page(), selector=".x")
    assert (article.text, "matches nothing" in article.note) == (TEXT, True)


def test_an_older_encoding():
    assert read(page(linked(), ["Το λιμάνι άνοιξε ξανά."]), charset="iso-8859-7").text == "Το λιμάνι άνοιξε ξανά."
