"""Stores stories from a trusted listing without their pages, and has them fetched after all if a check fails."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from job import clock
from job.articles import standing, trust
from job.articles.memory import Memory
from job.models import Entry, Page, Reason, Source
from job.outcomes import SparingReport
from job.state import Revisit, Stored, Waiting

MOST_UNCHECKED = 100


class Sparing:
    def __init__(self, source: Source, memory: Memory) -> None:
        self._source, self._memory = source, memory
        memory.trust = trust.of(source, memory.trust)
        self._unchecked = {stored.id: stored for stored in trust.in_doubt(memory.trust)}
        self._was_earned = trust.is_earned(memory.trust)
        self._entries: dict[str, Entry] = {}
        self._check: Waiting | None = None
        self.report = SparingReport()

    def note_listed(self, entries: Iterable[Entry]) -> None:
        self._entries = {entry.id: entry for entry in entries if entry.id in self._unchecked}

    def choose(self, items: Sequence[Waiting]) -> list[Waiting]:
        spared, self._check = trust.spared(self._memory.trust, items, clock.now())
        return spared

    @property
    def holds(self) -> bool:
        """A check whose page is refused or paywalled proves nothing, and a feed often starts to cut just then."""
        return not self._check and not self.report.lost_trust

    def with_language(self, entry: Entry) -> Entry:
        """The language that all the checked pages had beats a feed's, as each page's would."""
        language = self._memory.trust and self._memory.trust.language
        return replace(entry, language=language or entry.language)

    def note_stored(self, stored: Stored) -> None:
        self.report = replace(self.report, stories=self.report.stories + 1)
        if known := self._memory.trust:
            self._memory.trust = replace(known, unchecked=(*known.unchecked, stored)[-MOST_UNCHECKED:])

    def compare(self, entry: Entry, page: Page) -> None:
        if not entry.text:
            return
        text = standing.strip(page.article.text or "", self._memory.lines)
        page = replace(page, article=replace(page.article, text=text))
        before = self._memory.trust
        self._memory.trust = trust.after_page(before, entry, page, self._source, clock.now())
        if self._check and self._check.id == entry.id and self._memory.trust is not before:
            self._check = None
        if self._was_earned and not trust.is_earned(self._memory.trust):
            self._recall()

    def _recall(self) -> None:
        """Nobody knows when the listing began to cut, so every story since the last pass's check is in doubt."""
        gone = [stored.fetched_at for stored in self._unchecked.values() if stored.id not in self._entries]
        since = min(gone).date() if gone else None
        self.report = replace(self.report, lost_trust=True, unmendable=len(gone), unmendable_since=since)
        for story_id, entry in self._entries.items():
            revisit = Revisit(entry, clock.now(), stored=self._unchecked[story_id], reason=Reason.REFETCH)
            self._memory.revisits.setdefault(story_id, revisit)
