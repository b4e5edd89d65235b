"""The text of an article, without the page round it."""

from lxml import etree
from lxml.html import HtmlElement

from job.models import Entry
from job.parse import fields
from job.parse.evidence import is_headline, share_in, speaks_of
from job.parse.markup import text_of
from job.parse.metadata import Metadata
from job.parse.prose import story_lines
from job.text import shorten, tokens

_NOT_PROSE = ("script", "style", "svg", "figcaption", "h1", "nav", "footer", "noscript", "title")
_OTHER_STORIES = etree.XPath("/html[.//article//h1//text()]//article[not(.//h1 or ancestor::article)]")
_SURE_CHARS = 300
_NEAR, _FAR = 1.15, 1.5
_OFF_TOPIC = 0.3
_MOST_NESTING = 300_000


def selected_text(tree: HtmlElement, selector: str) -> str | None:
    matches = tree.cssselect(selector)
    matched = set(matches)
    outermost = (match for match in matches if matched.isdisjoint(match.iterancestors()))
    return fields.text("\n".join(map(text_of, outermost)))


def detected_text(tree: HtmlElement, meta: Metadata, entry: Entry) -> str:
    """Read the story, and check it against all else that is said of it. This may prune the tree."""
    quotes = [quote for quote in (meta.text, entry.text, meta.summary, entry.summary) if quote]
    lines = story_lines(tree, quotes, is_live=meta.is_live)
    text = shorten("\n".join(line.text for line in lines), fields.MAX_TEXT_CHARS)
    if len(text) < _SURE_CHARS:
        return fuller(text, _second_opinion(tree))
    if meta.is_live or meta.paywalled:
        return text

    copies = [copy for copy in (meta.text, entry.text) if copy and len(copy) > _SURE_CHARS and not is_cut(copy)]
    promised = [count for count in (meta.word_count, *map(_length, copies)) if count]
    # Counts are often wrong and copies cut short, so a length decides only if another reading bears it out.
    if promised and not _fits(text, promised, _FAR):
        if meta.word_count and (copy := next((c for c in copies if _fits(c, [meta.word_count], _NEAR)), None)):
            return copy
        other = _second_opinion(tree)
        return other if _fits(other, promised, _NEAR) else text

    subject = f"{meta.title or entry.title or ''} {meta.summary or entry.summary or ''}"
    if is_headline(subject) and share_in(subject, text) < _OFF_TOPIC:
        other = _second_opinion(tree)
        return other if speaks_of(subject, other) else text
    return text


def fuller(text: str, other: str | None) -> str:
    """Another reading is less sure, so it wins only if it is far longer."""
    return other if other and len(other) > 2 * len(text) else text


def is_cut(copy: str) -> bool:
    return copy.rstrip("]) ").endswith(("…", "..."))


def _length(text: str) -> int:
    return len(tokens(text))


def _fits(text: str, counts: list[int], factor: float) -> bool:
    length = _length(text)
    return any(count / factor <= length <= count * factor for count in counts)


def _second_opinion(tree: HtmlElement) -> str:
    for element in _OTHER_STORIES(tree):
        element.drop_tree()
    # When a page has little prose, trafilatura falls back to menus and footers.
    etree.strip_elements(tree, *_NOT_PROSE, with_tail=False)
    if _nesting(tree) > _MOST_NESTING:
        return ""

    import trafilatura  # Slow to load and to run, and few pages need it.

    return fields.text(trafilatura.extract(tree, favor_precision=True, include_comments=False)) or ""


def _nesting(tree: HtmlElement) -> int:
    """The sum of its elements' depths. Trafilatura reads an element again for each one round it."""
    total, depth, level = 0, 0, [tree]
    while level := [child for parent in level for child in parent]:
        depth += 1
        total += depth * len(level)
    return total
