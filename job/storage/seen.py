"""The seen index: which stories are stored. Each article file has its own index file, so racing runs never conflict."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from job.rules import identity
from job.state import Index
from job.storage import layout

# A story may be a week old when it is listed, and then wait a week. Later, `SourceState.shown` prevents a repeat.
KEEP_FOR = timedelta(days=14)


class SeenIndex:
    def __init__(self) -> None:
        self._marks: dict[str, str] = {}

    def __contains__(self, story_id: object) -> bool:
        return story_id in self._marks

    def mark(self, story_id: str) -> str | None:
        """What `rules.identity` needs to compare a page with this stored story."""
        return self._marks.get(story_id)

    def add(self, marks: Mapping[str, str]) -> None:
        self._marks.update(marks)


def is_recent(path: str, now: datetime) -> bool:
    return layout.day_of(path) >= (now - KEEP_FOR).date()


def build_index(path: str, content: bytes) -> Index:
    marks: dict[str, str] = {}
    for line in layout.lines_of(path, content):
        with suppress(IndexError):  # A record without a URL is damaged, and is skipped.
            marks |= identity.marks_of(line.article) if line.article else {}
    return Index(len(content), marks)
