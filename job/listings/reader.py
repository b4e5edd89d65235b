"""The reader that fetches and parses a listing, and the result of reading one."""

from dataclasses import dataclass
from datetime import datetime

from job.errors import Cause, SourceError
from job.models import Document, Listing, ListingKind, Source
from job.processes.pool import ParserPool
from job.state import ListingCache
from job.web.client import SourceSession
from job.web.transport import LISTING


@dataclass(frozen=True)
class ListingResult:
    cache: ListingCache
    listing: Listing | None = None
    """None if it has not changed since the last pass."""
    partial_error: SourceError | None = None
    """Why only a part of it could be read."""


@dataclass(frozen=True)
class ListingReader:
    """Fetches and parses listings for one source."""

    source: Source
    session: SourceSession
    parsers: ParserPool
    now: datetime

    async def fetch(self, url: str, headers: dict[str, str] | None = None) -> Document:
        return await self.session.get(url, LISTING, headers)

    async def parse(self, document: Document) -> Listing:
        # A slow host's listing is parsed first, since its articles take the longest to fetch.
        return await self.parsers.listing(document, self.source, urgency=self.session.pace_s(document.url))

    async def parse_feed(self, document: Document) -> Listing:
        """For an address that was announced as a feed or a sitemap. A web page there is an error page."""
        listing = await self.parse(document)
        if listing.kind is ListingKind.PAGE:
            raise SourceError(Cause.UNREADABLE, "a web page, where a feed or sitemap was announced")
        return listing
