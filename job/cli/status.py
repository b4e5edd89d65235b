"""`newspool status`: how each source is doing, going by the results alone."""

import json

from job import clock
from job.archive.opening import read_history
from job.cli import console
from job.cli.configure import configure
from job.config.settings import Settings
from job.config.sources import load_sources
from job.errors import ConfigError, Notice, Warn
from job.report import status as report
from job.state import History, SourceHistory
from job.text import count, first_few


def status(*, as_json: bool) -> int:
    settings, now = configure(), clock.now()
    history = read_history(settings)
    sources = _followed(history, settings, (lambda _: None) if as_json else console.notify)
    if as_json:
        console.say(*json.dumps(report.as_records(sources, now), indent=1).splitlines())
    else:
        console.say_in_columns(report.as_text(sources, history, now))
    return 0


def _followed(history: History, settings: Settings, warn: Warn) -> dict[str, SourceHistory]:
    """The sources in the list, if it is at hand and belongs to these results. Otherwise, all that they know."""
    try:
        listed = [source.id for source in load_sources(settings, [])]
    except ConfigError as error:
        if settings.sources.exists() or "sources" in settings.model_fields_set:
            warn(Notice("The source list is not used", str(error)))
        return history.sources
    if history.sources and history.sources.keys().isdisjoint(listed):
        return history.sources
    if not settings.only and (others := sorted(history.sources.keys() - listed)):
        title = f"{settings.sources} does not follow {count(len(others), 'source')} of the results"
        warn(Notice(title, f"Left out: {first_few(others)}."))
    return {name: history.sources.get(name, SourceHistory()) for name in listed}
