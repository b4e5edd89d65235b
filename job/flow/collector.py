"""One source's part of a pass: read its listing, note what is new, then fetch and store that."""

import asyncio
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from job.faults import Cause, Fault
from job.flow.finder import Finder, Found
from job.flow.ledger import Ledger
from job.models import Article, Reply
from job.outcomes import Outcome
from job.parsers.pool import Parsers
from job.plan import stories
from job.state import SourceState, Waiting
from job.web.client import Client, Visit
from job.web.transport import PAGE

# Until its listing is read, a source counts as a busy one. Listings are then read early, and reveal the real work.
UNREAD_LISTING_REQUESTS = 20
KEEP_UNLISTED = 200
KEEP_UNLISTED_OF_INDEX = 20_000  # Each pass sees only the sitemaps that changed.
_MAYBE_CUT = "the reply may have been cut off"


@dataclass(frozen=True)
class Shared:
    """What the sources of one pass have in common."""

    client: Client
    parsers: Parsers
    ledger: Ledger
    claimed: set[str]
    """Stories that some source has set out to fetch."""


class Collector:
    """`state` and `outcome` are true at every await, so a collector can be cancelled at any of them."""

    def __init__(self, outcome: Outcome, state: SourceState, shared: Shared) -> None:
        self.outcome, self.state = outcome, state
        self._source, self._shared, self._ledger = outcome.source, shared, shared.ledger
        self._visit = Visit(shared.client, outcome.source, outcome.loads)

    async def collect(self) -> None:
        try:
            await self._read_listing()
            await self._fetch_waiting()
        finally:
            self._visit.expect(())
        await self._ledger.do(self._ledger.settle, self.outcome, self.state)
        self.state = self._ledger.store.sources.get(self._source.id, self.state)

    async def _read_listing(self) -> None:
        now, bookmark = datetime.now(UTC), self.state.bookmark
        self._visit.goes_first = self.state.missed_since is not None
        self._visit.expect([bookmark.url or self._source.url] * UNREAD_LISTING_REQUESTS)
        try:
            self._take_in(await Finder(self._source, self._visit, self._shared.parsers, now).find(bookmark), now)
        except Fault as fault:
            self.outcome.fault = fault.with_traceback(None)
        else:
            self.outcome.read = True
            # From here on, no kill can make us forget what was listed.
            self._ledger.submit(self._ledger.store.save_source, self._source.id, self.state, now)

    def _take_in(self, found: Found, now: datetime) -> None:
        source, state, outcome = self._source, self.state, self.outcome
        outcome.moved_to, outcome.setback = found.bookmark.moved_to, found.setback
        if found.listing:
            entries, before = found.listing.entries, state.bookmark
            unedited = found.bookmark.fingerprint == before.fingerprint
            listed = stories.filtered(entries, source, matched_before=unedited and bool(state.shown))
            outcome.found = len(listed)
            if found.listing.kind == "sitemap index":
                state = stories.take_in(state, listed, source, now, keep_unlisted=KEEP_UNLISTED_OF_INDEX)
            else:
                same_listing = unedited and found.bookmark.url == before.url
                outcome.rolled_over = same_listing and stories.rolled_over(state, entries, source, now)
                state = stories.take_in(state, listed, source, now, keep_unlisted=KEEP_UNLISTED)
                state = replace(state, landmarks=stories.landmarks(entries, source))
        self.state = replace(state, bookmark=found.bookmark)

    async def _fetch_waiting(self) -> None:
        claimed, seen = self._shared.claimed, self._ledger.store.seen
        queue = [item for item in stories.still_waiting(self.state.waiting, seen) if item.entry.id not in claimed]
        queue = queue[: self._source.max_articles]
        self._visit.expect(item.entry.url for item in queue if self._source.full_text)
        one_at_a_time = asyncio.Lock()  # A source whose pages are slow to parse holds up one process, not all.
        async with asyncio.TaskGroup() as reading:
            for item in queue:
                if item.entry.id in claimed or item.entry.id in seen:
                    continue
                claimed.add(item.entry.id)
                if not self._source.full_text:
                    await self._keep_as_listed(item)
                    continue
                await self._shared.parsers.room()
                try:
                    reply = await self._visit.get(item.entry.url, PAGE, retry=not item.tries)
                except Fault as fault:
                    await self._fail(item, fault)
                    if fault.cause is Cause.OUT_OF_TIME:
                        break
                else:
                    reading.create_task(self._read_page(item, reply, one_at_a_time))

    async def _read_page(self, item: Waiting, reply: Reply, turn: asyncio.Lock) -> None:
        try:
            if reply.maybe_cut and item.error != _MAYBE_CUT:  # Twice in a row, it is how the site writes its pages.
                raise Fault(Cause.BROKEN, _MAYBE_CUT)
            with self._shared.parsers.holding(reply):
                async with turn:
                    article = await self._shared.parsers.article(reply, item.entry, self._source, datetime.now(UTC))
        except Fault as fault:
            await self._fail(item, fault)
        else:
            await self._ledger.do(self._ledger.keep, self.outcome, article, item.entry)

    async def _fail(self, item: Waiting, fault: Fault) -> None:
        if not fault.cause.passing:
            return await self._keep_as_listed(item, fault.message)
        self.outcome.setback = fault.with_traceback(None)
        again = replace(item, tries=item.tries + 1, error=fault.message)
        self.state = replace(self.state, waiting=tuple(again if w is item else w for w in self.state.waiting))
        return None

    async def _keep_as_listed(self, item: Waiting, note: str | None = None) -> None:
        article = Article.of(item.entry, self._source.id, datetime.now(UTC), note)
        await self._ledger.do(self._ledger.keep, self.outcome, article, item.entry)
