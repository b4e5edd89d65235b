"""What a page says about itself: in JSON-LD first, then in Open Graph and other meta tags."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TypeVar

import trafilatura
from lxml.html import HtmlElement

from job.models import Entry
from job.parse import fields
from job.parse.dates import Stamp, read_stamp
from job.parse.linked_data import LinkedData
from job.parse.markup import text_of
from job.text import words

T = TypeVar("T")
V = TypeVar("V")

_DATE_TAGS = (
    *("article:published_time", "og:article:published_time", "og:published_time", "datepublished", "pubdate"),
    *("publishdate", "publish-date", "parsely-pub-date", "dcterms.issued", "dc.date.issued", "dc.date", "date"),
)
_AUTHOR_TAGS = ("author", "article:author", "parsely-author", "dc.creator", "byl")
_LAST_PART = re.compile(r"(.+) [-–—|·•] (.+)")


@dataclass(frozen=True, kw_only=True)
class Metadata:
    title: str | None
    published: Stamp | None
    authors: tuple[str, ...]
    summary: str | None
    text: str | None
    language: str | None
    image: str | None
    paywalled: bool
    canonical: str | None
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

    def link(value: object) -> str | None:
        return fields.link(value, base)

    times = tree.xpath("//time[@itemprop='datePublished' or @pubdate]/@datetime")
    stamps = filter(None, map(read_stamp, [*linked.values("datePublished"), *tagged(*_DATE_TAGS), *times]))
    languages = [tree.get("lang"), *linked.values("inLanguage"), *tagged("og:locale", "content-language")]
    bylines: list[Iterable[object]] = [linked.values("author", "name"), *map(tagged, _AUTHOR_TAGS)]
    is_free = [*linked.values("isAccessibleForFree"), *linked.values("hasPart", "isAccessibleForFree")]
    return Metadata(
        title=_title(tree, [*linked.values("headline")[:1], *tagged("og:title")[:1]], tagged("og:site_name")),
        published=max(stamps, key=lambda stamp: stamp.exact, default=None),
        authors=_first(fields.authors, bylines) or (),
        summary=_first(fields.summary, [*tagged("og:description", "description"), *linked.values("description")]),
        text=_first(fields.text, map(fields.plain, linked.values("articleBody"))),
        language=_first(fields.language, languages),
        image=_first(link, [*tagged("og:image"), *linked.values("image", "url"), *tagged("twitter:image")]),
        paywalled="locked" in tagged("article:content_tier") or any(str(v).lower().endswith("false") for v in is_free),
        canonical=_first(link, tree.xpath("//link[@rel='canonical']/@href")),
        is_article=linked.has_article or bool(tagged("article:published_time")),
    )


def _title(tree: HtmlElement, claims: list[object], site_names: list[str]) -> str | None:
    """Remove a trailing site name from each title, and prefer the title that matches a visible heading."""
    headings = [words(text_of(heading)) for heading in tree.xpath("(//h1)[position() <= 5]")]
    titles = []
    for title in filter(None, map(fields.line, claims)):
        parts = _LAST_PART.fullmatch(title)
        is_signed = parts and (words(parts[1]) in headings or words(parts[2]) in map(words, site_names))
        titles.append(parts[1] if parts and is_signed and words(title) not in headings else title)
    return max(titles, key=lambda title: words(title) in headings, default=None)


def _first(read: Callable[[V], T | None], values: Iterable[V]) -> T | None:
    return next(filter(None, map(read, values)), None)


def completed(meta: Metadata, tree: HtmlElement, entry: Entry, now: datetime) -> Metadata:
    """trafilatura's search is slow and less sure, so it only fills the gaps that page and listing both leave."""
    if (meta.title or entry.title) and (meta.published or entry.published) and (meta.authors or entry.authors):
        return meta
    dates = {"original_date": True, "extensive_search": False, "max_date": f"{now:%Y-%m-%d}T23:59:59"}
    found = trafilatura.extract_metadata(tree, date_config=dates)
    return replace(
        meta,
        title=meta.title or entry.title or fields.line(found.title),
        published=meta.published or read_stamp(found.date),
        authors=meta.authors or entry.authors or fields.authors((found.author or "").split(";")),
    )
