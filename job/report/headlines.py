"""Keeps the few headlines that the summary shows, so that no pass holds its articles in memory."""

import re
from collections.abc import Iterable

from job.models import Article
from job.outcomes import Headline, Run

MOST_WATCHED = 20
MOST_NEWEST = 10
_UNSPACED_SCRIPTS_FROM = "\u0e00"  # Thai, Chinese, Japanese and the like put no space between words.


class Headlines:
    def __init__(self, run: Run, watch: Iterable[str]) -> None:
        self._run, self._patterns = run, {word: _whole_word(word) for word in watch}

    def add(self, article: Article) -> None:
        said = "\n".join(filter(None, (article.title, article.summary, article.text))) if self._patterns else ""
        watched = tuple(word for word, pattern in self._patterns.items() if pattern.search(said))
        self._run.watched += bool(watched)
        published = min(article.published or self._run.started_at, article.fetched_at)
        new = Headline(article.title or article.url, article.url, article.source, published, watched)
        newest = sorted([*self._run.headlines, new], key=lambda headline: headline.published, reverse=True)
        self._run.headlines = [
            *[headline for headline in newest if headline.watched][:MOST_WATCHED],
            *[headline for headline in newest if not headline.watched][:MOST_NEWEST],
        ]


def _whole_word(word: str) -> re.Pattern[str]:
    phrase = r"\s+".join(map(re.escape, word.split()))
    return re.compile(phrase if max(word) >= _UNSPACED_SCRIPTS_FROM else rf"(?<!\w){phrase}(?!\w)", re.IGNORECASE)
