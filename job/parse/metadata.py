"""What a page says about itself: in JSON-LD first, then in Open Graph and other meta tags."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import TypeVar
from urllib.parse import urlsplit

from lxml.etree import XPath
from lxml.html import HtmlElement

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
_BYLINE = XPath("(//a[@rel='author'] | //*[@class='byline'][string-length() < 200])[position() <= 3]")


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
    credit: tuple[str, ...]
    """The authors in JSON-LD, even if that is the site. They stand only if no person is named anywhere."""
    tab_title: str
    headings: list[str]
    site: Names
    """What the site calls itself, which is neither a headline nor an author."""
    site_name: str | None
    is_article: bool
    """Whether the page calls itself an article. `og:type` is ignored, since sections and login pages set it too."""


def read_metadata(tree: HtmlElement, base: str) -> Metadata:
    linked = LinkedData(tree)
    tags: dict[str, list[str]] = {}
    for meta in tree.iter("meta"):
        for key in {meta.get(name, "").lower() for name in ("property", "name", "itemprop", "http-equiv")}:
            tags.setdefault(key, []).append(meta.get("content", ""))

    def tagged(*keys: str) -> list[str]:
        return [value for key in keys for value in tags.get(key, ())]

    times = tree.xpath("//time[@itemprop='datePublished' or @pubdate]/@datetime")
    languages = [tree.get("lang"), *linked.values("inLanguage"), *tagged("og:locale", "content-language")]
    language = _first(fields.language, languages)
    dates = [*linked.values("datePublished"), *tagged(*_DATE_TAGS), *times]
    stamps = filter(None, (read_stamp(date, language) for date in dates))
    names = [*tagged("og:site_name"), *linked.values("publisher", "name"), *linked.site_names]
    host = urlsplit(base).hostname or ""
    site = Names([*map(fields.line, names), host, *host.split(".")[:-1]])
    tab_title, headings = fields.line(tree.findtext(".//title")) or "", _headings(tree)
    claims = [*linked.values("headline")[:1], *tagged("og:title")[:1]]
    sections = Names([*tagged("article:section"), *linked.values("articleSection")])
    bylines: list[Iterable[object]] = [linked.authors(), *map(tagged, _AUTHOR_TAGS)]
    is_free = [*linked.values("isAccessibleForFree"), *linked.values("hasPart", "isAccessibleForFree")]
    authors = _first(lambda byline: _people(byline, site), bylines) or ()
    updates = linked.values("liveBlogUpdate", "articleBody")
    return Metadata(
        title=_title(tab_title, claims, headings, site, sections) if any(claims) else None,
        published=_surest(stamps),
        authors=authors,
        summary=_first(fields.summary, [*tagged("og:description", "description"), *linked.values("description")]),
        text=fields.text("\n".join(map(fields.plain, [*linked.values("articleBody")[:1], *updates]))),
        word_count=next((int(n) for n in map(str, linked.values("wordCount")) if n.isdecimal() and len(n) < 7), None),
        is_live=linked.is_live,
        language=language,
        credit=() if authors else fields.authors(bylines[0]),
        site=site,
        site_name=_first(fields.line, names),
        tab_title=tab_title,
        headings=headings,
        image=fields.first_link([*tagged("og:image"), *linked.values("image", "url"), *tagged("twitter:image")], base),
        paywalled="locked" in tagged("article:content_tier") or any(str(v).lower().endswith("false") for v in is_free),
        canonical=fields.first_link(tree.xpath("//link[@rel='canonical']/@href"), base),
        is_article=linked.has_article or bool(tagged("article:published_time")),
    )


def _title(tab_title: str, claims: list[object], headings: list[str], site: Names, sections: Names) -> str | None:
    """The tab's title is mostly written for search engines, so it counts only where the claims give nothing."""
    signed = Names(signature(tab_title, headings))
    claimed = [claim for claim in map(fields.line, claims) if claim and claim not in signed]
    groups = (claimed, [tab_title, *filter(stands_alone, headings)], headings)
    return _first(lambda group: headline(filter(None, group), headings, site, sections), groups)


def _headings(tree: HtmlElement) -> list[str]:
    """A heading that links to the home page is the site's logo."""
    headings = (h1 for h1 in islice(tree.iter("h1"), 5) if not h1.xpath("(.//a | parent::a)[@href='/' or @rel='home']"))
    return list(filter(None, (fields.line(text_of(heading)) for heading in headings)))


def _surest(stamps: Iterable[Stamp]) -> Stamp | None:
    """The first exact stamp, or else the first. Those after an exact one are never parsed."""
    first = None
    for stamp in stamps:
        if stamp.exact:
            return stamp
        first = first or stamp
    return first


def _people(bylines: Iterable[object], site: Names) -> tuple[str, ...]:
    others = (byline for byline in map(fields.summary, bylines) if byline and byline not in site)
    return tuple(name for name in fields.authors(others) if name not in site)


def _first(read: Callable[[V], T | None], values: Iterable[V]) -> T | None:
    return next(filter(None, map(read, values)), None)


def _shown_authors(tree: HtmlElement, meta: Metadata) -> tuple[str, ...]:
    """Only a byline that is marked as one, with whole names, outweighs the site's word that a story is its own."""
    bylines = ([text_of(byline).replace("\n", ";")] for byline in _BYLINE(tree))
    marked = _first(lambda byline: tuple(filter(_WHOLE_NAME.fullmatch, _people(byline, meta.site))), bylines)
    if authors := marked or meta.credit:
        return authors
    from trafilatura.metadata import extract_author  # Slow to load, and most pages name their authors.

    return _people((extract_author(tree) or "").split(";"), meta.site)


def completed(meta: Metadata, tree: HtmlElement, entry: Entry, now: datetime) -> Metadata:
    """Searching the page is slow and less sure, so it is done only for a field that page and listing both lack."""
    listed = entry.title and unsigned(entry.title, meta.site, Names())
    title = meta.title or listed or _title(meta.tab_title, [], meta.headings, meta.site, Names())
    if listed and listed in meta.headings and stands_alone(listed) and listed not in (title or ""):
        title = listed  # The listing and the heading agree, against a claim that no reader sees.
    authors = meta.authors or _people(entry.authors, meta.site) or _shown_authors(tree, meta)
    published = meta.published
    if not (published or entry.published):
        from htmldate import find_date  # Slow to load, and most stories come with a date.

        latest = f"{now:%Y-%m-%d}T23:59:59"
        url = meta.canonical or entry.url
        published = read_stamp(find_date(tree, extensive_search=False, original_date=True, url=url, max_date=latest))
    return replace(meta, title=title, published=published, authors=authors)
