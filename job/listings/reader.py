"""The reader that fetches and parses a listing, and the result of reading one."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from job.errors import Cause, SourceError
from job.listings import walk
from job.models import Document, Listing, ListingKind, Source
from job.processes.pool import ParserPool
from job.state import Cursor, ListingCache
from job.web.client import SourceSession
from job.web.refresh import follow_refreshes
from job.web.transport import LISTING


@dataclass(frozen=True)
class ListingResult:
    cache: ListingCache
    listing: Listing | None = None
    """None if it has not changed since the last pass."""
    partial_error: SourceError | None = None
    """Why only a part of it could be read."""
    unread: tuple[Cursor, ...] = ()


@dataclass(frozen=True)
class ListingReader:
    """Fetches and parses listings for one source."""

    source: Source
    session: SourceSession
    parsers: ParserPool
    now: datetime

    async def read(self, url: str, headers: dict[str, str] | None = None) -> tuple[Document, Listing | None]:
        """The listing is None if the `headers` were conditional and it has not changed."""
        document = await self.session.get(walk.numbered(url, 1), LISTING, headers)
        if document.not_modified:
            return document, None
        # A slow host's listing is parsed first, since its articles take the longest to fetch.
        parse = partial(self.parsers.listing, source=self.source, urgency=self.session.pace_s(document.url))
        document, listing = await follow_refreshes(self.session, document, LISTING, parse)
        return replace(document, body=b""), replace(listing, next_url=document.next_url or listing.next_url)

    async def read_feed(self, url: str, headers: dict[str, str] | None = None) -> tuple[Document, Listing | None]:
        """For an address that was announced as a feed or a sitemap. A web page there is an error page."""
        document, listing = await self.read(url, headers)
        if listing and listing.kind is ListingKind.PAGE:
            raise SourceError(Cause.UNREADABLE, "a web page, where a feed or sitemap was announced")
        return document, listing
