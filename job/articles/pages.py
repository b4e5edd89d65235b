"""Fetches and parses one source's pages, and stops early while none of them works."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from job import urls
from job.articles.memory import Memory
from job.articles.reader import StoryReader
from job.articles.recorder import Recorder
from job.articles.shared import Shared
from job.errors import Cause, SourceError
from job.models import Document, Source
from job.state import Revisit, Waiting
from job.web.client import SourceSession
from job.web.transport import PAGE

MOST_FAILURES = 5


class PageFetcher:
    def __init__(
        self, source: Source, session: SourceSession, memory: Memory, recorder: Recorder, shared: Shared
    ) -> None:
        self._source, self._session, self._recorder, self._shared = source, session, recorder, shared
        self._siblings = memory.siblings
        self.last_error: SourceError | None = None
        """The last temporary fault for which a new story was left waiting."""
        self._failures, self._refusal = 0, ""
        self._stories = StoryReader(source, session, shared.parsers)
        self._parses: list[asyncio.Task[None]] = []

    async def fetch(self, items: Sequence[Waiting]) -> None:
        source, claims = self._source, self._shared.claims
        self._session.expect(Counter(urls.host(item.entry.url) for item in items if source.full_text))
        async with asyncio.TaskGroup() as group:
            for item in items:
                if not isinstance(item, Revisit) and not claims.take(source, item.entry):
                    continue
                if not claims.wants_text(source, item.entry):
                    self._recorder.add_listed(item)
                elif item.entry.no_page:
                    self._recorder.add_listed(item, item.entry.no_page.value)
                elif await self._all_fail():
                    self._pass_over(item)
                elif document := await self._get(item):
                    self._parses.append(group.create_task(self._read(item, document)))
                elif self._session.is_out_of_time:
                    break

    async def _all_fail(self) -> bool:
        """Two different texts show that the site works. With fewer, the pages that are being parsed must decide."""
        if self._siblings.distinct_texts > 1 or self._failures + len(self._parses) < MOST_FAILURES:
            return False
        await asyncio.gather(*self._parses)
        return not self._siblings.distinct_texts and self._failures + self._siblings.rejected_pages >= MOST_FAILURES

    def _pass_over(self, item: Waiting) -> None:
        """After temporary faults alone, a story just keeps waiting."""
        if reason := self._refusal or (self._siblings.rejected_pages and "they all gave the same text"):
            note = f"not requested yet, since the source's other pages failed: {reason}"
            self._recorder.add_failure(item, note, requested=False)

    async def _get(self, item: Waiting) -> Document | None:
        sent = self._session.sent
        try:
            return await self._session.get(item.entry.url, PAGE, retry=not item.tries)
        except SourceError as error:
            self._failed(item, error, requested=self._session.sent > sent)
            return None

    async def _read(self, item: Waiting, document: Document) -> None:
        if document.maybe_cut and not item.maybe_cut:  # If it happens twice, it is how the site writes its pages.
            self._failed(item, SourceError(Cause.BROKEN, "the reply may have been cut off"), maybe_cut=True)
            return
        try:
            page = await self._stories.read(document, item.entry)
        except SourceError as error:
            self._failed(item, error)
        else:
            self._recorder.add_page(item, page)

    def _failed(self, item: Waiting, error: SourceError, *, requested: bool = True, maybe_cut: bool = False) -> None:
        # A podcast, a huge page or one that may be cut off is no sign that the site has a bad day.
        if requested and error.cause not in (Cause.UNREADABLE, Cause.TOO_LARGE) and not maybe_cut:
            self._failures += 1
            self._refusal = self._refusal if error.cause.transient else error.message
        if error.cause.transient:
            if not isinstance(item, Revisit):
                self.last_error = error.with_traceback(None)
            self._recorder.postpone(item, error.message, requested=requested, maybe_cut=maybe_cut)
        elif error.cause.mendable:
            self._recorder.add_failure(item, error.message)
        else:
            self._recorder.add_listed(item, error.message, paywalled=error.cause is Cause.PAYWALL)
