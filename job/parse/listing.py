"""Any listing, told apart by its content: servers' content types are too often wrong."""

import re
from collections.abc import Iterable

from job.faults import Cause, Fault
from job.models import Entry, Listing, Reply, Source
from job.parse.feeds import json_entries, xml_entries
from job.parse.fronts import announced_feeds, story_links
from job.parse.markup import decode, parse_html
from job.parse.sitemaps import sitemap_entries
from job.parse.walls import is_bot_check

MAX_ENTRIES = 100_000
_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:\w{1,20}:)?(rss|rdf|feed|urlset|sitemapindex|html|head|body)[\s>/]", re.I | re.S
)


def read_listing(reply: Reply, source: Source) -> Listing:
    if is_bot_check(reply.body):
        raise Fault(Cause.WALL, "a bot check stands in front of it")
    text = decode(reply)
    if re.match(r"\s*[{\[]", text):
        return Listing(kind="JSON Feed", entries=_distinct(json_entries(text, reply.url)))
    root = next((match for match in _ROOT.finditer(text, 0, 2**16) if match[1]), None)
    name = root[1].lower() if root else "html"
    if name in ("html", "head", "body"):
        return _read_page(text, reply.url, source)
    # What stands before the root goes: stray output, and the DOCTYPE with every entity that it declares.
    text = text[root.start() if root else 0 :]
    if name == "sitemapindex":
        return Listing(kind="sitemap index", sitemaps=_distinct(sitemap_entries(text, reply.url, index=True)))
    if name == "urlset":
        return Listing(kind="sitemap", entries=_distinct(sitemap_entries(text, reply.url, index=False)))
    return Listing(kind="Atom" if name == "feed" else "RSS", entries=_distinct(xml_entries(text, reply.url)))


def _read_page(text: str, url: str, source: Source) -> Listing:
    tree = parse_html(text)
    entries = _distinct(story_links(tree, url, source.links))
    return Listing(kind="HTML page", entries=entries, feeds=announced_feeds(tree, url))


def _distinct(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    by_id: dict[str, Entry] = {}
    for entry in entries:
        by_id.setdefault(entry.id, entry)
        if len(by_id) > MAX_ENTRIES:
            raise Fault(Cause.TOO_LARGE, f"more than the limit of {MAX_ENTRIES:,} entries")
    return tuple(by_id.values())
