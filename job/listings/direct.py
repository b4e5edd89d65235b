"""A listing whose address is known: a feed, a sitemap, a sitemap index or a page of links."""

from dataclasses import replace

from job.errors import Cause, SourceError
from job.listings import caching
from job.listings.reader import ListingReader, ListingResult
from job.listings.sitemap_index import read_index
from job.models import Document, Listing, ListingKind
from job.state import ListingCache


async def read_known(reader: ListingReader, cache: ListingCache, *, in_full: bool) -> ListingResult:
    """Read the feed that was discovered, or else the source's own address, unless it has not changed."""
    read = reader.read_feed if cache.url else reader.read
    document, listing = await read(cache.url or reader.source.url, caching.conditional_headers(cache))
    if cache.url is None:
        cache = replace(cache, moved_to=caching.moved_to(reader.source, document))
    if listing is None:
        return ListingResult(cache)
    return await complete(reader, document, listing, cache, in_full=in_full)


async def complete(
    reader: ListingReader, document: Document, listing: Listing, cache: ListingCache, *, in_full: bool
) -> ListingResult:
    """Return a listing's entries, reading its sitemaps if it is an index. An empty listing is an error."""
    if listing.sitemaps:
        return await read_index(reader, listing, cache, in_full=in_full)
    if listing.entries:
        return ListingResult(caching.with_validators(cache, document), listing, listing.flaw)
    if document.maybe_cut:
        raise SourceError(Cause.BROKEN, "the reply was cut off")
    if listing.kind is ListingKind.PAGE and reader.source.links:
        raise SourceError(Cause.EMPTY, f"the selector {reader.source.links!r} finds no link")
    raise SourceError(Cause.EMPTY, f"no article in this {listing.kind.value}")
