"""The links by which a page sends its reader on: a refresh, its next page and its page numbers."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement

from job import urls
from job.errors import SourceError
from job.models import Refresh
from job.parse.fields import unescape
from job.parse.json_reply import load_json
from job.parse.markup import base_of

LONGEST_REFRESH_S = 30  # A slower one is a timer, such as the end of a session.
MOST_PAGE_LINKS = 30
DEEPEST_WRAPPER = 3  # As in `meta.pagination.links.next`.
_REFRESH = re.compile(r"""\s*(\d{0,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(["']?)(.+?)\2?[\s;]*""", re.I | re.S)
_NEXT = etree.XPath("//@rel[contains(., 'next')]/parent::*[self::link or self::a]/@href")
_FEED_LINK = re.compile(r"<(item|entry)[\s>].*?(?:</\1>|\Z)|<(?:\w+:)?link(\s[^<>]*)>", re.S)
_REL_NEXT = re.compile(r"""\srel\s*=\s*["']next["']""")
_HREF = re.compile(r"""\shref\s*=\s*(["'])(.*?)\1""")
_NEXT_KEY = re.compile(r"(?:@odata\.)?next[_-]?(?:page)?[_-]?(?:(ur[il]|href)|link)?", re.I)
_ADDRESS = re.compile(r"https?://|[/?]")
_NUMBERED = etree.XPath("//a[number() > 1 and number() < 100]/@href")


def refresh_in(tree: HtmlElement, url: str) -> Refresh | None:
    """Where a `<meta http-equiv="refresh">` leads, unless it only reloads the page."""
    for meta in tree.iter("meta"):
        is_refresh = meta.get("http-equiv", "").strip().lower() == "refresh"
        found = is_refresh and _REFRESH.fullmatch(meta.get("content", "")[: urls.MAX_URL_CHARS])
        if found and int(found[1] or 0) <= LONGEST_REFRESH_S:
            target = urls.absolute(found[3], base_of(tree, url))
            return Refresh(target) if target and target != url else None
    return None


def next_in_page(tree: HtmlElement, url: str) -> str | None:
    return next(filter(None, (urls.absolute(href, base_of(tree, url)) for href in _NEXT(tree)[:5])), None)


def next_in_feed(markup: str, url: str) -> str | None:
    """The feed's own `rel=next` link (RFC 5005), with any namespace prefix."""
    may_have_one = '"next"' in markup or "'next'" in markup  # The pattern is slow over whole texts.
    for tag in _FEED_LINK.finditer(markup) if may_have_one else ():
        if tag[2] and _REL_NEXT.search(tag[2]) and (href := _HREF.search(tag[2])):
            return urls.absolute(unescape(href[2]), url)
    return None


def next_in_json(text: str, url: str) -> str | None:
    """The address that a reply gives as `next`, `next_url` or the like, outside its list of stories."""
    try:
        reply = load_json(text)
    except SourceError:  # A user's parser may read what only looks like JSON.
        return None
    return next(filter(None, (urls.absolute(href, url) for href in _next_links(reply, DEEPEST_WRAPPER))), None)


def _next_links(wrapper: object, depth: int) -> Iterator[str]:
    if not isinstance(wrapper, dict) or depth < 0:
        return
    for key, value in wrapper.items():
        if named := _NEXT_KEY.fullmatch(key):
            href = value.get("href") or value.get("url") if isinstance(value, dict) else value
            # A bare `next` may hold a page number or a cursor, which is no address.
            if href and isinstance(href, str) and (named[1] or _ADDRESS.match(href)):
                yield href
    for value in wrapper.values():
        yield from _next_links(value, depth - 1)


def page_links(tree: HtmlElement, url: str) -> tuple[str, ...]:
    hrefs = [*_NEXT(tree), *_NUMBERED(tree)][:MOST_PAGE_LINKS]
    base = base_of(tree, url) if hrefs else url
    return tuple(dict.fromkeys(filter(None, (urls.clean(href, base) for href in hrefs))))
