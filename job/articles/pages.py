"""Fetches and parses one source's pages, and stops early while none of them works."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from job import clock, urls
from job.articles import paging
from job.articles.claims import Claims
from job.articles.decisions import Failure, Outlook
from job.articles.recorder import Recorder
from job.errors import Cause, SourceError
from job.models import Article, Document, Entry, NoPage, Page, Refresh, Source
from job.processes.pool import ParserPool
from job.state import OpenStory
from job.web.client import SourceSession
from job.web.refresh import follow_refreshes
from job.web.transport import PAGE

MOST_FAILURES = 5
MAYBE_CUT = "the reply may have been cut off"


class PageFetcher:
    def __init__(
        self, source: Source, session: SourceSession, parsers: ParserPool, claims: Claims, recorder: Recorder
    ) -> None:
        self._source, self._session, self._parsers, self._claims = source, session, parsers, claims
        self._recorder, self._siblings = recorder, recorder.siblings
        self.last_error: SourceError | None = None
        """The last temporary fault for which a new story was left waiting."""
        self._failures, self._refusal = 0, ""
        self._parses: list[asyncio.Task[None]] = []
        self._parsing = asyncio.Lock()  # A source whose pages are slow to parse then holds up one process, not all.

    async def fetch(self, stories: Sequence[OpenStory]) -> None:
        source = self._source
        self._session.expect(Counter(urls.host(s.entry.url) for s in stories if source.wants_page_of(s.entry)))
        async with asyncio.TaskGroup() as group:
            for story in stories:
                if (not story.receipt and not self._claims.take(source, story.entry)) or self.take_as_listed(story):
                    continue
                if story.entry.no_page or self._recorder.has_lost_its_address(story):
                    why = story.entry.no_page or NoPage.TAKEN
                    self._recorder.add(story, Failure(Outlook.FINAL, why.value, requested=False))
                elif await self._all_fail():
                    self._pass_over(story)
                elif not await self._get(story, group) and self._session.is_out_of_time:
                    break
        self._parses.clear()

    def take_as_listed(self, story: OpenStory) -> bool:
        """Record what the listing said, if no source wants the story's page."""
        if self._claims.wants_page(self._source, story.entry):
            return False
        self._recorder.add(story, Page(Article.of(story.entry, self._source.id, clock.now()), is_fetched=False))
        return True

    async def _all_fail(self) -> bool:
        """Two different texts show that the site works. With fewer, the pages that are being parsed must decide."""
        if self._siblings.working_texts > 1 or self._failures + len(self._parses) < MOST_FAILURES:
            return False
        await asyncio.gather(*self._parses)
        return not self._siblings.working_texts and self._failures + self._siblings.error_pages_met >= MOST_FAILURES

    def _pass_over(self, story: OpenStory) -> None:
        """After temporary faults alone, a story just keeps waiting."""
        if reason := self._refusal or (self._siblings.error_pages_met and "they all gave the same text"):
            note = f"not requested yet, since the source's other pages failed: {reason}"
            self._recorder.add(story, Failure(Outlook.MENDABLE, note, requested=False))

    async def _get(self, story: OpenStory, group: asyncio.TaskGroup) -> bool:
        """Only the task that parses the page keeps it, so that it is freed while the next is on its way."""
        sent = self._session.sent
        try:
            document = await self._session.get(story.entry.url, PAGE, retry=not story.tries)
        except SourceError as error:
            self._failed(story, error, requested=self._session.sent > sent)
            return False
        self._parses.append(group.create_task(self._read(story, document)))
        return True

    async def _read(self, story: OpenStory, document: Document) -> None:
        try:
            if document.maybe_cut and story.error != MAYBE_CUT:  # The second time, it is how the site writes its pages.
                raise SourceError(Cause.BROKEN, MAYBE_CUT)
            page = await self._whole_story(document, story.entry, compare=bool(story.receipt and story.receipt.text))
        except SourceError as error:
            self._failed(story, error)
        else:
            self._recorder.add(story, page)

    def _failed(self, story: OpenStory, error: SourceError, *, requested: bool = True) -> None:
        # A podcast, a huge page or one that may be cut off does not show that the site has a bad day.
        if requested and error.cause not in (Cause.UNREADABLE, Cause.TOO_LARGE) and error.message != MAYBE_CUT:
            self._failures += 1
            self._refusal = self._refusal if error.cause.transient else error.message
        if error.cause.transient and not story.receipt:
            self.last_error = SourceError(error.cause, error.message)  # Its traceback would keep the page in memory.
        self._recorder.add(story, Failure.of(error, requested=requested or not error.cause.transient))

    async def _whole_story(self, document: Document, entry: Entry, *, compare: bool) -> Page:
        """Raises `SourceError`, also if a later page has a temporary fault: half a story must not pass for whole."""
        page, number = await self._page(document, entry, compare), 2
        first = page.article
        offset = paging.second_number(first.url, page.page_links) - number
        while page.article.text and not page.article.paywalled:
            if (url := paging.next_page(first.url, page.page_links, number + offset)) is None:
                break
            if number > paging.MOST_PAGES:
                return paging.cut_short(page, f"it has more than {paging.MOST_PAGES} pages")
            try:
                later = await self._page(await self._session.get(url, PAGE), Entry(url=url, title=first.title), compare)
            except SourceError as error:
                if error.cause.transient:
                    raise SourceError(error.cause, f"page {number}: {error}") from None
                return paging.cut_short(page, f"page {number}: {error}")
            if not paging.continues(first, later):
                break
            page, number = paging.joined(page, later), number + 1
        return replace(page, page_links=())

    async def _page(self, document: Document, entry: Entry, compare: bool) -> Page:
        async def parse(document: Document) -> Page | Refresh:
            with self._parsers.holding(document):
                async with self._parsing:
                    return await self._parsers.page(document, entry, self._source, clock.now(), compare)

        return (await follow_refreshes(document, partial(self._session.get, limits=PAGE), parse))[1]
