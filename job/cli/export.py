"""`newspool export`: stored articles on standard output, as records for a program or as a digest for a reader."""

import os
import re
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TextIO
from zoneinfo import available_timezones

from job import clock
from job.archive import read
from job.archive.export import write
from job.archive.filter import Filter
from job.archive.opening import open_place
from job.cli import console
from job.cli.configure import configure
from job.config.settings import Settings
from job.config.sources import source_names
from job.config.topics import load_topics
from job.errors import ConfigError, FatalError
from job.models import Article
from job.news.headlines import Headlines
from job.news.query import Topic
from job.news.snippets import words_beyond_title
from job.storage.places import Place
from job.text import count

DIGESTS = ("html", "markdown", "atom")


def export(
    wanted: Filter,
    form: str,
    *,
    all_versions: bool = False,
    group: bool = False,
    top: int | None = None,
    feed_url: str | None = None,
) -> int:
    settings = configure()
    needless, is_given = ("--versions all", all_versions) if form in DIGESTS else ("--top", bool(top))
    if is_given:
        console.warn(f"Warning: {needless} does nothing with --format {form}.")
    if feed_url and form != "atom":
        console.warn(f"Warning: --feed-url does nothing with --format {form}.")
    if form in DIGESTS:
        _export_digest(settings, wanted, form, top, feed_url)
        return 0
    if form == "parquet":
        _check_for_parquet()
    with _exporting(settings, wanted) as (found, out):
        write(found, form, out, all_versions=all_versions, group=group)
    return 0


def _export_digest(settings: Settings, wanted: Filter, form: str, top: int | None, feed_url: str | None) -> None:
    from job.report import digest  # Only these formats pay for the template library.

    _check_zone()
    headlines = Headlines(source_names(settings, console.notify), _topics(settings, wanted), reason=words_beyond_title)
    with _exporting(settings, wanted) as (found, out):
        for stored in found:
            headlines.add(stored.latest)
        if form == "atom":
            archive = settings.results_remote or ""
            parts = digest.feed(headlines.tidied(), wanted.label, archive, top, clock.now(), feed_url)
        else:
            parts = digest.page(
                headlines.news(), form, wanted.label, top, clock.now(), by_published=wanted.by_published
            )
        out.writelines(parts)


def _topics(settings: Settings, wanted: Filter) -> list[Topic]:
    """A digest's headings, and what it mutes. Whoever asks for a muted topic by name sees all of it."""
    if not wanted.topics:
        return load_topics(settings, console.notify)
    if any(topic.mute for topic in wanted.topics):
        return [topic._replace(mute=False) for topic in wanted.topics]
    every = load_topics(settings, lambda notice: None)  # The filter has given any warnings.
    return [*wanted.topics, *(topic for topic in every if topic.mute)]


def _check_zone() -> None:
    """The C library takes a misspelt zone for UTC, under the wrong name. One with a digit spells out its offset."""
    zone = os.environ.get("TZ", "").removeprefix(":")
    if re.fullmatch(r"[^\d/][^\d]*", zone) and zone not in {"UTC", *available_timezones()}:
        console.warn(f"Warning: TZ={zone} is no zone on this machine, so times are UTC. Write one like Europe/Berlin.")
        os.environ["TZ"] = "UTC"
        time.tzset()


def _check_for_parquet() -> None:
    if not find_spec("pyarrow"):
        hint = "In newspool's folder, run `pip install '.[parquet]'`, or start it with `.ci/uv run --extra parquet`."
        raise ConfigError("Parquet needs pyarrow, which is not installed", hint=hint)
    if sys.stdout.isatty():
        raise ConfigError("Parquet is not for a terminal", hint="Send it to a file, with > articles.parquet.")


@contextmanager
def _exporting(settings: Settings, wanted: Filter) -> Iterator[tuple[Iterable[read.StoredArticle], TextIO]]:
    try:
        with (
            open_place(settings, console.notify) as place,
            open(sys.stdout.fileno(), "w", encoding="utf-8", errors="replace", newline="", closefd=False) as out,
        ):
            yield _found(place, wanted), out
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FatalError("The export is not complete", f"{error}.", hint="Make room for it, and in TMPDIR.") from None


def _found(place: Place, wanted: Filter) -> Iterator[read.StoredArticle]:
    """The matching articles. At their end, it says how many there were, and what may have been missed."""
    by_source, undated = Counter[str](), set[str]()

    def matches(article: Article) -> bool:
        if wanted.lacks_only_a_date(article):
            undated.add(article.id)
        return wanted.matches(article)

    def warn_of_damage(path: str, number: int) -> None:
        console.warn(f"Warning: {path}, line {number} is damaged: left out.")

    for stored in read.each_once(read.records(place, wanted, warn_of_damage), matches):
        by_source[stored.latest.source] += 1
        yield stored
    for name in sorted(wanted.sources - by_source.keys()):
        console.warn(f"Warning: nothing from {name!r} matches. Is that its id? `newspool check` lists them.")
    if wanted.tags and not by_source:
        console.warn("Warning: nothing with that tag matches. Repeat --tag for several. Articles keep their old tags.")
    if undated:
        console.warn(f"Warning: left out {count(len(undated), 'article')} of those days with no date of publication.")
    console.warn(f"Found {count(by_source.total(), 'article')}.")
