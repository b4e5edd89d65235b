"""The one place that decides whether two stories are the same.

A story's id comes from its listed address, so no page can claim another story's id. A redirect, a canonical link or an
address that differs only in its query is a *hint*: a reason to compare two stories. Only their texts are proof.
"""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace

from job import urls
from job.articles.marks import Mark
from job.models import Entry, Evidence, Page
from job.text import words


@dataclass(frozen=True)
class Neighbours:
    """What a source has listed beside a story."""

    shown: Container[str]
    titles: Mapping[str, str | None] | None = None
    """By id, for the listing that the story came in. None if that listing was read in an earlier pass."""


def hints(url: str, canonical: str | None = None) -> set[str]:
    """The ids of the addresses that a page may also have. All are on its own site: two sites each keep their copy."""
    addresses = [url, url.partition("?")[0]]
    if canonical and urls.same_site(canonical, url):
        addresses.append(canonical)
    return set(map(urls.identity, addresses))


def find_twin(entry: Entry, page: Page, candidates: Iterable[tuple[str, Mark]], neighbours: Neighbours) -> str | None:
    """The id of the stored story, among those that the page hints at, which it proves to be. In doubt, none."""
    mark = Mark.of(page.article, page.simhash)
    for story_id, other in candidates:
        same_title = mark.title == other.title
        is_no_error_page = page.evidence is Evidence.TEXT or (page.evidence >= Evidence.TITLE and same_title)
        if (
            is_no_error_page
            and mark.has_text_like(other)
            and not _listed_apart(entry, story_id, neighbours, same_title)
        ):
            return story_id
    return None


def landed_on(entry: Entry, page: Page) -> str | None:
    """The id of the address that a story's link redirected to, if it did."""
    final = urls.identity(page.article.url)
    return final if final != entry.page_id else None


def kept_apart(entry: Entry, page: Page) -> Page:
    """A story that shares its address keeps the headline and the link that tell it from the others."""
    if not entry.shares_address:
        return page
    return replace(page, article=replace(page.article, url=entry.url, title=entry.title or page.article.title))


def _listed_apart(entry: Entry, other_id: str, neighbours: Neighbours, same_title: bool) -> bool:
    """Whether one listing showed the two together under different headlines, or may have."""
    if not entry.title or other_id not in neighbours.shown:
        return False
    if neighbours.titles is None:
        return not same_title
    other = neighbours.titles.get(other_id)
    return other is not None and words(other) != words(entry.title)
