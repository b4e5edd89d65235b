import json
from dataclasses import replace

import pytest

from job.models import Document
from job.parse.listing import read_listing
from job.parse.page import read_page
from job.parse.removal import without
from tests.parse.test_article import LISTED, NOW, PROSE, SITE, TEXT, linked, page
from tests.support import source

PLUG = [f"Our shop’s offer number {n} is a fine mug, which you can order before the winter ends." for n in range(12)]
BOX = f"<div class='mugs'>{''.join(f'<p>{line}</p>' for line in PLUG)}</div>"
HTML = f"<p>{PROSE[0]}</p>{BOX}"


def read(markup, entry=LISTED, remove=".mugs", **keys):
    return read_page(Document(url=entry.url, body=markup.encode()), entry, source(remove=remove, **keys), NOW).article


@pytest.mark.parametrize("body", [None, "article"])
def test_it_works_with_detection_and_with_a_selector(body):
    assert read(page(extra=BOX), body=body).text == TEXT


def test_no_copy_of_the_text_brings_it_back():
    copy = " ".join([*PLUG, *PROSE]).replace("’", "'")
    assert read(page(linked(articleBody=copy, wordCount=len(copy.split())), extra=BOX)).text == TEXT
    assert read(page(extra=BOX), replace(LISTED, text=copy)).text == TEXT


def test_a_fuller_copy_is_still_used():
    copy = linked(articleBody="\n".join([*PROSE, *PLUG]))
    assert read(page(copy, lines=PROSE[:1], extra=BOX)).text == TEXT


def test_metadata_stays():
    top = "<header><h1>Old wall will not survive winter</h1><a rel='author' href='/ann'>Ann Lee</a></header>"
    body = page(linked(datePublished="2026-03-01T10:00:00Z"), extra=top)
    assert read(body, replace(LISTED, title=None), remove="header, script") == read(body, replace(LISTED, title=None))


def test_a_short_line_is_not_cut_out_of_a_sentence():
    assert without("Share\nShare prices fell.", ["Share", "…"]) == "Share prices fell."


@pytest.mark.parametrize(
    ("listing", "expression"),
    [
        (f'<feed><entry><link href="/a"/><content type="html"><![CDATA[{HTML}]]></content></entry></feed>', None),
        (f"<rss><channel><item><link>/a</link><description><![CDATA[{HTML}]]></description></item></rss>", None),
        (json.dumps({"items": [{"url": "/a", "content_html": HTML, "content_text": " ".join(PLUG)}]}), None),
        (json.dumps([{"url": "/a", "text": HTML}]), "@"),
    ],
    ids=["Atom", "RSS", "JSON Feed", "API"],
)
def test_it_works_on_a_listings_own_html(listing, expression):
    (entry,) = read_listing(Document(url=SITE, body=listing.encode()), source(remove=".mugs", json=expression)).entries
    assert entry.text == PROSE[0]
