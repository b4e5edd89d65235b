"""A source's `remove`: taking parts out of a page, and out of the plain copies of its text."""

import re
from collections.abc import Iterable

from lxml.html import HtmlElement

from job.parse.markup import text_of
from job.text import paragraphs

_DISTINCT_LETTERS = 20  # Anything shorter, such as "Advertisement", may also be part of a sentence.
_WORD = re.compile(r"\w+")


def remove(tree: HtmlElement, selector: str) -> list[str]:
    """Empty the elements that match, and return their lines."""
    lines = []
    for element in tree.cssselect(selector):
        lines += text_of(element).splitlines()
        element.clear(keep_tail=True)  # An empty block still parts the lines round it.
    return lines


def gone_from(tree: HtmlElement, lines: Iterable[str]) -> list[str]:
    """The lines that the page no longer shows. A pull quote's words are still in the story, and must stay there."""
    shown = _letters(text_of(tree))
    return [line for line in lines if len(letters := _letters(line)) < _DISTINCT_LETTERS or letters not in shown]


def without(copy: str | None, lines: Iterable[str]) -> str | None:
    """A copy in JSON-LD or a feed has its own spacing and quotation marks, so only letters are compared."""
    if not copy:
        return copy
    unwanted = {letters: line for line in lines if (letters := _letters(line))}
    copy = "\n".join(line for line in copy.splitlines() if _letters(line) not in unwanted)
    held = _letters(copy)
    for letters in sorted(unwanted, key=len, reverse=True):
        if len(letters) >= _DISTINCT_LETTERS and letters in held:
            copy = re.sub(_loosely(unwanted[letters]), " ", copy)
    return paragraphs(copy) or None


def _loosely(line: str) -> str:
    """A pattern for the line's words, with as many marks at each end as it has."""
    first, *_, last = _WORD.split(line)
    return rf"\W{{0,{len(first)}}}" + r"\W*".join(_WORD.findall(line)) + rf"[^\w\n]{{0,{len(last)}}}"


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))
