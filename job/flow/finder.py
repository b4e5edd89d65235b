"""From a source's address to the stories that it lists, by way of discovery and sitemap indexes."""

from dataclasses import dataclass, replace
from datetime import datetime

from job import urls
from job.faults import Cause, Fault
from job.models import Entry, Listing, Reply, Source
from job.parsers.pool import Parsers
from job.plan import listings, stories
from job.state import NEVER, Bookmark
from job.web.client import Visit
from job.web.transport import LISTING

MOST_SITEMAPS = 10


@dataclass(frozen=True)
class Found:
    bookmark: Bookmark
    listing: Listing | None = None
    """None if it has not changed."""
    setback: Fault | None = None
    """Why only a part of it was read."""


@dataclass(frozen=True)
class Finder:
    source: Source
    visit: Visit
    parsers: Parsers
    now: datetime

    async def find(self, bookmark: Bookmark) -> Found:
        """Raises `Fault`. A listing that is there but holds no story is one."""
        if bookmark.fingerprint != (fingerprint := listings.fingerprint(self.source)):
            bookmark = Bookmark(fingerprint=fingerprint)
        if listings.is_current(bookmark, self.now):
            try:
                return await self._read(bookmark)
            except Fault as fault:
                if bookmark.url is None or fault.cause.passing:
                    raise
                return await self._discover(Bookmark(fingerprint=fingerprint))
        # The newest sitemap is read again whatever its date says, since dates can be as stuck as a 304.
        settled = dict(sorted(bookmark.sitemaps.items(), key=lambda item: item[1])[:-1])
        afresh = Bookmark(fingerprint=fingerprint, sitemaps=settled)
        try:
            return await self._discover(afresh)
        except Fault:
            if bookmark.url is None:
                raise
            return await self._read(replace(afresh, url=bookmark.url, read_in_full_at=self.now))

    async def _discover(self, bookmark: Bookmark) -> Found:
        reply = await self.visit.get(self.source.url, LISTING)
        page = await self.parsers.listing(reply, self.source)
        bookmark = replace(bookmark, moved_to=self._moved_to(reply), read_in_full_at=self.now)
        if page.kind != "HTML page" or self.source.links:
            return await self._take(reply, page, bookmark)
        passing = None
        news_sitemaps = (await self.visit.rules(reply.url)).news_sitemaps(reply.url)
        for url in listings.candidates(page, reply.url, news_sitemaps):
            try:
                found = await self._read(replace(bookmark, url=url))
            except Fault as fault:
                passing = fault if fault.cause.passing else passing
                continue
            better = found.listing
            if not better or not (page.entries and listings.is_abandoned(better.entries, self.now)):
                return found
        if passing and not page.entries:
            raise passing
        # A feed that is only down gets another chance in the next pass.
        return await self._take(reply, page, replace(bookmark, read_in_full_at=NEVER) if passing else bookmark)

    async def _read(self, bookmark: Bookmark) -> Found:
        validators = {"If-None-Match": bookmark.etag, "If-Modified-Since": bookmark.last_modified}
        headers = {name: value for name, value in validators.items() if value}
        reply = await self.visit.get(bookmark.url or self.source.url, LISTING, headers)
        if bookmark.url is None:
            bookmark = replace(bookmark, moved_to=self._moved_to(reply))
        if reply.not_modified:
            return Found(bookmark)
        listing = await self.parsers.listing(reply, self.source)
        if bookmark.url and listing.kind == "HTML page":
            raise Fault(Cause.UNREADABLE, "the feed's address gives a web page")
        return await self._take(reply, listing, bookmark)

    async def _take(self, reply: Reply, listing: Listing, bookmark: Bookmark) -> Found:
        if listing.sitemaps:
            return await self._read_index(listing, bookmark)
        if not listing.entries:
            if reply.maybe_cut:
                raise Fault(Cause.BROKEN, "the reply was cut off")
            what = f"the selector {self.source.links!r} finds no link" if self.source.links else "no article"
            raise Fault(Cause.EMPTY, f"{what} in this {listing.kind.replace('RSS', 'feed').replace('Atom', 'feed')}")
        digest = listings.digest(listing.entries)
        if reply.maybe_cut or not (reply.etag or reply.last_modified):
            bookmark = replace(bookmark, etag=None, last_modified=None, digest="")
        elif digest != bookmark.digest:  # Validators that change by themselves would change a file in every pass.
            bookmark = replace(bookmark, etag=reply.etag, last_modified=reply.last_modified, digest=digest)
        return Found(bookmark, listing)

    async def _read_index(self, index: Listing, bookmark: Bookmark) -> Found:
        """An index is never asked conditionally: its sitemaps change without it."""
        cutoff, named = stories.cutoff(self.source, self.now), {child.url for child in index.sitemaps}
        read = {url: modified for url, modified in bookmark.sitemaps.items() if url in named}
        queue = listings.sitemaps_to_read(index.sitemaps, read, cutoff)
        entries: dict[str, Entry] = {}
        faults: list[Fault] = []
        tried = 0
        while queue and tried < MOST_SITEMAPS:
            child, tried = queue.pop(0), tried + 1
            try:
                reply = await self.visit.get(child.url, LISTING)
                sitemap = await self.parsers.listing(reply, self.source)
            except Fault as fault:
                faults.append(Fault(fault.cause, f"{child.url}: {fault}"))
                continue
            entries = {entry.id: entry for entry in sitemap.entries} | entries
            queue[:0] = listings.sitemaps_to_read(sitemap.sitemaps, read, cutoff)
            if child.published and listings.tells_changes(child.published, self.now) and not reply.maybe_cut:
                read[child.url] = child.published
            if not child.published and listings.ends_search(sitemap.entries, entries.values(), cutoff):
                break
        if faults and len(faults) == tried:
            raise faults[0]
        bookmark = replace(bookmark, etag=None, last_modified=None, sitemaps=read)
        listing = replace(index, entries=tuple(entries.values())) if entries else None
        return Found(bookmark, listing, faults[0] if faults else None)

    def _moved_to(self, reply: Reply) -> str | None:
        return reply.url if reply.moved and urls.clean(reply.url) != urls.clean(self.source.url) else None
