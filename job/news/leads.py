"""Which article stands for an event: a recent report that says what the others say, with a summary worth reading."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from itertools import chain
from statistics import median_high, mode

from job import urls
from job.models import Article
from job.news.likeness import stems
from job.news.sentences import is_whole
from job.news.tidying import TELLING_CHARS

HALF_LIFE = timedelta(hours=6)  # An event moves on, and a death toll or a "to vote" goes out of date.
# An article's claim to lead is multiplied by each of these that applies.
NO_SUMMARY, POOR_SUMMARY, OPINION_OR_LIVE, OTHER_LANGUAGE = 0.4, 0.7, 0.4, 0.4
HEADLINE_WORDS = 5  # A headline with fewer says little, however typical they are.
# Opinion, live blogs and the like are known by a part of the address, by a label on the headline, or because it asks.
_GENRES = (
    "live|live[- ]?(?:blog|news|ticker|updates?)|as it happened|opinions?|comment(?:ary)?|editorials?|columns?|"
    "analysis|letters|reviews?|videos?|watch|podcasts?|briefing|newsletters?|"
    "meinung|kommentar|(?:en[- ])?directo?|tribune|opini(?:ón|ão|ao|oni|e)|мнение|онлайн|رأي|مباشر|社説|社论|社論|사설"
)
_GENRE_IN_PATH = re.compile(rf"/(?:{_GENRES})/", re.I)
_GENRE_IN_TITLE = re.compile(rf"\b(?:{_GENRES})(?:[:：\]】]| [-–—|+])|[-–—|:] (?:{_GENRES})$|[?？؟]$", re.I)


def claims(articles: Sequence[tuple[Article, float]]) -> list[float]:
    """Takes an event's articles, each with its cosine to the event's centre."""
    titles = [frozenset(stems(article.title or "")) for article, _ in articles]
    usage, newest = Counter(chain.from_iterable(titles)), max(article.time for article, _ in articles)
    language = mode([article.language for article, _ in articles if article.language] or [None])
    usual_fit = median_high(fit for _, fit in articles)

    def claim(article: Article, fit: float, title: frozenset[str]) -> float:
        central = round(fit / usual_fit, 6) ** 2 if fit < usual_fit else 1  # Rounded, so that copies are equal.
        typical = sum(usage[stem] for stem in title) / max(len(title), HEADLINE_WORDS)
        familiar = 1 if article.language in (language, None) else OTHER_LANGUAGE
        fresh: float = 0.5 ** ((newest - article.time) / HALF_LIFE)
        return central * typical * fresh * familiar * _for_summary(article) * _for_genre(article)

    return [claim(*article, title) for article, title in zip(articles, titles, strict=True)]


def _for_summary(article: Article) -> float:
    if not (summary := article.summary):
        return NO_SUMMARY
    return 1 if len(summary) >= TELLING_CHARS and is_whole(summary) else POOR_SUMMARY


def _for_genre(article: Article) -> float:
    is_marked = _GENRE_IN_PATH.search(urls.after_origin(article.url)) or _GENRE_IN_TITLE.search(article.title or "")
    return OPINION_OR_LIVE if is_marked else 1
