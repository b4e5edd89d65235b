"""The digest that an address is owed: the articles that are new to it, cut to a length that it can take."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from job import clock
from job.archive.arrivals import Arrivals
from job.archive.cursor import Cursor
from job.archive.filter import Filter
from job.delivery.ledger import Progress
from job.errors import Notice, Warn
from job.news import continuing, front_page
from job.news.events import Event, News
from job.news.headlines import Headlines
from job.news.likeness import Features
from job.news.query import Topic
from job.news.snippets import words_beyond_title
from job.report.digest import Digest, Form
from job.storage.places import Place
from job.text import hashed

FIVE_MINUTES_OF_WORDS = 1_200
USUAL_NAME = "default"


@dataclass(frozen=True, kw_only=True)
class Edition:
    """What kind of digest is asked for."""

    name: str
    wanted: Filter
    top: int | None
    outlets: Mapping[str, str]
    """By source id."""
    topics: Sequence[Topic]

    @property
    def filter_key(self) -> str:
        """Empty without a filter. Times count only as being there, since `--since 24h` is never the same twice."""
        wanted = self.wanted
        parts = (wanted.label, sorted(wanted.ids | wanted.addresses), bool(wanted.since), bool(wanted.until))
        return f" {hashed(ascii(parts), 6)}" if any(parts) else ""


class Message(NamedTuple):
    title: str
    body: str
    stories: tuple[tuple[Features, ...], ...]


@dataclass(frozen=True)
class Draft:
    edition: Edition
    progress: Progress
    news: News
    cursor: Cursor

    @property
    def articles(self) -> int:
        return sum(len(event.headlines) for event in self.news.events)

    def served(self, day: date | None) -> Progress:
        """The progress once it has been sent, or has turned out to be empty."""
        before = self.progress
        if not self.articles and not before.first_since and self.cursor == before.cursor:
            return replace(before, day_served=day or before.day_served)  # So that the ledger need not be pushed.
        return replace(
            before, cursor=self.cursor, served_at=clock.now(), first_since=None, day_served=day or before.day_served
        )

    def message(self, form: Form, most_chars: float = math.inf) -> Message:
        edition, wanted = self.edition, self.edition.wanted
        name = "" if edition.name == USUAL_NAME else edition.name
        words = math.inf if edition.top else FIVE_MINUTES_OF_WORDS
        while True:
            sections = front_page.within(self.news, edition.top, words)
            digest = Digest(
                self.news, sections, wanted.label, wanted.by_published, clock.now(), name, self._is_continuing
            )
            entries, body = [entry for section in sections for entry in section.entries], digest.as_message(form)
            if len(body) <= most_chars or len(entries) <= 1:
                return Message(digest.title, body, continuing.to_keep([entry.event for entry in entries]))
            words = sum(entry.words for entry in entries) * min(most_chars / len(body), 0.9)

    @cached_property
    def _is_continuing(self) -> Callable[[Event], bool]:
        return continuing.judge(self.news, self.progress.last_stories)


def draft(place: Place, progress: Progress, edition: Edition, warn: Warn) -> Draft:
    def warn_of_damage(path: str, number: int) -> None:
        warn(Notice(f"{path}, line {number} is damaged", "It is left out of the digest."))

    wanted = replace(edition.wanted, since=edition.wanted.since or progress.first_since)
    arrivals = Arrivals(place, progress.cursor)
    headlines = Headlines(edition.outlets, edition.topics, reason=words_beyond_title)
    for article in arrivals.newly_matching(wanted, warn_of_damage):
        headlines.add(article)
    return Draft(edition, progress, headlines.news(), arrivals.cursor)
