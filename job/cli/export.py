"""`newspool export`: stored articles on standard output, as records for a program or as a digest for a reader."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TextIO

from job import clock
from job.archive import cursor_file, read
from job.archive.arrivals import Arrivals
from job.archive.export import write
from job.archive.filter import Filter
from job.archive.opening import open_place
from job.cli import console
from job.cli.configure import check_zone, configure
from job.config.settings import Settings
from job.config.sources import source_names, warn_of_unlisted
from job.config.topics import digest_topics
from job.errors import ConfigError, FatalError
from job.models import Article
from job.news import front_page
from job.news.headlines import Headlines
from job.news.snippets import words_beyond_title
from job.storage.places import Place
from job.text import count, first_few

DIGESTS = ("html", "markdown", "atom")


def export(
    wanted: Filter,
    form: str,
    *,
    all_versions: bool = False,
    group: bool = False,
    top: int | None = None,
    feed_url: str | None = None,
    cursor: Path | None = None,
) -> int:
    settings = configure()
    needless, is_given = ("--versions all", all_versions) if form in DIGESTS else ("--top", bool(top))
    if is_given:
        console.warn(f"Warning: {needless} does nothing with --format {form}.")
    if feed_url and form != "atom":
        console.warn(f"Warning: --feed-url does nothing with --format {form}.")
    if cursor:
        warn_of_unlisted(wanted.sources, settings, console.notify)
    if form in DIGESTS:
        _export_digest(settings, wanted, cursor, form, top, feed_url)
        return 0
    if form == "parquet":
        _check_for_parquet()
    with _exporting(settings, wanted, cursor) as (found, out):
        write(found, form, out, all_versions=all_versions, group=group)
    return 0


def _export_digest(
    settings: Settings, wanted: Filter, cursor: Path | None, form: str, top: int | None, feed_url: str | None
) -> None:
    from job.report import digest  # Only these formats pay for the template library.

    check_zone(console.notify)
    outlets, topics = source_names(settings, console.notify), digest_topics(settings, wanted.topics, console.notify)
    headlines = Headlines(outlets, topics, reason=words_beyond_title)
    with _exporting(settings, wanted, cursor) as (found, out):
        for stored in found:
            headlines.add(stored.latest)
        if form == "atom":
            archive = settings.results_remote or ""
            out.writelines(digest.feed(headlines.tidied(), wanted.label, archive, top, clock.now(), feed_url))
        else:
            news = headlines.news()
            page = digest.Digest(
                news, list(front_page.sections(news, top)), wanted.label, wanted.by_published, clock.now()
            )
            out.writelines(page.as_page("html" if form == "html" else "markdown"))


def _check_for_parquet() -> None:
    if not find_spec("pyarrow"):
        hint = "In newspool's folder, run `pip install '.[parquet]'`, or start it with `.ci/uv run --extra parquet`."
        raise ConfigError("Parquet needs pyarrow, which is not installed", hint=hint)
    if sys.stdout.isatty():
        raise ConfigError("Parquet is not for a terminal", hint="Send it to a file, with > articles.parquet.")


@contextmanager
def _exporting(
    settings: Settings, wanted: Filter, cursor: Path | None
) -> Iterator[tuple[Iterable[read.StoredArticle], TextIO]]:
    """The cursor moves only when the block has ended well, and all of its output is out."""
    since = cursor_file.load(cursor) if cursor else None
    try:
        with (
            open_place(settings, console.notify) as place,
            open(sys.stdout.fileno(), "w", encoding="utf-8", errors="replace", newline="", closefd=False) as out,
        ):
            arrivals = Arrivals(place, since) if since else None
            yield _found(place, wanted, arrivals), out
        if cursor and settings.dry_run:
            console.warn(f"This was a dry run, so {cursor} has not moved.")
        elif cursor and arrivals:
            if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
                os.fsync(sys.stdout.fileno())
            cursor_file.save(cursor, arrivals.cursor)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FatalError("The export is not complete", f"{error}.", hint="Make room for it, and in TMPDIR.") from None


def _found(place: Place, wanted: Filter, arrivals: Arrivals | None) -> Iterator[read.StoredArticle]:
    """The matching articles. At their end, it says how many there were, and what may have been missed."""
    by_source, undated = Counter[str](), set[str]()
    unfound = set(wanted.ids)

    def matches(article: Article) -> bool:
        if wanted.lacks_only_a_date(article):
            undated.add(article.id)
        return wanted.matches(article)

    found: Iterable[read.StoredArticle]
    if arrivals:
        found = (one for one in arrivals.read(wanted, console.warn_of_damage, matches) if not one.is_repeat)
    else:
        found = read.each_once(read.records(place, wanted, console.warn_of_damage), matches)
    for stored in found:
        by_source[stored.latest.source] += 1
        unfound.discard(stored.latest.id)
        yield stored
    if not arrivals:  # With a cursor, it is usual for nothing to match.
        _warn_of_filters(wanted, by_source, unfound)
    if undated:
        console.warn(f"Warning: left out {count(len(undated), 'article')} of those days with no date of publication.")
    console.warn(f"Found {count(by_source.total(), 'new or revised article' if arrivals else 'article')}.")


def _warn_of_filters(wanted: Filter, found_by_source: Counter[str], unfound_ids: set[str]) -> None:
    if unfound_ids:
        console.warn(f"Warning: nothing with the id {first_few(sorted(unfound_ids))} matches. An id has 16 characters.")
    for name in sorted(wanted.sources - found_by_source.keys()):
        console.warn(f"Warning: nothing from {name!r} matches. Is that its id? `newspool check` lists them.")
    if wanted.tags and not found_by_source:
        console.warn("Warning: nothing with that tag matches. Repeat --tag for several. Articles keep their old tags.")
