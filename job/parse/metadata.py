"""What a page says about itself, in JSON-LD and in meta tags."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lxml.html import HtmlElement

from job.parse import fields
from job.parse.dates import Stamp, read_stamp

Node = dict[str, Any]

_ARTICLE = re.compile(r"article|posting|report", re.I)
_DATE_TAGS = ("article:published_time", "og:article:published_time", "datepublished", "pubdate", "publishdate", "date")


@dataclass(frozen=True, kw_only=True)
class Metadata:
    title: str | None
    published: Stamp | None
    authors: tuple[str, ...]
    summary: str | None
    language: str | None
    image: str | None
    paywalled: bool
    canonical: str | None
    is_article: bool


def read_metadata(tree: HtmlElement, base: str) -> Metadata:
    nodes = list(_nodes(tree))
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str) and len(node) > 2}
    articles = [node for node in nodes if _ARTICLE.search(str(node.get("@type")))]
    tags: dict[str, list[str]] = {}
    for meta in tree.iter("meta"):
        for key in {meta.get(attribute, "").lower() for attribute in ("property", "name", "itemprop")}:
            tags.setdefault(key, []).append(meta.get("content", ""))

    def linked(key: str, inner: str = "@value") -> list[object]:
        values = (value for node in articles for value in _each(node.get(key)))
        return [by_id.get(str(v.get("@id")), v).get(inner) if isinstance(v, dict) else v for v in values]

    def tagged(*keys: str) -> list[str]:
        return [value for key in keys for value in tags.get(key, ())]

    stamps = list(filter(None, map(read_stamp, linked("datePublished") + tagged(*_DATE_TAGS))))
    return Metadata(
        title=next(filter(None, map(fields.line, linked("headline") + tagged("og:title"))), None),
        published=max(stamps, key=lambda stamp: stamp.exact, default=None),
        authors=fields.authors(linked("author", "name")) or fields.authors(tagged("author", "article:author")),
        summary=next(filter(None, map(fields.summary, tagged("og:description", "description"))), None),
        language=fields.language(tree.get("lang")),
        image=next(filter(None, (fields.link(v, base) for v in tagged("og:image") + linked("image", "url"))), None),
        paywalled=any(str(free).lower() == "false" for free in linked("isAccessibleForFree")),
        canonical=fields.link(tree.xpath("string(//link[@rel='canonical']/@href)"), base),
        is_article=bool(articles),
    )


def _nodes(tree: HtmlElement) -> Iterator[Node]:
    for script in tree.xpath("//script[contains(@type, 'ld+json')]"):
        try:
            stack = [json.loads(script.text or "", strict=False)]
        except (ValueError, RecursionError):
            continue
        while stack:
            value = stack.pop()
            if isinstance(value, list):
                stack += reversed(value)
            elif isinstance(value, dict):
                yield value
                stack += [value.get("mainEntity"), value.get("@graph")]


def _each(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
