"""The reader that fetches and parses a listing, and the result of reading one."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from job import urls
from job.errors import Cause, SourceError
from job.listings import walk
from job.models import Document, Listing, ListingKind, Source
from job.processes.pool import ParserPool
from job.state import ListingCache, ListingPage
from job.web.client import SourceSession
from job.web.refresh import follow_refreshes
from job.web.transport import LISTING


@dataclass(frozen=True)
class ListingResult:
    cache: ListingCache
    listing: Listing | None = None
    """None if it has not changed since the last pass, or is a feed with no items."""
    partial_error: SourceError | None = None
    """Why only a part of it could be read."""
    unread: tuple[ListingPage, ...] = ()
    has_gap: bool = False
    """Whether its pages ended before the stories that were known."""


@dataclass(frozen=True)
class ListingReader:
    """Fetches and parses listings for one source."""

    source: Source
    session: SourceSession
    parsers: ParserPool
    now: datetime

    async def read(self, url: str, headers: dict[str, str] | None = None) -> tuple[Document, Listing | None]:
        """The source's own address, or a later page. The listing is None if it has not changed since `headers`."""
        skips_robots = self.source.skip_robots_for_listing and urls.same_site(url, self.source.url)
        return await self._read(url, headers, skips_robots=skips_robots)

    async def read_feed(self, url: str, headers: dict[str, str] | None = None) -> tuple[Document, Listing | None]:
        """For an address that was announced as a feed or a sitemap. A web page there is an error page."""
        document, listing = await self._read(url, headers)
        if listing and listing.kind is ListingKind.PAGE:
            raise SourceError(Cause.UNREADABLE, "a web page, where a feed or sitemap was announced")
        return document, listing

    async def _read(
        self, url: str, headers: dict[str, str] | None, *, skips_robots: bool = False
    ) -> tuple[Document, Listing | None]:
        get = partial(self.session.get, limits=LISTING, skips_robots=skips_robots)
        document = await get(walk.numbered(url, 1), headers=headers)
        if document.not_modified:
            return document, None
        # A slow host's listing is parsed first, since its articles take the longest to fetch.
        parse = partial(self.parsers.listing, source=self.source, urgency=self.session.pace_s(document.url))
        document, listing = await follow_refreshes(document, get, parse)
        return replace(document, body=b""), replace(listing, next_url=document.next_url or listing.next_url)
