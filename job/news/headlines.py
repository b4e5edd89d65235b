"""Takes articles as they come, and keeps what a summary or a digest shows of them. No text is held."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from job import urls
from job.models import Article
from job.news.events import Event, Headline, News
from job.news.grouping import group
from job.news.likeness import Features
from job.news.query import Topic
from job.news.terms import Term, Text
from job.text import shorten

SUMMARY_CHARS = 300  # Some feeds give the whole text as the summary.
ALWAYS_KEPT = 100  # Of each topic and watched word, however many articles came before them.


class Headlines:
    def __init__(
        self,
        names: Mapping[str, str],
        topics: Sequence[Topic],
        watch: Sequence[Term] = (),
        *,
        most: float = math.inf,
        reason: Callable[[Article, Sequence[Term]], str | None],
    ) -> None:
        """`names` has the outlets by source id. Articles past `most` are counted, but few are kept."""
        self._names, self._topics, self._watch = names, topics, watch
        self._most, self._reason = most, reason
        self._features: list[Features] = []
        self._by_topic, self._by_word = Counter({topic.name: 0 for topic in topics}), Counter[str]()
        self._matched = self._watched = 0
        self.kept: list[Headline] = []
        self.articles = 0

    def add(self, article: Article) -> None:
        text = Text.of(article) if self._topics or self._watch else Text("")
        found = {topic.name: terms for topic in self._topics if (terms := topic.query.find(text))}
        watched = tuple(term.typed for term in self._watch if term.find(text))
        self.articles, self._matched = self.articles + 1, self._matched + bool(found)
        self._watched += bool(watched)
        self._by_topic.update(found.keys())
        self._by_word.update(watched)
        counts = [*(self._by_topic[name] for name in found), *(self._by_word[word] for word in watched)]
        if self.articles <= self._most or any(count <= ALWAYS_KEPT for count in counts):
            summary = article.summary if article.summary != article.title else None  # A short post is both.
            shown = replace(article, text=None, summary=summary and shorten(summary, SUMMARY_CHARS))
            reasons = {name: self._reason(article, terms) for name, terms in found.items()}
            self.kept.append(Headline(shown, self._outlet(article), reasons, watched))
            self._features.append(Features.of(article))

    def news(self) -> News:
        events = [Event([self.kept[place] for place in places]) for places in group(self._features)]
        return News(events=events, topics=dict(self._by_topic), matched=self._matched, watched=self._watched)

    def _outlet(self, article: Article) -> str:
        """The one that it names, its source's name, or else its site. An id made from an address reads badly."""
        if name := article.outlet or self._names.get(article.source):
            return name
        url = urls.absolute(article.url)
        return urls.host(url) if url else article.source
