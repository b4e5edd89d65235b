"""The seen index: which stories are stored. Each record file has its own index file, so racing runs never conflict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from job.articles import identity
from job.articles.marks import Mark
from job.state import Index
from job.storage import layout

KEEP_FOR = timedelta(days=14)  # After that, `SourceState.shown` prevents a repeat.


class SeenIndex:
    def __init__(self) -> None:
        self._marks: dict[str, str] = {}
        self._hinted_by: defaultdict[str, list[str]] = defaultdict(list)

    def __contains__(self, story_id: object) -> bool:
        return story_id in self._marks

    def mark(self, story_id: str) -> Mark | None:
        return Mark.parse(self._marks.get(story_id))

    def title(self, story_id: str) -> str | None:
        """The digest of its title, with which a mark of any format begins."""
        return self._marks.get(story_id, "")[:6] or None

    def candidates(self, hints: Iterable[str]) -> Iterator[tuple[str, Mark]]:
        """The stored stories that have one of these ids, or hinted at it themselves."""
        for hint in sorted(hints):
            for story_id in (hint, *self._hinted_by.get(hint, ())):
                if mark := self.mark(story_id):
                    yield story_id, mark

    def add(self, index: Index, *, revises: bool = False) -> None:
        """Add indexes oldest first. As in `export`, a story's first article counts until a revision replaces it."""
        self._marks.update(pair for pair in index.ids.items() if revises or pair[0] not in self._marks)
        for story_id, hints in index.hints.items():
            for hint in hints:
                self._hinted_by[hint].append(story_id)

    def add_unmarked(self, story_ids: Iterable[str]) -> None:
        self._marks.update((story_id, "") for story_id in story_ids if story_id not in self._marks)


def is_recent(path: str, now: datetime) -> bool:
    return layout.written_on(path) >= (now - KEEP_FOR).date()


def index_of(story_id: str, mark: Mark, hints: Iterable[str] = ()) -> Index:
    others = tuple(sorted(set(hints) - {story_id}))
    return Index(0, {story_id: str(mark)}, {story_id: others} if others and mark.text else {})


def build_index(path: str, content: bytes) -> Index:
    index = Index(len(content), {})
    for _, record in layout.lines_of(path, content):
        with suppress(IndexError):  # A record without a URL is damaged, and is skipped.
            if record:
                index.update(index_of(record.id, Mark.of(record), identity.hints(record.url)))
    return index
