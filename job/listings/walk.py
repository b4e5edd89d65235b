"""A listing with several pages: which comes next, and when enough have been read."""

import re
from collections.abc import Sequence
from datetime import datetime

from job.listings import rollover
from job.models import Entry, Listing, Source
from job.state import Cursor, SourceState

_PAGE = re.compile(r"(?<!\$)(?:\{page}|%7Bpage%7D)")


def is_numbered(url: str) -> bool:
    return bool(_PAGE.search(url))


def numbered(url: str, number: int) -> str:
    return _PAGE.sub(str(number), url)


def after(number: int, listing: Listing, source: Source) -> Cursor | None:
    """The page that follows this one, within the source's limit."""
    url = numbered(source.url, number + 1) if is_numbered(source.url) else listing.next_url
    return Cursor(url, number + 1) if url and number < source.pages else None


class Walk:
    """Decides, page by page, whether the next one may still hold something new."""

    def __init__(self, state: SourceState, oldest: datetime, *, resumed: bool = False) -> None:
        self._state, self._known, self._oldest, self._resumed = state, rollover.known_ids(state), oldest, resumed
        self._met: set[str] = set()

    def goes_on_after(self, entries: Sequence[Entry]) -> bool:
        # A server that ignores the page number, or has run out of pages, repeats itself.
        fresh = [e for e in entries if e.id not in self._met and (e.published or self._oldest) >= self._oldest]
        had_new = not self._met <= self._known
        self._met.update(entry.id for entry in entries)
        if not fresh:
            return False
        if self._resumed:  # Newer stories have since pushed known ones down into the gap.
            return not (had_new and fresh[-1].id in self._known)
        unpinned = rollover.unpinned(self._state, fresh) or fresh
        return self._known.isdisjoint(entry.id for entry in unpinned)
