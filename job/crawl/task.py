"""One source's part of a pass: read its listing, put what is new on its waiting list, then fetch and store that."""

import asyncio
import logging
from dataclasses import replace

from job import clock, urls
from job.crawl.backlog import give_up_overdue
from job.crawl.shared import Shared
from job.errors import Cause, SourceError
from job.listings.discovery import find_listing
from job.listings.reader import ListingReader, ListingResult
from job.models import Article, Document, Page, Source
from job.outcomes import Health, ListingReport, Outcome, Tally
from job.rules import identity, queue
from job.rules.intake import Intake, take_in
from job.state import SourceState, Waiting
from job.web.client import SourceSession
from job.web.transport import PAGE

# A source is assumed to be a busy one until its listing is read, so that listings are read early.
ASSUMED_REQUESTS = 20
log = logging.getLogger(__name__)


class SourceTask:
    """The only owner of a source's state. It is consistent at every await, so the task can be cancelled at any."""

    def __init__(self, source: Source, state: SourceState, shared: Shared) -> None:
        self.source, self._shared, self._writer = source, shared, shared.writer
        self._state = self._saved = state
        self._session = SourceSession(shared.client, source)
        self._listing, self._tally = ListingReport(), Tally()
        self._error: SourceError | None = None
        self._partial_error: SourceError | None = None

    async def run(self) -> None:
        try:
            try:
                await self.read_listing()
            except SourceError as error:
                self.fail(error)  # What waits from earlier passes can still be fetched.
            await self.fetch_waiting()
        finally:
            self._session.expect({})
        self._settle()

    def fail(self, error: SourceError) -> None:
        self._error = error.with_traceback(None)  # A traceback would keep the whole listing in memory.

    async def read_listing(self) -> tuple[ListingResult, Intake]:
        now, cache = clock.now(), self._state.cache
        self._session.goes_first = self._state.missed_since is not None
        self._session.expect({urls.host(cache.url or self.source.url): ASSUMED_REQUESTS})
        result = await find_listing(ListingReader(self.source, self._session, self._shared.parsers, now), cache)
        intake = take_in(self._state, result.listing, result.cache, self.source, now)
        for entry, verdict in intake.verdicts:
            log.debug("%s: %s %s", self.source.id, entry.url, verdict.value)
        self._state, self._partial_error = intake.state, result.partial_error
        self._listing = ListingReport(True, len(intake.kept), result.cache.moved_to, intake.rolled_over)
        self._save()  # From here on, a kill cannot make us forget what was listed.
        return result, intake

    async def fetch_waiting(self) -> None:
        waiting = queue.still_waiting(self._state.waiting, ())
        items = [item for item in waiting if self._is_free(item)][: self.source.max_articles]
        self._session.expect(urls.count_hosts(item.entry.url for item in items if self.source.full_text))
        parsing = asyncio.Lock()  # A source whose pages are slow to parse then holds up one process, not all.
        async with asyncio.TaskGroup() as group:
            for item in filter(self._is_free, items):
                self._shared.claimed.add(item.entry.id)
                if not self.source.full_text:
                    self._store_as_listed(item)
                    continue
                await self._shared.parsers.room()
                try:
                    document = await self._session.get(item.entry.url, PAGE, retry=not item.tries)
                except SourceError as error:
                    self._page_failed(item, error)
                    if error.cause is Cause.OUT_OF_TIME:
                        break
                else:
                    group.create_task(self._read_page(item, document, parsing))

    def outcome(self, health: Health) -> Outcome:
        return Outcome(
            source=self.source,
            listing=self._listing,
            error=self._error,
            partial_error=self._partial_error,
            tally=self._tally,
            waiting=sum(item.entry.id not in self._writer.seen for item in self._state.waiting),
            loads=dict(self._session.loads),
            rhythm=self._state.rhythm,
            health=health,
        )

    def finish(self, health: Health) -> None:
        """Save the state for the next pass. This is also called if `run` was cancelled or never began."""
        self._state = replace(self._state, streak=health.streak, missed_since=health.missed_since)
        self._settle()
        for item in self._state.waiting:
            reason = item.error or "the pass reached max_articles, a time limit, or another source's claim first"
            log.debug("%s: %s is left waiting: %s", self.source.id, item.entry.url, reason)

    def _is_free(self, item: Waiting) -> bool:
        if taken := item.entry.id in self._writer.seen or item.entry.id in self._shared.claimed:
            log.debug("%s: %s is skipped: it is stored, or another source has it", self.source.id, item.entry.url)
        return not taken

    async def _read_page(self, item: Waiting, document: Document, parsing: asyncio.Lock) -> None:
        if document.maybe_cut and not item.maybe_cut:  # If it happens twice, it is how the site writes its pages.
            self._page_failed(item, SourceError(Cause.BROKEN, "the reply may have been cut off"), maybe_cut=True)
            return
        try:
            with self._shared.parsers.holding(document):
                async with parsing:
                    page = await self._shared.parsers.page(document, item.entry, self.source, clock.now())
        except SourceError as error:
            self._page_failed(item, error)
        else:
            self._store(item, page)

    def _page_failed(self, item: Waiting, error: SourceError, *, maybe_cut: bool = False) -> None:
        if not error.cause.transient:
            self._store_as_listed(item, error.message)
            return
        self._partial_error = error.with_traceback(None)
        again = replace(item, tries=item.tries + 1, error=error.message, maybe_cut=maybe_cut)
        self._state = replace(self._state, waiting=tuple(again if w is item else w for w in self._state.waiting))

    def _store_as_listed(self, item: Waiting, note: str | None = None) -> None:
        self._store(item, Page(Article.of(item.entry, self.source.id, clock.now(), note)))

    def _store(self, item: Waiting, page: Page) -> None:
        if record := identity.resolve(page, item.entry, self._writer.seen.mark):
            self._writer.add_article(record, identity.marks_of(record, item.entry.id))
            self._tally = self._tally.plus(record)
            self._shared.on_article(record)
        else:
            self._writer.mark_seen({item.entry.id: identity.mark_of(page.article)})
            log.debug("%s: %s is merged: it is a stored story at another address", self.source.id, item.entry.url)

    def _settle(self) -> None:
        self._state, given_up = give_up_overdue(self.source.id, self._state, self._writer, self._shared.deadline)
        self._tally = replace(self._tally, given_up=self._tally.given_up + given_up)
        self._save()

    def _save(self) -> None:
        if self._state != self._saved:
            self._state = replace(self._state, changed_at=clock.now())
            self._writer.save_source(self.source.id, self._state)
            self._saved = self._state
