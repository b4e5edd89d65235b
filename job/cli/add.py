"""`newspool add`: try sources, and append those that work to the list."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from job import urls
from job.cli import console
from job.cli.configure import configure
from job.config import entries, parsers
from job.config.access import hide_keys, key_warnings, without_keys
from job.config.lists import SUFFIXES
from job.config.settings import Settings
from job.config.sources import listed_entries, read_sources, source_at
from job.errors import ConfigError, SourceError
from job.models import Source
from job.report.hints import HINTS
from job.run.trial import Trial, try_sources
from job.text import count


def add(arguments: Sequence[str]) -> int:
    return add_to_list(arguments, configure())


def add_to_list(arguments: Sequence[str], settings: Settings) -> int:
    """Returns the exit code. A source that fails does not stop the others."""
    entries.check_appendable(settings.sources)
    listed = _Listed(settings)
    given, failures = _read(arguments, settings)
    new = {source.url: source for source in given if not listed.has(source)}
    added = []
    for source, trial in _tried(list(new.values()), settings):
        if isinstance(trial, SourceError):
            what, hint = HINTS[trial.cause]
            failures.append(f"{_shown(source)} {what}: {hide_keys(trial.message, source.url)}. {hint}")
        elif not listed.has(trial.source, trial.listing_url):
            added.append(listed.enter(trial))
    if added:
        entries.append(settings.sources, added)
    console.say(f"Added {count(len(added), 'source')} to {settings.sources}.")
    if failures:
        console.warn("Error: these could not be added.", *(f"  {why}" for why in failures))
    return 1 if failures else 0


class _Listed:
    """What the list holds, disabled sources too, and what is about to be appended."""

    def __init__(self, settings: Settings) -> None:
        listed = listed_entries(settings.sources) if settings.sources.exists() else []
        self._id_at = {urls.identity(entry.url): entry.source_id for entry in listed}
        self._ids = {entry.source_id.lower() for entry in listed}

    def has(self, source: Source, listing_url: str | None = None) -> bool:
        """A home page is listed if the feed that it leads to is."""
        for url in filter(None, (source.url, listing_url)):
            if known := self._id_at.get(urls.identity(url)):
                console.say(f"Skipped {_shown(source)}, which is listed already as {known}.")
                return True
        return False

    def enter(self, trial: Trial) -> Source:
        listing = trial.result.listing
        source = entries.named(trial.source, listing.name if listing else None, self._ids)
        self._ids.add(source.id.lower())
        self._id_at |= {urls.identity(url): source.id for url in (source.url, trial.listing_url)}
        console.say(f"{source.id}: {source.name}, with {count(len(trial.taken), 'recent article')} at {_shown(source)}")
        if trial.first and not trial.first.text and trial.first.note:
            console.say(f"  Its first article has no text: {trial.first.note}")
        for warning in key_warnings(source.url, source.id):
            console.notify(warning)
        return source


def _read(arguments: Sequence[str], settings: Settings) -> tuple[list[Source], list[str]]:
    """The sources that were given, and what is wrong with those that cannot be read."""
    sources: list[Source] = []
    failures: list[str] = []
    for argument in map(str.strip, arguments):
        try:
            if _is_list(argument):
                read = read_sources(Path(argument), settings)
                sources += read.sources
                failures += read.complaints
                for warning in read.warnings:
                    console.notify(warning)
            else:
                sources.append(source_at(argument, settings))
        except ConfigError as error:
            failures += error.details
    return sources, failures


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
