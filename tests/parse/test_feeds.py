import json
from datetime import UTC, datetime

import pytest

from job.models import Document, Entry, ListingKind
from job.parse.listing import read_listing
from tests.support import source

SITE = "https://example.org"
TITLE = "Señor Ørn’s café"
NOON = datetime(2026, 3, 4, 12, tzinfo=UTC)


def read(body, charset=None):
    reply = Document(url=f"{SITE}/feeds/all", body=body.encode() if isinstance(body, str) else body, charset=charset)
    return read_listing(reply, source(SITE))


def rss(*items):
    return f"<rss version='2.0'><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"


def titled(title=TITLE):
    return rss(f"<title>{title}</title><link>/read?id=1&amp;copy=2</link>")


UNTIDY = {
    "byte order mark": (titled().encode("utf-8-sig"), None),
    "utf-16": (titled().encode("utf-16"), "utf-8"),
    "utf-8 served as latin-1": (titled(), "iso-8859-1"),
    "windows-1252 served as latin-1": (titled().encode("cp1252"), "iso-8859-1"),
    "declared in the file": (f'<?xml version="1.0" encoding="windows-1252"?>{titled()}'.encode("cp1252"), "utf-8"),
    "windows-1252 with no label": (titled().encode("cp1252"), None),
    "unknown charset": (titled(), "none"),
    "output before it": (f'\n\n<b>Warning</b><?xml version="1.0"?><!-- <html> -->{titled()}', None),
    "html entities": (titled("Se&ntilde;or &Oslash;rn&#146;s caf&#xe9;"), None),
    "escaped twice": (titled("<![CDATA[Se&ntilde;or <em>Ørn’s</em> café]]>"), None),
    "bare ampersand": (titled().replace("&amp;", "&"), None),
    "control characters": (titled(f"\x00{TITLE}\x1b&#8;"), None),
    "soft hyphen": (titled(TITLE.replace("ca", "ca&shy;&#173;")), None),
    "cut character": (titled().encode() + b"\xd0", "utf-8"),
    "cut character, served as ascii": (titled().encode() + b"\xe2\x80", "us-ascii"),
    "no end": (titled().removesuffix("</channel></rss>"), None),
}


@pytest.mark.parametrize("case", UNTIDY)
def test_an_untidy_feed_reads_like_a_clean_one(case):
    assert read(*UNTIDY[case]).entries == (Entry(url=f"{SITE}/read?id=1&copy=2", title=TITLE),)


FULL = {
    "RSS feed": """<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><language>en-GB</language><item>
        <title>Tram</title><link>/tram?utm_source=rss</link><pubDate>Wed, 04 Mar 2026 13:00:00 CET</pubDate>
        <author>ann@example.org (Ann Lee)</author><description>&lt;p>Soon.&lt;/p></description>
        <enclosure url="/tram.mp3" type="audio/mpeg"/><enclosure url="/tram.jpg" type="image/jpeg"/>
        <content:encoded><![CDATA[<p>It <b>runs</b>.</p><script>x()</script><p>Daily.</p>]]></content:encoded>
        </item></channel></rss>""",
    "Atom feed": """<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en" xml:base="/"><entry><title>Tram</title>
        <link rel="enclosure" type="image/jpeg" href="tram.jpg"/><link href="tram"/><summary>Soon.</summary>
        <updated>2026-03-05T00:00:00Z</updated><published>2026-03-04T12:00:00Z</published>
        <author><name>Ann Lee</name></author><content type="xhtml"><div><p>It runs.</p><p>Daily.</p></div></content>
        </entry></feed>""",
    "JSON Feed": """{"language": "en", "authors": [{"name": "Ann Lee"}], "items": [{"url": "/tram", "title": "Tram",
        "date_published": "2026-03-04T12:00:00Z", "summary": "Soon.", "image": "/tram.jpg",
        "content_html": "<p>It runs.</p><p>Daily.</p>"}]}""",
}


@pytest.mark.parametrize("kind", FULL)
def test_every_field(kind):
    listing = read(FULL[kind])
    assert listing.kind is ListingKind(kind)
    assert listing.entries == (
        Entry(
            url=f"{SITE}/tram",
            title="Tram",
            published=NOON,
            modified=datetime(2026, 3, 5, tzinfo=UTC) if kind == "Atom feed" else None,
            authors=("Ann Lee",),
            summary="Soon.",
            text="It runs.\nDaily.",
            language="en",
            image=f"{SITE}/tram.jpg",
        ),
    )


def test_rdf():
    [entry] = read("""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><channel/>
        <item><link>/tram</link><dc:date>2026-03-04T12:00Z</dc:date></item></rdf:RDF>""").entries
    assert (entry.url, entry.published) == (f"{SITE}/tram", NOON)


def test_a_story_is_its_address_and_not_its_guid():
    same = "<guid isPermaLink='false'>7</guid>"
    feed = rss(f"{same}<link>b</link>", f"{same}<link>a</link>", f"<guid>{SITE}/c</guid>")
    assert [entry.url for entry in read(feed).entries] == [f"{SITE}/feeds/b", f"{SITE}/feeds/a", f"{SITE}/c"]


def test_an_item_without_a_web_address_is_no_story():
    assert read(rss("<link>mailto:a@example.org</link>", "<guid>4711</guid>", "<title>Note</title>")).entries == ()


def test_a_whole_story_in_the_description_is_text():
    story = "The tram runs. " * 100
    whole, cut = read(rss(*(f"<link>/{end}</link><description>{story}{end}</description>" for end in "!…"))).entries
    assert (whole.text, cut.text) == (f"{story}!", None)


def test_one_bad_item_costs_no_other():
    deep = f"<description><![CDATA[{'<div>' * 500}]]></description>"
    feed = rss(f"<link>/a</link><title>&#xD800;&#99999999999;</title>{deep}", "<link>/b</link>")
    assert [entry.url for entry in read(feed).entries] == [f"{SITE}/a", f"{SITE}/b"]


def test_json_values_of_the_wrong_type_are_left_out():
    items = [None, {"url": 7}, {"id": f"{SITE}/a", "title": [], "authors": "x", "date_published": 1, "image": {}}]
    assert read(json.dumps({"items": items})).entries == (Entry(url=f"{SITE}/a"),)


@pytest.mark.parametrize(
    ("label", "real", "title"),
    [("gb2312", "gbk", "议员王镕"), ("shift_jis", "cp932", "髙橋①"), ("euc-kr", "cp949", "똠방각하")],
)
def test_a_legacy_label_means_its_superset(label, real, title):
    declared = f'<?xml version="1.0" encoding="{label}"?>{titled(title)}'
    assert read(titled(title).encode(real), label).entries == read(declared.encode(real)).entries
    assert read(declared.encode(real)).entries[0].title == title


PHOTO = """<media:content url="/p.jpg"><media:title>Dusk</media:title>
    <media:description type="plain">Photo: Agency</media:description></media:content>"""
WORDS = "<title>Tram</title><description>Soon.</description>"
FIGURE = "<figure><img src='/p.jpg'><figcaption>Photo: Agency</figcaption></figure>"
NO_PICTURES = "<img src='/a.gif' width='1'><img src='/pixel.gif?id=7'><img src='/b.png' style='display:none'>"


@pytest.mark.parametrize(
    "item",
    [
        PHOTO + WORDS,
        WORDS + PHOTO,
        f"<title>Tram</title><description><![CDATA[{NO_PICTURES}{FIGURE}Soon.]]></description>",
    ],
)
def test_a_picture_gives_the_image_and_no_words(item):
    [entry] = read(rss(f"<link>/a</link>{item}")).entries
    assert entry == Entry(url=f"{SITE}/a", title="Tram", summary="Soon.", image=f"{SITE}/p.jpg")


def test_a_video_is_described_by_its_media():
    video = '<media:content url="/v" type="video/mp4"/><media:description>How it runs.</media:description>'
    assert read(rss(f"<link>/a</link><media:group>{video}</media:group>")).entries[0].summary == "How it runs."


@pytest.mark.parametrize("pdf", ['href="/a.pdf"', 'href="/get/7" type="application/pdf"'])
def test_a_web_page_beats_a_pdf(pdf):
    assert read(f'<feed><entry><link {pdf}/><link href="/a"/></entry></feed>').entries[0].url == f"{SITE}/a"
