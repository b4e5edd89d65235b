"""Which of a site's feeds and sitemaps to try, when a source's address is a web page."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from job import urls
from job.models import Entry, Listing
from job.text import words

ABANDONED_AFTER = timedelta(days=30)
MOST_CANDIDATES = 2


def candidates(page: Listing, page_url: str, sitemaps: Sequence[str]) -> list[str]:
    """The listings that may serve better than a page's own links. A section is not traded for the whole site's feed."""
    section = [word for word in words(urlsplit(page_url).path) if word not in ("index", "home", "html", "htm", "php")]
    if section and page.entries:
        return [feed for feed in page.feeds if section[-1] in words(urls.after_origin(feed))][:1]
    news = sorted((url for url in sitemaps if "news" in urls.after_origin(url).lower()), key=len)
    last_resort = [] if page.entries or news else sitemaps[:1]  # A page that needs JavaScript has no links.
    return [*page.feeds[:MOST_CANDIDATES], *news[:MOST_CANDIDATES], *last_resort]


def is_abandoned(entries: Sequence[Entry], now: datetime) -> bool:
    """Sites go on announcing feeds that they stopped filling years ago."""
    return all(entry.published and now - entry.published > ABANDONED_AFTER for entry in entries)
