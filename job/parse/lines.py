"""A page as the lines that a reader sees, without what its markup calls furniture."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from job.parse.markup import HEADINGS
from job.text import UNSPACED, one_line

NEAR_LEVELS = 8
LABEL_CHARS = 20
_BLOCKS = HEADINGS | {
    *("address", "article", "blockquote", "body", "center", "dd", "details", "div", "dl", "dt", "figure", "form"),
    *("header", "hr", "li", "main", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
_NEVER_PROSE = frozenset(
    {"script", "style", "svg", "template", "noscript", "iframe", "object", "video", "audio", "head", "title"}
    | {"button", "select", "textarea", "label", "figcaption", "nav", "dialog", "h1"}
)
_ASIDE_TAGS = frozenset({"aside", "footer", "form"})
_ASIDE_ROLES = frozenset({"complementary", "contentinfo", "navigation", "dialog", "alertdialog", "banner"})
_ASIDE_NAMES = re.compile(
    r"\b(?:ads?|advert\w*|sponsor\w*|promo\w*|banner|related\w*|recommend\w*|recirc\w*|trending|popular|outbrain"
    r"|taboola|read more|readmore|share|sharing|sharedaddy|newsletter\w*|signup|subscribe|cta|sidebar|footer|nav|menu"
    r"|breadcrumbs?|pagination|tags|byline|author|bio|dateline|timestamp|caption|credits?|copyright|gallery|slideshow"
    r"|carousel|cookies?|consent|gdpr|notice|modal|popup|disclaimer|sr only|visually ?hidden|screen reader"
    r"|nocontent|comments?|commentlist|disqus|info ?box|fact ?box|expandable|key ?points|poll"
    r"|(?:post|entry|article) meta)\b"
)
_SMALL_PRINT = re.compile(r"caption|credit|copyright|sr only|visually ?hidden|screen reader|tooltip|rollover")
_names_aside = lru_cache(maxsize=4096)(_ASIDE_NAMES.search)
_names_small_print = lru_cache(maxsize=4096)(_SMALL_PRINT.search)
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_A_NAME = re.compile(r"(?:tag|category|has|with|no)-.|.*[\[:]")  # A post's topics, flags and styles.
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SENTENCE_END = re.compile(r"[.!?…:。！？।؟۔][\W\d]{0,4}$")


@dataclass(eq=False, slots=True)
class Line:
    text: str
    block: HtmlElement
    asides: tuple[HtmlElement, ...]
    """The elements round it whose tag or name suggests furniture."""
    headlines_above: int
    is_link: bool
    is_pointer: bool
    """Whether it is a link, or a linked headline with a date or the like beside it."""
    is_sentence: bool
    prose: int
    """Its length if it reads like part of a story, and otherwise 0."""

    def holders(self) -> Iterator[HtmlElement]:
        """Its block, and the nearest elements round that."""
        yield self.block
        yield from islice(self.block.iterancestors(), NEAR_LEVELS)

    def listed_in(self) -> HtmlElement | None:
        """The nearest list or table round it."""
        return next((holder for holder in self.holders() if holder.tag in ("ul", "ol", "dl", "table")), None)


def _line(text: str, linked: int, block: HtmlElement, asides: list[HtmlElement], headlines: int) -> Line:
    is_link, is_sentence = linked > 0.8 * len(text), bool(_SENTENCE_END.search(text[-5:]))
    is_link = is_link and not text.startswith("http")
    weight = 2 if _UNSPACED.search(text, 0, 20) else 1
    size = (len(text) - linked) * weight
    is_prose = size >= (30 if is_sentence else 100) and block.tag not in HEADINGS and not is_link
    is_pointer = linked > 0.8 * len(text) or linked * weight > max(size, LABEL_CHARS)
    return Line(text, block, tuple(asides), headlines, is_link, is_pointer, is_sentence, size if is_prose else 0)


def read_lines(root: HtmlElement) -> list[Line]:
    lines: list[Line] = []
    pieces: list[str] = []
    blocks = [root]
    asides: list[HtmlElement] = []
    links = linked = headlines = 0

    def end_line() -> None:
        nonlocal linked
        if text := one_line("".join(pieces)):
            lines.append(_line(text, linked, blocks[-1], asides, headlines))
        pieces.clear()
        linked = 0

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, node in walk:
        tag = node.tag
        is_block = tag in _BLOCKS or tag in _ASIDE_TAGS or (tag == "td" and node.find("br") is not None)
        if pieces and (is_block or tag == "br"):
            end_line()
        if event == "start":
            if is_block:
                blocks.append(node)
                headlines += tag == "h1"
                if _is_aside(node):
                    asides.append(node)
            elif tag == "a":
                links += _leads_away(node, blocks[-1])
            text = node.text
            if tag in _NEVER_PROSE or (not is_block and (text or len(node)) and _is_small_print(node)):
                walk.skip_subtree()
                continue
        else:
            if is_block:
                blocks.pop()
                if asides and asides[-1] is node:
                    asides.pop()
            elif tag == "a":
                links -= _leads_away(node, blocks[-1])
            text = f" {node.tail or ''}" if tag in ("td", "th") else node.tail
        if text and (pieces or not text.isspace()):  # Most texts are only the markup's indentation.
            pieces.append(text)
            linked += len(text.strip()) if links else 0
    return lines


def name_of(element: HtmlElement) -> str:
    """The words of its class and id: "relatedLinks" and "related__links" both give "related links"."""
    return _spaced(f"{element.get('class', '')} {element.get('id', '')} {element.get('data-testid', '')}"[:500])


def names_aside(name: str) -> bool:
    return bool(_names_aside(_spaced(name)))


def is_hidden(element: HtmlElement) -> bool:
    names = element.get("class", "")
    is_named_hidden = "hidden" in names and "hidden" in names.split() and ":" not in names  # Not "hidden md:block".
    return is_named_hidden or "display:none" in element.get("style", "").replace(" ", "")


def _leads_away(link: HtmlElement, block: HtmlElement) -> bool:
    """A heading may link to itself."""
    target = link.get("href")
    return target is not None and not (block.tag in HEADINGS and target.startswith("#"))


def _is_small_print(element: HtmlElement) -> bool:
    """Within a sentence, only what is written for pictures and screen readers is left out."""
    is_marked = is_hidden(element) or _names_small_print(name_of(element))
    return bool(is_marked) and len(element.text_content()) < 400


def _is_aside(element: HtmlElement) -> bool:
    if element.tag == "figure":
        return next(element.iter("table", "blockquote", "pre"), None) is None
    is_marked = element.tag in _ASIDE_TAGS or element.get("role") in _ASIDE_ROLES
    return is_marked or bool(_names_aside(name_of(element))) or is_hidden(element)


@lru_cache(maxsize=4096)
def _spaced(name: str) -> str:
    return " ".join(filter(None, map(_words, name.split())))


@lru_cache(maxsize=16_384)
def _words(name: str) -> str:
    return "" if _NOT_A_NAME.match(name) else " ".join(_NAME_PART.findall(name)).lower()
