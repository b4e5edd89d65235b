"""`newspool add`: try sources, and append those that work to the list."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from job import urls
from job.cli import console
from job.cli.configure import configure
from job.config import entries, parsers
from job.config.access import hide_keys, key_warnings, without_keys
from job.config.lists import SUFFIXES
from job.config.settings import Settings
from job.config.sources import read_sources, source_at
from job.errors import ConfigError, SourceError
from job.models import Source
from job.report.hints import HINTS
from job.run.trial import Trial, try_sources
from job.text import count, distinct_tags


def add(arguments: Sequence[str]) -> int:
    return add_to_list(arguments, configure())


def add_to_list(arguments: Sequence[str], settings: Settings) -> int:
    """Returns the exit code. A source that fails does not stop the others."""
    listed, added = _listed(settings), list[Source]()
    given, failures = _read(arguments, settings)
    feeds: list[Source] = []  # Those that the added home pages lead to, and take whole.
    for source, trial in _tried([source for source in given if not _skips(source, None, listed)], settings):
        if isinstance(trial, SourceError):
            what, hint = HINTS[trial.cause]
            failures.append(f"{_shown(source)} {what}: {hide_keys(trial.message, source.url)}. {hint}")
        elif not _skips(trial.source, trial.listing_url, [*listed, *added, *feeds]):
            added.append(entries.named(trial.source, trial.name, [*listed, *added]))
            if not (source.include or source.exclude):
                feeds.append(replace(added[-1], url=trial.listing_url))
            _announce(added[-1], trial)
    if added:
        entries.append(settings.sources, added)
    console.say(f"Added {count(len(added), 'source')} to {settings.sources.absolute()}.")
    if failures:
        console.warn("Error: these could not be added.", *(f"  {why}" for why in failures))
    return 1 if failures else 0


def _listed(settings: Settings) -> list[Source]:
    """What the list holds, disabled sources too."""
    entries.check_appendable(settings.sources)
    if not settings.sources.exists():
        return []
    read = read_sources(settings.sources, settings)
    if read.complaints:
        raise ConfigError("The source list is not valid", *read.complaints, hint="Nothing was added.")
    return read.sources + read.disabled


def _skips(source: Source, listing_url: str | None, listed: Sequence[Source]) -> bool:
    if entry := entries.repeated(source, listing_url, listed):
        but = "" if dict(entry.written).get("enabled", True) else ", but is disabled"
        console.say(f"Skipped {_shown(source)}, which is listed already as {entry.id}{but}.")
    return bool(entry)


def _announce(source: Source, trial: Trial) -> None:
    console.say(f"{source.id}: {source.name}, with {count(len(trial.taken), 'recent article')} at {_shown(source)}")
    if trial.first and not trial.first.text and trial.first.note:
        console.say(f"  Its first article has no text: {trial.first.note}")
    for warning in key_warnings(source.url, source.id):
        console.notify(warning)


def _read(arguments: Sequence[str], settings: Settings) -> tuple[list[Source], list[str]]:
    """The sources that were given, and what is wrong with those that cannot be read. A repeat adds only its tags."""
    sources: dict[str, Source] = {}
    failures: list[str] = []
    for argument in map(str.strip, arguments):
        try:
            given = (
                _in_file(Path(argument), settings, failures) if _is_list(argument) else [source_at(argument, settings)]
            )
        except ConfigError as error:
            failures += error.details
            continue
        for source in given:
            first = sources.get(source.url, source)
            sources[source.url] = replace(first, tags=distinct_tags((*first.tags, *source.tags)))
    return list(sources.values()), failures


def _in_file(path: Path, settings: Settings, failures: list[str]) -> list[Source]:
    sources, disabled, complaints, warnings = read_sources(path, settings)
    failures += complaints if sources or disabled or complaints else [f"{path} lists no source's address."]
    for warning in warnings:
        console.notify(warning)
    for source in disabled:
        console.say(f"Skipped {_shown(source)}, which is disabled in {path}.")
    return sources


def _is_list(argument: str) -> bool:
    """A misspelt `feeds.opml` must not be asked for as a host, but `example.org/feed.xml` is an address."""
    is_address = re.match(r"\w+:|[\w-]+\.[\w.:-]+/", argument)
    return parsers.exists(Path(argument)) or (argument.lower().endswith(SUFFIXES) and not is_address)


def _tried(sources: list[Source], settings: Settings) -> Iterable[tuple[Source, Trial | SourceError]]:
    if not sources:
        return ()
    console.say(f"Trying {count(len(sources), 'source')} as a pass would…")
    with console.progress() as progress:
        trials = try_sources(sources, settings, lambda done: progress(done, len(sources), None))
    return zip(sources, trials, strict=True)


def _shown(source: Source) -> str:
    return without_keys(urls.as_typed(source.url))
