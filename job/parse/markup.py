"""Bytes to text, text to an HTML tree, and a tree back to plain text."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from job import urls
from job.config.encoding import decoded
from job.errors import Cause, SourceError
from job.models import Document
from job.text import one_line

MAX_ELEMENTS = 100_000
MAX_DEPTH = 400
MAX_ATTRIBUTES = 2_000
MAX_TOKENS = 1_000_000
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_ATTRIBUTE = r"""\s++[\w:-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|\w++))?"""
# The lookahead quickly passes over the tags that are too short to be crowded.
_CROWDED_TAG = re.compile(rf"<(?=[^<]{{{2 * MAX_ATTRIBUTES}}})\w++(?:{_ATTRIBUTE}){{{MAX_ATTRIBUTES + 1}}}")
_TOO_DEEP = etree.XPath(f"boolean({'/*' * (MAX_DEPTH + 1)})")
# lxml.html would call Python for each element that is touched, to give forms classes of their own.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)
_CONTROL_BYTES = [code for code in range(32) if code not in b"\t\n\r"]
_BLOCKS = HEADINGS | {
    *("article", "blockquote", "br", "dd", "div", "dt", "figcaption", "footer", "header", "hr", "li", "p", "pre"),
    *("section", "tr"),
}
_UNSEEN = frozenset({"script", "style", "svg", "template", "noscript", "iframe"})
_RUBY_AIDS = ("rt", "rp", "rtc")
# An aid's end tag is optional, and without it libxml2 puts the words that follow inside the aid.
_UNCLOSED_AIDS = etree.XPath("//*[(self::rt or self::rp) and (rb or rt or rp) or self::rtc and .//rb]")
_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?:\w{1,20}:)?(rss|rdf|feed|urlset|sitemapindex)[\s>/]|<(?:!doctype )?(html|head|body)[\s>]",
    re.I | re.S,
)
_HTML_FRAGMENT = re.compile(r"\s*<(?:a|article|div|h\d|link|main|meta|p|script|section|table|title|ul)[\s>]", re.I)


class Root(NamedTuple):
    name: str | None
    start: int


def decode(document: Document) -> str:
    """Its text, without the characters that XML forbids."""
    text = decoded(document.body, document.charset, document.url)
    # They are rare, and bytes are searched several times faster than text.
    for character in ["\ufffe", "\uffff", *(chr(code) for code in _CONTROL_BYTES if code in document.body)]:
        if character in text:
            text = text.replace(character, "")
    return text


def is_binary(body: bytes) -> bool:
    """Whether this is a picture, an archive or a PDF. Decoding a large one as text would take minutes."""
    is_utf16 = body.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    return body.startswith(b"%PDF") or (not is_utf16 and len(re.findall(rb"[\x01-\x08\x0e-\x1a]", body[:1024])) > 30)


def find_root(text: str) -> Root:
    """The element that says what a document is, past any comments, declarations and stray output."""
    return written_root(text) or Root("html" if _HTML_FRAGMENT.match(text) else None, 0)


def written_root(text: str) -> Root | None:
    """A fragment of HTML has none."""
    for match in _ROOT.finditer(text, 0, 2**16):
        if match.lastindex:
            return Root((match[1] or "html").lower(), match.start())
    return None


@contextmanager
def unreadable_as(message: str) -> Iterator[None]:
    """For the lenient parsers, which fail in many undocumented ways on what they cannot mend."""
    try:
        yield
    except (SourceError, MemoryError):
        raise
    except Exception as error:
        raise SourceError(Cause.UNREADABLE, message) from error


def check_size(markup: str, limit: int = MAX_ELEMENTS) -> None:
    """Count the start tags without parsing, since the parsing is what a huge document makes slow."""
    if (tags := markup.count("<")) > limit and tags - markup.count("</") > limit:
        raise too_many(limit, "elements")
    if _CROWDED_TAG.search(markup):
        raise too_many(MAX_ATTRIBUTES, "attributes in one tag")


def too_many(limit: int, things: str) -> SourceError:
    return SourceError(Cause.TOO_LARGE, f"more than the limit of {limit:,} {things}")


def too_deep() -> SourceError:
    return SourceError(Cause.TOO_LARGE, f"nested deeper than the limit of {MAX_DEPTH} levels")


def parse_html(markup: str) -> HtmlElement:
    check_size(markup)
    # Without `huge_tree`, libxml2 would silently stop at a depth that untidy pages do reach.
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True)
    parser.set_element_class_lookup(_ONE_CLASS)
    root = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if root is None:
        return parser.makeelement("html")
    if _TOO_DEEP(root):
        raise too_deep()
    if next(root.iter(*_RUBY_AIDS), None) is not None:
        _strip_ruby(root)
    return root


def _strip_ruby(root: HtmlElement) -> None:
    """Reading aids are no part of the words, whoever reads the tree."""
    for aid in _UNCLOSED_AIDS(root):
        aid.tag, aid.text = "span", None
    etree.strip_elements(root, *_RUBY_AIDS, with_tail=False)


def text_of(element: HtmlElement) -> str:
    """What a reader would see, one paragraph a line."""
    lines: list[list[str]] = [[]]
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, node in walk:
        if (tag := node.tag) in _BLOCKS:
            lines.append([])
        elif tag in ("td", "th"):
            lines[-1].append(" ")
        if event == "start" and tag in _UNSEEN:
            walk.skip_subtree()
        elif event == "start" or node is not element:
            lines[-1].append((node.text if event == "start" else node.tail) or "")
    return "\n".join(filter(None, (one_line("".join(pieces)) for pieces in lines)))


def base_of(tree: HtmlElement, url: str) -> str:
    hrefs = (base.get("href") for base in tree.iter("base"))
    return urls.absolute(next((href for href in hrefs if href is not None), ""), url) or url
