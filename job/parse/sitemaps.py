"""Sitemaps and their indexes, read as a stream: 50 MB of XML would be ten times that as a tree."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from job import urls
from job.models import Entry
from job.parse import fields
from job.parse.dates import read_date
from job.parse.links import may_be_story
from job.parse.markup import MAX_DEPTH, check_size, too_deep

MAX_SITEMAP_ELEMENTS = 1_000_000
_CHUNK = 2**16
_ADDRESS_LINE = re.compile(r"^[ \t]*(https?://.*\S)", re.I | re.M)
_FIELDS = {
    *(("url", "loc"), ("url", "lastmod"), ("sitemap", "loc"), ("sitemap", "lastmod")),
    *(("news", "title"), ("news", "publication_date"), ("publication", "language"), ("image", "loc")),
}


def sitemap_entries(markup: str, url: str, *, index: bool) -> Iterator[Entry]:
    parent = "sitemap" if index else "url"
    for record in _records(markup):
        href = fields.unescape(record.get(f"{parent}/loc", ""))
        link = fields.link(href, url)
        is_news = "news/title" in record or "news/publication_date" in record
        if link and (index or is_news or may_be_story(link)):
            modified = read_date(record.get(f"{parent}/lastmod"))
            yield Entry(
                url=link,
                link=urls.as_listed(href, url) if href.strip() != link else None,
                title=fields.line(record.get("news/title")),
                published=read_date(record.get("news/publication_date")) or modified,
                modified=modified,
                language=fields.language(record.get("publication/language")),
                image=fields.link(record.get("image/loc"), url),
            )


def is_text_sitemap(text: str) -> bool:
    """Whether most lines are addresses. An error message may quote one."""
    lines = [line for line in map(str.strip, text[:_CHUNK].splitlines()) if line and not line.startswith("#")]
    return 2 * sum(bool(_ADDRESS_LINE.match(line)) for line in lines) > len(lines)


def text_sitemap_entries(text: str) -> Iterator[Entry]:
    for line in _ADDRESS_LINE.finditer(text.replace("\r", "\n")):
        if (link := fields.link(line[1], "")) and may_be_story(link):
            yield Entry(url=link, link=urls.as_listed(line[1], "") if line[1] != link else None)


def _records(markup: str) -> Iterator[dict[str, str]]:
    check_size(markup, MAX_SITEMAP_ELEMENTS)
    collector = _Collector()
    target: Any = collector  # The stubs ask for every optional callback.
    # After one stray end tag, the XML parser would drop all that follows. The HTML parser carries on.
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    start = 0
    while start < len(markup):
        end = markup.find(">", start + _CHUNK) + 1 or len(markup)
        # References are left for `fields`, since HTML would read "&copy=1" in an address as "©=1".
        chunk = markup[start:end].replace("<![CDATA[", "").replace("]]>", "").replace("&", "&amp;")
        parser.feed(chunk.encode(errors="replace"))
        yield from collector.records
        collector.records.clear()
        start = end
    collector.close()  # Closing the parser instead would accept an address that was cut off.
    yield from collector.records


class _Collector:
    """An lxml parser target. It goes by local names, since sitemaps often leave out or misspell their namespaces."""

    def __init__(self) -> None:
        self.records: list[dict[str, str]] = []
        self._record: dict[str, str] = {}
        self._path = [""]
        self._text: list[str] = []

    def start(self, tag: str, attrib: object) -> None:
        name = tag.rpartition(":")[2]
        if name in ("url", "sitemap"):
            self.close()  # The previous record may lack its end tag.
        elif (self._path[-1], name) in _FIELDS:
            self._text.clear()
        self._path.append(name)
        if len(self._path) > MAX_DEPTH:
            raise too_deep()

    def data(self, data: str) -> None:
        self._text.append(data)

    def end(self, tag: str) -> None:
        name = self._path.pop()
        if (self._path[-1], name) in _FIELDS:
            self._record.setdefault(f"{self._path[-1]}/{name}", "".join(self._text))

    def close(self) -> None:
        """Finish the current record."""
        if self._record:
            self.records.append(self._record)
            self._record = {}
