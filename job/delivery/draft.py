"""The digest that an address is owed: the articles that are new to it, cut to a length that it can take."""

import math
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from job import clock
from job.archive.arrivals import Arrivals
from job.archive.filter import Filter
from job.config.settings import Settings
from job.config.sources import source_names
from job.config.topics import digest_topics
from job.delivery.ledger import Progress
from job.errors import Notice, Warn
from job.news import continuing, front_page
from job.news.headlines import Headlines
from job.news.snippets import words_beyond_title
from job.report.digest import Digest, Form
from job.storage.places import Place
from job.text import hashed

FIVE_MINUTES_OF_WORDS = 1_200
USUAL_NAME = "default"


class Edition:
    """What kind of digest is asked for."""

    def __init__(self, settings: Settings, name: str, wanted: Filter, top: int | None, warn: Warn) -> None:
        self.name, self.wanted, self.top = name, wanted, top
        self.outlets, self.topics = source_names(settings, warn), digest_topics(settings, wanted.topics, warn)
        # Times count only as being there, since `--since 24h` is never the same twice.
        filters = (wanted.label, sorted(wanted.ids | wanted.addresses), bool(wanted.since), bool(wanted.until))
        self.filter_key = f" {hashed(ascii(filters), 6)}" if any(filters) else ""


class Message(NamedTuple):
    title: str
    body: str
    stories: continuing.Stories


class Draft:
    def __init__(self, place: Place, progress: Progress, edition: Edition, warn: Warn) -> None:
        def warn_of_damage(path: str, number: int) -> None:
            warn(Notice(f"{path}, line {number} is damaged", "It is left out of the digest."))

        wanted = replace(edition.wanted, since=edition.wanted.since or progress.first_since)
        arrivals = Arrivals(place, progress.cursor)
        headlines = Headlines(edition.outlets, edition.topics, reason=words_beyond_title)
        for article in arrivals.newly_matching(wanted, warn_of_damage):
            headlines.add(article)
        self._edition, self._news, self._cursor = edition, headlines.news(), arrivals.cursor
        self.progress, self.articles = progress, len(self._news.headlines)

    def served(self, day: date | None) -> Progress:
        """The progress once it has been sent, or has turned out to be empty."""
        after = replace(self.progress, day_served=day or self.progress.day_served)
        if not self.articles and not after.first_since and self._cursor == after.cursor:
            return after  # So that the ledger need not be pushed.
        return replace(after, cursor=self._cursor, served_at=clock.now(), first_since=None)

    def message(self, form: Form, most_chars: float = math.inf) -> Message:
        news, edition, wanted = self._news, self._edition, self._edition.wanted
        name = "" if edition.name == USUAL_NAME else edition.name
        words = math.inf if edition.top else FIVE_MINUTES_OF_WORDS
        is_continuing = continuing.judge(news, self.progress.last_stories)
        while True:
            sections = front_page.within(news, edition.top, words)
            digest = Digest(news, sections, wanted.label, wanted.by_published, clock.now(), name, is_continuing)
            entries, body = [entry for section in sections for entry in section.entries], digest.as_message(form)
            if len(body) <= most_chars or len(entries) <= 1:
                return Message(digest.title, body, continuing.to_keep([entry.event for entry in entries]))
            words = sum(entry.words for entry in entries) * min(most_chars / len(body), 0.9)
