"""A listing with several pages: which comes next, and when enough have been read."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from job.listings import rollover
from job.models import Entry, Listing, Source
from job.state import ListingPage, SourceState

_PAGE = re.compile(r"(?<!\$)(?:\{page}|%7Bpage%7D)")


def is_numbered(url: str) -> bool:
    return bool(_PAGE.search(url))


def numbered(url: str, number: int) -> str:
    return _PAGE.sub(str(number), url)


def following(number: int, listing: Listing, source: Source) -> ListingPage | None:
    """The page that follows this one. It may be past the source's limit."""
    url = numbered(source.url, number + 1) if is_numbered(source.url) else listing.next_url
    return ListingPage(url, number + 1) if url else None


def has_pages(listing: Listing, source: Source) -> bool:
    return source.pages > 1 and following(1, listing, source) is not None


class Walk:
    """Decides, page by page, whether the next one may still hold something new.

    One known story proves little, since a box such as "most read" brings old ones back to any page. So a walk aims for
    its `goal`, the stories with which the last listing began.
    """

    def __init__(self, state: SourceState, oldest: datetime) -> None:
        self.goal, self._known, self._oldest = rollover.top(state), rollover.known_ids(state), oldest
        self._met: set[str] = set()
        self._run: list[str] = []
        """The known stories that have followed the last new one."""
        self.is_resumed = self.has_gap = False

    def resumed(self, gap: ListingPage, first_page: Iterable[Entry]) -> "Walk":
        """Newer stories have since pushed known ones down to where it goes on, so only its goal can end it."""
        self.goal, self.is_resumed, self.has_gap = gap.until, True, bool(gap.until) and not gap.may_be_end
        self._met.update(entry.id for entry in first_page)
        return self

    def goes_on_after(self, entries: Sequence[Entry]) -> bool:
        """This also sets `has_gap`: whether stories may be missed if the walk ends here."""
        fresh = [entry for entry in entries if entry.id not in self._met]
        self._met.update(entry.id for entry in entries)
        if not fresh:  # A server that ignores the page number, or has run out of pages, repeats itself.
            return False
        known = 0
        for entry in fresh:
            if entry.id in self._known or self._is_too_old(entry):
                self._run.append(entry.id)
                known += 1
            else:
                self._run.clear()
        known_share = 0 if self.is_resumed else known / len(fresh)
        is_at_goal = 2 * len(self._run) > len(fresh) and self._has_goal_in_order()
        is_over = is_at_goal or known_share == 1 or all(map(self._is_too_old, fresh))
        overlaps = known_share >= 0.5 or not set(self.goal).isdisjoint(self._run)
        self.has_gap = bool(self.goal) and not (is_over or overlaps)
        return not is_over

    def _has_goal_in_order(self) -> bool:
        """The page may end after the second of them."""
        if not self.goal or self.goal[0] not in self._run:
            return False
        found = self._run[self._run.index(self.goal[0]) :][: len(self.goal)]
        return len(found) > 1 and tuple(found) == self.goal[: len(found)]

    def _is_too_old(self, entry: Entry) -> bool:
        return (entry.published or self._oldest) < self._oldest
