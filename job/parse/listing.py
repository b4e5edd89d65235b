"""Any listing, told apart by its content: servers' content types are too often wrong."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from job.errors import Cause, SourceError
from job.models import Document, Listing, ListingKind, Refresh, Source
from job.parse import fields
from job.parse.feeds import is_quiet, json_entries, read_xml_feed
from job.parse.fronts import announced_feeds, site_name, story_links
from job.parse.json_reply import find_json, load_json
from job.parse.markup import decode, find_root, is_binary, parse_html, too_many
from job.parse.onward import next_in_feed, next_in_json, next_in_page, refresh_in
from job.parse.records import MAX_ENTRIES, api_listing
from job.parse.rows import Sitemap
from job.parse.sitemaps import is_text_sitemap, sitemap_rows, text_sitemap_rows
from job.parse.walls import BOT_CHECK, is_bot_check

T = TypeVar("T")
_KINDS = {"feed": ListingKind.ATOM, "urlset": ListingKind.SITEMAP, "sitemapindex": ListingKind.SITEMAP_INDEX}


def refuse_unreadable(document: Document) -> None:
    if is_bot_check(document.body):
        raise SourceError(Cause.WALL, BOT_CHECK.note)
    if is_binary(document.body):
        raise SourceError(Cause.UNREADABLE, "a binary file, not a feed, a sitemap or an HTML page")


def read_listing(document: Document, source: Source) -> Listing | Sitemap | Refresh:
    refuse_unreadable(document)
    text, url = decode(document), document.url
    if source.json:
        return replace(api_listing(text, url, source.json, source.remove), next_url=next_in_json(text, url))
    if find_json(text) is not None:
        feed = load_json(text)
        return Listing(
            kind=ListingKind.JSON_FEED,
            entries=_limited(json_entries(feed, url, source.remove)),
            name=fields.name(feed.get("title")),
            is_quiet=not feed["items"] and "jsonfeed.org" in str(feed.get("version")),
            next_url=next_in_json(text, url),
        )
    name, start = find_root(text)
    if name is None and is_text_sitemap(text):
        return Sitemap(ListingKind.SITEMAP, _limited(text_sitemap_rows(text)))
    if name is None:
        raise SourceError(
            Cause.UNREADABLE, "not a feed, a sitemap or an HTML page" if document.body else "the reply is empty"
        )
    if name == "html":
        tree = parse_html(text)
        entries = _limited(story_links(tree, url, source.links))
        if len(entries) < 2 and (refresh := refresh_in(tree, url)):
            return refresh
        return Listing(
            kind=ListingKind.PAGE,
            name=site_name(tree),
            entries=entries,
            feeds=announced_feeds(tree, url),
            next_url=next_in_page(tree, url),
        )
    text = text[start:]  # Drop the DOCTYPE, so that the entities it declares are never expanded.
    kind = _KINDS.get(name, ListingKind.RSS)
    if not kind.is_feed:
        return Sitemap(kind, _limited(sitemap_rows(text, url, index=kind is ListingKind.SITEMAP_INDEX)))
    title, items = read_xml_feed(text, url, source.remove)
    entries = _limited(items)
    return Listing(
        kind=kind,
        name=title,
        entries=entries,
        next_url=next_in_feed(text, url),
        is_quiet=not entries and is_quiet(text),
    )


def next_url_in(document: Document) -> str | None:
    """The next page of a listing whose stories were read by the user's own parser."""
    text, url = decode(document), document.url
    if find_json(text) is not None:
        return next_in_json(text, url)
    return next_in_page(parse_html(text), url) if find_root(text).name == "html" else next_in_feed(text, url)


def left_out(addresses: Iterable[str], source: Source) -> frozenset[str]:
    """By `include` and `exclude`. A regular expression can take for ever, so this too runs in a parser process."""
    include, exclude = ([re.compile(pattern) for pattern in given] for given in (source.include, source.exclude))

    def is_wanted(url: str) -> bool:
        included = not include or any(pattern.search(url) for pattern in include)
        return included and not any(pattern.search(url) for pattern in exclude)

    return frozenset(url for url in addresses if not is_wanted(url))


def _limited(entries: Iterable[T]) -> tuple[T, ...]:
    listed = tuple(islice(entries, MAX_ENTRIES + 1))
    if len(listed) > MAX_ENTRIES:
        raise too_many(MAX_ENTRIES, "entries")
    return listed
