"""The links by which a page sends its reader on: a refresh, and its page numbers."""

import re

from lxml import etree
from lxml.html import HtmlElement

from job import urls
from job.models import Refresh
from job.parse.markup import base_of

LONGEST_REFRESH_S = 30  # A slower one is a timer, such as the end of a session.
MOST_PAGE_LINKS = 30
_REFRESH = re.compile(r"""\s*(\d{0,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(["']?)(.+?)\2?[\s;]*""", re.I | re.S)
_NEXT = etree.XPath("(//link | //a)[contains(@rel, 'next')]/@href")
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


def page_links(tree: HtmlElement, url: str) -> tuple[str, ...]:
    hrefs = [*_NEXT(tree), *_NUMBERED(tree)][:MOST_PAGE_LINKS]
    base = base_of(tree, url) if hrefs else url
    return tuple(dict.fromkeys(filter(None, (urls.clean(href, base) for href in hrefs))))
