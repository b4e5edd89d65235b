"""Tidies headlines and summaries for a reader. What a source says under many of its headlines is about the site."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from unicodedata import east_asian_width

from job.models import Article
from job.news.likeness import STOCK_HEADLINES
from job.news.sentences import is_whole, sentences
from job.text import holds, opening, tokens

SUMMARY_CHARS = 300
TELLING_CHARS = 50  # A summary with fewer says little.
STOCK_WORDS = 8  # A feed may glue its stock sentence to another, so a run of this many words is enough.
STOCK_SHARE = 0.01  # In a month of one source's articles, some honest phrases come up a few times.
LEAST_NEW_WORDS = 4  # A sentence that adds fewer to its headline only repeats it.
LONGEST_ENDING = 8
_SITE_NAME = re.compile(r" [-–—|·:»]+ .*")
# A feed cuts after so many letters, so the word before the cut may be only part of one.
_CUT = re.compile(r"(?: [^\W\d_]{1,30})?(?:…|\.\.\.)?$| \[?(?:…|\.\.\.)\]?$")
_ELLIPSES = ("…", "...", "…]", "...]")
LONGEST_STANDFIRST = 150  # Many have no full stop. A longer sentence without one was cut off.
_Run = tuple[str, ...]


def tidy(articles: Sequence[Article]) -> Iterator[Article]:
    """One source's articles, each with the headline and the summary to show."""
    different = {article.title: article.summary or "" for article in articles}
    site_name = _SITE_NAME.search(" " + _usual_ending([title for title in different if title]))
    sign_off = _sign_off([summary for summary in different.values() if summary])
    stock = _stock(different.values())
    for article in articles:
        title = article.title and article.title.removesuffix(site_name[0] if site_name else "")
        summary = (article.summary or "").removesuffix(sign_off)
        own = (_before_stock(sentence, stock) for sentence in sentences(_after_title(summary, title or "")))
        yield replace(article, title=title, summary=_shown(list(filter(None, own)), title or ""))


def _stock(summaries: Collection[str]) -> set[_Run]:
    uses = Counter[_Run]()
    for summary in summaries:
        uses.update({run for sentence in sentences(summary) for run in _runs(sentence)})
    return {run for run, count in uses.items() if count >= max(STOCK_HEADLINES, STOCK_SHARE * len(summaries))}


def _before_stock(sentence: str, stock: set[_Run]) -> str:
    """A stock sentence that was glued on begins with a capital. Otherwise the whole of this one is stock."""
    for place, run in enumerate(_runs(sentence)):
        if run in stock:
            return " ".join(sentence.split()[:place]) if run[0][0].isupper() else ""
    return sentence


def _runs(sentence: str) -> list[_Run]:
    words = sentence.split()
    return [tuple(words[start : start + STOCK_WORDS]) for start in range(max(len(words) - STOCK_WORDS, 0) + 1)]


def _usual_ending(texts: Sequence[str]) -> str:
    """The most words that more than half of the texts end with, such as "- The Argus" or "Read more"."""
    endings = Counter(
        " ".join(words[-length:])
        for words in map(str.split, texts)
        for length in range(1, min(LONGEST_ENDING + 1, len(words)))
    )
    least = max(STOCK_HEADLINES, len(texts) // 2 + 1)
    return max((ending for ending, count in endings.items() if count >= least), key=len, default="")


def _sign_off(summaries: Sequence[str]) -> str:
    """A link's words, with no full stop before them. What ends a sentence may be part of it, as "New York." is."""
    ending = _usual_ending(summaries)
    return f" {ending}" if ending[:1].isupper() and not is_whole(ending) else ""


def _after_title(summary: str, title: str) -> str:
    rest = summary.removeprefix(title).lstrip(" .:-–—|")
    is_apart = summary.startswith(f"{title} ") and rest[:1].isupper() and len(tokens(rest)) >= LEAST_NEW_WORDS
    return rest if is_apart else summary


def _shown(own: list[str], title: str) -> str | None:
    """Whole sentences that add to the headline, or else the whole words of one."""
    in_title = set(tokens(title))
    telling = [
        sentence
        for place, sentence in enumerate(own)
        if not _only_repeats(sentence, in_title) and not (place and len(in_title) > 2 and holds(sentence, title))
    ]
    if not telling:
        return None
    shown, *rest = telling
    for sentence in rest:
        longer = shown + " " * (east_asian_width(shown[-1]) not in "WF") + sentence
        is_needed = len(shown) < TELLING_CHARS and sentence.endswith(_ELLIPSES)
        if len(longer) > SUMMARY_CHARS or not is_whole(shown) or not (is_whole(sentence) or is_needed):
            break
        shown = longer
    if shown.endswith(_ELLIPSES) or (len(shown) > LONGEST_STANDFIRST and not is_whole(shown)):
        shown = _CUT.sub("", shown, count=1).rstrip(",;: ") + "…"
    return opening(shown, SUMMARY_CHARS)


def _only_repeats(sentence: str, in_title: set[str]) -> bool:
    words = set(tokens(sentence))
    new = len(words - in_title)
    return not new or (new < LEAST_NEW_WORDS and len(words & in_title) > 2 / 3 * len(in_title) > 0)
