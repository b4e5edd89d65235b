"""Articles as a reader sees them, in the summary and in a digest: by event, and marked with their topics."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from job.models import Article
from job.news import leads
from job.news.likeness import Features


@dataclass(frozen=True, slots=True, eq=False)
class Headline:
    article: Article
    """Without its text, and with its headline and summary tidied."""
    features: Features
    outlet: str
    topics: Mapping[str, str | None]
    """The names of the topics that it matches, each with a sentence or the words that show why."""
    watched: tuple[str, ...]
    publisher: str = ""
    """The same for all of one publisher's feeds, whatever their names."""
    fit: float = 1
    """How like the centre of its event it is."""

    @property
    def title(self) -> str:
        return self.article.title or self.article.url


@dataclass(frozen=True, eq=False)
class Event:
    """The articles of one event, earliest first."""

    headlines: Sequence[Headline]

    @cached_property
    def best_first(self) -> list[Headline]:
        """By how well each stands for the event. Of equal copies, the earliest comes first."""
        claims = leads.claims([(headline.article, headline.fit) for headline in self.headlines])
        return sorted(self.headlines, key=dict(zip(self.headlines, claims, strict=True)).__getitem__, reverse=True)

    @property
    def lead(self) -> Headline:
        return self.best_first[0]

    @property
    def outlets(self) -> int:
        return len(independent(self.headlines))

    @property
    def by_title(self) -> list[list[Headline]]:
        """The articles that share each title, beginning with the lead."""
        titled: dict[str, list[Headline]] = {}
        for headline in self.best_first:
            titled.setdefault(headline.title, []).append(headline)
        return list(titled.values())


@dataclass(frozen=True, kw_only=True)
class News:
    events: Sequence[Event] = ()
    topics: Mapping[str, int] = field(default_factory=dict)
    """Every topic that is not muted, in the user's order, with its number of articles."""
    matched: int = 0
    """The new articles that match any of those."""
    watched: int = 0
    muted: int = 0
    retried: int = 0
    """The articles that are not new, but whose text is."""

    def most_covered(self, wanted: Callable[[Headline], object] = bool) -> list[Event]:
        """The events, with only their wanted articles."""
        events = (Event(kept) for event in self.events if (kept := list(filter(wanted, event.headlines))))
        return sorted(events, key=_rank, reverse=True)

    def on_topic(self, name: str) -> list[Event]:
        return self.most_covered(lambda headline: name in headline.topics)

    def on_watch(self) -> list[Event]:
        return self.most_covered(lambda headline: headline.watched)


def independent(headlines: Iterable[Headline]) -> list[Headline]:
    """The first of each publisher."""
    first: dict[str, Headline] = {}
    for headline in headlines:
        first.setdefault(headline.publisher, headline)
    return list(first.values())


def _rank(event: Event) -> tuple[int, bool, datetime]:
    has_title = any(headline.article.title for headline in event.headlines)
    return event.outlets, has_title, event.headlines[-1].article.time
