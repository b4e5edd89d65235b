"""Sitemaps and their indexes, read as a stream: 50 MB of XML would be ten times that as a tree."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from job.faults import Cause, Fault
from job.models import Entry
from job.parse import fields
from job.parse.dates import read_date
from job.parse.markup import MAX_DEPTH, check_size, too_deep
from job.parse.stories import may_be_story

MAX_SITEMAP_ELEMENTS = 1_500_000
_CHUNK = 2**16
_AMPERSAND = re.compile(r"&(?!amp;)")  # Other references are left for `fields`, which also knows HTML's.
_FIELDS = {
    *(("url", "loc"), ("url", "lastmod"), ("sitemap", "loc"), ("sitemap", "lastmod")),
    *(("news", "title"), ("news", "publication_date"), ("publication", "language"), ("image", "loc")),
}


def sitemap_entries(markup: str, url: str, *, index: bool) -> Iterator[Entry]:
    parent = "sitemap" if index else "url"
    for record in _records(markup):
        link = fields.link(fields.unescape(record.get(f"{parent}/loc", "")), url)  # In CDATA, it stays escaped.
        is_news = "news/title" in record or "news/publication_date" in record
        if link and (index or is_news or may_be_story(link)):
            yield Entry(
                url=link,
                title=fields.line(record.get("news/title")),
                published=read_date(record.get("news/publication_date")) or read_date(record.get(f"{parent}/lastmod")),
                language=fields.language(record.get("publication/language")),
                image=fields.link(record.get("image/loc"), url),
            )


def _records(markup: str) -> Iterator[dict[str, str]]:
    check_size(markup, MAX_SITEMAP_ELEMENTS)
    collector = _Collector()
    target: Any = collector  # The stubs ask for every optional callback.
    parser = etree.XMLParser(target=target, recover=True, resolve_entities=False, encoding="utf-8")
    start = 0
    try:
        while start < len(markup):
            end = markup.find(">", start + _CHUNK) + 1 or len(markup)
            parser.feed(_AMPERSAND.sub("&amp;", markup[start:end]).encode(errors="replace"))
            yield from collector.records
            collector.records.clear()
            start = end
        parser.close()
    except etree.XMLSyntaxError as error:
        raise Fault(Cause.UNREADABLE, "the sitemap is too damaged to read") from error
    yield from collector.records


class _Collector:
    """An lxml parser target. It goes by local names, since sitemaps often leave out or misspell their namespaces."""

    def __init__(self) -> None:
        self.records: list[dict[str, str]] = []
        self._record: dict[str, str] = {}
        self._path = [""]
        self._text: list[str] = []

    def start(self, tag: str, attrib: object) -> None:
        self._path.append(tag.rpartition("}")[2].rpartition(":")[2].lower())
        self._text.clear()
        if len(self._path) > MAX_DEPTH:
            raise too_deep()

    def data(self, data: str) -> None:
        self._text.append(data)

    def end(self, tag: str) -> None:
        name = self._path.pop()
        if (self._path[-1], name) in _FIELDS:
            self._record.setdefault(f"{self._path[-1]}/{name}", "".join(self._text))
        elif name in ("url", "sitemap"):
            self.records.append(self._record)
            self._record = {}

    def close(self) -> None:
        """lxml requires this."""
