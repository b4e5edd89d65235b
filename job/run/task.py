"""One source's part of a pass: read its listing, put what is new on its waiting list, then fetch and store that."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from job import clock, urls
from job.articles import addresses, queue, revisits
from job.articles.intake import Intake, take_in
from job.articles.memory import Memory
from job.articles.pages import PageFetcher
from job.articles.recorder import Recorder
from job.articles.shared import Shared
from job.errors import Cause, FatalError, SourceError
from job.listings import walk
from job.listings.discovery import find_listing
from job.listings.reader import ListingReader, ListingResult
from job.models import Source
from job.outcomes import Health, ListingReport, Outcome
from job.state import Revisit, SourceState, Waiting
from job.web.client import SourceSession

# A source is assumed to be a busy one until its listing is read, so that listings are read early.
ASSUMED_REQUESTS = 20
log = logging.getLogger(__name__)


class SourceTask:
    """Its state is consistent at every await, so the task can be cancelled at any."""

    def __init__(self, source: Source, state: SourceState, shared: Shared) -> None:
        self.source, self._shared, self._seen = source, shared, shared.writer.seen
        self._session = SourceSession(shared.client, source)
        self._memory = Memory(source.id, state, shared.writer)
        self._recorder = Recorder(source, self._memory, shared)
        self._pages = PageFetcher(source, self._session, self._memory, self._recorder, shared)
        self._listing, self._listing_lock, self._listed = ListingReport(), asyncio.Lock(), False
        self._error: SourceError | None = None
        self._partial_error: SourceError | None = None
        self._refetches: list[Revisit] | None = None
        for story_id in self._memory.revisits.keys() & self._memory.waiting.keys():
            if story_id not in self._seen:  # A run was killed after it planned the retry, before it wrote the article.
                del self._memory.revisits[story_id]

    def refetch(self, wanted: Sequence[Revisit]) -> None:
        """Make this task fetch these stored stories again, and read no listing."""
        self._memory.state = revisits.with_refetches(self._memory.state, wanted)
        self._refetches = [self._memory.revisits[revisit.id] for revisit in reversed(wanted)]
        self._listing, self._listed = ListingReport(read=True), True

    async def run(self) -> None:
        self._session.credentials.require()  # Without its key, a waiting story would be stored with no text.
        try:
            await self.list_stories()  # If it fails, what waits from earlier passes can still be fetched.
            self._memory.save()  # From here on, a kill cannot make us forget what there is to do.
            await self.fetch_pages()
        finally:
            self._session.expect({})
        self._recorder.titles = None  # A long listing must not stay in memory.

    async def list_stories(self) -> None:
        """Another source's task may call this first, to learn who owns a story."""
        async with self._listing_lock:
            if not self._listed:
                self._listed = True
                try:
                    await self.read_listing()
                except Exception as error:
                    self.fail(error)
                self._session.expect({})

    def waits_for(self, story_id: str) -> bool:
        return story_id in self._memory.waiting

    def fail(self, error: BaseException) -> None:
        """A failed write ends the pass. Any other error, even a bug, costs only this source."""
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, FatalError):
            raise error
        if not isinstance(error, SourceError):
            log.error("%s met a bug in newspool", self.source.id, exc_info=error)
            error = SourceError(Cause.BUG, f"a bug in newspool: {error!r:.200}")
        self._error = SourceError(error.cause, error.message)  # Its traceback would keep the listing in memory.

    async def read_listing(self) -> tuple[ListingResult, Intake]:
        now, state = clock.now(), self._memory.state
        self._session.goes_first = state.missed_since is not None
        self._session.expect({urls.host(state.cache.url or self.source.url): ASSUMED_REQUESTS})
        reader = ListingReader(self.source, self._session, self._shared.parsers, now)
        result = await find_listing(reader, state, self._shared.deadline)
        if result.listing:
            listing, state = addresses.identify(result.listing, state, self._seen)
            result, state = replace(result, listing=listing), replace(state, unread=result.unread)
        intake = take_in(state, result.listing, result.cache, self.source, now)
        for entry, verdict in intake.verdicts:
            log.debug("%s: %s %s", self.source.id, entry.url, verdict.value)
        state = revisits.with_edits(intake.state, intake.kept, self.source, now) if result.listing else intake.state
        self._memory.state = state
        self._recorder.titles = {entry.id: entry.title for entry in intake.kept if entry.id in self._memory.shown}
        self._recorder.sparing.note_listed(intake.kept)
        self._partial_error = result.partial_error
        self._listing = ListingReport(
            read=True,
            found=len(intake.kept),
            moved_to=result.cache.moved_to,
            rolled_over=intake.rolled_over and not result.unread,
            has_more_pages=bool(result.listing and result.listing.next_url) or walk.is_numbered(self.source.url),
            old=intake.old,
            shared_text=intake.shared_text,
        )
        return result, intake

    async def fetch_pages(self) -> None:
        if self._refetches is None:
            await self._shared.claims.hear_rivals(self.source, [item.entry for item in self._next_stories()])
            await self._fetch_new_and_due()
        else:
            await self._pages.fetch(self._refetches[: self.source.max_articles])
        self._recorder.settle()

    async def _fetch_new_and_due(self) -> None:
        new, sparing = self._next_stories(), self._recorder.sparing
        spared = {item.id: item for item in (sparing.choose(new) if self.source.full_text else ())}
        due = revisits.due_now(self._memory.revisits.values(), self.source, clock.now())
        # New stories come first, but one that keeps failing must not use up the requests of a bad day.
        await self._pages.fetch(sorted([*(i for i in new if i.id not in spared), *due], key=lambda item: item.tries))
        if not sparing.holds:
            await self._pages.fetch(list(spared.values()))
            return
        for item in spared.values():
            if self._shared.claims.take(self.source, item.entry):
                self._recorder.add_spared(item)

    def outcome(self, health: Health) -> Outcome:
        return Outcome(
            source=self.source,
            listing=self._listing,
            error=self._error,
            partial_error=self._pages.last_error or self._partial_error,
            tally=self._recorder.tally,
            sparing=self._recorder.sparing.report,
            waiting=sum(story_id not in self._seen for story_id in self._memory.waiting),
            revisits=len(self._memory.revisits),
            loads=dict(self._session.loads),
            rhythm=self._memory.state.rhythm,
            health=health,
        )

    def finish(self, health: Health) -> None:
        """Save the state for the next pass. This is also called if `run` was cancelled or never began."""
        self._memory.state = replace(self._memory.state, streak=health.streak, missed_since=health.missed_since)
        if self._listing.read and not self._recorder.tally.fetched and self._refetches is None:
            for item in self._next_stories():  # The pass may have ended while it waited for another's listing.
                if not self._shared.claims.wants_text(self.source, item.entry):
                    self._recorder.add_listed(item)
        self._recorder.settle(pass_is_over=True)
        for item in self._memory.waiting.values():
            log.debug(
                "%s: %s is left waiting: %s", self.source.id, item.entry.url, item.error or "its turn did not come"
            )

    def _next_stories(self) -> list[Waiting]:
        waiting = queue.still_waiting(self._memory.waiting.values(), self._seen)
        free = (item for item in waiting if self._shared.claims.is_free(self.source, item.entry))
        return list(islice(free, self.source.max_articles))
