"""The digest that an address is owed: the articles that are new to it, cut to a length that it can take."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from job import clock
from job.archive.arrivals import Arrivals
from job.archive.cursor import Cursor
from job.archive.filter import Filter
from job.delivery.ledger import Progress
from job.errors import Notice, Warn
from job.news import continuing, front_page
from job.news.events import News
from job.news.headlines import Headlines
from job.news.likeness import Features
from job.news.query import Topic
from job.news.snippets import words_beyond_title
from job.report.digest import Digest, Form
from job.storage.places import Place

FIVE_MINUTES_OF_WORDS = 1_200
USUAL_NAME = "default"


@dataclass(frozen=True, kw_only=True)
class Request:
    name: str = USUAL_NAME
    wanted: Filter = field(default_factory=Filter)
    top: int | None = None
    outlets: Mapping[str, str]
    """By source id."""
    topics: Sequence[Topic]


class Message(NamedTuple):
    title: str
    body: str
    told: tuple[tuple[Features, ...], ...]


@dataclass(frozen=True)
class Draft:
    request: Request
    progress: Progress
    news: News
    cursor: Cursor

    @property
    def articles(self) -> int:
        return sum(len(event.headlines) for event in self.news.events)

    def progress_after(self, day: date | None) -> Progress:
        """Once it has been sent, or has turned out to be empty."""
        before = self.progress
        sent_at = clock.now() if self.articles or before.since else before.sent_at
        return replace(before, cursor=self.cursor, sent_at=sent_at, since=None, day=day or before.day)

    def message(self, form: Form, most_chars: float = math.inf) -> Message:
        request, wanted = self.request, self.request.wanted
        name = "" if request.name == USUAL_NAME else request.name
        is_continuing = continuing.judge(self.news, self.progress.told)
        words = math.inf if request.top else FIVE_MINUTES_OF_WORDS
        while True:
            sections = front_page.within(self.news, request.top, words)
            digest = Digest(self.news, sections, wanted.label, wanted.by_published, clock.now(), name, is_continuing)
            entries, body = [entry for section in sections for entry in section.entries], digest.as_message(form)
            if len(body) <= most_chars or len(entries) <= 1:
                return Message(digest.title, body, continuing.to_keep([entry.event for entry in entries]))
            words = sum(entry.words for entry in entries) * min(most_chars / len(body), 0.9)


def draft(place: Place, progress: Progress, request: Request, warn: Warn) -> Draft:
    def warn_of_damage(path: str, number: int) -> None:
        warn(Notice(f"{path}, line {number} is damaged", "It is left out of the digest."))

    wanted = replace(request.wanted, since=request.wanted.since or progress.since)
    arrivals = Arrivals(place, progress.cursor)
    headlines = Headlines(request.outlets, request.topics, reason=words_beyond_title)
    for arrival in arrivals.read(wanted, warn_of_damage):
        if arrival.is_new and wanted.matches(arrival.latest):
            headlines.add(arrival.latest)
    return Draft(request, progress, headlines.news(), arrivals.cursor)
