"""Which stories are stored. Each article file has an index of its own, so runs that race never conflict."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from urllib.parse import unquote, urlsplit

from job import urls
from job.models import Article, Entry
from job.results import layout
from job.state import Index
from job.text import words

# A story may be a week old when it is listed, and then wait a week. After that, a source's own `shown` knows it.
KEEP_FOR = timedelta(days=14)
_HALF = 6
_NONE = "-" * _HALF


@dataclass(frozen=True)
class _Line:
    id: str
    url: str
    title: str | None = None
    text: str | None = None


def is_recent(path: str, now: datetime) -> bool:
    return layout.day_of(path) >= (now - KEEP_FOR).date()


def mark_of(article: Article | _Line) -> str:
    """A digest of its title, and one of its opening."""
    title, opening = words(article.title or ""), words((article.text or "")[:300])[:30]
    return "".join(urls.digest(" ".join(part), _HALF) if part else _NONE for part in (title, opening))


def ids_of(article: Article | _Line) -> dict[str, str]:
    """The ids under which a stored story is known, each with its mark."""
    return dict.fromkeys((article.id, urls.identity(article.url)), mark_of(article))


def admit(article: Article, entry: Entry, seen: dict[str, str]) -> Article | None:
    """The record to store for a listed story, or None if it is stored already under another address."""
    own_id = urls.identity(article.url)
    if entry.id in seen:
        return None
    if own_id in seen:
        # A catch-all page must not swallow every story that is redirected to it.
        unrelated = Article.of(entry, article.source, article.fetched_at, "it redirects to an unrelated page")
        return None if _bears_out(article, entry) else unrelated
    if article.id not in seen:
        return article
    # Some templates give every page one canonical link, so it needs a second witness.
    return None if _agree(seen[article.id], mark_of(article)) else replace(article, id=own_id)


def index_of(lines: bytes) -> Index:
    ids: dict[str, str] = {}
    for line in lines.splitlines():
        try:
            ids |= ids_of(layout.decode(_Line, line))
        except (ValueError, IndexError):
            continue  # A line that is no article hides none.
    return Index(len(lines), ids)


def _bears_out(page: Article, entry: Entry) -> bool:
    """Whether a page has most of the listed headline, or else of the slug. By letters, so that "the" proves little."""
    slug = words(unquote(urlsplit(entry.url).path).rstrip("/").rpartition("/")[2])
    listed = set(words(entry.title or "") or (slug if len(slug) > 2 else ()))
    shown = words(f"{page.title or ''} {(page.text or '')[:500]}")
    return 2 * sum(map(len, listed.intersection(shown))) >= sum(map(len, listed))


def _agree(one: str, other: str) -> bool:
    """The opening decides where both have one: headlines are rewritten, and a daily column keeps its own."""
    for half in (slice(_HALF, None), slice(_HALF)):
        if _NONE not in (one[half], other[half]):
            return one[half] == other[half]
    return False
