"""Articles as a reader sees them, in the summary and in a digest: by event, and marked with their topics."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import chain

from job.models import Article
from job.text import tokens


@dataclass(frozen=True, slots=True)
class Headline:
    article: Article
    """Without its text, and with its summary shortened."""
    outlet: str
    topics: Mapping[str, str | None]
    """The names of the topics that it matches, each with a sentence or the words that show why."""
    watched: tuple[str, ...]

    @property
    def title(self) -> str:
        return self.article.title or self.article.url


@dataclass(frozen=True)
class Event:
    """The articles of one event, earliest first."""

    headlines: Sequence[Headline]

    @cached_property
    def lead(self) -> Headline:
        """The one that stands for the event. It has a summary, and the headline that is most like the others."""
        titles = [set(tokens(headline.article.title or "")) for headline in self.headlines]
        usage = Counter(chain.from_iterable(titles))

        def merit(place: int) -> tuple[bool, bool, float]:
            title, summary = titles[place], self.headlines[place].article.summary
            return bool(title), bool(summary), sum(usage[word] for word in title) / max(len(title), 1)

        return self.headlines[max(range(len(titles)), key=merit)]

    @property
    def others(self) -> list[Headline]:
        return [headline for headline in self.headlines if headline is not self.lead]

    @property
    def by_title(self) -> list[list[Headline]]:
        """The articles that share each title, beginning with the lead."""
        titled: dict[str, list[Headline]] = {}
        for headline in (self.lead, *self.others):
            titled.setdefault(headline.title, []).append(headline)
        return list(titled.values())

    @property
    def outlets(self) -> int:
        return len({headline.outlet for headline in self.headlines})


@dataclass(frozen=True, kw_only=True)
class News:
    events: Sequence[Event] = ()
    topics: Mapping[str, int] = field(default_factory=dict)
    """Every topic in the user's order, with its number of articles."""
    matched: int = 0
    """The articles that match any topic."""
    watched: int = 0

    def most_covered(self, wanted: Callable[[Headline], object] = bool) -> list[Event]:
        """The events, with only their wanted articles."""
        events = (Event(kept) for event in self.events if (kept := list(filter(wanted, event.headlines))))
        return sorted(events, key=_rank, reverse=True)

    def on_topic(self, name: str) -> list[Event]:
        return self.most_covered(lambda headline: name in headline.topics)

    def on_watch(self) -> list[Event]:
        return self.most_covered(lambda headline: headline.watched)


def _rank(event: Event) -> tuple[int, bool, datetime]:
    has_title = any(headline.article.title for headline in event.headlines)
    return event.outlets, has_title, event.headlines[-1].article.time
