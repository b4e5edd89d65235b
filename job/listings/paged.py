"""The later pages of a listing. A walk that is interrupted goes on in the next pass, so that it leaves no gap."""

from dataclasses import replace

from job.deadline import Deadline
from job.errors import Cause, SourceError
from job.identity.by_listing import identify
from job.identity.sightings import Seen
from job.listings import caching
from job.listings.reader import ListingReader, ListingResult
from job.listings.walk import Walk, following, is_numbered
from job.models import Entry, Listing
from job.state import ListingPage, SourceState

MOST_GAPS = 5


async def read_later_pages(
    reader: ListingReader, first: ListingResult, state: SourceState, seen: Seen, deadline: Deadline
) -> ListingResult:
    """Add the pages after the first, and then those that earlier passes left unread."""
    source, listing = reader.source, first.listing
    if listing is None or source.pages == 1:
        return first
    if first.cache.fingerprint != state.cache.fingerprint:
        state = SourceState()  # A longer JOB_MAX_AGE_DAYS, or another filter, wants stories beyond the known ones.
    pages = _Pages(reader, state, seen, deadline)
    oldest, first_page = source.cutoff(reader.now), pages.add(listing)
    if (walk := Walk(state, oldest)).goes_on_after(first_page) and (second := following(1, listing, source)):
        await pages.read(second, walk)
    for gap in state.unread:
        await pages.read(gap, Walk(state, oldest).resumed(gap, first_page))
    # A 304 for the first page must not hide the pages that are left.
    cache = caching.without_validators(first.cache) if pages.unread else first.cache
    listing = replace(listing, entries=tuple(pages.entries))
    unread, has_gap = tuple(pages.unread.values())[:MOST_GAPS], pages.has_gap or len(pages.unread) > MOST_GAPS
    return ListingResult(cache, listing, pages.error or first.partial_error, unread, has_gap)


class _Pages:
    def __init__(self, reader: ListingReader, state: SourceState, seen: Seen, deadline: Deadline) -> None:
        self.reader, self.state, self.seen, self.deadline = reader, state, seen, deadline
        self.kept_back_s = deadline.crawl_left_s / 2  # A listing that the deadline cancels is not saved.
        self.entries: list[Entry] = []
        self.unread: dict[str, ListingPage] = {}
        self.error: SourceError | None = None
        self.has_gap = False
        """Whether a walk has ended short of the known stories, and no later pass will go on with it."""

    def add(self, page: Listing) -> list[Entry]:
        """Returns its stories with their ids, since a link may change at each fetch."""
        self.entries += page.entries
        return identify(page, self.state, self.reader.source, self.seen, self.reader.now)[0]

    async def read(self, page: ListingPage | None, walk: Walk) -> None:
        source = self.reader.source
        while page and page.number <= source.pages:
            try:
                if self.deadline.crawl_left_s < self.kept_back_s:
                    raise SourceError(Cause.OUT_OF_TIME, "the pass has no more time for this listing")
                _, listing = await self.reader.read(page.url)
                assert listing  # The request was not conditional.
                if walk.has_gap and not (listing.entries or walk.is_resumed):  # It may be an outage, so try once more.
                    raise SourceError(Cause.EMPTY, "it lists no story")
            except SourceError as error:
                self._stop_at(page, error, walk)
                return
            self.error = self.error or listing.flaw
            if not listing.entries:
                self._doubt_end(page, walk)
            page = following(page.number, listing, source) if walk.goes_on_after(self.add(listing)) else None
        self.has_gap |= walk.has_gap

    def _stop_at(self, page: ListingPage, error: SourceError, walk: Walk) -> None:
        is_gone = error.cause in (Cause.GONE, Cause.WITHDRAWN)
        if is_gone or error.cause in (Cause.UNREADABLE, Cause.ROBOTS):
            self.has_gap |= walk.has_gap
            self._doubt_end(page, walk)
        else:
            # Of two walks that stop at one page, the older has further to go, and comes later.
            self.unread[page.url] = ListingPage(page.url, page.number, walk.goal)
        if not (is_gone and is_numbered(self.reader.source.url)):  # A 400 or a 404 is how many lists end.
            self.error = SourceError(error.cause, f"page {page.number}: {error}")

    def _doubt_end(self, page: ListingPage, walk: Walk) -> None:
        """The known stories that the walk has met may all have stood in a box."""
        if walk.goal and not walk.is_resumed:
            self.unread[page.url] = ListingPage(page.url, page.number, walk.goal, may_be_end=True)
