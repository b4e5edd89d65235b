"""What a user's own parser is given, and how its fields are laid over those that were detected."""

import re
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from job.models import Document, Evidence, Page
from job.parse.markup import base_of, check_size, decode, find_root, load_json, parse_html

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

_BASE = re.compile(r"<base\s[^<>]*>", re.I)


class Fetched:
    """The `page` of `stories(page)` and `article(page)`. Each form of it is made only if it is asked for."""

    def __init__(self, document: Document) -> None:
        self.url, self._document = document.url, document

    @cached_property
    def text(self) -> str:
        return decode(self._document)

    @cached_property
    def soup(self) -> "BeautifulSoup":
        from bs4 import BeautifulSoup

        check_size(self.text)
        return BeautifulSoup(self.text, "xml" if self._is_xml else "lxml")

    @cached_property
    def json(self) -> Any:
        return load_json(self.text)

    @property
    def _is_xml(self) -> bool:
        root = find_root(self.text).name
        return root != "html" and bool(root or self.text.lstrip().startswith("<?xml"))


def link_base(page: Fetched) -> str:
    """What the page's links are relative to. Only its start is parsed, since the parser may not need a tree."""
    found = find_root(page.text).name == "html" and _BASE.search(page.text)
    return base_of(parse_html(page.text[: found.end()]), page.url) if found else page.url


def overlaid(page: Page, known: dict[str, Any]) -> Page:
    """A text that the user chose is believed, so none of the checks for error pages applies to it."""
    article = replace(page.article, **known)
    if not known.get("text"):
        return replace(page, article=article)
    return replace(page, article=replace(article, note=None), evidence=Evidence.TEXT, wording="")
