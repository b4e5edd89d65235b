"""A page as the lines that a reader sees, without what its markup calls furniture."""

import re
from dataclasses import dataclass
from functools import lru_cache

from lxml.html import HtmlElement

from job.parse.markup import HEADINGS
from job.text import UNSPACED, one_line

NEAR_LEVELS = 8
LABEL_CHARS = 20
_BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "center", "dd", "details", "div", "dl", "dt", "figure"),
    *("footer", "form", "header", "hr", "li", "main", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
_LISTS = frozenset({"ul", "ol", "dl", "table"})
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
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_A_NAME = re.compile(r"(?:tag|category|has|with|no)-.|.*[\[:]")  # A post's topics, flags and styles.
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SENTENCE_END = re.compile(r"[.!?…:。！？।؟۔][\W\d]{0,4}$")


Path = tuple[HtmlElement, ...]
"""An element, and all those round it."""
Attributes = HtmlElement | dict[str, str]
"""One copy of them all is quicker than asking an element for several."""


@dataclass(eq=False, slots=True)
class Line:
    text: str
    block: HtmlElement
    path: Path
    holders: Path
    """The near end of its path."""
    headlines_above: int
    is_link: bool
    is_pointer: bool
    """Whether it is a link, or a linked headline with a date or the like beside it."""
    is_sentence: bool
    prose: int
    """Its length if it reads like part of a story, and otherwise 0."""

    def is_in(self, elements: set[HtmlElement]) -> bool:
        return bool(elements) and not elements.isdisjoint(self.path)

    def listed_in(self) -> HtmlElement | None:
        """The nearest list or table round it."""
        for holder in self.holders:
            if holder.tag in _LISTS:
                return holder
        return None


def _line(text: str, linked: int, path: Path, headlines: int) -> Line:
    is_linked, is_sentence = linked > 0.8 * len(text), bool(_SENTENCE_END.search(text[-5:]))
    is_link = is_linked and not text.startswith("http")
    weight = 2 if not text.isascii() and _UNSPACED.search(text, 0, 20) else 1
    size = (len(text) - linked) * weight
    prose = size if size >= (30 if is_sentence else 100) and path[0].tag not in HEADINGS and not is_link else 0
    is_pointer = is_linked or linked * weight > max(size, LABEL_CHARS)
    return Line(text, path[0], path, path[: NEAR_LEVELS + 1], headlines, is_link, is_pointer, is_sentence, prose)


class Reader:
    """Most of a page's time goes here, so each element is visited once, and its name is read only if it has words."""

    def __init__(self, root: HtmlElement) -> None:
        self.lines: list[Line] = []
        self.asides: dict[HtmlElement, list[Line]] = {}
        """The lines of each element whose tag or name suggests furniture."""
        self._pieces: list[str] = []
        self._linked = self._headlines = 0
        self._read((root,), (root,), in_link=False)

    def _read(self, path: Path, block: Path, in_link: bool) -> None:
        pieces, lines = self._pieces, self.lines
        if (text := path[0].text) and (pieces or not text.isspace()):  # Most texts are only the markup's indentation.
            pieces.append(text)
            self._linked += len(text.strip()) if in_link else 0
        for node in path[0][:]:
            tag = node.tag
            is_block = tag in _BLOCKS or (tag == "td" and node.find("br") is not None)
            if pieces and (is_block or tag == "br"):
                self._end_line(block)
            if tag in _NEVER_PROSE:
                self._headlines += tag == "h1"
            elif is_block:
                first, inner = len(lines), (node, *path)
                self._read(inner, inner, in_link)
                if pieces:
                    self._end_line(inner)
                if len(lines) > first and _is_aside(node):
                    self.asides[node] = lines[first:]
            elif (len(node) or node.text) and not _is_small_print(node):
                self._read((node, *path), block, in_link or (tag == "a" and _leads_away(node, block[0])))
            text = f" {node.tail or ''}" if tag in ("td", "th") else node.tail
            if text and (pieces or not text.isspace()):
                pieces.append(text)
                self._linked += len(text.strip()) if in_link else 0

    def _end_line(self, block: Path) -> None:
        if text := one_line("".join(self._pieces)):
            self.lines.append(_line(text, self._linked, block, self._headlines))
        self._pieces.clear()
        self._linked = 0


def name_of(element: HtmlElement) -> str:
    """The words of its class and id: "relatedLinks" and "related__links" both give "related links"."""
    return " ".join(map(_words, _names(element)))


def is_hidden(attributes: Attributes) -> bool:
    names = attributes.get("class", "")
    is_named_hidden = "hidden" in names and "hidden" in names.split() and ":" not in names  # Not "hidden md:block".
    return is_named_hidden or "display:none" in attributes.get("style", "").replace(" ", "")


@lru_cache(maxsize=16_384)
def names_aside(name: str) -> bool:
    return bool(_ASIDE_NAMES.search(_words(name)))


@lru_cache(maxsize=16_384)
def _names_small_print(name: str) -> bool:
    return bool(_SMALL_PRINT.search(_words(name)))


def _names(attributes: Attributes) -> list[str]:
    return f"{attributes.get('class', '')} {attributes.get('id', '')} {attributes.get('data-testid', '')}"[:500].split()


def _words(name: str) -> str:
    return "" if _NOT_A_NAME.match(name) else " ".join(_NAME_PART.findall(name)).lower()


def _leads_away(link: HtmlElement, block: HtmlElement) -> bool:
    """A heading may link to itself."""
    target = link.get("href")
    return target is not None and not (block.tag in HEADINGS and target.startswith("#"))


def _is_small_print(element: HtmlElement) -> bool:
    """Within a sentence, only what is written for pictures and screen readers is left out."""
    if not (attributes := dict(element.items())):
        return False
    is_marked = is_hidden(attributes) or any(map(_names_small_print, _names(attributes)))
    return is_marked and len(element.text_content()) < 400


def _is_aside(element: HtmlElement) -> bool:
    if element.tag == "figure":
        return next(element.iter("table", "blockquote", "pre"), None) is None
    if not (attributes := dict(element.items())):
        return element.tag in _ASIDE_TAGS
    is_marked = element.tag in _ASIDE_TAGS or attributes.get("role") in _ASIDE_ROLES
    return is_marked or any(map(names_aside, _names(attributes))) or is_hidden(attributes)
