"""What to show a reader who wonders why an article matched."""

from bisect import bisect_left
from collections.abc import Sequence

import regex

from job.models import Article
from job.news.terms import Term, Text, fold
from job.text import shorten

MOST_CHARS = 240
_CHARS_BEFORE = 80
# A dot after a short word with a capital is more often an abbreviation, as in "Dr." or "U.S.".
_END = r"""(?:(?<!\b\p{Lu}\p{Ll}{0,2})\.|[!?؟।])["'”’»)]* (?!\p{Ll})|[。！？][」』”]*|\n"""
_AFTER_SENTENCE = regex.compile(rf"(?:{_END})\K")


def matching_sentence(article: Article, terms: Sequence[Term]) -> str | None:
    """The first with the most terms. There is none if only the title has any."""
    best, most = None, 0
    for sentence in map(str.strip, _AFTER_SENTENCE.splititer(f"{article.summary or ''}\n{article.text or ''}")):
        text = Text(sentence)
        starts = [match.start() for term in terms if (match := term.find(text))]
        if len(starts) > most and sentence != article.title:
            best, most = _around(sentence, min(starts)), len(starts)
        if most == len(terms):
            break
    return best


def terms_beyond_title(article: Article, terms: Sequence[Term]) -> str | None:
    """For a digest, which may be published and so quotes no text."""
    title = Text(article.title or "")
    return ", ".join(dict.fromkeys(term.typed.strip("*") for term in terms if not term.find(title))) or None


def _around(sentence: str, folded_place: int) -> str:
    # Folding changes the length, and unevenly where only some words have vowel marks.
    place = bisect_left(range(len(sentence)), folded_place, key=lambda end: len(fold(sentence[:end])))
    if len(sentence) > MOST_CHARS and place > _CHARS_BEFORE:
        start = max(place - _CHARS_BEFORE, sentence.find(" ", place - _CHARS_BEFORE, place) + 1)
        sentence = f"…{sentence[start:]}"
    return shorten(sentence, MOST_CHARS)
