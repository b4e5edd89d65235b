"""Keeps the few headlines that the summary shows, so that no pass holds its articles in memory."""

import re
from collections.abc import Iterable
from datetime import datetime

from job.models import Article
from job.outcomes import Headline

MOST_WATCHED = 20
MOST_NEWEST = 10
_UNSPACED_SCRIPTS_FROM = "\u0e00"  # Thai, Chinese, Japanese and the like put no space between words.


class Headlines:
    def __init__(self, watch: Iterable[str], started_at: datetime) -> None:
        self._patterns, self._started_at = {word: _whole_word(word) for word in watch}, started_at
        self.kept: list[Headline] = []
        self.articles = self.watched = 0

    def add(self, article: Article) -> None:
        said = "\n".join(filter(None, (article.title, article.summary, article.text))) if self._patterns else ""
        watched = tuple(word for word, pattern in self._patterns.items() if pattern.search(said))
        self.articles, self.watched = self.articles + 1, self.watched + bool(watched)
        published = min(article.published or self._started_at, article.fetched_at)
        new = Headline(article.title or article.url, article.url, article.source, published, watched)
        newest = sorted([*self.kept, new], key=lambda headline: headline.published, reverse=True)
        self.kept = [
            *[headline for headline in newest if headline.watched][:MOST_WATCHED],
            *[headline for headline in newest if not headline.watched][:MOST_NEWEST],
        ]


def _whole_word(word: str) -> re.Pattern[str]:
    phrase = r"\s+".join(map(re.escape, word.split()))
    return re.compile(phrase if max(word) >= _UNSPACED_SCRIPTS_FROM else rf"(?<!\w){phrase}(?!\w)", re.IGNORECASE)
