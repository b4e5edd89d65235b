"""Which stored articles `export`, `send`, `prune` and `refetch` are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from typing import TYPE_CHECKING

from job import urls
from job.models import Article
from job.text import distinct_tags

if TYPE_CHECKING:  # Every command loads this module, and few of them search.
    from job.news.query import Query, Topic

MOST_DAYS_POSTDATED = 7  # A magazine may date an article for the day of its issue.


@dataclass(frozen=True, kw_only=True)
class Filter:
    since: datetime | None = None
    until: datetime | None = None
    by_published: bool = False
    """Whether `since` and `until` go by that date. An article without one then does not match."""
    ids: frozenset[str] = frozenset()
    addresses: frozenset[str] = frozenset()
    sources: frozenset[str] = frozenset()
    tags: frozenset[str] = frozenset()
    """Case-folded."""
    match: str | None = None
    queries: Sequence["Query"] = ()
    """All of them must match. Of each other kind, any one will do."""
    topics: Sequence["Topic"] = ()
    without_text: bool = False

    @property
    def label(self) -> str:
        """What is asked for, without the dates."""
        searches = [*(topic.name for topic in self.topics), *(query.typed for query in self.queries), self.match]
        return ", ".join(filter(None, [*searches, *sorted(self.tags), *sorted(self.sources)]))

    def may_match(self, day: date) -> bool:
        """Whether to open the files of this day. A run that began before midnight goes on fetching after it."""
        slack = MOST_DAYS_POSTDATED if self.by_published else 1
        too_early = self.since is not None and (self.since.date() - day).days > slack
        # An article may be fetched any time after it was published.
        return not too_early and (self.until is None or self.by_published or day <= self.until.date())

    def matches(self, article: Article) -> bool:
        return self._in_time(article.published if self.by_published else article.fetched_at) and self._fits(article)

    def lacks_only_a_date(self, article: Article) -> bool:
        """Whether it would match if it had been published when it was fetched."""
        return self.by_published and not article.published and self._in_time(article.fetched_at) and self._fits(article)

    def _fits(self, article: Article) -> bool:
        texts = (article.title, article.summary, article.text)
        return (
            (not self.ids or article.id in self.ids)
            and (not self.addresses or any(_is_at(article, address) for address in self.addresses))
            and (not self.sources or article.source in self.sources)
            and (not self.tags or not self.tags.isdisjoint(map(str.casefold, distinct_tags(article.tags))))
            and not (self.without_text and article.text)
            and (self.match is None or any(self.match.casefold() in text.casefold() for text in texts if text))
            and all(query.matches(article) for query in self.queries)
            and (not self.topics or any(topic.query.matches(article) for topic in self.topics))
        )

    def _in_time(self, moment: datetime | None) -> bool:
        return moment is not None and (self.since or moment) <= moment <= (self.until or moment)


def _is_at(article: Article, address: str) -> bool:
    """By the address that was listed, or the one that it led to. Stories that share a page differ in the fragment."""
    fragments = {url.partition("#")[2] for url in (address, article.url)}
    if len(fragments - {""}) > 1:
        return False
    page_id = urls.identity(article.url) if urls.absolute(article.url) else None
    return not _ids_of(address).isdisjoint((article.id, page_id))


@cache
def _ids_of(address: str) -> set[str]:
    return {urls.identity(url) for url in (urls.absolute(address), urls.clean(address)) if url}
