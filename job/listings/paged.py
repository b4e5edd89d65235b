"""The later pages of a listing. A walk that is interrupted goes on in the next pass, so that it leaves no gap."""

from dataclasses import dataclass, field, replace

from job.deadline import Deadline
from job.errors import Cause, SourceError
from job.listings import caching
from job.listings.reader import ListingReader, ListingResult
from job.listings.walk import Walk, following, is_numbered
from job.models import Entry, Listing
from job.state import Cursor, SourceState

MOST_GAPS = 5


async def read_later_pages(
    reader: ListingReader, first: ListingResult, state: SourceState, deadline: Deadline
) -> ListingResult:
    """Add the pages after the first, and then those that earlier passes left unread."""
    source, listing = reader.source, first.listing
    if listing is None or source.pages == 1:
        return first
    if first.cache.fingerprint != state.cache.fingerprint:
        state = SourceState()  # A longer JOB_MAX_AGE_DAYS, or another filter, wants stories beyond the known ones.
    # Half of the time is kept back, since a listing that the deadline cancels is not saved.
    pages = _Pages(reader, deadline, deadline.crawl_left_s / 2, list(listing.entries))
    oldest = source.cutoff(reader.now)
    if await pages.goes_on(walk := Walk(state, oldest), listing) and (second := following(1, listing, source)):
        await pages.read(second, walk)
    for gap in state.unread:
        await pages.read(gap, Walk(state, oldest, resumed=True), is_whole_at_the_end=True)
    # A 304 for the first page must not hide the pages that are left.
    cache = caching.without_validators(first.cache) if pages.unread else first.cache
    listing = replace(listing, entries=tuple(pages.entries))
    unread, has_gap = tuple(pages.unread)[:MOST_GAPS], pages.has_gap or len(pages.unread) > MOST_GAPS
    return ListingResult(cache, listing, pages.error or first.partial_error, unread, has_gap)


@dataclass
class _Pages:
    reader: ListingReader
    deadline: Deadline
    kept_back_s: float
    entries: list[Entry]
    unread: dict[Cursor, None] = field(default_factory=dict)
    error: SourceError | None = None
    has_gap: bool = False
    """Whether a walk has ended short of the known stories, and no later pass will go on with it."""

    async def goes_on(self, walk: Walk, listing: Listing) -> bool:
        return walk.goes_on_after(listing.entries, await self.reader.left_out(listing))

    async def read(self, page: Cursor | None, walk: Walk, *, is_whole_at_the_end: bool = False) -> None:
        """Read on from this page. A resumed walk may be a source's first, which has no known stories to reach."""
        source = self.reader.source
        while page and page not in self.unread and page.number <= source.pages:
            try:
                if self.deadline.crawl_left_s < self.kept_back_s:
                    raise SourceError(Cause.OUT_OF_TIME, "the pass has no more time for this listing")
                _, listing = await self.reader.read(page.url)
            except SourceError as error:
                self._stop_at(page, error)
                break
            assert listing  # The request was not conditional.
            self.entries += listing.entries
            self.error = self.error or listing.flaw
            page = following(page.number, listing, source) if await self.goes_on(walk, listing) else None
        is_past_limit = page is not None and page.number > source.pages
        self.has_gap |= walk.has_gap and page not in self.unread and (is_past_limit or not is_whole_at_the_end)

    def _stop_at(self, page: Cursor, error: SourceError) -> None:
        is_gone = error.cause in (Cause.GONE, Cause.WITHDRAWN)
        if not is_gone and error.cause not in (Cause.UNREADABLE, Cause.ROBOTS):
            self.unread[page] = None
        if not (is_gone and is_numbered(self.reader.source.url)):  # A 400 or a 404 is how many lists end.
            self.error = SourceError(error.cause, f"page {page.number}: {error}")
