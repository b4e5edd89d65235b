"""The text of an article, without the page round it."""

import trafilatura
from lxml import etree
from lxml.html import HtmlElement

from job.parse import fields
from job.parse.markup import text_of


def selected_text(tree: HtmlElement, selector: str) -> str | None:
    matches = tree.cssselect(selector)
    matched = set(matches)
    outermost = (match for match in matches if matched.isdisjoint(match.iterancestors()))
    return fields.text("\n".join(map(text_of, outermost)))


def detected_text(tree: HtmlElement) -> str | None:
    """This prunes the tree, so read everything else from it first."""
    etree.strip_elements(tree, "script", "style", "svg", "figcaption", "h1", with_tail=False)
    return _extract(tree, precise=True) or _extract(tree, precise=False)


def _extract(tree: HtmlElement, precise: bool) -> str | None:
    return fields.text(trafilatura.extract(tree, favor_precision=precise, include_comments=False))
