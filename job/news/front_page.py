"""Lays out a digest: under which heading each event stands, and which of its articles it shows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from job.news.events import Event, Headline, News, independent
from job.text import tokens

MOST_OTHERS = 5  # With `top`, so that an event from fifty papers does not fill a mail.
MOST_OTHERS_IN_BRIEF = 1
BYLINE_WORDS = 6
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

    @property
    def words(self) -> int:
        """About how many a reader gets through. In a script without spaces, each character counts."""
        lead = self.event.lead
        texts = (lead.article.summary or "", *(f"{one.outlet} {one.title}" for one in (lead, *self.others)))
        return len(tokens(" ".join(texts))) + BYLINE_WORDS * (1 + len(self.others))


class Section(NamedTuple):
    topic: str | None
    entries: Sequence[Entry]
    events: int
    """With those that there is no room for."""

    @property
    def left_out(self) -> int:
        return self.events - len(self.entries)


def sections(news: News, top: int | None, most_others: int = MOST_OTHERS) -> Iterator[Section]:
    """One for each topic, and one for the rest. An event stands once, whole, under the first topic that it is about.

    One that only mentions a topic takes any room that is left there, and otherwise competes with the rest.
    """
    rest, topics = news.most_covered(), news.topics
    homes = {event: next((topic for topic in topics if _share(event, topic) >= LEAST_SHARE), None) for event in rest}
    for topic in (*topics, None):
        events = [event for event in rest if homes[event] == topic]
        room = top and max(top - len(events), 0)
        events += [event for event in rest if homes[event] is None and _share(event, topic)][:room]
        taken = set(events)
        rest = [event for event in rest if event not in taken]
        yield Section(topic, [_entry(one, topic, most_others if top else None) for one in events[:top]], len(events))


def within(news: News, top: int | None, words: float) -> list[Section]:
    """As much as fits in this many words, and at least one event. The headings take turns."""
    is_too_long = not top and len(news.events) * BYLINE_WORDS > words  # Known without choosing a whole day's leads.
    if not is_too_long and _words(whole := list(sections(news, top))) <= words:
        return whole
    for turns in range(1, (top or len(news.events)) + 1):
        found = list(sections(news, turns, MOST_OTHERS_IN_BRIEF))
        if _words(found) > words or not any(section.left_out for section in found):
            break
    queue = [(turn, entry) for section in found for turn, entry in enumerate(section.entries)]
    entries = [entry for _, entry in sorted(queue, key=lambda item: (item[0], -item[1].event.outlets))]
    fitting = sum(total <= words for total in accumulate(entry.words for entry in entries))
    kept = {entry.event for entry in entries[: max(fitting, 1)]}
    return [one._replace(entries=[entry for entry in one.entries if entry.event in kept]) for one in found]


def _words(found: Sequence[Section]) -> int:
    return sum(entry.words for section in found for entry in section.entries)


def _share(event: Event, topic: str | None) -> float:
    return sum(topic in headline.topics for headline in event.headlines) / len(event.headlines)


def _entry(event: Event, topic: str | None, most_others: int | None) -> Entry:
    """Different outlets come first. An article that matches the topic is always among those that are shown."""
    witnesses = [headline for headline in event.best_first if topic in headline.topics][:1]
    first = [event.lead, *witnesses]
    varied = list(dict.fromkeys([*first, *independent([*first, *event.best_first])]))
    shown = varied[: most_others + 1] if most_others else list(dict.fromkeys([*varied, *event.best_first]))
    mentions = {one: words for one in witnesses if topic and (words := one.topics[topic])}
    return Entry(event, shown[1:], mentions)
