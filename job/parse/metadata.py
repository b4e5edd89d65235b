"""What a page says about itself: in JSON-LD first, then in Open Graph and other meta tags."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import TypeVar
from urllib.parse import urlsplit

from lxml.etree import XPath
from lxml.html import HtmlElement, tostring

from job.models import Entry
from job.parse import fields
from job.parse.dates import Stamp, read_stamp
from job.parse.linked_data import LinkedData
from job.parse.markup import text_of
from job.parse.titles import Names, headline, signature, stands_alone, unsigned

T = TypeVar("T")
V = TypeVar("V")

_DATE_TAGS = (
    *("article:published_time", "og:article:published_time", "og:published_time", "datepublished", "pubdate"),
    *("publishdate", "publish-date", "parsely-pub-date", "dcterms.issued", "dc.date.issued", "dc.date", "date"),
)
_AUTHOR_TAGS = (
    *("author", "article:author", "parsely-author", "dc.creator", "byl", "dcterms.creator", "citation_author"),
    *("authors", "sailthru.author", "og:article:author", "og:author"),
)
_WHOLE_NAME = re.compile(r"[^\W\da-z][\w.'’-]*(?: [^\W\d][\w.'’-]*){1,3}")
_BYLINE = XPath(
    "(descendant::a[@rel='author'] | descendant::*/@class[.='byline']/parent::*[string-length() < 200])[position() < 4]"
)
_TIMES = XPath("descendant::time[@itemprop='datePublished' or @pubdate]/@datetime")
# htmldate would give 2026-12 and 12/2026 a day, and guess at the order of 03/04/2026.
_VAGUE_DATE = re.compile(r"20\d\d[-/.]\d\d?|\d\d?[-/.]20\d\d|0?(\d|1[0-2])/(?!0?\1/)(?:0?\d|1[0-2])/(?:20)?\d\d")
_NUMBERS = re.compile(r"[0-9][0-9./-]{4,}[0-9]")
_IS_LOGO = XPath("boolean((.//a | parent::a)[@href='/' or @rel='home'])")


@dataclass(frozen=True, kw_only=True)
class Metadata:
    title: str | None
    published: Stamp | None
    authors: tuple[str, ...]
    summary: str | None
    text: str | None
    word_count: int | None
    is_live: bool
    language: str | None
    image: str | None
    paywalled: bool
    canonical: str | None
    own_title: str
    """The page's title, without a look at the listing."""
    tab_title: str
    heading: str
    """The page's visible headlines, one a line."""
    first_heading: str | None
    """The first that is no logo."""
    site: Names
    """What the site calls itself, which is neither a headline nor an author."""
    site_name: str | None
    is_article: bool
    """Whether the page calls itself an article. `og:type` is ignored, since sections and login pages set it too."""


def read_metadata(tree: HtmlElement, base: str, entry: Entry, now: datetime) -> Metadata:
    """Searching the page is slow and less sure, so it is done only for a field that its tags and the listing lack."""
    linked = LinkedData(tree)
    tags: dict[str, list[str]] = {}
    for meta in tree.iter("meta"):
        given = dict(meta.items())
        for key in {given[name].lower() for name in ("property", "name", "itemprop", "http-equiv") if name in given}:
            tags.setdefault(key, []).append(given.get("content", ""))

    def tagged(*keys: str) -> list[str]:
        return [value for key in keys for value in tags.get(key, ())]

    languages = [tree.get("lang"), *linked.values("inLanguage"), *tagged("og:locale", "content-language")]
    language = _first(fields.language, languages)
    links = (link.get("href") for link in tree.iter("link") if link.get("rel") == "canonical")
    canonical = fields.first_link(links, base)
    published = _surest([*linked.values("datePublished"), *tagged(*_DATE_TAGS), *_TIMES(tree)], language)
    if not (published or entry.published):
        published = _shown_date(tree, canonical or entry.url, now)

    names = [*tagged("og:site_name"), *linked.values("publisher", "name"), *linked.site_names]
    host = urlsplit(base).hostname or ""
    site = Names([*map(fields.line, names), host, *host.split(".")[:-1]])
    tab_title = fields.line(tree.findtext(".//title")) or ""
    h1s = {h1: " ".join(text_of(h1).split()) for h1 in islice(tree.iter("h1"), 5)}
    heading = "\n".join(text for text in h1s.values() if text and text not in site)
    headings = list(filter(None, (fields.line(text) for h1, text in h1s.items() if not _IS_LOGO(h1))))
    claims = [*linked.values("headline")[:1], *tagged("og:title")[:1]]
    sections = Names([*tagged("article:section"), *linked.values("articleSection")])
    claimed = _title(tab_title, claims, headings, site, sections) if any(claims) else None
    listed = entry.title and unsigned(entry.title, site, Names())
    title = claimed or listed or _title(tab_title, [], headings, site, Names())
    if listed and listed in headings and stands_alone(listed) and listed not in (title or ""):
        title = listed  # The listing and the heading agree, against a claim that no reader sees.

    bylines: list[Iterable[object]] = [linked.authors(), *map(tagged, _AUTHOR_TAGS), entry.authors]
    is_free = [*linked.values("isAccessibleForFree"), *linked.values("hasPart", "isAccessibleForFree")]
    texts = [*linked.values("articleBody")[:1], *linked.values("liveBlogUpdate", "articleBody")]
    return Metadata(
        title=title,
        published=published,
        authors=_first(lambda byline: _people(byline, site), bylines) or _shown_authors(tree, site, bylines[0]),
        summary=_first(fields.summary, [*tagged("og:description", "description"), *linked.values("description")]),
        text=fields.text("\n".join(map(fields.plain, texts))),
        word_count=next((int(n) for n in map(str, linked.values("wordCount")) if n.isdecimal() and len(n) < 7), None),
        is_live=linked.is_live,
        language=language,
        image=fields.first_link([*tagged("og:image"), *linked.values("image", "url"), *tagged("twitter:image")], base),
        paywalled="locked" in tagged("article:content_tier") or any(str(v).lower().endswith("false") for v in is_free),
        canonical=canonical,
        own_title=claimed or tab_title or heading,
        tab_title=tab_title,
        heading=heading,
        first_heading=next(iter(headings), None),
        site=site,
        site_name=_first(fields.line, names),
        is_article=linked.has_article or bool(tagged("article:published_time")),
    )


def _title(tab_title: str, claims: list[object], headings: list[str], site: Names, sections: Names) -> str | None:
    """The tab's title is mostly written for search engines, so it counts only where the claims give nothing."""
    signed = Names(signature(tab_title, headings))
    claimed = [claim for claim in map(fields.line, claims) if claim and claim not in signed]
    groups = (claimed, [tab_title, *filter(stands_alone, headings)], headings)
    return _first(lambda group: headline(filter(None, group), headings, site, sections), groups)


def _surest(dates: Iterable[object], language: str | None) -> Stamp | None:
    """The first exact stamp, or else the first. Those after an exact one are never parsed."""
    first = None
    for stamp in filter(None, (read_stamp(date, language) for date in dates)):
        if stamp.exact:
            return stamp
        first = first or stamp
    return first


def _people(bylines: Iterable[object], site: Names) -> tuple[str, ...]:
    others = (byline for byline in map(fields.summary, bylines) if byline and byline not in site)
    return tuple(name for name in fields.authors(others) if name not in site)


def _first(read: Callable[[V], T | None], values: Iterable[V]) -> T | None:
    return next(filter(None, map(read, values)), None)


def _shown_authors(tree: HtmlElement, site: Names, credited: Iterable[object]) -> tuple[str, ...]:
    """Only a byline that is marked as one, with whole names, outweighs the site's word that a story is its own."""
    bylines = ([text_of(byline).replace("\n", ";")] for byline in _BYLINE(tree))
    marked = _first(lambda byline: tuple(filter(_WHOLE_NAME.fullmatch, _people(byline, site))), bylines)
    if authors := marked or fields.authors(credited):
        return authors
    from trafilatura.metadata import extract_author  # Slow to load, and most pages name their authors.

    return _people((extract_author(tree) or "").split(";"), site)


def _shown_date(tree: HtmlElement, url: str, now: datetime) -> Stamp | None:
    from htmldate import find_date  # Slow to load, and most stories come with a date.

    page = _NUMBERS.sub(lambda run: "" if _VAGUE_DATE.fullmatch(run[0]) else run[0], tostring(tree, encoding="unicode"))
    latest = f"{now:%Y-%m-%d}T23:59:59"
    return read_stamp(find_date(page, extensive_search=False, original_date=True, url=url, max_date=latest))
