"""An HTML page as a listing: the stories that it links to, and the feeds that it announces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml.html import HtmlElement

from job import urls
from job.models import Entry
from job.parse import fields
from job.parse.links import is_story
from job.parse.markup import HEADINGS, base_of, text_of

_FEED_TYPE = re.compile(r"(?:rss|atom|rdf)\+xml|feed\+json", re.I)
_COMMENTS = re.compile(r"\b(?:comments?|kommentare|commentaires|comentarios)(?:\b.?feed|/|\.\w+$|$)|comments-", re.I)


class _Mention(NamedTuple):
    prominence: int
    label: str


def announced_feeds(tree: HtmlElement, url: str) -> tuple[str, ...]:
    base = base_of(tree, url)
    feeds = [
        feed
        for link in tree.iter("link")
        if _FEED_TYPE.search(link.get("type", "")) and link.get("href", "").strip()
        if (feed := urls.absolute(link.get("href", ""), base))
        if not _COMMENTS.search(feed) and not _COMMENTS.search(link.get("title", ""))
    ]
    # A section's own feed goes before the whole site's.
    section = url.partition("?")[0].rstrip("/")
    return tuple(sorted(dict.fromkeys(feeds), key=lambda feed: not feed.startswith(section)))


def site_name(tree: HtmlElement) -> str | None:
    return fields.name(tree.xpath("string(//meta[@property='og:site_name']/@content)") or tree.findtext(".//title"))


def story_links(tree: HtmlElement, url: str, selector: str | None) -> Iterator[Entry]:
    base = base_of(tree, url)
    mentions: dict[str, list[_Mention]] = {}
    hrefs: dict[str, str] = {}
    for anchor in dict.fromkeys(_selected(tree, selector)) if selector else tree.iter("a"):
        href = anchor.get("href", "").partition("#")[0]
        link = fields.link(href, base)
        if link and (selector or urls.same_site(link, url)):
            mentions.setdefault(link, []).append(_mention(anchor))
            hrefs.setdefault(link, href)
    met = {urls.identity(url)}
    for link, found in mentions.items():
        # A story is often linked from its picture, its headline and its count of comments.
        prominence, label = max(found, key=lambda one: (bool(one.label), one.prominence, len(one.label)))
        entry = Entry(url=link, title=label or None, link=urls.absolute(hrefs[link], base))
        # On a page, two links to one address are one story, whatever their words.
        if entry.id not in met and (selector or is_story(link, label, prominence)):
            met.add(entry.id)
            yield entry


def _selected(tree: HtmlElement, selector: str) -> Iterator[HtmlElement]:
    """A selector may match a link, what holds links, or the headline inside one."""
    for match in tree.cssselect(selector):
        yield from match.xpath("descendant-or-self::*[@href]") or match.iterancestors("a")


def _mention(anchor: HtmlElement) -> _Mention:
    # A link round a whole card holds a kicker and a teaser as well as the heading.
    heading = next(anchor.iter(*HEADINGS), anchor)
    label = fields.line(text_of(heading) or anchor.get("aria-label") or anchor.get("title")) or ""
    around = {heading.tag, *(ancestor.tag for ancestor in anchor.iterancestors())}
    in_menu = bool(around & {"nav", "footer"}) and "article" not in around
    is_headline = not around.isdisjoint(HEADINGS) and len(label) > 25
    return _Mention(-2 if in_menu else int(is_headline), label)
