"""Tidies headlines and summaries for a reader. What a source says under many of its headlines is about the site."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from unicodedata import east_asian_width

from job.models import Article
from job.news import publishers
from job.news.likeness import STOCK_HEADLINES
from job.news.sentences import is_whole, sentences
from job.text import UNSPACED, opening, tokens

SUMMARY_CHARS = 300
TELLING_CHARS, TELLING_WORDS = 50, 4  # A summary with fewer says little.
STOCK_WORDS = 12  # A feed may glue its stock sentence to another, so a run of this many words is enough.
STOCK_SHARE = 0.01  # In a month of one source's articles, some honest sentences come up a few times.
LONGEST_SIGN_OFF = 8
LONGEST_STANDFIRST = 150  # Many have no full stop. A longer sentence without one was cut off.
_SUFFIX = re.compile(r"(.+) [-–—|·:»]+ (.+)")
_ELLIPSES = ("…", "...", "…]", "...]")
# A feed cuts after so many letters, so the word before the cut may be only part of one.
_CUT = re.compile(rf"(?: [^\s{UNSPACED}]{{1,30}})? ?\[?(?:…|\.\.\.)?\]?$")
_SMALL_WORD = re.compile("[a-z]{1,3}")
_Run = tuple[str, ...]


def tidy(articles: Sequence[Article], outlet: str) -> Iterator[Article]:
    """The articles that one source has from one outlet, each with the headline and the summary to show."""
    summaries = {article.title: article.summary for article in articles if article.summary}.values()
    stock, sign_offs = _stock(summaries), _sign_offs(summaries)
    for article in articles:
        title, summary = _without_site(article, outlet), article.summary or ""
        summary = summary.removesuffix(max(sign_offs.intersection(_endings(summary)), key=len, default=""))
        own = (_before_stock(sentence, stock) for sentence in _beside_title(summary, title or ""))
        said = set(tokens(f"{title or ''} {outlet}"))
        yield replace(article, title=title, summary=_joined([s for s in own if _adds_to(said, s)]))


def _without_site(article: Article, outlet: str) -> str | None:
    """Only the site's own name goes. Another suffix may be a hedge, or a fact check's verdict."""
    match = _SUFFIX.fullmatch(article.title or "")
    names = publishers.key(outlet), publishers.of(article)
    return match[1] if match and publishers.key(match[2]) in names else article.title


def _runs(sentence: str) -> list[_Run]:
    words = sentence.split()
    return [tuple(words[start : start + STOCK_WORDS]) for start in range(max(len(words) - STOCK_WORDS, 0) + 1)]


def _stock(summaries: Collection[str]) -> set[_Run]:
    uses = Counter[_Run]()
    for summary in summaries:
        uses.update({run for sentence in sentences(summary) for run in _runs(sentence)})
    return {run for run, count in uses.items() if count >= max(STOCK_HEADLINES, STOCK_SHARE * len(summaries))}


def _before_stock(sentence: str, stock: set[_Run]) -> str:
    """A stock sentence that was glued on begins with a capital."""
    for place, run in enumerate(_runs(sentence)):
        if run in stock and (not place or run[0][0].isupper()):
            return " ".join(sentence.split()[:place])
    return sentence


def _endings(summary: str) -> list[str]:
    """The last words, if they could be a link's. What ends a sentence may be part of it, as "New York." is."""
    words = [] if is_whole(summary) else summary.split()[-LONGEST_SIGN_OFF:]
    return [" ".join(words[start:]) for start, word in enumerate(words) if word[0].isupper()]


def _sign_offs(summaries: Collection[str]) -> set[str]:
    """Such as "Read more…". Without its dots it may be a name, unless most summaries end with it."""
    uses = Counter(ending for summary in summaries for ending in _endings(summary))
    usual = (ending for ending, count in uses.items() if ending.endswith(_ELLIPSES) or 2 * count > len(summaries))
    return {ending for ending in usual if uses[ending] >= STOCK_HEADLINES}


def _beside_title(summary: str, title: str) -> list[str]:
    """A summary may have its headline as a heading, or end with a line such as "The post … appeared first on"."""
    before, found, after = summary.partition(title) if len(tokens(title)) >= TELLING_WORDS else (summary, "", "")
    if not found:
        return list(sentences(summary))
    if before:
        return list(sentences(before + "Title"))[:-1]  # A real one may be several sentences.
    rest = after.lstrip(" .:-–—|")
    return list(sentences(rest if rest != after and rest[:1].isupper() else summary))


def _adds_to(said: set[str], sentence: str) -> bool:
    """One new fact is enough, but not a "the" or an "in" among the headline's words."""
    words = set(tokens(sentence))
    new = words - said
    is_stub = len(words) < TELLING_WORDS and sentence.endswith(_ELLIPSES)
    is_echo = 2 * len(new) <= len(words & said) and all(map(_SMALL_WORD.fullmatch, new))
    return not (is_stub or is_echo)


def _joined(own: list[str]) -> str | None:
    """Whole sentences, or else the whole words of one."""
    if not own:
        return None
    shown, *rest = own
    for sentence in rest:
        longer = shown + " " * (east_asian_width(shown[-1]) not in "WF") + sentence
        is_needed = len(shown) < TELLING_CHARS and sentence.endswith(_ELLIPSES)
        if len(longer) > SUMMARY_CHARS or not is_whole(shown) or not (is_whole(sentence) or is_needed):
            break
        shown = longer
    if shown.endswith(_ELLIPSES) or (len(shown) > LONGEST_STANDFIRST and not is_whole(shown)):
        shown = _CUT.sub("", shown, count=1).rstrip(",;: ") + "…"
    return opening(shown, SUMMARY_CHARS)
