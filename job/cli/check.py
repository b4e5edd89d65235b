"""`newspool check`: validate the settings, sources and topics, or show what a pass would find at one address."""

import re
from collections.abc import Iterator

from job import urls
from job.cli import console
from job.cli.configure import check_zone, configure
from job.config import entries, secrets
from job.config import parsers as parser_files
from job.config.settings import Settings
from job.config.sources import load_sources, source_at
from job.config.topics import load_topics, watched_terms
from job.delivery.addresses import load_addresses
from job.delivery.draft import USUAL_NAME
from job.errors import ConfigError, FatalError, Notice, SourceError
from job.listings import walk
from job.models import Source
from job.news.query import Topic
from job.report import preview
from job.report.hints import HINTS
from job.run.trial import Trial, try_sources
from job.text import count


def check(target: str | None, *, all_settings: bool = False) -> int:
    if target is not None:
        _preview(target.strip(), configure())
        return 0
    warnings: list[Notice] = []
    try:
        _validate(configure(warnings.append), warnings, all_settings)
    except ConfigError:
        for warning in warnings:  # A misspelt setting may be the cause.
            console.notify(warning)
        raise
    return 0


def _preview(target: str, settings: Settings) -> None:
    source = _source(target, settings)
    console.warn(f"Reading {urls.as_typed(source.url)} as a pass would…")
    [trial] = try_sources([source], settings)
    if isinstance(trial, SourceError):
        what, hint = HINTS[trial.cause]
        raise FatalError(f"{urls.as_typed(source.url)} {what}", f"Cause: {trial}.", hint=hint)
    console.say(*_trial_lines(trial), "", f"Its entry for {settings.sources}:", "", *entries.entry_lines(trial.source))


def _validate(settings: Settings, warnings: list[Notice], all_settings: bool) -> None:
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
    but = f", with {count(len(warnings), 'warning')}" if warnings else ""
    console.say(f"All valid; {count(len(sources), 'source')} enabled{but}.", *(f"Warning: {one}" for one in warnings))
    if all_settings:
        heading, shown = "Settings:", settings.for_sources(sources).shown()
    else:
        heading, shown = "Settings that were changed (--all lists every one):", settings.changed()
    console.say("", heading, *([f"  {name}={value}" for name, value in shown.items()] or ["  None."]))
    console.say("", "Topics:", *(list(map(_topic_line, topics)) or [f"  There are none in {settings.topics}."]))
    console.say("", "Sources:", *(f"  {source.id}: {urls.as_typed(source.url)}" for source in sources))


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


def _trial_lines(trial: Trial) -> Iterator[str]:
    result, intake = trial.result, trial.intake
    if result.cache.moved_to:
        yield f"It has moved for good, to {result.cache.moved_to}"
    if result.partial_error:
        yield f"Warning: a part could not be read: {result.partial_error}"
    if not (result.listing and trial.first):
        yield "It is a valid feed that has no items just now."
        return
    if trial.source.pages > 1 and not walk.has_pages(result.listing, trial.source):
        yield "Warning: the listing names no next page, so `pages` does nothing. Put `{page}` in its `url`."
    kind, listed = result.listing.kind, len(intake.verdicts)
    yield from preview.listing_lines(kind, trial.listing_url, listed, intake.kept, trial.taken)
    yield from ("", "The first article:", *preview.article_lines(trial.first))
