"""Lays out a digest: under which heading each event stands, and which of its articles it shows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from job.news.events import Event, Headline, News, independent

MOST_OTHERS = 5  # With `top`, so that an event from fifty papers does not fill a mail.
# An event is about a topic if this share of its articles match. In forty whole texts, almost any name comes up once.
LEAST_SHARE = 1 / 5


class Entry(NamedTuple):
    event: Event
    others: Sequence[Headline]
    """Those to show below the lead."""
    mentions: Mapping[Headline, str]
    """The words that put it under its topic, by the article that has them, unless they are in its headline."""

    @property
    def left_out(self) -> int:
        return len(self.event.headlines) - len(self.others) - 1


class Section(NamedTuple):
    topic: str | None
    entries: Sequence[Entry]
    left_out: int
    """Events that `top` leaves no room for."""


def sections(news: News, top: int | None) -> Iterator[Section]:
    """One for each topic, and one for the rest. An event stands once, whole, under the first topic that it is about.

    One that only mentions a topic takes any room that is left there, and otherwise competes with the rest.
    """
    ranked = news.most_covered()
    homes = [next((topic for topic in news.topics if _share(event, topic) >= LEAST_SHARE), None) for event in ranked]
    rest = [event for event, home in zip(ranked, homes, strict=True) if home is None]
    for topic in news.topics:
        events = [event for event, home in zip(ranked, homes, strict=True) if home == topic]
        mentions = [event for event in rest if _share(event, topic)][: top and max(top - len(events), 0)]
        taken = set(mentions)
        rest = [event for event in rest if event not in taken]
        yield _section(topic, events + mentions, top)
    yield _section(None, rest, top)


def _share(event: Event, topic: str) -> float:
    return sum(topic in headline.topics for headline in event.headlines) / len(event.headlines)


def _section(topic: str | None, events: Sequence[Event], top: int | None) -> Section:
    entries = [_entry(event, topic, top) for event in events[:top]]
    return Section(topic, entries, len(events) - len(entries))


def _entry(event: Event, topic: str | None, top: int | None) -> Entry:
    """Different outlets come first. An article that matches the topic is always among those that are shown."""
    witnesses = [headline for headline in event.best_first if topic in headline.topics][:1]
    first = [event.lead, *witnesses]
    varied = list(dict.fromkeys([*first, *independent([*first, *event.best_first])]))
    shown = varied[: MOST_OTHERS + 1] if top else list(dict.fromkeys([*varied, *event.best_first]))
    mentions = {one: words for one in witnesses if topic and (words := one.topics[topic])}
    return Entry(event, shown[1:], mentions)
