"""Turns articles into TF-IDF vectors, whose dot product says how alike two of them are. It knows no language.

Extra weight for names, numbers, pairs of words or time does not raise the score, so there is none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from math import hypot, log, sqrt
from sys import intern
from typing import NamedTuple

from job.models import Article
from job.news import publishers
from job.text import PAIRED

Vector = dict[str, float]

LEAD_CHARS = 500
TITLE_WEIGHT = 2
STEM_LETTERS = 5
# Plain IDF makes too little of a large event's words, which are common on its day. A few articles have no such event.
RARITY_POWER = 0.8
STOCK_HEADLINES = 3  # A sentence that one source puts under this many headlines is about the site.
# A whole title that several articles share is one more term, if it has enough words not to be "Live updates".
SAME_TITLE_WORDS, SAME_TITLE_WEIGHT = 3, 4
# A few articles cannot tell "the" from "flood". So each term is also counted in this many imaginary articles, where
# short words are common and long ones rare.
IMAGINARY_ARTICLES = 100
_SHARE_BY_LENGTH = {1: 1.0, 2: 0.5, 3: 0.25, 4: 0.06}
_LEAST_SHARE = 0.015
# A bare headline is scaled as if it had this many rare words, so that one or two in common do not make an event.
LEAST_WORDS = 12

_SENTENCE_END = re.compile(r"[.!?] |[。\n]")
_STEM = re.compile(rf"([\w\u0900-\u0dff]{{1,{STEM_LETTERS}}})[\w\u0900-\u0dff]*")  # \w lacks the Indic vowel signs.
_ARABIC_ARTICLE = re.compile(r"\b[وف]?(?:[بك]?ال|لل)(?=\w{3})")  # It would take up most of a stem.
_VOWELLESS = re.compile("[\u0590-\u06ff]")  # Hebrew and Arabic words are shorter than they sound.
_PAIRED_RUN = re.compile(f"[{PAIRED}]+")
_PAIR = re.compile(f"(?=([{PAIRED}]{{2}}))")
_CONTENT_PAIR = re.compile(f"(?![\u3040-\u309f]{{2}})[{PAIRED}]")  # Hiragana alone is mostly grammar.


class Features(NamedTuple):
    """All that grouping needs of an article. A digest's ledger stores some, so a new field needs a default."""

    time: datetime
    feed: tuple[str, str | None]
    """Its source, and the outlet if that is an aggregator."""
    publisher: str
    language: str | None
    title: str
    """Its terms with spaces between, since one string takes far less memory than a list."""
    lead: str
    """Likewise, with a line for each sentence."""

    @classmethod
    def of(cls, article: Article) -> "Features":
        summary, text = article.summary or "", (article.text or "")[:LEAD_CHARS]
        # Papers put their own summary over an agency's text, so the text gets most of the room.
        lead = f"{summary[: max(LEAD_CHARS // 3, LEAD_CHARS - len(text))]}\n{text}"[:LEAD_CHARS]
        title = dict.fromkeys(stems((article.title or "")[:LEAD_CHARS]))
        sentences = (" ".join(stems(sentence)) for sentence in _SENTENCE_END.split(lead))
        feed, publisher = (article.source, article.outlet), publishers.of(article)
        return cls(article.time, feed, publisher, article.language, " ".join(title), "\n".join(sentences))


class Vocabulary:
    """How rare each term is. It is counted by language, or a rare language's commonest words would pass for rare."""

    def __init__(self, features: Sequence[Features]) -> None:
        titles = Counter(article.title for article in features if len(article.title.split()) >= SAME_TITLE_WORDS)
        self._same_titles = {title for title, count in titles.items() if count > 1}
        self._stock = _stock_sentences(features)
        articles, having = Counter[str | None](), defaultdict[str | None, Counter[str]](Counter)
        counted, seen, self._shared = set[tuple[str | None, str]](), set[str](), set(self._same_titles)
        for article in features:
            lead = self._lead(article)
            terms = {*article.title.split(), *lead.split()}
            self._shared |= terms & seen
            seen |= terms
            # Copies count once, or a report that every paper runs would be made of common words.
            if (copy := (article.language, lead.strip() or article.title)) not in counted:
                counted.add(copy)
                articles[article.language] += 1
                having[article.language].update(terms)
        self._rarities = {language: _rarities(having[language], articles[language]) for language in having}

    def vector(self, article: Features) -> Vector:
        """At most 1 long. A term that no other article has counts towards its length, and is then left out."""
        counts = Counter(article.title.split() * TITLE_WEIGHT + self._lead(article).split())
        if article.title in self._same_titles:
            counts[article.title] = SAME_TITLE_WEIGHT
        rarity, shared = self._rarities[article.language], self._shared
        weights = [sqrt(count) * rarity.get(term, 1) for term, count in counts.items()]
        length = max(hypot(*weights), sqrt(LEAST_WORDS))
        # Without `intern`, every vector would hold its own copy of each term.
        return {intern(term): weight / length for term, weight in zip(counts, weights, strict=True) if term in shared}

    def _lead(self, article: Features) -> str:
        return " ".join([line for line in article.lead.split("\n") if hash((article.feed, line)) not in self._stock])


def dot(one: Vector, other: Vector) -> float:
    return sum([one[term] * other[term] for term in one.keys() & other.keys()])


def plus(one: Vector, other: Vector, times: float = 1) -> Vector:
    return one | {term: one.get(term, 0) + times * weight for term, weight in other.items()}


def _stock_sentences(features: Sequence[Features]) -> set[int]:
    """As hashes of the feed and the sentence, since a month has too many sentences to hold."""
    different = {(article.feed, article.title, article.lead) for article in features}
    uses = Counter(hash((feed, line)) for feed, _, lead in different for line in set(lead.split("\n")) if line)
    return {sentence for sentence, count in uses.items() if count >= STOCK_HEADLINES}


def stems(text: str) -> list[str]:
    """The first letters of each word, or each pair of characters in a script without spaces."""
    text = text.lower()
    if text.isascii():
        return _STEM.findall(text)
    return _STEM.findall(_PAIRED_RUN.sub(" ", _ARABIC_ARTICLE.sub("", text))) + _PAIR.findall(text)


def _rarities(having: Counter[str], articles: int) -> dict[str, float]:
    """Each term's inverse document frequency, as a share of the highest that there can be."""

    def inverse_frequency(term: str, count: int) -> float:
        length = len(term) + bool(_VOWELLESS.match(term))
        usual_share = _LEAST_SHARE if _CONTENT_PAIR.match(term) else _SHARE_BY_LENGTH.get(length, _LEAST_SHARE)
        return log((articles + IMAGINARY_ARTICLES) / (count + IMAGINARY_ARTICLES * usual_share))

    highest = log((articles + IMAGINARY_ARTICLES) / (1 + IMAGINARY_ARTICLES * _LEAST_SHARE))
    power = (RARITY_POWER * articles + IMAGINARY_ARTICLES) / (articles + IMAGINARY_ARTICLES)
    return {term: (inverse_frequency(term, count) / highest) ** power for term, count in having.items()}
