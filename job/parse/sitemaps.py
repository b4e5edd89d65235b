"""Sitemaps and their indexes, read as a stream: 50 MB of XML would be ten times that as a tree.

One may hold a site's whole archive, so each step here is taken 50,000 times.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lxml import etree

from job import urls
from job.config.access import without_named_keys
from job.parse import fields
from job.parse.dates import read_date
from job.parse.links import may_be_story
from job.parse.markup import MAX_DEPTH, check_size, too_deep
from job.parse.rows import Row

MAX_SITEMAP_ELEMENTS = 1_000_000
_CHUNK = 2**16
_ADDRESS_LINE = re.compile(r"^[ \t]*(https?://.*\S)", re.I | re.M)
_FIELDS = {
    *(("url", "loc"), ("url", "lastmod"), ("sitemap", "loc"), ("sitemap", "lastmod")),
    *(("news", "title"), ("news", "publication_date"), ("publication", "language"), ("image", "loc")),
}
_GAP = r"\s*+(?:<!--[^<>]*+(?<=--)>\s*+)*+"
_PLAIN_SITEMAP = re.compile(
    rf"<urlset[^<>]*+>{_GAP}(?:<url>\s*+<loc>[^<]*+</loc>\s*+(?:<lastmod>[^<]*+</lastmod>\s*+)?"
    rf"(?:(?:<changefreq>[^<]*+</changefreq>|<priority>[^<]*+</priority>)\s*+)*+</url>\s*+)*+</urlset>{_GAP}"
)
_PLAIN_RECORD = re.compile(r"<loc>([^<]*+)</loc>\s*+(?:<lastmod>([^<]*+))?")


def sitemap_rows(markup: str, url: str, *, index: bool) -> Iterator[Row]:
    base, unix_time, language = without_named_keys(url), cache(_unix_time), cache(fields.language)
    loc, lastmod = ("sitemap/loc", "sitemap/lastmod") if index else ("url/loc", "url/lastmod")
    for record in _records(markup):
        href = fields.unescape(record.get(loc, "")).strip()
        link = href and urls.clean(href, base)
        is_news = "news/title" in record or "news/publication_date" in record
        if not link or not (index or is_news or may_be_story(link)):
            continue
        others: dict[str, str | None] = {}
        published = modified = unix_time(record.get(lastmod))
        if not link.endswith(href):
            others["link"] = urls.as_listed(href, url)
        if is_news:
            others["title"] = fields.line(record.get("news/title"))
            published = unix_time(record.get("news/publication_date")) or modified
        if "publication/language" in record:
            others["language"] = language(record["publication/language"])
        if "image/loc" in record:
            others["image"] = fields.link(record["image/loc"], url)
        yield link, urls.identity(link), published, modified, others or None


def is_text_sitemap(text: str) -> bool:
    """Whether most lines are addresses. An error message may quote one."""
    lines = [line for line in map(str.strip, text[:_CHUNK].splitlines()) if line and not line.startswith("#")]
    return 2 * sum(bool(_ADDRESS_LINE.match(line)) for line in lines) > len(lines)


def text_sitemap_rows(text: str) -> Iterator[Row]:
    for href in _ADDRESS_LINE.findall(text.replace("\r", "\n")):
        if (link := urls.clean(href)) and may_be_story(link):
            yield link, urls.identity(link), None, None, {"link": urls.as_listed(href, "")} if href != link else None


def _unix_time(text: str | None) -> float | None:
    return date.timestamp() if (date := read_date(text)) else None


def _records(markup: str) -> Iterator[dict[str, str]]:
    """A pattern is several times quicker than the parser, so it reads a sitemap that is plain from end to end."""
    check_size(markup, MAX_SITEMAP_ELEMENTS)
    if "[" in markup:
        markup = markup.replace("<![CDATA[", "").replace("]]>", "")
    if _PLAIN_SITEMAP.fullmatch(markup):
        return ({"url/loc": loc, "url/lastmod": lastmod} for loc, lastmod in _PLAIN_RECORD.findall(markup))
    return _parsed_records(markup)


def _parsed_records(markup: str) -> Iterator[dict[str, str]]:
    collector = _Collector()
    target: Any = collector  # The stubs ask for every optional callback.
    # After one stray end tag, the XML parser would drop all that follows. The HTML parser carries on.
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)
    start = 0
    while start < len(markup):
        end = markup.find(">", start + _CHUNK) + 1 or len(markup)
        # References are left for `fields`, since HTML would read "&copy=1" in an address as "©=1".
        parser.feed(markup[start:end].replace("&", "&amp;").encode(errors="replace"))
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
