"""Whether a fetched page is a story that is stored already, or a new one at a stored story's address."""

from collections.abc import Iterable, Mapping

from job import urls
from job.identity.sightings import Seen, own_id_of
from job.models import Entry, Evidence, Page
from job.parse.evidence import ARTICLE_CHARS
from job.receipts import Receipt, text_hash, title_hash
from job.state import OpenStory, Sighting
from job.text import words


def hints(url: str, canonical: str | None = None) -> set[str]:
    """The ids of the addresses that a page may also have. All are on its own site: two sites each keep their copy."""
    addresses = [url, url.partition("?")[0]]
    if canonical and urls.same_site(canonical, url):
        addresses.append(canonical)
    return set(map(urls.identity, addresses))


def twin(entry: Entry, page: Page, seen: Seen, beside: Mapping[str, str | None]) -> str | None:
    """The stored story, among those that the page hints at, which has the very same text.

    `beside` has the headlines of the stories that may have been listed with this one, or None where one is not known.
    """
    text = text_hash(page.article.text)
    if not text or page.evidence < Evidence.TITLE:
        return None
    for story_id, other in seen.candidates(hints(page.article.url, page.canonical)):
        if text != other.text:
            continue
        if entry.title and (listed := beside.get(story_id)):
            if words(listed) == words(entry.title):
                return story_id
            continue
        is_renamed = page.evidence is Evidence.TEXT and story_id not in beside and not entry.led_to(page.article.url)
        if title_hash(page.article.title) == other.title or is_renamed:
            return story_id
    return None


def successor(story: OpenStory, page: Page | None, sightings: Iterable[Sighting]) -> Sighting | None:
    """The new story that has taken over a redated one's address. Without a page, a new headline is enough."""
    sighting = next((one for one in sightings if one.id == story.id), None) if story.is_redated else None
    if not (sighting and story.receipt):
        return None
    if not (_is_another_text(page, story.receipt) if page else story.receipt.title != title_hash(story.entry.title)):
        return None
    sighting = sighting._replace(address=sighting.address or sighting.id)
    return sighting._replace(id=own_id_of(sighting))


def _is_another_text(page: Page, stored: Receipt) -> bool:
    """Whether the page has lost most of the stored text, and is no teaser or notice."""
    text = page.article.text or ""
    kept = stored.passages_in(text)
    is_brief = 2 * len(text) < stored.chars and len(text) < ARTICLE_CHARS
    is_remnant = is_brief and (kept or page.article.paywalled or page.evidence is not Evidence.TEXT)
    return (
        bool(text) and page.evidence >= Evidence.TITLE and not is_remnant and 2 * len(kept) < len(set(stored.passages))
    )
