"""A sitemap index, read newest first and only as far back as needed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from job.errors import Cause, SourceError
from job.listings import caching, sitemaps
from job.listings.reader import ListingReader, ListingResult
from job.models import Entry, Listing
from job.state import ListingCache

MOST_SITEMAPS = 20


async def read_index(reader: ListingReader, index: Listing, cache: ListingCache, *, in_full: bool) -> ListingResult:
    """With `in_full`, the newest sitemap is read even if the index calls it old or unchanged."""
    walk = _Walk(reader, in_full, read_before=cache.sitemaps)
    await walk.visit(index.sitemaps)
    error = next(iter(walk.errors), None)
    worked_before = bool(walk.read.keys() & cache.sitemaps.keys())
    if not walk.entries and not worked_before and (error or in_full):
        raise error or SourceError(Cause.EMPTY, "no article in this sitemap index")
    # An index is never requested conditionally, since its sitemaps can change while it does not.
    cache = replace(caching.without_validators(cache), sitemaps=walk.read)
    return ListingResult(cache, replace(index, entries=tuple(walk.entries.values())) if walk.entries else None, error)


class _Walk:
    def __init__(self, reader: ListingReader, in_full: bool, read_before: dict[str, datetime]) -> None:
        self.reader, self.in_full, self.read_before = reader, in_full, read_before
        self.read: dict[str, datetime] = {}
        """The modification date that each sitemap had when it was last read whole."""
        self.entries: dict[str, Entry] = {}
        self.errors: list[SourceError] = []
        self._requested, self._too_old = set[str](), set[str]()

    async def visit(self, children: Sequence[Entry]) -> None:
        self.read |= {child.url: self.read_before[child.url] for child in children if child.url in self.read_before}
        wanted = sitemaps.changed(children, self.read, self.reader.source.cutoff(self.reader.now))
        if self.in_full and not wanted:
            wanted = [sitemaps.newest(children)]
        for series in sitemaps.walks(wanted, self.reader.now):
            for child in series:
                if child.url not in self._requested:
                    if len(self._requested) == MOST_SITEMAPS:
                        message = f"a pass reads {MOST_SITEMAPS} sitemaps at most"
                        self.errors.append(SourceError(Cause.TOO_LARGE, message))
                        return
                    self._requested.add(child.url)
                    await self._read(child, children)
                if child.url in self._too_old:
                    break

    async def _read(self, child: Entry, index: Sequence[Entry]) -> None:
        now = self.reader.now
        try:
            document, listing = await self.reader.read_feed(child.url)
        except SourceError as error:
            self.errors.append(SourceError(error.cause, f"{child.url}: {error}"))
            return
        assert listing  # The request was not conditional.
        if listing.sitemaps:
            await self.visit(listing.sitemaps)
            return
        self.entries = {entry.id: entry for entry in listing.entries} | self.entries
        if not sitemaps.has_recent(listing.entries, self.reader.source.cutoff(now)):
            self._too_old.add(child.url)
        if document.maybe_cut:
            return
        if child.published:
            if sitemaps.tells_changes(child.published, now):
                self.read[child.url] = child.published
        # One that is too old is not noted, since it is what ends the next pass's walk.
        elif child.url not in self._too_old and (last := sitemaps.closed_on(child, listing.entries, index, now)):
            self.read[child.url] = last
