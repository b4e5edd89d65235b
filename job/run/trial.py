"""Trying sources as a pass would, for `check` and `add`: each one's listing and first story. Nothing is kept."""

import asyncio
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from job import clock, urls
from job.articles import schedule
from job.articles.intake import Intake
from job.config.settings import Settings
from job.deadline import Deadline
from job.errors import Cause, FatalError, SourceError
from job.listings.reader import ListingResult
from job.models import Article, Entry, Source
from job.outcomes import Health
from job.pool import run_pool
from job.processes.pool import ParserPool
from job.run.context import Context
from job.run.task import SourceTask
from job.state import OpenStory, SourceState
from job.storage.results import open_results


@dataclass(frozen=True)
class Trial:
    source: Source
    """At its present address, if it has moved for good."""
    result: ListingResult
    intake: Intake
    first: Article | None = None

    @property
    def name(self) -> str | None:
        return self.result.listing.name if self.result.listing else None

    @property
    def listing_url(self) -> str:
        return self.result.cache.url or self.source.url

    @property
    def taken(self) -> list[Entry]:
        return [story.entry for story in schedule.waiting(self.intake.state.open)]


def try_sources(
    sources: Sequence[Source], settings: Settings, progress: Callable[[int], object] = lambda done: None
) -> list[Trial | SourceError]:
    """One result for each source, in their order. Their addresses must differ."""
    stored: dict[str, Article] = {}
    trials: dict[str, Trial | SourceError] = {}

    def keep(article: Article) -> None:
        stored[article.id] = article

    def on_done(source: Source, trial: Trial | Exception) -> None:
        if isinstance(trial, FatalError):
            raise trial
        trials[source.url] = trial if isinstance(trial, Trial | SourceError) else SourceError(Cause.BUG, repr(trial))
        progress(len(trials))

    async def try_all(context: Context) -> None:
        async with context.client.transport:
            await run_pool(sources, lambda source: _try(source, context, stored), on_done, workers=settings.workers)

    with (
        ParserPool() as parsers,
        tempfile.TemporaryDirectory(prefix="newspool-trial-") as scratch,
        open_results(Path(scratch), None, "trial", clock.now(), Deadline()) as results,
    ):
        asyncio.run(try_all(Context(settings.for_sources(sources), results, parsers, Deadline(), keep)))
    return [trials[source.url] for source in sources]


async def _try(source: Source, context: Context, stored: dict[str, Article]) -> Trial:
    result, intake = await SourceTask(source, SourceState(), context).read_listing()
    if result.cache.moved_to and "{" not in urls.as_typed(source.url):  # It would lose `{page}` or `${SOURCE_NAME}`.
        source = replace(source, url=result.cache.moved_to)
    trial = Trial(source, result, intake)
    if not result.listing:  # With an empty cache nothing counts as unchanged, so this is a feed with no items.
        return trial
    first = (trial.taken or intake.kept)[0]
    task = SourceTask(source, SourceState(open=(OpenStory(first, clock.now()),)), context)
    await task.fetch_pages()
    outcome = task.outcome(Health())
    if outcome.partial_error and outcome.own_parser_failed:
        raise outcome.partial_error
    article = stored.get(first.id) or Article.of(first, source.id, clock.now(), outcome.message)
    return replace(trial, first=article.labelled(source))
