"""An HTML page as a listing: the stories that it links to, and the feeds that it announces."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from job import urls
from job.models import Entry
from job.parse import fields
from job.parse.markup import text_of
from job.parse.stories import is_story

_FEED_TYPE = re.compile(r"(?:rss|atom|rdf)\+xml|feed\+json", re.I)
_COMMENTS = re.compile(r"\b(?:comments?|kommentare|commentaires|comentarios)(?:\b.?feed|/|\.\w+$|$)|comments-", re.I)


def base_of(tree: HtmlElement, url: str) -> str:
    return urls.absolute(tree.xpath("string(//base/@href)"), url) or url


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


def story_links(tree: HtmlElement, url: str, selector: str | None) -> Iterator[Entry]:
    base = base_of(tree, url)
    labels: dict[str, list[str]] = {}
    for anchor in _selected(tree, selector) if selector else tree.iter("a"):
        link = fields.link(anchor.get("href", "").partition("#")[0], base)
        if link and (selector or urls.same_site(link, url)):
            labels.setdefault(link, []).append(_label(anchor))
    own = urls.identity(url)
    for link, texts in labels.items():
        entry = Entry(url=link, title=fields.line(max(texts, key=len)))
        if entry.id != own and (selector or is_story(link, entry.title or "")):
            yield entry


def _selected(tree: HtmlElement, selector: str) -> Iterator[HtmlElement]:
    for match in tree.cssselect(selector):
        yield from match.xpath("descendant-or-self::*[@href]") or match.iterancestors("a")


def _label(anchor: HtmlElement) -> str:
    """A link round a whole card holds a kicker and a teaser too, so its heading is preferred."""
    heading = next(anchor.iter("h1", "h2", "h3", "h4", "h5", "h6"), anchor)
    return text_of(heading) or anchor.get("aria-label") or anchor.get("title") or ""
