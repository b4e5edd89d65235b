"""The sentence that shows why an article matched."""

from bisect import bisect_left
from collections.abc import Sequence

import regex

from job.models import Article
from job.search.terms import Term, Text, fold
from job.text import shorten

MOST_CHARS = 240
_CHARS_BEFORE = 80
# A dot after a short word with a capital is more often an abbreviation, as in "Dr." or "U.S.".
_SENTENCE_END = regex.compile(r"""(?:(?<!\b\p{Lu}\p{Ll}{0,2})\.|[!?؟।])["'”’»)]*\s+(?!\p{Ll})|[。！？][」』”]*""")


def matching_sentence(article: Article, terms: Sequence[Term]) -> str | None:
    """From the first paragraph with the most terms. There is none if only the title has any."""
    best: tuple[str, list[regex.Match[str]]] = ("", [])
    for line in f"{article.summary or ''}\n{article.text or ''}".splitlines():
        text = Text(line)
        matches = [match for term in terms if (match := term.find(text))]
        if len(matches) > len(best[1]) and line != article.title:
            best = line, matches
    line, matches = best
    return _around(line, min(matches, key=lambda match: match.start())) if matches else None


def _around(line: str, match: regex.Match[str]) -> str:
    # Folding changes lengths, so the match has other offsets in the line as it was written.
    start, end = (bisect_left(range(len(line)), at, key=lambda n: len(fold(line[:n]))) for at in match.span())
    ends = [found.end() for found in _SENTENCE_END.finditer(line)]
    first = max((at for at in ends if at <= start), default=0)
    last = min((at for at in ends if at >= end), default=len(line))
    if last - first > MOST_CHARS and start - first > _CHARS_BEFORE:
        cut = max(start - _CHARS_BEFORE, line.find(" ", start - _CHARS_BEFORE, start) + 1)
        return shorten(f"…{line[cut:last].strip()}", MOST_CHARS)
    return shorten(line[first:last].strip(), MOST_CHARS)
