"""A page's JSON-LD, where any value may be missing, a list, an object or a reference to one."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement

Node = dict[str, Any]

_ARTICLE = re.compile(r"article|posting|report|review", re.I)
_PAGE = re.compile(r"(?:web|item)page", re.I)
_SITE = re.compile(r"website", re.I)
_LIVE = re.compile(r"liveblog", re.I)
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")


class LinkedData:
    def __init__(self, tree: HtmlElement) -> None:
        scripts = (script for script in tree.iter("script") if "ld+json" in script.get("type", "").lower())
        nodes = [node for script in scripts for node in _nodes(script.text or "")]
        self._by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}
        articles = [node for node in nodes if _is_a(node, _ARTICLE)]
        self._subjects = articles + [node for node in nodes if _is_a(node, _PAGE)]
        self.has_article = bool(articles)
        self.is_live = any(_is_a(node, _LIVE) for node in articles)
        self.site_names = [node.get("name") for node in nodes if _is_a(node, _SITE)]

    def values(self, key: str, inner: str = "@value") -> list[object]:
        """The values of `key` in the first node that has any. A value that is an object gives its `inner` key."""
        for node in self._subjects:  # Later nodes may describe other stories.
            values = (v for value in _each(node.get(key)) for v in _each(self._open(value, inner)))
            if found := [value for value in values if isinstance(value, str | int) and value != ""]:
                return list(found)
        return []

    def authors(self) -> list[object]:
        """Some sites give each name in two halves."""
        given, family = self.values("author", "givenName"), self.values("author", "familyName")
        halves: list[object] = [f"{one} {other}" for one, other in zip(given, family, strict=False)]
        return self.values("author", "name") or (halves if len(given) == len(family) else [])

    def _open(self, value: object, inner: str) -> object:
        reference = value.get("@id") if isinstance(value, dict) else value
        named = self._by_id.get(reference, {}) if isinstance(reference, str) else {}
        return value.get(inner, named.get(inner)) if isinstance(value, dict) else named.get(inner, value)


def json_at(text: str, start: int = 0) -> Any:
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None


def _nodes(script: str) -> Iterator[Node]:
    start = re.search(r"\{|\[\s*[{n]", script)  # Past any comment or CDATA mark.
    stack = [json_at(_TRAILING_COMMA.sub("", script[start.start() :]))] if start else []
    while stack:
        value = stack.pop()
        if isinstance(value, list):
            stack += reversed(value)
        elif isinstance(value, dict):
            yield value
            stack += [value.get("mainEntity"), value.get("@graph")]


def _is_a(node: Node, kind: re.Pattern[str]) -> bool:
    return any(isinstance(name, str) and kind.search(name) for name in _each(node.get("@type")))


def _each(value: object) -> list[Any]:
    return value[:100] if isinstance(value, list) else [value]
