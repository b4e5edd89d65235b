"""Which of a site's feeds and sitemaps to try, when a source's address is a web page."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from job import urls
from job.models import Listing
from job.text import words

ABANDONED_AFTER = timedelta(days=30)
QUIET_AFTER = timedelta(days=2)
TOP_STORIES = 6
MOST_CANDIDATES = 2


def for_page(page: Listing, page_url: str, sitemaps: Sequence[str]) -> list[str]:
    """The listings that may serve better than a page's own links. A section is not traded for the whole site's feed."""
    section = [word for word in words(urlsplit(page_url).path) if word not in ("index", "home", "html", "htm", "php")]
    if section and page.entries:
        return [feed for feed in page.feeds if section[-1] in words(urls.after_origin(feed))][:1]
    news = sorted((url for url in sitemaps if "news" in urls.after_origin(url).lower()), key=len)
    last_resort = [] if page.entries or news else sitemaps[:1]  # A page that needs JavaScript has no links.
    return [*page.feeds[:MOST_CANDIDATES], *news[:MOST_CANDIDATES], *last_resort]


def is_frozen(feed: Listing, page: Listing, now: datetime) -> bool:
    """Sites go on announcing feeds that they no longer fill. A feed that is only quiet has the page's top stories."""
    quiet_for = min(now - (entry.published or now) for entry in feed.entries)
    ids, titles = {entry.id for entry in feed.entries}, [words(entry.title) for entry in feed.entries if entry.title]
    top = page.entries[:TOP_STORIES]
    missing = sum(entry.id not in ids and words(entry.title or "") not in titles for entry in top)
    return quiet_for > ABANDONED_AFTER or (quiet_for > QUIET_AFTER and 2 * missing > len(top))
