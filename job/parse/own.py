"""What a user's own parser is given, and how its fields are laid over those that were detected."""

import re
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from job import urls
from job.models import Article, Document, Entry, Evidence, Page
from job.parse import evidence
from job.parse.fields import unescape
from job.parse.json_reply import load_json
from job.parse.markup import base_of, check_size, decode, find_root, parse_html
from job.parse.page import NOT_SHOWN
from job.text import holds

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


def undetected(document: Document, entry: Entry, listed: Article, is_no_story: bool) -> Page:
    """The page for a parser's fields where detection failed. It gets a note only if it also lacks the headline."""
    is_notice = is_no_story and not holds(unescape(decode(document)), entry.title or "")
    proof = Evidence.AGAINST if is_notice else Evidence.TITLE if entry.title else Evidence.NONE
    return Page(replace(listed, url=urls.clean(document.url) or entry.url), evidence=proof, is_disputed=is_no_story)


def overlaid(page: Page, known: dict[str, Any], entry: Entry) -> Page:
    """A text that the user chose is stored. But one that does not tell its story may yet prove an error page."""
    article, text = replace(page.article, **known), known.get("text")
    if not text:
        return replace(page, article=article)
    article, title = replace(article, note=None), article.title or ""
    if evidence.tells(entry, text, title):
        return replace(page, article=article, evidence=Evidence.TEXT, wording="")
    proof = min(page.evidence, Evidence.TITLE)
    if proof is Evidence.AGAINST:
        article = replace(article, title=entry.title or article.title, note=NOT_SHOWN)
    elif len(text) >= evidence.ARTICLE_CHARS and entry.title:
        proof = Evidence.ARTICLE
    return replace(page, article=article, evidence=proof, wording=evidence.wording(entry, text, title))
