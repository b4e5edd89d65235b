"""A record's fields, made plain and bounded from whatever a publisher put there."""

import html
import re
from collections.abc import Iterable

from lxml.html import HtmlElement

from job import urls
from job.config.access import without_named_keys
from job.errors import SourceError
from job.parse import removal, trailers
from job.parse.bylines import names_in
from job.parse.markup import parse_html, text_of
from job.text import language_code, one_line, paragraphs, shorten

MAX_TITLE_CHARS = 500
MAX_SUMMARY_CHARS = 1_000
MAX_TEXT_CHARS = 500_000
MAX_NAME_CHARS = 100
MAX_AUTHORS = 30

_TAG = re.compile(r"</[a-zA-Z]\w*>|<(?:br|img|p)\b")
_REFERENCE = re.compile(r"&#?\w{1,32};")  # Without the semicolon, "&section=" would become "§ion=".


def unescape(text: str) -> str:
    return _REFERENCE.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def has_markup(text: str) -> bool:
    return "<" in text and bool(_TAG.search(text))


def tree_of(markup: str) -> HtmlElement | None:
    """None if the field is too large or too deeply nested, which must not cost the whole document."""
    try:
        return parse_html(f"<body>{markup}")
    except SourceError:
        return None


def plain(markup: object) -> str:
    """The text in a field of HTML."""
    if not isinstance(markup, str):
        return ""
    if "<" not in markup:
        return unescape(markup)
    return "" if (tree := tree_of(markup)) is None else text_of(tree)


def prose(markup: object, remove: str | None, item: trailers.Item | None = None) -> str:
    """The text of a field of HTML, without its pictures' captions, what `remove` matches, and the item's trailer."""
    needs_tree = isinstance(markup, str) and (remove or "caption" in markup or (item and "href" in markup.lower()))
    if (tree := tree_of(str(markup)) if needs_tree else None) is None:
        return plain(markup)
    if remove:
        removal.remove(tree, remove)
    for caption in tree.xpath("//figcaption | //body//*[contains(@class, 'caption') and string-length() < 400]"):
        caption.drop_tree()
    return trailers.without_trailer(tree, item) if item else text_of(tree)


def line(value: object, limit: int = MAX_TITLE_CHARS) -> str | None:
    """Short fields are often escaped twice or hold markup, whatever their format says."""
    if not isinstance(value, str):
        return None
    text = unescape(value[: limit * 10])
    return shorten(one_line(plain(text) if has_markup(text) else text), limit) or None


def summary(value: object) -> str | None:
    return line(value, MAX_SUMMARY_CHARS)


def teaser(value: object, item: trailers.Item) -> str | None:
    """A summary that may be HTML, without its trailer."""
    return summary(prose(value, None, item) if isinstance(value, str) and has_markup(value) else value)


def name(value: object) -> str | None:
    return line(value, MAX_NAME_CHARS)


def text(value: object) -> str | None:
    return shorten(paragraphs(value), MAX_TEXT_CHARS) or None if isinstance(value, str) else None


def link(value: object, base: str) -> str | None:
    if not (isinstance(value, str) and (href := value.strip())):
        return None
    return urls.clean(href, without_named_keys(base) if href[0] == "#" else base)


def first_link(values: Iterable[object], base: str) -> str | None:
    return next(filter(None, (link(value, base) for value in values)), None)


def language(value: object) -> str | None:
    match = re.match(r"\s*([a-zA-Z]{2,3})(?![a-zA-Z])", value) if isinstance(value, str) else None
    return language_code(match[1].lower()) if match else None


def authors(bylines: Iterable[object]) -> tuple[str, ...]:
    """Each name once. One byline may hold several, as in "By Ann Lee and Bo Chen"."""
    names: dict[str, str] = {}
    for byline in bylines:
        for person in names_in(summary(byline) or ""):
            if len(person) <= MAX_NAME_CHARS:
                names.setdefault(person.casefold(), person)
        if len(names) >= MAX_AUTHORS:
            break
    return tuple(names.values())[:MAX_AUTHORS]
