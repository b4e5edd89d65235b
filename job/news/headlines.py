"""Takes articles as they come, and keeps what a summary or a digest shows of them. No text is held."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from job import urls
from job.models import Article, Revision
from job.news import publishers
from job.news.events import Event, Headline, News
from job.news.grouping import group
from job.news.likeness import Features
from job.news.query import Query, Topic
from job.news.terms import Term, Text
from job.news.tidying import SUMMARY_CHARS, tidy
from job.text import opening

HELD_CHARS = 2 * SUMMARY_CHARS  # Some feeds give the whole text as the summary.
ALWAYS_KEPT = 100  # Of each topic and watched word, however many articles came before them.


class Headlines:
    def __init__(
        self,
        names: Mapping[str, str],
        topics: Sequence[Topic],
        watch: Sequence[Term] = (),
        *,
        most: float = math.inf,
        reason: Callable[[Article, Query], str | None],
    ) -> None:
        """`names` has the outlets by source id. Articles past `most` are counted, but few are kept."""
        self._names, self._watch, self._most, self._reason = names, watch, most, reason
        self._topics = [topic for topic in topics if not topic.mute]
        self._mutes = [topic.query for topic in topics if topic.mute]
        self._kept: list[Headline] = []
        self._counts = News(topics={topic.name: 0 for topic in self._topics})
        self._by_word = Counter[str]()
        self.new_articles = 0

    def add(self, article: Article) -> None:
        is_new, counts = not isinstance(article, Revision), self._counts
        self.new_articles += is_new
        if any(query.matches(article) for query in self._mutes):
            counts.muted += 1
            return
        found = {topic.name: topic.query for topic in self._topics if topic.query.matches(article)}
        watched = tuple(term.typed for term in self._watch if term.find(Text.of(article)))
        counts.matched += bool(found and is_new)
        counts.retried += not is_new
        counts.watched += bool(watched)
        counts.topics |= {name: counts.topics[name] + 1 for name in found}
        self._by_word.update(watched)
        so_far = [*(counts.topics[name] for name in found), *(self._by_word[word] for word in watched)]
        if len(self._kept) < self._most or any(number <= ALWAYS_KEPT for number in so_far):
            held = replace(article, text=None, summary=article.summary and opening(article.summary, HELD_CHARS))
            reasons = {name: self._reason(article, query) for name, query in found.items()}
            self._kept.append(Headline(held, Features.of(article), self._outlet(article), reasons, watched))

    def tidied(self) -> list[Headline]:
        by_feed = defaultdict[tuple[str, str], list[Headline]](list)
        for headline in self._kept:
            by_feed[headline.article.source, headline.outlet].append(headline)
        shown: dict[Headline, Article] = {}
        for (_, outlet), same in by_feed.items():
            shown.update(zip(same, tidy([headline.article for headline in same], outlet), strict=True))
        return [replace(headline, article=shown[headline]) for headline in self._kept]

    def news(self) -> News:
        groups, shown = list(group([headline.features for headline in self._kept])), self.tidied()
        behind = publishers.joined([(headline.article, headline.outlet) for headline in shown])
        events = [Event([replace(shown[n], publisher=behind[n], fit=fits[n]) for n in fits]) for fits in groups]
        return replace(self._counts, events=events)

    def _outlet(self, article: Article) -> str:
        """The one that it names, its source's name, or else its site. An id made from an address reads badly."""
        if name := article.outlet or self._names.get(article.source):
            return name
        url = urls.absolute(article.url)
        return urls.host(url) if url else article.source
