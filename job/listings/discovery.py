"""Finds a source's listing: the one that worked last time, or else the feed or sitemap that its page leads to."""

from dataclasses import replace

from job.deadline import Deadline
from job.errors import Cause, SourceError
from job.identity.sightings import Seen
from job.listings import caching, candidates, walk
from job.listings.paged import read_later_pages
from job.listings.reader import ListingReader, ListingResult
from job.listings.sitemap_index import read_index
from job.models import NEVER, Document, Listing, ListingKind
from job.state import ListingCache, SourceState


async def find_listing(reader: ListingReader, state: SourceState, seen: Seen, deadline: Deadline) -> ListingResult:
    """What the source lists now. Raises `SourceError`, also for a page or a sitemap that holds no story."""
    source = reader.source
    first = await _read_or_discover(reader, caching.valid_for(source, state.cache))
    result = await read_later_pages(reader, first, state, seen, deadline)
    if result.listing is None or not (source.include or source.exclude):
        return result
    left_out = await reader.parsers.left_out([entry.url for entry in result.listing.entries], source)
    return replace(result, listing=replace(result.listing, left_out=left_out))


async def _read_or_discover(reader: ListingReader, cache: ListingCache) -> ListingResult:
    blank = caching.reset(cache, reader.now)
    if caching.is_fresh(cache, reader.now):
        try:
            return await _read_known(reader, cache, in_full=False)
        except SourceError as error:
            if cache.url is None or error.cause.transient:
                raise
            return await _discover(reader, blank)  # The discovered feed is gone, but the page may name a new one.
    try:
        return await _discover(reader, blank)
    except SourceError:
        if cache.url is None:
            raise
        # The page is down, but the feed that it led to before may be up.
        return await _read_known(reader, replace(blank, url=cache.url), in_full=True)


async def _discover(reader: ListingReader, cache: ListingCache) -> ListingResult:
    document, listing = await reader.read(reader.source.url)
    assert listing  # The request was not conditional.
    cache = replace(cache, moved_to=caching.moved_to(reader.source, document))
    is_paged = listing.entries and walk.has_pages(listing, reader.source)  # Its feed may have only one page.
    if listing.kind is ListingKind.PAGE and not reader.source.links and not is_paged:
        return await _best_for_page(reader, document, listing, cache)
    return await _complete(reader, document, listing, cache, in_full=True)


async def _best_for_page(
    reader: ListingReader, document: Document, page: Listing, cache: ListingCache
) -> ListingResult:
    """The first of the site's feeds and sitemaps that works, or else the page's own links."""
    sitemaps = (await reader.session.rules(document.url)).sitemaps(document.url)
    outage = None
    for url in candidates.for_page(page, document.url, sitemaps):
        try:
            result = await _read_known(reader, replace(cache, url=url), in_full=True)
        except SourceError as error:
            if error.cause.transient or (error.cause is Cause.ROBOTS and not page.entries):
                outage = SourceError(error.cause, f"{url}: {error}")
            continue
        if not page.entries or (result.listing and not candidates.is_frozen(result.listing, page, reader.now)):
            named = result.listing and replace(result.listing, name=result.listing.name or page.name)
            return replace(result, listing=named)
    if outage and not page.entries:
        raise outage
    if outage:  # The page's links serve for this pass only. The next one looks for the feed again.
        cache = replace(cache, read_in_full_at=NEVER)
    return replace(await _complete(reader, document, page, cache, in_full=True), partial_error=outage)


async def _read_known(reader: ListingReader, cache: ListingCache, *, in_full: bool) -> ListingResult:
    """Read the feed that was discovered, or else the source's own address, unless it has not changed."""
    read = reader.read_feed if cache.url else reader.read
    document, listing = await read(cache.url or reader.source.url, caching.conditional_headers(cache))
    if cache.url is None:
        cache = replace(cache, moved_to=caching.moved_to(reader.source, document))
    if listing is None:
        return ListingResult(cache)
    return await _complete(reader, document, listing, cache, in_full=in_full)


async def _complete(
    reader: ListingReader, document: Document, listing: Listing, cache: ListingCache, *, in_full: bool
) -> ListingResult:
    """Return a listing's entries, reading its sitemaps if it is an index."""
    if listing.sitemaps:
        return await read_index(reader, listing, cache, in_full=in_full)
    if listing.entries:
        return ListingResult(caching.with_validators(cache, document), listing, listing.flaw)
    # A feed that was only discovered gives way to its page's links.
    if listing.is_quiet and not (listing.next_url or cache.url):
        return ListingResult(caching.with_validators(cache, document))
    if document.maybe_cut:
        raise SourceError(Cause.BROKEN, "the reply was cut off")
    if listing.kind is ListingKind.PAGE and reader.source.links:
        raise SourceError(Cause.EMPTY, f"the selector {reader.source.links!r} finds no link")
    raise SourceError(Cause.EMPTY, f"no article in this {listing.kind.value}")
