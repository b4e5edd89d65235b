"""When the last reading of a listing can be built on, and when it must be read in full."""

from dataclasses import replace
from datetime import datetime, timedelta

from job import urls
from job.listings import sitemaps, walk
from job.models import Document, Source
from job.state import ListingCache
from job.text import hashed

READ_IN_FULL_EVERY = timedelta(hours=24)  # Some servers answer 304 for ever.


def fingerprint(source: Source) -> str:
    """It changes when a source is edited so that the same listing yields other stories."""
    keys = (source.url, source.links, source.include, source.exclude, source.max_age_days)
    later_keys = filter(None, (source.json, source.parser_hash))  # Unset, they leave stored fingerprints valid.
    return hashed(repr((*keys, *later_keys)), 8)


def valid_for(source: Source, cache: ListingCache) -> ListingCache:
    return cache if cache.fingerprint == fingerprint(source) else ListingCache(fingerprint=fingerprint(source))


def is_fresh(cache: ListingCache, now: datetime) -> bool:
    return now - cache.read_in_full_at < READ_IN_FULL_EVERY


def reset(cache: ListingCache, now: datetime) -> ListingCache:
    """The cache for a full reading, which keeps only the fingerprint and the dates of old sitemaps."""
    settled = sitemaps.settled(cache.sitemaps, now)
    return ListingCache(fingerprint=cache.fingerprint, sitemaps=settled, read_in_full_at=now)


def conditional_headers(cache: ListingCache) -> dict[str, str]:
    validators = {"If-None-Match": cache.etag, "If-Modified-Since": cache.last_modified}
    return {name: value for name, value in validators.items() if value}


def with_validators(cache: ListingCache, document: Document) -> ListingCache:
    if document.maybe_cut:
        return without_validators(cache)
    return replace(cache, etag=document.etag, last_modified=document.last_modified)


def without_validators(cache: ListingCache) -> ListingCache:
    return replace(cache, etag=None, last_modified=None)


def moved_to(source: Source, document: Document) -> str | None:
    has_moved = document.moved and urls.clean(document.url) != urls.clean(source.url)
    # Page 1 often has a name of its own.
    return document.url if has_moved and not walk.is_numbered(source.url) else None
