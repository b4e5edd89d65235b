"""The seen index: which stories are stored. Each record file has its own index file, so racing runs never conflict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from job import urls
from job.identity.by_page import hints
from job.models import Article, Revision
from job.receipts import Receipt
from job.state import Index
from job.storage import layout

KEEP_FOR = timedelta(days=14)  # After that, `SourceState.shown` prevents a repeat.


class SeenIndex:
    def __init__(self) -> None:
        self._receipts: dict[str, str] = {}
        self._revised: dict[str, int] = {}
        self._hinted_by: defaultdict[str, list[str]] = defaultdict(list)
        self.pruned: set[str] = set()

    def __contains__(self, story_id: object) -> bool:
        return story_id in self._receipts or story_id in self.pruned

    def receipt(self, story_id: str) -> Receipt | None:
        return Receipt.parse(self._receipts.get(story_id, ""))

    def candidates(self, ids: Iterable[str]) -> Iterator[tuple[str, Receipt]]:
        """The stored stories that have one of these ids, or hinted at it themselves."""
        for hint in sorted(ids):
            for story_id in (hint, *self._hinted_by.get(hint, ())):
                if receipt := self.receipt(story_id):
                    yield story_id, receipt

    def add(self, index: Index, *, revises: bool = False) -> None:
        """Add indexes oldest first. As in `export`, a story's latest revision counts, or else its first article."""
        for story_id, receipt in index.receipts.items():
            if not revises:
                self._receipts.setdefault(story_id, receipt)
            elif (time := index.revised.get(story_id, 0)) >= self._revised.get(story_id, 0):
                self._receipts[story_id], self._revised[story_id] = receipt, time
        for story_id, others in index.hints.items():
            for hint in others:
                self._hinted_by[hint].append(story_id)
        self.pruned.update(index.pruned)

    def add_ids(self, story_ids: Iterable[str]) -> None:
        self._receipts.update((story_id, "") for story_id in story_ids if story_id not in self._receipts)


def is_recent(path: str, now: datetime) -> bool:
    return layout.written_on(path) >= (now - KEEP_FOR).date()


def index_of(record: Article, receipt: Receipt, canonical: str | None = None) -> Index:
    """A text with a note may be a teaser or another story's, so no page is led to compare itself with it."""
    others = hints(record.url, canonical) - {record.id} if record.text and not record.note else None
    revised = {record.id: int(record.revised_at.timestamp())} if isinstance(record, Revision) else {}
    return Index(0, {record.id: str(receipt)}, {record.id: tuple(sorted(others))} if others else {}, revised)


def build_index(path: str, content: bytes) -> Index:
    index = Index(len(content), {})
    for line in layout.records_of(path, content):
        if urls.absolute(line.article.url):  # One without is damaged.
            index.update(index_of(line.article, Receipt.of(line.article)))
    return index
