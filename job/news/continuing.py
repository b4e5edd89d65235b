"""Whether an event goes on from a story of the previous digest."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from math import sqrt

from job.news.events import Event, News
from job.news.likeness import Features, Vector, Vocabulary, dot, plus

ARTICLES_A_STORY = 3
MOST_STORIES = 100
LEAST_LIKENESS = 0.35  # Between centres. Chosen on two real days, where a shared subject alone gave up to 0.31.
Stories = tuple[tuple[Features, ...], ...]


def to_keep(events: Sequence[Event]) -> Stories:
    """All that the next digest needs to know of these."""
    return tuple(map(_typical, sorted(events, key=lambda event: -event.outlets)[:MOST_STORIES]))


def judge(news: News, told: Stories) -> Callable[[Event], bool]:
    if not told:
        return lambda _: False
    today = [headline.features for headline in news.headlines]
    vocabulary = Vocabulary([*today, *(article for story in told for article in story)])
    centres = [_centre(story, vocabulary) for story in told]

    @cache
    def is_continuing(event: Event) -> bool:
        own = _centre(_typical(event), vocabulary)
        return any(dot(own, centre) >= LEAST_LIKENESS for centre in centres)

    return is_continuing


def _typical(event: Event) -> tuple[Features, ...]:
    by_fit = sorted(event.headlines, key=lambda headline: -headline.fit)
    return tuple(dict.fromkeys(headline.features for headline in by_fit))[:ARTICLES_A_STORY]


def _centre(articles: Iterable[Features], vocabulary: Vocabulary) -> Vector:
    """Of length 1, with the terms that a vector leaves out."""
    vectors = list(map(vocabulary.vector, articles))
    total = reduce(plus, vectors)
    square = len(vectors) + dot(total, total) - sum(dot(vector, vector) for vector in vectors)
    return {term: weight / sqrt(square) for term, weight in total.items()}
