"""One source's part of a pass: read its listing, put what is new on its waiting list, then fetch and store that."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from job import clock, urls
from job.articles import intake, schedule, upkeep
from job.articles.pages import PageFetcher
from job.articles.recorder import Recorder
from job.config.access import hide_keys
from job.errors import Cause, FatalError, SourceError
from job.listings import walk
from job.listings.discovery import find_listing
from job.listings.reader import ListingReader, ListingResult
from job.models import Source
from job.outcomes import Health, ListingReport, Outcome
from job.run.context import Context
from job.state import OpenStory, SourceState
from job.web.client import SourceSession

# A source is assumed to be a busy one until its listing is read, so that listings are read early.
ASSUMED_REQUESTS = 20
log = logging.getLogger(__name__)


class SourceTask:
    """Its state is consistent at every await, so the task can be cancelled at any."""

    def __init__(self, source: Source, state: SourceState, context: Context) -> None:
        self.source, self._context, self._seen = source, context, context.writer.seen
        self._session = SourceSession(context.client, source)
        self.recorder = Recorder(source, state, context.writer, context.claims, context.on_article)
        self._pages = PageFetcher(source, self._session, context.parsers, context.claims, self.recorder)
        self._listing, self._listing_lock, self._listed = ListingReport(), asyncio.Lock(), False
        self._error: SourceError | None = None
        self._partial_error: SourceError | None = None
        self._refetches: list[OpenStory] | None = None

    def refetch(self, wanted: Sequence[OpenStory]) -> None:
        """Make this task fetch these stored stories again, and read no listing."""
        self.recorder.state = upkeep.with_refetches(self.recorder.state, upkeep.reconciled(wanted, self._seen))
        self._refetches = [self.recorder.open[story.id] for story in reversed(wanted)]
        self._listing, self._listed = ListingReport(read=True), True

    async def run(self) -> None:
        self._session.credentials.require()  # Without its key, a waiting story would be stored with no text.
        try:
            await self.list_stories()  # If it fails, what waits from earlier passes can still be fetched.
            self.recorder.save()  # From here on, a kill cannot make us forget what there is to do.
            await self.fetch_pages()
        finally:
            self._session.expect({})
        self.recorder.listed = {}  # A long listing must not stay in memory.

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
        return story_id in self.recorder.open and not self.recorder.open[story_id].receipt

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

    async def read_listing(self) -> tuple[ListingResult, intake.Intake]:
        now, state = clock.now(), self.recorder.state
        self._session.goes_first = state.missed_since is not None
        self._session.expect({urls.host(state.cache.url or self.source.url): ASSUMED_REQUESTS})
        reader = ListingReader(self.source, self._session, self._context.parsers, now)
        result = await find_listing(reader, state, self._seen, self._context.deadline)
        if result.listing:
            state = replace(state, unread=result.unread)
        taken = intake.take_in(state, result.listing, result.cache, self.source, self._seen, now)
        for entry, verdict in taken.verdicts:
            log.debug("%s: %s %s", self.source.id, entry.url, verdict.value)
        self.recorder.state = taken.state
        self._context.claims.note_listed(self.source, (story.id for story in taken.state.waiting))
        shown = set(taken.state.shown)
        self.recorder.listed = {entry.id: entry.title for entry in taken.kept if entry.id in shown}
        self._partial_error = result.partial_error
        self._listing = ListingReport(
            read=True,
            found=len(taken.kept),
            moved_to=result.cache.moved_to and hide_keys(result.cache.moved_to, self.source.url),
            rolled_over=result.has_gap or (taken.rolled_over and all(page.may_be_end for page in result.unread)),
            has_more_pages=bool(result.listing and result.listing.next_url) or walk.is_numbered(self.source.url),
            old=taken.old,
            new=taken.new,
            too_old=taken.too_old,
            dates=taken.dates,
            fingerprint=result.cache.fingerprint,
        )
        return result, taken

    async def fetch_pages(self) -> None:
        if self._refetches is None:
            await self._context.claims.hear_rivals(self.source, [story.entry for story in self._next_stories()])
            due = schedule.due(self.recorder.open.values(), self.source, clock.now())
            # New stories come first, but one that keeps failing must not use up the requests of a bad day.
            await self._pages.fetch(sorted([*self._next_stories(), *due], key=lambda story: story.tries))
        else:
            await self._pages.fetch(self._refetches[: self.source.max_articles])
        self.recorder.settle(self._context.deadline)

    def outcome(self, health: Health) -> Outcome:
        return Outcome(
            source=self.source,
            listing=self._listing,
            error=self._without_keys(self._error),
            partial_error=self._without_keys(self._pages.last_error or self._partial_error),
            tally=self.recorder.tally,
            waiting=len(self._waiting()),
            due_again=sum(bool(story.receipt and story.reason) for story in self.recorder.open.values()),
            loads=dict(self._session.loads),
            has_given_stories=bool(self.recorder.state.shown),
            health=health,
        )

    def finish(self, health: Health) -> None:
        """Save the state for the next pass. This is also called if `run` was cancelled or never began."""
        self.recorder.state = replace(self.recorder.state, streak=health.streak, missed_since=health.missed_since)
        if self._listing.read and not self.recorder.tally.fetched and self._refetches is None:
            for story in self._next_stories():  # The pass may have ended while it waited for another's listing.
                self._pages.take_as_listed(story)
        self.recorder.settle(self._context.deadline, pass_is_over=True)
        for story in self._waiting():
            why = story.error or "its turn did not come"
            log.debug("%s: %s is left waiting: %s", self.source.id, story.entry.url, why)

    def _without_keys(self, error: SourceError | None) -> SourceError | None:
        return error and SourceError(error.cause, hide_keys(error.message, self.source.url))

    def _waiting(self) -> list[OpenStory]:
        return [story for story in schedule.waiting(self.recorder.open.values()) if story.id not in self._seen]

    def _next_stories(self) -> list[OpenStory]:
        free = (story for story in self._waiting() if self._context.claims.is_free(self.source, story.entry))
        return list(islice(free, self.source.max_articles))
