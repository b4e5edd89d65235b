"""Which stories are stored. Each article file has an index of its own, so runs that race never conflict."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from job import urls
from job.models import Article, Entry
from job.results import layout
from job.state import Index
from job.text import words

# A story may be a week old when it is listed, and then wait a week. After that, a source's own `shown` knows it.
KEEP_FOR = timedelta(days=14)
_HALF = 4


@dataclass(frozen=True)
class _Line:
    id: str
    url: str
    title: str | None = None
    text: str | None = None


def is_recent(path: str, now: datetime) -> bool:
    return layout.day_of(path) >= (now - KEEP_FOR).date()


def ids_of(article: Article | _Line) -> dict[str, str]:
    """The ids under which a stored story is known. Only its own has a mark."""
    title, opening = words(article.title or ""), words((article.text or "")[:300])[:30]
    mark = "".join(urls.digest(" ".join(part), _HALF) if part else "-" * _HALF for part in (title, opening))
    return {urls.identity(article.url): "", article.id: mark}


def admit(article: Article, entry: Entry, seen: dict[str, str]) -> Article | None:
    """The record to store for a listed story, or None if it is stored already under another address."""
    own_id = urls.identity(article.url)
    if entry.id in seen:
        return None
    if own_id in seen:
        if entry.title and not set(words(entry.title)) & set(words(article.title or entry.title)):
            # A catch-all page must not swallow every story that is redirected to it.
            return Article.of(entry, article.source, article.fetched_at, "redirects to an unrelated page")
        return None
    if article.id not in seen:
        return article
    # Some templates give every page one canonical link, so it needs a second witness.
    return None if _agree(seen[article.id], ids_of(article)[article.id]) else replace(article, id=own_id)


def index_of(lines: bytes) -> Index:
    ids: dict[str, str] = {}
    for line in lines.splitlines():
        try:
            ids |= ids_of(layout.decode(_Line, line))
        except (ValueError, IndexError):
            continue  # A line that is no article hides none.
    return Index(len(lines), ids)


def _agree(one: str, other: str) -> bool:
    halves = ((one[:_HALF], other[:_HALF]), (one[_HALF:], other[_HALF:]))
    return not one or any(a == b and "-" not in a for a, b in halves)
