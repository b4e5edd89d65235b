"""The one place that decides whether two stories are the same.

A story's id comes from its address. The seen index keeps a *mark* under each id: a digest of the title and one of the
opening words. When a page's address or canonical link names a stored story, the marks say whether to believe it.
"""

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from job import urls
from job.models import Article, Entry, Page
from job.rules import links
from job.text import words

_DIGEST_CHARS = 6
_ABSENT = "-" * _DIGEST_CHARS


def resolve(page: Page, entry: Entry, stored_mark: Callable[[str], str | None]) -> Article | None:
    """The record to store for a listed story, or None if it is stored already under another address."""
    article = page.article
    if stored_mark(entry.id):
        return None
    if stored_mark(article.id):  # It redirects to a stored story, which may be a catch-all page.
        unrelated = Article.of(entry, article.source, article.fetched_at, "it redirects to an unrelated page")
        return None if _shows_headline(article, entry) else unrelated
    if not page.canonical or not links.plausible_canonical(page.canonical, article.url):
        return article
    canonical_id = urls.identity(page.canonical)
    if other := stored_mark(canonical_id):  # Some templates give every page the same canonical link.
        return None if _marks_agree(other, mark_of(article)) else article
    return replace(article, id=canonical_id)


def mark_of(article: Article) -> str:
    title, opening = words(article.title or ""), words((article.text or "")[:300])[:30]
    return "".join(urls.digest(" ".join(part), _DIGEST_CHARS) if part else _ABSENT for part in (title, opening))


def marks_of(article: Article, *other_ids: str) -> dict[str, str]:
    """The index entries for a stored record."""
    return dict.fromkeys((article.id, urls.identity(article.url), *other_ids), mark_of(article))


def _shows_headline(article: Article, entry: Entry) -> bool:
    """Whether a page has most of the listed headline, or else of the slug. Long words count for more."""
    slug = words(unquote(urlsplit(entry.url).path).rstrip("/").rpartition("/")[2])
    listed = set(words(entry.title or "") or (slug if len(slug) > 2 else ()))
    shown = words(f"{article.title or ''} {(article.text or '')[:500]}")
    return 2 * sum(map(len, listed.intersection(shown))) >= sum(map(len, listed))


def _marks_agree(one: str, other: str) -> bool:
    """The openings decide if both have one, since headlines are rewritten and a daily column repeats its own."""
    opening, title = slice(_DIGEST_CHARS, None), slice(_DIGEST_CHARS)
    for part in (opening, title):
        if _ABSENT not in (one[part], other[part]):
            return one[part] == other[part]
    return False
