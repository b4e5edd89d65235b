"""Where a source's stories are listed: when to look again, and which feeds to try."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from job import urls
from job.models import Entry, Listing, Reply, Source
from job.state import Bookmark
from job.text import words

READ_IN_FULL_EVERY = timedelta(hours=24)  # Some servers answer 304 for ever.
ABANDONED_AFTER = timedelta(days=30)
MOST_CANDIDATES = 2


def fingerprint(source: Source) -> str:
    """Changes with anything that makes the same listing yield other stories."""
    return urls.digest(repr((source.url, source.links, source.include, source.exclude, source.max_age_days)), 8)


def is_current(bookmark: Bookmark, now: datetime) -> bool:
    return now - bookmark.read_in_full_at < READ_IN_FULL_EVERY


def with_validators(bookmark: Bookmark, reply: Reply, listing: Listing) -> Bookmark:
    if reply.maybe_cut or not (reply.etag or reply.last_modified):
        return replace(bookmark, etag=None, last_modified=None, digest="")
    digest = urls.digest(repr([(entry.url, entry.title, str(entry.published)) for entry in listing.entries]), 8)
    if digest == bookmark.digest:  # Validators that change by themselves would change a file in every pass.
        return bookmark
    return replace(bookmark, etag=reply.etag, last_modified=reply.last_modified, digest=digest)


def candidates(page: Listing, page_url: str, sitemaps: Sequence[str]) -> list[str]:
    """The listings that may serve better than a page's own links. A section is not traded for the whole site's feed."""
    section = [word for word in words(urlsplit(page_url).path) if word not in ("index", "home", "html", "htm", "php")]
    if section and page.entries:
        return [feed for feed in page.feeds if section[-1] in words(feed.removeprefix(urls.origin(feed)))][:1]
    news = sorted((url for url in sitemaps if "news" in url.removeprefix(urls.origin(url)).lower()), key=len)
    last_resort = [] if page.entries or news else sitemaps[:1]  # As for a page that needs JavaScript.
    return [*page.feeds[:MOST_CANDIDATES], *news[:MOST_CANDIDATES], *last_resort]


def is_abandoned(entries: Sequence[Entry], now: datetime) -> bool:
    """Sites go on announcing feeds that they stopped filling years ago."""
    return all(entry.published and now - entry.published > ABANDONED_AFTER for entry in entries)
