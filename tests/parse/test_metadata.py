import json
from datetime import UTC, datetime

import pytest

from job.models import Entry
from job.parse.feeds import read_xml_feed
from job.parse.markup import parse_html
from job.parse.metadata import read_metadata

URL = "https://www.bugle.example/city/wall"
HEADLINE = "Harbour wall to be rebuilt by spring"
MOTTO = "All the news of our town"
H1 = f"<h1>{HEADLINE}</h1>"


def meta(key, value):
    return f'<meta property="{key}" content="{value}">'


def linked(**values):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **values})}</script>'


SITE = meta("og:site_name", "The Daily Bugle")


def read(markup, **listed):
    return read_metadata(parse_html(markup), URL, Entry(url=URL, **listed), datetime(2026, 3, 5, tzinfo=UTC))


@pytest.mark.parametrize("mark", [" | ", "|", " - ", " — ", " » ", " :: ", " / ", " · ", "_", "｜", " ~ ", ": "])
@pytest.mark.parametrize("form", ["{0}{1}Daily Bugle", "The Daily Bugle{1}{0}", "{0}{1}City{1}bugle.example"])
@pytest.mark.parametrize("heading", [H1, ""])
def test_the_site_and_the_section_are_no_part_of_the_title(mark, form, heading):
    head = SITE + meta("article:section", "City") + meta("og:title", form.format(HEADLINE, mark))
    assert read(head + heading).title == HEADLINE


@pytest.mark.parametrize(
    "markup",
    [
        meta("og:title", f"Opinion | {HEADLINE} | Some Paper") + H1,
        SITE + meta("og:title", "The Daily Bugle") + "<h1>The Daily Bugle</h1>" + H1,
        f"<title>{HEADLINE} - Some Paper</title>" + meta("og:title", "Some Paper") + H1,
        meta("og:title", f"{HEADLINE} | {MOTTO}") + f'<h1><a href="/">{MOTTO}</a></h1>' + H1,
        linked(headline="Harbour wall repairs: dates, costs and closures") + meta("og:title", "At last!") + H1,
    ],
)
def test_the_title_is_the_headline_that_the_reader_sees(markup):
    assert read(markup).title == HEADLINE


def test_a_heading_that_the_listing_confirms_beats_a_hidden_claim():
    assert read(meta("og:title", "You will not believe this wall") + H1, title=HEADLINE).title == HEADLINE


@pytest.mark.parametrize("title", [f"Floods: {HEADLINE}", "Leeds 2 - 1 Hull", "Wall to go - and the quay with it"])
def test_a_headline_keeps_its_own_parts(title):
    assert read(SITE + meta("og:title", f"{title} - The Daily Bugle") + H1).title == title


@pytest.mark.parametrize("claim", [meta("author", "The Daily Bugle"), linked(author={"name": "Daily Bugle"})])
def test_a_person_beats_the_site_as_author(claim):
    assert read(SITE + claim, authors=("Ann Lee",)).authors == ("Ann Lee",)
    assert read(f'{SITE}{claim}<p>By <a rel="author" href="/ann">Ann Lee</a></p>').authors == ("Ann Lee",)


def test_the_site_is_an_author_only_if_linked_data_credits_it_alone():
    assert read(SITE + meta("author", "The Daily Bugle")).authors == ()
    assert read(SITE + linked(author=["The Daily Bugle", "Ann Lee"])).authors == ("Ann Lee",)
    assert read(SITE + linked(author="The Daily Bugle")).authors == ("The Daily Bugle",)


def test_a_name_in_two_halves():
    assert read(linked(author={"givenName": "Ann", "familyName": "Lee"})).authors == ("Ann Lee",)


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("ann@example.technology (Ann Lee)", ("Ann Lee",)),
        ("<![CDATA[o'neil@example.org (Ann O'Neil)]]>", ("Ann O'Neil",)),
        ("ann@example.org (Ann Lee), bo@example.org (Bo Chen)", ("Ann Lee", "Bo Chen")),
        ("noreply@example.org (Ann Lee (AL))", ("Ann Lee",)),
        ("Ann Lee &lt;ann@example.org&gt;", ("Ann Lee",)),
        ("mailto:ann@example.org", ()),
    ],
)
def test_no_part_of_an_address_is_a_feeds_author(written, names):
    feed = f"<rss><channel><item><link>{URL}</link><author>{written}</author></item></channel></rss>"
    assert [entry.authors for entry in read_xml_feed(feed, URL)[1]] == [names]
