"""`newspool check`: validate the settings, sources and topics, or show what a pass would find at one address."""

import asyncio
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from job import clock, urls
from job.articles import schedule
from job.cli import console
from job.cli.configure import check_zone, configure
from job.config import parsers as parser_files
from job.config import secrets
from job.config.settings import Settings
from job.config.sources import load_sources, source_at
from job.config.topics import load_topics, watched_terms
from job.deadline import Deadline
from job.delivery.addresses import load_addresses
from job.delivery.draft import USUAL_NAME
from job.errors import ConfigError, FatalError, Notice, SourceError
from job.listings import walk
from job.models import Article, Source
from job.news.query import Topic
from job.outcomes import Health
from job.processes.pool import ParserPool
from job.report import preview
from job.report.hints import HINTS
from job.run.context import Context
from job.run.task import SourceTask
from job.state import OpenStory, SourceState
from job.storage.results import open_results


def check(target: str | None) -> int:
    settings = configure()
    if target is None:
        _validate(settings)
        return 0
    source = _source(target.strip(), settings)
    console.warn(f"Reading {urls.as_typed(source.url)} as a pass would…")
    with (
        ParserPool() as parsers,
        tempfile.TemporaryDirectory(prefix="newspool-check-") as scratch,
        open_results(Path(scratch), None, "check", clock.now(), Deadline()) as results,
    ):
        stored: list[Article] = []
        context = Context(settings, results, parsers, Deadline(), stored.append)
        try:
            source = asyncio.run(_preview(source, context, stored))
        except SourceError as error:
            what, hint = HINTS[error.cause]
            raise FatalError(f"{urls.as_typed(source.url)} {what}", f"Cause: {error}.", hint=hint) from None
    console.say("", f"Its entry for {settings.sources}:", "", *preview.entry_lines(source))
    return 0


def _validate(settings: Settings) -> None:
    warnings: list[Notice] = []
    sources = load_sources(settings, warnings)
    if mistakes := list(_parser_mistakes(sources)):
        raise ConfigError("A parser file is not valid", *(f"{settings.sources}, {mistake}." for mistake in mistakes))
    topics = load_topics(settings, warnings.append)
    watched_terms(settings, warnings.append)
    if settings.digest_to:
        check_zone(warnings.append)
        load_addresses(settings, USUAL_NAME, warnings.append)
    # Only a warning, since the list is often checked on a machine that does not have the secrets.
    warnings += [Notice(f"{settings.sources}, {s.id}: {fault}") for s in sources if (fault := secrets.problem(s))]
    console.say("Settings:", *(f"  {name}={value}" for name, value in settings.shown().items()))
    console.say("", "Sources:", *(f"  {source.id}: {urls.as_typed(source.url)}" for source in sources), "")
    console.say("Topics:", *(list(map(_topic_line, topics)) or [f"  There are none in {settings.topics}."]), "")
    console.say(*(f"Warning: {warning}" for warning in warnings), f"All valid; {len(sources):,} enabled.")


def _topic_line(topic: Topic) -> str:
    """NATO does not find "Nato", which is easily overlooked."""
    strict = ", ".join(term.typed for term in topic.query.terms if term.needs_capitals)
    name = f"{topic.name} (muted)" if topic.mute else topic.name
    return f"  {name}: {topic.query.typed}" + (f" (only in capitals: {strict})" if strict else "")


def _parser_mistakes(sources: list[Source]) -> Iterator[str]:
    """What can be seen without running the files."""
    for source in sources:
        if path := source.parser:
            try:
                names = set(parser_files.compiled(path).co_names)
                parser_files.check_functions(path, names, has_json=bool(source.json))
            except SourceError as error:
                yield f"source {source.id}: {error}"


def _source(target: str, settings: Settings) -> Source:
    try:
        return load_sources(settings.model_copy(update={"only": (target,)}), [])[0]
    except ConfigError:
        if not re.search(r"[./:]", target):
            raise
    return source_at(target, settings)


async def _preview(source: Source, context: Context, stored: list[Article]) -> Source:
    """Run a pass's own task on the listing, and then on its first story. Returns the source at its present address."""
    async with context.client.transport:
        result, intake = await SourceTask(source, SourceState(), context).read_listing()
        if result.cache.moved_to:
            console.say(f"It has moved for good, to {result.cache.moved_to}")
            if "{" not in urls.as_typed(source.url):  # The new address has no `{page}` or `${SOURCE_NAME}`.
                source = replace(source, url=result.cache.moved_to)
        if result.partial_error:
            console.say(f"Warning: a part could not be read: {result.partial_error}")
        if not result.listing:  # With an empty cache, nothing counts as unchanged.
            console.say("It is a valid feed that has no items just now.")
            return source
        if source.pages > 1 and not walk.has_pages(result.listing, source):
            console.say("Warning: the listing names no next page, so `pages` does nothing. Put `{page}` in its `url`.")
        taken = [story.entry for story in schedule.waiting(intake.state.open)]
        url = result.cache.url or source.url
        console.say(*preview.listing_lines(result.listing.kind, url, len(intake.verdicts), intake.kept, taken))
        first = (taken or intake.kept)[0]
        task = SourceTask(source, SourceState(open=(OpenStory(first, clock.now()),)), context)
        await task.fetch_pages()
    outcome = task.outcome(Health())
    if outcome.partial_error and outcome.own_parser_failed:
        raise outcome.partial_error
    article = stored[0] if stored else Article.of(first, source.id, clock.now(), outcome.message)
    console.say("", "The first article:", *preview.article_lines(article.labelled(source)))
    return source
