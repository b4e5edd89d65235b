"""Where a source's stories are listed: when to look again, which feeds to try, and which sitemaps to read."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from urllib.parse import urlsplit

from job import urls
from job.models import Entry, Listing, Source
from job.state import NEVER, Bookmark
from job.text import words

READ_IN_FULL_EVERY = timedelta(hours=24)  # Some servers answer 304 for ever.
ABANDONED_AFTER = timedelta(days=30)
MOST_CANDIDATES = 2
_DAY = timedelta(days=1)


def fingerprint(source: Source) -> str:
    """Changes with anything that makes the same listing yield other stories."""
    return urls.digest(repr((source.url, source.links, source.include, source.exclude, source.max_age_days)), 8)


def is_current(bookmark: Bookmark, now: datetime) -> bool:
    return now - bookmark.read_in_full_at < READ_IN_FULL_EVERY


def digest(entries: Iterable[Entry]) -> str:
    return urls.digest(repr([(entry.url, entry.title, str(entry.published)) for entry in entries]), 8)


def candidates(page: Listing, page_url: str, news_sitemaps: Sequence[str]) -> list[str]:
    """The listings that may serve better than a page's own links. A section is not traded for the whole site's feed."""
    section = [word for word in words(urlsplit(page_url).path) if word not in ("index", "home", "html", "htm", "php")]
    if section and page.entries:
        return [feed for feed in page.feeds if section[-1] in words(feed.removeprefix(urls.origin(feed)))][:1]
    return [*page.feeds[:MOST_CANDIDATES], *news_sitemaps[:MOST_CANDIDATES]]


def is_abandoned(entries: Sequence[Entry], now: datetime) -> bool:
    """Sites go on announcing feeds that they stopped filling years ago."""
    return all(entry.published and now - entry.published > ABANDONED_AFTER for entry in entries)


def sitemaps_to_read(children: Iterable[Entry], read: dict[str, datetime], cutoff: datetime) -> list[Entry]:
    """Newest first, without those that are too old or unchanged. Undated ones are judged by their names."""

    def rank(child: Entry) -> tuple[datetime, bool, list[int]]:
        name = child.url.removeprefix(urls.origin(child.url)).lower()
        dated = re.search(r"(?<!\d)20\d\d.*", name)
        return child.published or NEVER, "news" in name, [int(n) for n in re.findall(r"\d+", dated[0] if dated else "")]

    def needed(child: Entry) -> bool:
        return not child.published or (child.published >= cutoff - _DAY and read.get(child.url) != child.published)

    return sorted(filter(needed, children), key=rank, reverse=True)


def tells_changes(modified: datetime, now: datetime) -> bool:
    """A date without a time stays the same all day, whatever is added."""
    return modified.time() != time.min or now - modified > 2 * _DAY


def ends_search(last: Sequence[Entry], so_far: Iterable[Entry], cutoff: datetime) -> bool:
    """Whether undated sitemaps have gone from recent stories to old ones, so that the rest will be older still."""

    def is_old(entry: Entry) -> bool:
        return entry.published is not None and entry.published < cutoff

    return bool(last) and all(map(is_old, last)) and not all(map(is_old, so_far))
