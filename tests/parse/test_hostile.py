"""Input that is meant to harm, or is past a limit, costs one quick `SourceError`."""

import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from job import urls
from job.errors import Cause, SourceError
from job.models import Document, Entry
from job.parse import listing, markup
from job.parse.page import read_page as parse_page
from job.parse.walls import is_bot_check
from tests.support import source

URL = "https://example.org/news/1"
SOURCE = source(URL)


def read(body):
    return listing.read_listing(Document(url=URL, body=body), SOURCE)


def read_page(body):
    return parse_page(Document(url=URL, body=body), Entry(url=URL), SOURCE, datetime(2026, 3, 5, tzinfo=UTC)).article


REFUSED = {
    "bot check": (b"<html><script>window._cf_chl_opt={}</script>", Cause.WALL),
    "the reply is empty": (b"", Cause.UNREADABLE),
    "not a feed": (bytes(range(256)) * 9, Cause.UNREADABLE),
    "not valid JSON": (b'{"items": [', Cause.UNREADABLE),
    "not a JSON Feed": (b'{"error": 1}', Cause.UNREADABLE),
    "nested too deeply": (b"[" * 200_000, Cause.TOO_LARGE),
    "JSON values": (b"[" + b"0," * 1_000_000, Cause.TOO_LARGE),
    "400 levels": (b"<urlset>" + b"<url>" * 500, Cause.TOO_LARGE),
    "100,000 elements": (b"<rss>" + b"<item/>" * 100_000, Cause.TOO_LARGE),
    "character references": (b"<rss>" + b"&" * 1_000_001, Cause.TOO_LARGE),
    "attributes": (b"<html><a" + b" b=1" * 2_001, Cause.TOO_LARGE),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_its_cause(message):
    body, cause = REFUSED[message]
    with pytest.raises(SourceError, match=message) as refusal:
        read(body)
    assert refusal.value.cause is cause


def test_too_many_entries_are_refused_and_not_cut(monkeypatch):
    monkeypatch.setattr(listing, "MAX_ENTRIES", 2)
    assert len(read(b'{"items": [{"url": "a"}, {"url": "b"}]}').entries) == 2
    with pytest.raises(SourceError, match="2 entries"):
        read(b'{"items": [{"url": "a"}, {"url": "b"}, {"url": "c"}]}')


def test_a_page_may_be_deep_but_not_endless():
    assert read_page(b"<body>" + b"<div>" * (markup.MAX_DEPTH - 3) + b"<p>Still here.").text == "Still here."
    for body in (b"<div>" * 5_000, b"<p>" * (markup.MAX_ELEMENTS + 1)):
        with pytest.raises(SourceError, match="limit"):
            read_page(body)


@pytest.mark.parametrize(
    "document",
    [
        "<rss><channel><item><link>/a</link><title>&file; &big;</title></item></channel></rss>",
        "<urlset><url><loc>/a</loc><news><title>&file; &big;</title></news></url></urlset>",
    ],
)
def test_entities_neither_read_files_nor_expand(tmp_path, document):
    (file := tmp_path / "private.txt").write_text("private")
    doctype = f'<!DOCTYPE x [\n<!ENTITY file SYSTEM "{file.as_uri()}">\n<!ENTITY big "expanded">\n]>'
    assert read(f"{doctype}{document}".encode()).entries[0].title == "&file; &big;"


@pytest.mark.parametrize(
    "body",
    [
        b"<rss><channel><title>Just a moment</title></channel></rss>",
        b"<html><title>Access denied: the towns without a bank</title>",
        b"<html><script src='//js.captcha-delivery.com/t.js'></script>" + b"<p>News.</p>" * 9,
    ],
)
def test_what_only_resembles_a_bot_check(body):
    assert not is_bot_check(body)


def test_the_bot_check_loads_no_parser():
    code = "import sys, job.parse.walls; sys.exit('lxml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


STARTS = [b"", b"<rss><item><link>/a</link>", b"<feed><entry>", b"<urlset><url>", b'{"items": [{"url": "a"', b"<html>"]
PIECES = b"""<title> </title> <link> </link> </item> <loc> </loc> </url> <pubDate> </pubDate> <author> <content>
    <p> <h1> <a\thref=" <base\thref=" <link\thref=" <enclosure> <script\ttype="ld+json"> </script>
    {"@type":"Article","author": <![CDATA[ ]]> <!-- "> & &#0; &#xD800; ,"title":"\\ud800" }]} [ }
    http://[ /a/1 2026-03-04 \xff\xfe \x00""".split(b" ")


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.sampled_from(STARTS), st.lists(st.sampled_from(list(filter(None, PIECES))) | st.binary(max_size=6)))
def test_no_bytes_raise_anything_but_a_fault(start, pieces):
    body = start + b"".join(pieces)
    with suppress(SourceError):
        assert all(urls.clean(entry.url) == entry.url for entry in read(body).entries)
    with suppress(SourceError):
        assert read_page(body).url == URL
