"""Runs a user's own parser file, and turns whatever goes wrong in it into an error that names the file and line."""

import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from job.config import parsers
from job.errors import Cause, SourceError
from job.models import Article, Document, Entry, Listing, ListingKind, Page, Refresh, Source
from job.parse import listing, records
from job.parse import page as pages
from job.parse.own import Fetched, link_base, overlaid, undetected
from job.parse.rows import Sitemap

# Both are below the pool's limits, which end the process and so cannot name a line.
STORIES_LIMIT_S = 20.0
ARTICLE_LIMIT_S = 10.0


class _OutOfTime(BaseException):
    """Not an `Exception`, which a scraper's retry loop would swallow."""


def read_listing(document: Document, source: Source) -> Listing | Sitemap | Refresh:
    if source.parser:
        listing.refuse_unreadable(document)
        if own := _stories(document, source.parser, source):
            return replace(own, next_url=listing.next_url_in(document))
    return listing.read_listing(document, source)


def read_page(document: Document, source: Source, entry: Entry, now: datetime, compare: bool) -> Page | Refresh:
    """With `compare`, the page also has all its words, in which to look for a stored text."""
    if source.parser:
        page = _own_page(document, entry, source, now, source.parser)
    else:
        page = pages.read_page(document, entry, source, now)
    return replace(page, all_words=pages.all_words(document)) if compare and isinstance(page, Page) else page


def _own_page(document: Document, entry: Entry, source: Source, now: datetime, path: Path) -> Page | Refresh:
    pages.refuse_unreadable(document)
    detected: Page | Refresh | SourceError
    try:
        detected = pages.read_page(document, entry, source, now)
    except SourceError as error:
        detected = error
    try:
        known, note = _article(document, path)
    except SourceError:
        if isinstance(detected, Refresh):  # The parser was written for the page that this one leads to.
            return detected
        raise
    if isinstance(detected, Page):
        noted = replace(detected.article, note=detected.article.note or note)
        return overlaid(replace(detected, article=noted), known, entry)
    if "text" in known:
        is_no_story = isinstance(detected, SourceError) and detected.cause in (Cause.GONE, Cause.WALL)
        return overlaid(undetected(document, entry, Article.of(entry, source.id, now), is_no_story), known, entry)
    if isinstance(detected, SourceError):
        raise detected
    return detected


def _stories(document: Document, path: Path, source: Source) -> Listing | None:
    """None if the file has no such function."""
    with _running(path, STORIES_LIMIT_S, has_json=bool(source.json)) as functions:
        if not (stories := functions.get("stories")):
            return None
        given, giver = stories(page := Fetched(document)), _label(path, "stories", stories)
        if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
            raise SourceError(Cause.PARSER, f"{giver} must give a list of dicts, not {records.described(given)}")
        items = list(islice(given, records.MAX_ENTRIES + 1))
        return records.listing_of(items, ListingKind.OWN, link_base(page), giver, Cause.PARSER, source.remove)


def _article(document: Document, path: Path) -> tuple[dict[str, Any], str | None]:
    """The fields that the parser knows, and a note if it looked for a text and found none."""
    with _running(path, ARTICLE_LIMIT_S) as functions:
        page = Fetched(document)
        if not (article := functions.get("article")) or (given := article(page)) is None:
            return {}, None
        giver = _label(path, "article", article)
        try:
            known = records.cleaned(given, link_base(page), records.ARTICLE_FIELDS)
        except records.Mistake as mistake:
            raise SourceError(Cause.PARSER, f"{giver} gave a wrong result: {mistake}") from None
        return known, f"{giver} gave no text, so the text was detected" if "text" in given.keys() - known else None


@contextmanager
def _running(path: Path, limit_s: float, *, has_json: bool = False) -> Iterator[dict[str, Callable[..., Any]]]:
    """The file's functions. It is run afresh each time, so that nothing it keeps outlasts one page."""
    code, module = parsers.compiled(path), ModuleType("own_parser")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # A dataclass looks its module up.
    try:
        with _time_limit(limit_s):
            exec(code, vars(module))
            functions = {name: value for name, value in vars(module).items() if callable(value)}
            parsers.check_functions(path, set(functions), has_json=has_json)
            yield functions
    except BaseException as error:
        if isinstance(error, SourceError) and error.cause is Cause.PARSER:
            raise
        traceback.clear_frames(error.__traceback__)  # They may hold all the memory that there is.
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == str(path)]
        raise parsers.fault(path, lines[-1] if lines else None, _explain(error, limit_s)) from None
    finally:
        vars(module).clear()


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """The alarm signal is taken: it ends a process that this cannot stop."""

    def stop(*_: object) -> NoReturn:
        raise _OutOfTime

    before = signal.signal(signal.SIGUSR1, stop)
    timer = threading.Timer(seconds, signal.pthread_kill, (threading.get_ident(), signal.SIGUSR1))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGUSR1, before)


def _explain(error: BaseException, limit_s: float) -> str:
    match error:
        case _OutOfTime():
            return f"it was still running after {limit_s:g} s"
        case MemoryError():
            return "it needs too much memory"
        case SystemExit():
            return f"it called exit({error.code!r})"
        case ModuleNotFoundError():
            return f"it imports {error.name}, but may use only the standard library, bs4 and lxml"
        case AttributeError(obj=Fetched()):
            return f"the page has no `{error.name}`, only `url`, `text`, `soup` and `json`"
        case SourceError():
            return f"the page cannot be read that way: {error}"
    return traceback.format_exception_only(error)[-1]


def _label(path: Path, name: str, function: Callable[..., Any]) -> str:
    code = getattr(function, "__code__", None)
    return f"{parsers.place(path, code.co_firstlineno if code and code.co_filename == str(path) else None)}: {name}()"
