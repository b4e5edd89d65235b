"""Judges a page by the source's other pages: one text under three headlines is an error page, in any language."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from job.models import Entry, Evidence, Page
from job.state import Stored, Suspect
from job.text import hashed, words

FEWEST_HEADLINES = 3
MOST_REMEMBERED = 20
NOTE = "other stories gave the same text, so it is an error page, a wall or a wrong selector"


class Siblings:
    def __init__(self, rejected: Iterable[str], suspects: Iterable[Suspect]) -> None:
        self._rejected = dict.fromkeys(rejected)
        self._suspects = {suspect.stored.id: suspect for suspect in suspects}
        self._remembered = set(self._suspects)
        self._headlines: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """For each gist, the headline of each story that gave it."""
        self._pages: Counter[str] = Counter()
        for suspect in self._suspects.values():
            self._headlines[suspect.gist][suspect.stored.id] = suspect.headline

    def add(self, story_id: str, entry: Entry, page: Page) -> None:
        if page.gist:
            self._pages[page.gist] += 1
            self._headlines[page.gist][story_id] = _headline(entry, page)
            if len(set(self._headlines[page.gist].values())) >= FEWEST_HEADLINES:
                self._rejected[page.gist] = None

    def is_rejected(self, page: Page) -> bool:
        return page.gist in self._rejected

    def is_in_doubt(self, page: Page) -> bool:
        """A page that looks like an article is believed once the source has given some other text too."""
        enough = Evidence.ARTICLE if self.distinct_texts > 1 else Evidence.TEXT
        return bool(page.gist) and (page.evidence < enough or self.is_rejected(page))

    def deserves_retry(self, page: Page) -> bool:
        """A page that shows no sign of its story is stored, but tried again if one other gave the same text."""
        return page.evidence is Evidence.AGAINST or (page.evidence is Evidence.NONE and self._pages[page.gist] > 1)

    def note_stored(self, entry: Entry, page: Page, stored: Stored) -> None:
        """Any text may be exposed later in this pass. Only one that did not bear out its headline is kept beyond it."""
        self.clear(stored.id)
        if page.gist:
            self._suspects[stored.id] = Suspect(entry, stored, page.gist, _headline(entry, page))
            if page.evidence < Evidence.TEXT:
                self._remembered.add(stored.id)

    def clear(self, story_id: str) -> None:
        self._suspects.pop(story_id, None)
        self._remembered.discard(story_id)

    def exposed(self) -> list[Suspect]:
        """The stories that were stored with a text which has since been rejected."""
        return [suspect for suspect in self._suspects.values() if suspect.gist in self._rejected]

    @property
    def distinct_texts(self) -> int:
        """How many different texts this pass's pages gave, leaving out the rejected ones."""
        return len(self._pages.keys() - self._rejected.keys())

    @property
    def rejected_pages(self) -> int:
        return sum(self._pages[gist] for gist in self._rejected)

    @property
    def rejected(self) -> tuple[str, ...]:
        return tuple(self._rejected)[-MOST_REMEMBERED:]

    @property
    def suspects(self) -> tuple[Suspect, ...]:
        return tuple(one for story, one in self._suspects.items() if story in self._remembered)[-MOST_REMEMBERED:]


def _headline(entry: Entry, page: Page) -> str:
    """A page that shows no sign of its story counts as a headline of its own."""
    title = entry.title or page.article.title if page.evidence >= Evidence.TITLE else None
    return hashed(" ".join(words(title)), 8) if title else entry.id
