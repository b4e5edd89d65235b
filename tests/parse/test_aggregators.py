"""Feeds that are not a publisher's list of articles: searches, forums, posts and alerts."""

import json
from dataclasses import replace
from html import escape

import pytest

from job.errors import SourceError
from job.models import Article, Document, Entry, ListingKind
from job.parse.dates import read_date
from job.parse.listing import read_listing
from tests.parse.test_article import NOW, PROSE, page, parse
from tests.parse.test_feeds import SITE, read, rss
from tests.support import source

TITLE, TEASER = "Tram line opens in spring", "The first trams will run in April."
STORY = f"{SITE}/city/tram-line-opens"
POST = "No trams will run tomorrow, since the wires are down between the harbour and the old market. Buses stand in."


def described(markup, extra="", title=TITLE):
    markup = markup.replace("STORY", f"{STORY}?utm_source=rss").replace("TITLE", TITLE)
    item = f"<title>{title}</title><link>{STORY}</link><description>{escape(markup)}</description>{extra}"
    (entry,) = read(rss(item).replace("<channel>", "<channel><title>The Argus</title>")).entries
    return entry


def atom(inner):
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{inner}</feed>'


TRAILERS = {
    "footer": '<p>Der Beitrag <a href="STORY">TITLE</a> erschien zuerst auf <a href="/">Argus</a>.</p>',
    "footer without spaces": '<p>投稿 <a href="STORY">TITLE</a> は <a href="/">Argus</a> に最初に表示されました。</p>',
    "footer with the headline first": '<p><a href="STORY">TITLE</a> yazısı ilk önce <a href="/">Argus</a> çıktı.</p>',
    "footer after a break": '<br>El artículo <a href="STORY">TITLE</a> apareció primero en The Argus.',
    "read more": ' <a href="STORY#more">Lire la suite →</a>',
    "read more with the headline": ' <a href="STORY">Continue reading <span>TITLE</span></a>',
    "two of them": ' <a href="STORY">Mehr</a><p>Quelle: <a href="STORY">The Argus</a></p>',
    "comments": '<p><a href="/thread?id=7">12 Kommentare</a></p>',
    "credit": '<div>von <a href="/u/bo">bo</a><br><a href="//far.example">[Link]</a> <a href="STORY">[7]</a></div>',
}


@pytest.mark.parametrize("case", TRAILERS)
def test_a_trailer_is_no_part_of_the_summary(case):
    assert described(TEASER + TRAILERS[case]).summary == TEASER


@pytest.mark.parametrize("case", ["footer", "read more", "comments", "credit"])
def test_a_trailer_alone_is_no_summary(case):
    assert described(TRAILERS[case]).summary is None


@pytest.mark.parametrize(
    ("markup", "summary"),
    [
        ('<a href="STORY">Trams are back after sixty years away</a>', "Trams are back after sixty years away"),
        ('It is built. <a href="STORY">The mayor will ride first.</a>', "It is built. The mayor will ride first."),
        ('<p>It is built.</p><p>Work <a href="STORY">ends in May</a>.</p>', "It is built. Work ends in May."),
        ('It is built. <a href="https://far.example/">Quay Rail</a>', "It is built. Quay Rail"),
        ('Stops:<ul><li><a href="/a">Upton</a></li><li><a href="/b">Elm</a></li></ul>', "Stops: Upton Elm"),
        ('It is built. <a href="/tags/tram">#<span>tram</span></a>', "It is built. #tram"),
        ('<a href="STORY">TITLE</a>: fares stay low.', f"{TITLE}: fares stay low."),
        ('It goes to the U.S. <a href="/2026/senate">Senate</a>.', "It goes to the U.S. Senate."),
        ('It is built.<p><a href="/2026/report.pdf">The report</a></p>', "It is built. The report"),
        (
            'It is built.<p>She told The Argus it <a href="STORY">works</a>.</p>',
            "It is built. She told The Argus it works.",
        ),
        (
            '<a href="/a">Elm</a> beat <a href="/b">Fen</a> in <a href="STORY">the final</a>',
            "Elm beat Fen in the final",
        ),
        ('It is built.<p><a href="#fares">Fares</a></p>', "It is built. Fares"),
        ('It is <a href="/a">built</a> and&#11; runs.', "It is built and runs."),
        ("🎉", "🎉"),
        ('It is \ufdd0built\ufdd2. <a href="STORY">More</a>', "It is built. More"),
    ],
)
def test_words_that_only_look_like_a_trailer_stay(markup, summary):
    assert described(markup).summary == summary


def test_a_trailer_is_left_out_of_json_too():
    markup = f'<p>{TEASER}</p><a href="{STORY}">More</a>'
    (entry,) = read(json.dumps({"items": [{"url": STORY, "content_html": markup}]})).entries
    reply = Document(url=f"{SITE}/api", body=json.dumps([{"url": STORY, "summary": markup}]).encode())
    (from_api,) = read_listing(reply, source(SITE, json="@")).entries
    assert (entry.summary, entry.text, from_api.summary) == (TEASER,) * 3


def test_a_feeds_own_description_is_no_items_summary():
    slogan = "<description>All the news from the coast</description>"
    (entry,) = read(rss(f"<link>/a</link>{slogan}").replace("<channel>", f"<channel>{slogan}")).entries
    assert entry.summary is None


@pytest.mark.parametrize(
    ("description", "summary"),
    [
        ("Argus brings you football, farming and ferries.", None),
        ("Engineers told the Argus that the old wall would not survive.",) * 2,
        ("A nervous autumn lies ahead for fishing families.",) * 2,
    ],
)
def test_a_description_of_the_site_is_no_summary(description, summary):
    head = f'<meta property="og:site_name" content="Argus"><meta name="description" content="{description}">'
    assert parse(page(head)).article.summary == summary


@pytest.mark.parametrize(
    ("title", "outlet", "headline"),
    [
        (f"{TITLE} - Rail - Weekly", "Rail - Weekly", TITLE),
        ("NASA: launch is off | NASA", "NASA", "NASA: launch is off"),
        (f"{TITLE} - Mayor", "Rail Weekly", f"{TITLE} - Mayor"),
    ],
)
def test_an_items_source_is_its_outlet_and_no_part_of_its_headline(title, outlet, headline):
    markup = f'<ol><li><a href="STORY">{headline}</a> {outlet}</li><li><a href="/b">Trams are back</a> Echo</li></ol>'
    entry = described(markup, f'<source url="https://far.example/">{outlet}</source>', title)
    assert (entry.title, entry.outlet, entry.summary) == (headline, outlet, None)


def test_a_feed_that_names_itself_as_the_source_gives_no_outlet():
    assert described(TEASER, f'<source url="{SITE}/rss">Latest headlines</source>').outlet is None


def test_an_atom_entry_has_its_own_author_or_its_sources_or_its_feeds():
    ann, bo, cy = (f"<author><name>{name}</name></author>" for name in ("Ann Lee", "Bo Chen", "Cy Roe"))
    inner = ("", f"<source>{bo}</source>", f"{cy}<source>{bo}</source>")
    feed = atom(ann + "".join(f'<entry><link href="/{n}"/>{said}</entry>' for n, said in enumerate(inner)))
    assert [entry.authors for entry in read(feed).entries] == [("Ann Lee",), ("Bo Chen",), ("Cy Roe",)]


def test_a_search_alerts_content_is_its_summary():
    content = escape("... the <b>tram</b> will run&nbsp;...")
    (entry,) = read(atom(f'<entry><link href="/a"/><content type="html">{content}</content></entry>')).entries
    assert entry.summary == "... the tram will run ..."


def test_an_untitled_post_is_named_by_its_words_and_not_by_its_account():
    post = Entry(url=f"{SITE}/@desk/1134567", summary=POST)
    name = "No trams will run tomorrow, since the wires are down between the harbour and the old market. Buses…"
    fetched = parse(page('<meta property="og:title" content="Tram Desk (@desk@social.example)">', [POST]), post).article
    assert (Article.of(post, "s", NOW).title, fetched.title, fetched.as_entry().title) == (name, name, None)


def test_an_untitled_teaser_takes_the_headline_that_its_page_tells():
    title = "Old wall will not survive the winter"
    teaser = Entry(url=f"{SITE}/1134567", summary=TEASER)
    assert parse(page(f'<meta property="og:title" content="{title}">', PROSE), teaser).article.title == title


def test_ruby_is_left_out_of_a_feeds_title_and_summary():
    markup = "<ruby>電車<rp>(</rp><rt>でんしゃ</rt><rp>)</rp></ruby>が走る"
    assert replace(described(markup, title=escape(markup)), link=None) == Entry(
        url=STORY, title="電車が走る", summary="電車が走る"
    )


@pytest.mark.parametrize(
    "date",
    [
        "Mon, 01 Jan 0001 00:00:00 +0000",
        "Wed, 30 Nov -0001 00:00:00 +0000",
        "Thu, 01 Jan 70 00:00:00 GMT",
        "January 1, 0001",
        "9999-12-31T23:59:59Z",
    ],
)
def test_a_placeholder_is_no_date(date):
    assert read_date(date) is None


@pytest.mark.parametrize(
    ("body", "is_quiet"),
    [
        ("<rss><channel><title>Q&A</title><!-- <item> --></channel></rss>", True),
        (atom("<title>Alert</title>"), True),
        ('{"version": "https://jsonfeed.org/version/1.1", "items": []}', True),
        ("<rss><channel><title>Cut o", False),
        ("<rss><channel><title>A</title>Fatal error: no database</channel></rss>", False),
        ("<rss><channel><title>A</title><story><link>/a</link></story></channel></rss>", False),
        (atom("<error>quota</error>"), False),
        (rss("<title>It has no link</title>"), False),
        ('{"error": "quota", "items": []}', False),
    ],
)
def test_only_a_whole_feed_without_items_is_quiet(body, is_quiet):
    listing = read(body)
    assert (listing.entries, listing.is_quiet) == ((), is_quiet)


FEED = json.dumps({"items": [{"url": STORY}]})


@pytest.mark.parametrize(
    "body",
    [
        f"<br />\n<b>Notice</b>: {{closure}} in a.php<br />\n{FEED}",
        f"Deprecated: x[0]\n{FEED}",
        f"{FEED}<!-- 0.2 s -->",
    ],
)
def test_json_is_read_past_a_servers_litter(body):
    assert read(body).entries == (Entry(url=STORY),)


@pytest.mark.parametrize(
    "body", [f"<html><p>\n{FEED}", f"<div><pre>\n{FEED}</pre></div>", f"<div><script>\n{FEED}</script></div>"]
)
def test_a_page_that_holds_json_is_still_a_page(body):
    assert read(body).kind is ListingKind.PAGE


def test_a_second_json_value_is_not_taken_for_litter():
    with pytest.raises(SourceError, match="more data follows"):
        read(f"{FEED}\n{FEED}")


def test_a_long_teaser_whose_ellipsis_was_in_its_trailer_is_not_taken_for_the_text():
    assert described(f'<p>{TEASER * 40}</p><a href="STORY">Continue reading...</a>').text is None


def test_an_apis_post_that_has_only_a_text_is_named_by_it():
    reply = Document(url=f"{SITE}/api", body=json.dumps([{"url": STORY, "text": TEASER}]).encode())
    assert [entry.name for entry in read_listing(reply, source(SITE, json="@")).entries] == [TEASER]
