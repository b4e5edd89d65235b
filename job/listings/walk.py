"""A listing with several pages: which comes next, and when enough have been read."""

import re
from collections.abc import Container, Sequence
from datetime import datetime

from job.listings import rollover
from job.models import Entry, Listing, Source
from job.state import Cursor, SourceState

_PAGE = re.compile(r"(?<!\$)(?:\{page}|%7Bpage%7D)")


def is_numbered(url: str) -> bool:
    return bool(_PAGE.search(url))


def numbered(url: str, number: int) -> str:
    return _PAGE.sub(str(number), url)


def following(number: int, listing: Listing, source: Source) -> Cursor | None:
    """The page that follows this one. It may be past the source's limit."""
    url = numbered(source.url, number + 1) if is_numbered(source.url) else listing.next_url
    return Cursor(url, number + 1) if url else None


def has_pages(listing: Listing, source: Source) -> bool:
    return source.pages > 1 and following(1, listing, source) is not None


class Walk:
    """Decides, page by page, whether the next one may still hold something new.

    A known story proves little, since a box such as "most read" brings old ones back to any page.
    """

    def __init__(self, state: SourceState, oldest: datetime, *, resumed: bool = False) -> None:
        self._state, self._known, self._oldest = state, rollover.known_ids(state), oldest
        self._met: set[str] = set()
        self._since_new: set[str] = set()
        """The stories that have followed the last new one."""
        self._is_before_gap = resumed  # Newer stories have since pushed known ones down to where it begins.
        self.has_gap = resumed
        """Whether stories may be missed if the walk ends here."""

    def goes_on_after(self, entries: Sequence[Entry], left_out: Container[str] = ()) -> bool:
        """`left_out` has the addresses that the filters reject. Those are never remembered, and so are not new."""
        is_first, fresh = not self._met, [entry for entry in entries if entry.id not in self._met]
        self._met.update(entry.id for entry in entries)
        if not fresh:  # A server that ignores the page number, or has run out of pages, repeats itself.
            return False
        fresh = (is_first and rollover.unpinned(self._state, fresh)) or fresh
        past = {entry.id for entry in fresh if entry.id in self._known or self._is_too_old(entry)}
        for entry in fresh:
            if entry.id in past or entry.url in left_out:
                self._since_new.add(entry.id)
            else:
                self._since_new, self._is_before_gap = set(), False
        is_over = all(map(self._is_too_old, fresh)) or (not self._is_before_gap and self._has_caught_up(fresh, past))
        overlaps = not self._is_before_gap and (past & self._since_new if is_first else past)
        self.has_gap = bool(self._known) and not (is_over or overlaps)
        return not is_over

    def _has_caught_up(self, page: Sequence[Entry], past: set[str]) -> bool:
        """Whether the page has nothing new, or half a page of known stories carries on from the last listing's top."""
        if all(entry.id in self._since_new for entry in page) and 2 * len(past) > len(page):
            return True
        top = rollover.top(self._state)
        return 2 * len(self._since_new) >= len(page) and len(self._since_new.intersection(top)) > 1

    def _is_too_old(self, entry: Entry) -> bool:
        return (entry.published or self._oldest) < self._oldest
