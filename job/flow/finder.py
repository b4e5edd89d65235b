"""From a source's address to the stories that it lists, by way of the feed or sitemap that a page leads to."""

from dataclasses import dataclass, replace
from datetime import datetime

from job import urls
from job.faults import Cause, Fault
from job.flow.index_walk import IndexWalk
from job.models import Listing, Reply, Source
from job.parsers.pool import Parsers
from job.plan import listings, sitemaps, stories
from job.state import NEVER, Bookmark
from job.web.client import Visit
from job.web.transport import LISTING


@dataclass(frozen=True)
class Found:
    bookmark: Bookmark
    listing: Listing | None = None
    """None if it has not changed since the bookmark."""
    setback: Fault | None = None
    """Why only a part of it was read."""


@dataclass(frozen=True)
class Finder:
    source: Source
    visit: Visit
    parsers: Parsers
    now: datetime

    async def find(self, bookmark: Bookmark) -> Found:
        """Raises `Fault`, also for a listing that is there but holds no story."""
        if bookmark.fingerprint != (fingerprint := listings.fingerprint(self.source)):
            bookmark = Bookmark(fingerprint=fingerprint)
        afresh = Bookmark(
            fingerprint=fingerprint, sitemaps=sitemaps.settled(bookmark.sitemaps, self.now), read_in_full_at=self.now
        )
        if listings.is_current(bookmark, self.now):
            try:
                return await self._read(bookmark)
            except Fault as fault:
                if bookmark.url is None or fault.cause.passing:
                    raise
                return await self._discover(afresh)
        try:
            return await self._discover(afresh)
        except Fault:
            if bookmark.url is None:
                raise
            return await self._read(replace(afresh, url=bookmark.url))  # The page is down, but its feed may not be.

    async def _discover(self, bookmark: Bookmark) -> Found:
        reply = await self.visit.get(self.source.url, LISTING)
        page = await self._parse(reply)
        bookmark = replace(bookmark, moved_to=self._moved_to(reply))
        if page.kind != "HTML page" or self.source.links:
            return await self._take(reply, page, bookmark)
        down = None
        for url in listings.candidates(page, reply.url, (await self.visit.rules(reply.url)).sitemaps(reply.url)):
            try:
                found = await self._read(replace(bookmark, url=url))
            except Fault as fault:
                down = Fault(fault.cause, f"{url}: {fault}") if fault.cause.passing else down
                continue
            if not page.entries or (found.listing and not listings.is_abandoned(found.listing.entries, self.now)):
                return found
        if down is None:
            return await self._take(reply, page, bookmark)
        if not page.entries:
            raise down
        # The page's own links stand in, and the next pass looks for the feed again.
        return replace(await self._take(reply, page, replace(bookmark, read_in_full_at=NEVER)), setback=down)

    async def _read(self, bookmark: Bookmark) -> Found:
        validators = {"If-None-Match": bookmark.etag, "If-Modified-Since": bookmark.last_modified}
        headers = {name: value for name, value in validators.items() if value}
        reply = await self.visit.get(bookmark.url or self.source.url, LISTING, headers)
        if bookmark.url is None:
            bookmark = replace(bookmark, moved_to=self._moved_to(reply))
        if reply.not_modified:
            return Found(bookmark)
        listing = await self._parse_feed(reply) if bookmark.url else await self._parse(reply)
        return await self._take(reply, listing, bookmark)

    async def _take(self, reply: Reply, listing: Listing, bookmark: Bookmark) -> Found:
        if listing.sitemaps:
            return await self._walk(listing, bookmark)
        if not listing.entries:
            raise Fault(Cause.BROKEN, "the reply was cut off") if reply.maybe_cut else self._empty(listing)
        return Found(listings.with_validators(bookmark, reply, listing), listing)

    async def _walk(self, index: Listing, bookmark: Bookmark) -> Found:
        async def fetch(url: str) -> tuple[Reply, Listing]:
            reply = await self.visit.get(url, LISTING)
            return reply, await self._parse_feed(reply)

        in_full, cutoff = bookmark.read_in_full_at == self.now, stories.cutoff(self.source, self.now)
        walk = IndexWalk(fetch=fetch, cutoff=cutoff, now=self.now, in_full=in_full, read_before=bookmark.sitemaps)
        await walk.walk(index.sitemaps)
        setback = next(iter(walk.faults), None)
        if not walk.entries and (setback or in_full) and not walk.read.keys() & bookmark.sitemaps.keys():
            raise setback or self._empty(index)
        # An index is never asked conditionally: its sitemaps change without it.
        bookmark = replace(bookmark, etag=None, last_modified=None, sitemaps=walk.read)
        return Found(bookmark, replace(index, entries=tuple(walk.entries.values())) if walk.entries else None, setback)

    async def _parse(self, reply: Reply) -> Listing:
        # A slow host's listing arrives last, and must not then wait behind all the others.
        return await self.parsers.listing(reply, self.source, urgency=self.visit.pace_s(reply.url))

    async def _parse_feed(self, reply: Reply) -> Listing:
        """For an address that was announced as a feed or sitemap, where a page is an error page."""
        listing = await self._parse(reply)
        if listing.kind == "HTML page":
            raise Fault(Cause.UNREADABLE, "a web page, where a feed or sitemap was announced")
        return listing

    def _empty(self, listing: Listing) -> Fault:
        if listing.kind == "HTML page" and self.source.links:
            return Fault(Cause.EMPTY, f"the selector {self.source.links!r} finds no link")
        return Fault(Cause.EMPTY, f"no article in this {listing.kind}")

    def _moved_to(self, reply: Reply) -> str | None:
        return reply.url if reply.moved and urls.clean(reply.url) != urls.clean(self.source.url) else None
