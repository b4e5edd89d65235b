"""The pass's only way to write. One thread does it, in the order asked, so the event loop never waits for the disk."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from typing import ParamSpec, TypeVar

from job.faults import Bug, Fatal
from job.models import Article, Entry
from job.outcomes import Outcome
from job.plan import stories
from job.report.headlines import Headlines
from job.results.folder import disk_trouble
from job.results.store import Store
from job.state import SourceState
from job.stop import Stop

P = ParamSpec("P")
T = TypeVar("T")
log = logging.getLogger(__name__)


class Ledger:
    def __init__(self, store: Store, headlines: Headlines, stop: Stop) -> None:
        self.store, self._headlines, self._stop = store, headlines, stop
        self.error: Fatal | None = None
        self._thread = ThreadPoolExecutor(1, "ledger")

    def submit(self, action: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T | None]:
        """A write that fails ends the pass. It is not raised, since nobody may be waiting for it."""

        def guarded() -> T | None:
            try:
                return action(*args, **kwargs)
            except OSError as error:
                self.error = self.error or disk_trouble(error)
            except Exception as error:
                log.exception("A write failed")
                self.error = self.error or Bug(error)
            return None

        return self._thread.submit(guarded)

    async def do(self, action: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
        """What has been asked for is written even if the asker is cancelled."""
        return await asyncio.shield(asyncio.wrap_future(self.submit(action, *args, **kwargs)))

    def catch_up(self) -> None:
        self.submit(lambda: None).result()

    def close(self) -> None:
        self._thread.shutdown()

    def keep(self, outcome: Outcome, article: Article, entry: Entry) -> None:
        if record := self.store.add(article, entry):
            outcome.new_articles += 1
            outcome.without_text += record.text is None
            outcome.with_note += record.note is not None
            outcome.note = record.note or outcome.note
            self._headlines.add(record)

    def settle(self, outcome: Outcome, state: SourceState) -> None:
        """Save the state, with what is stored crossed off its waiting list and what falls off it given up."""
        now, source_id = datetime.now(UTC), outcome.source.id
        waiting = stories.still_waiting(state.waiting, self.store.seen)
        outcome.waiting = len(waiting)
        for done, (entry, note) in enumerate(stories.to_give_up(waiting, now)):
            if self._stop.signal or (done >= stories.MOST_WAITING and self._stop.scraping_over):
                break  # The rest keep waiting, so that there is time to push.
            if self.store.add(Article.of(entry, source_id, now, note), entry):
                outcome.given_up += 1
                outcome.new_articles += 1
        waiting = [item for item in waiting if item.entry.id not in self.store.seen]
        outcome.waiting = len(waiting)
        self.store.save_source(source_id, replace(state, waiting=tuple(waiting)), now)
