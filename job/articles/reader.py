"""Reads one story, from its first reply on: past any refresh page, and through its later pages."""

import asyncio
from dataclasses import replace

from job import clock
from job.articles import paging
from job.errors import SourceError
from job.models import Document, Entry, Page, Refresh, Source
from job.processes.pool import ParserPool
from job.web.client import SourceSession
from job.web.refresh import follow_refreshes
from job.web.transport import PAGE


class StoryReader:
    def __init__(self, source: Source, session: SourceSession, parsers: ParserPool) -> None:
        self._source, self._session, self._parsers = source, session, parsers
        self._parsing = asyncio.Lock()  # A source whose pages are slow to parse then holds up one process, not all.

    async def read(self, document: Document, entry: Entry) -> Page:
        """Raises `SourceError`, also if a later page has a temporary fault: half a story must not pass for whole."""
        page, number = await self._page(document, entry), 2
        story = page.article
        offset = paging.second_number(story.url, page.page_links) - number
        while page.article.text and not page.article.paywalled:
            if (url := paging.next_page(story.url, page.page_links, number + offset)) is None:
                break
            if number > paging.MOST_PAGES:
                return paging.cut_short(page, f"it has more than {paging.MOST_PAGES} pages")
            try:
                later = await self._page(await self._session.get(url, PAGE), Entry(url=url, title=story.title))
            except SourceError as error:
                if error.cause.transient:
                    raise SourceError(error.cause, f"page {number}: {error}") from None
                return paging.cut_short(page, f"page {number}: {error}")
            if not paging.continues(story, later):
                break
            page, number = paging.joined(page, later), number + 1
        return replace(page, page_links=())

    async def _page(self, document: Document, entry: Entry) -> Page:
        async def parse(document: Document) -> Page | Refresh:
            with self._parsers.holding(document):
                async with self._parsing:
                    return await self._parsers.page(document, entry, self._source, clock.now())

        return (await follow_refreshes(self._session, document, PAGE, parse))[1]
