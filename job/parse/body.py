"""The text of an article, without the page round it."""

import trafilatura
from lxml import etree
from lxml.html import HtmlElement

from job.parse import fields
from job.parse.markup import parse_html, text_of

_NOT_PROSE = ("script", "style", "svg", "figcaption", "h1", "rt", "rp")
_SMALL_PRINT = ("caption", "Caption", "credit", "sr-only", "visually-hidden", "screen-reader")
_FURNITURE = etree.XPath(
    # Teasers of other stories, lines that are only a link, and what is written for pictures and screen readers.
    "/html[.//article//h1]//article[not(.//h1 or ancestor::article)][string-length(normalize-space()) < 1000]"
    " | //*[self::p or self::li][a and normalize-space() = normalize-space(a)]"
    f" | //body//*[@class][{' or '.join(f'contains(@class, {name!r})' for name in _SMALL_PRINT)}]"
    "[string-length(normalize-space()) < 400]"
)
_SURE_CHARS = 1_500
_STUB_CHARS = 300


def selected_text(tree: HtmlElement, selector: str) -> str | None:
    matches = tree.cssselect(selector)
    matched = set(matches)
    outermost = (match for match in matches if matched.isdisjoint(match.iterancestors()))
    return fields.text("\n".join(map(text_of, outermost)))


def detected_text(tree: HtmlElement) -> str:
    """This prunes the tree, so read everything else from it first."""
    furniture = _FURNITURE(tree)
    etree.strip_elements(tree, *_NOT_PROSE, with_tail=False)
    for element in furniture:
        if element.getparent() is not None:
            element.drop_tree()
    tree = _marked_body(tree)
    text = _extract(tree, precise=True)
    if len(text) < _STUB_CHARS:
        # When a page has little prose, trafilatura falls back to menus and footers.
        etree.strip_elements(tree, "nav", "footer", "noscript", "title", with_tail=False)
        text = _extract(tree, precise=True)
    return fuller(text, _extract(tree, precise=False)) if len(text) < _SURE_CHARS else text


def fuller(text: str, other: str | None) -> str:
    """Return `other` if it is more than twice as long as `text`, and otherwise `text`."""
    return other if other and len(other) > 2 * len(text) else text


def _marked_body(tree: HtmlElement) -> HtmlElement:
    """A page of only the element that is marked as the article's body, if there is one."""
    marked = tree.xpath("//body//*[@itemprop='articleBody']")
    if len(marked) != 1 or len(text_of(marked[0])) < 500:
        return tree
    page = parse_html("<body><article>")
    marked[0].tail = None
    page[0][0].append(marked[0])
    return page


def _extract(tree: HtmlElement, precise: bool) -> str:
    return fields.text(trafilatura.extract(tree, favor_precision=precise, include_comments=False)) or ""
