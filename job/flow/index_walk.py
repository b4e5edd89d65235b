"""Reads a sitemap index, newest first and only as far back as needed."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from job.faults import Cause, Fault
from job.models import Entry, Listing, Reply
from job.plan import sitemaps

MOST_SITEMAPS = 20


@dataclass(kw_only=True)
class IndexWalk:
    fetch: Callable[[str], Awaitable[tuple[Reply, Listing]]]
    cutoff: datetime
    now: datetime
    in_full: bool
    """Read the newest sitemap even if the index calls it old or unchanged."""
    read_before: dict[str, datetime]
    read: dict[str, datetime] = field(default_factory=dict)
    """The date at which each sitemap was read whole, in this pass or before."""
    entries: dict[str, Entry] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    _leads_on: dict[str, bool] = field(default_factory=dict)

    async def walk(self, children: Sequence[Entry]) -> None:
        self.read |= {child.url: self.read_before[child.url] for child in children if child.url in self.read_before}
        wanted = sitemaps.changed(children, self.read, self.cutoff)
        if self.in_full and not wanted:
            wanted = [sitemaps.newest(children)]
        for walk in sitemaps.walks(wanted, self.now):
            for child in walk:
                if child.url not in self._leads_on:
                    if len(self._leads_on) == MOST_SITEMAPS:
                        self.faults.append(Fault(Cause.TOO_LARGE, f"a pass reads {MOST_SITEMAPS} sitemaps at most"))
                        return
                    self._leads_on[child.url] = True  # Already, since an index may name itself.
                    await self._read(child)
                if not self._leads_on[child.url]:
                    break

    async def _read(self, child: Entry) -> None:
        try:
            reply, listing = await self.fetch(child.url)
        except Fault as fault:
            self.faults.append(Fault(fault.cause, f"{child.url}: {fault}"))
            return
        if listing.sitemaps:
            await self.walk(listing.sitemaps)
            return
        self.entries = {entry.id: entry for entry in listing.entries} | self.entries
        self._leads_on[child.url] = sitemaps.has_recent(listing.entries, self.cutoff)
        if child.published and sitemaps.tells_changes(child.published, self.now) and not reply.maybe_cut:
            self.read[child.url] = child.published
