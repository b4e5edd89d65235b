"""Judges a page by the source's other pages: one text under three headlines is an error page, in any language.

A text that tells its own headline's story has no `wording`, and so is never one.
Likewise, one summary under two headlines, which says little of either, is the site's slogan.
"""

from collections import defaultdict

from job.identity.sightings import headline_hash
from job.models import Entry, Evidence, Page
from job.state import OpenStory, SourceState

FEWEST_HEADLINES = 3
MOST_REMEMBERED = 20
_SEVERAL = "*"
NOTE = "other stories gave the same text, so it is an error page, a wall or a wrong selector"


class Siblings:
    def __init__(self, state: SourceState) -> None:
        self._error_pages, self._blurbs = dict.fromkeys(state.error_pages), dict(state.blurbs)
        self._headlines: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """For each wording, the headline of each story that gave it, in this pass or an earlier one."""
        for story in state.open:
            if story.wording and story.headline:
                self._headlines[story.wording][story.id] = story.headline
        self._wordings: list[str] = []
        """Of this pass's pages that had a text."""

    def add(self, story: OpenStory, page: Page) -> None:
        if page.blurb:
            headline = headline_hash(page.article.title)
            self._blurbs[page.blurb] = headline if self._blurbs.pop(page.blurb, headline) == headline else _SEVERAL
        if page.wording or page.evidence is Evidence.TEXT:
            self._wordings.append(page.wording or story.id)
        if page.wording:
            headlines = self._headlines[page.wording]
            headlines[story.id] = self.headline(story.entry, page)
            if len(set(headlines.values())) >= FEWEST_HEADLINES:
                self._error_pages[page.wording] = None

    @staticmethod
    def headline(entry: Entry, page: Page) -> str:
        """A page that shows nothing of its story counts as a headline of its own."""
        title = entry.title or page.article.title if page.evidence >= Evidence.TITLE else None
        return headline_hash(title) if title else entry.id

    def is_error_page(self, wording: str) -> bool:
        return wording in self._error_pages

    def is_slogan(self, blurb: str) -> bool:
        return self._blurbs.get(blurb) == _SEVERAL

    def is_unsure_of(self, page: Page) -> bool:
        """Whether another page may yet change what is made of this one."""
        return page.evidence is not Evidence.TEXT or bool(page.blurb and not self.is_slogan(page.blurb))

    def casts_doubt_on(self, page: Page) -> bool:
        """Whether it shows no more of its story than the title, and is disputed or has another headline's text."""
        headlines = set(self._headlines.get(page.wording, {}).values())
        return page.evidence <= Evidence.TITLE and (page.is_disputed or len(headlines) > 1)

    @property
    def working_texts(self) -> int:
        """How many different texts this pass's pages gave, apart from error pages."""
        return len(set(self._wordings).difference(self._error_pages))

    @property
    def error_pages_met(self) -> int:
        return sum(map(self.is_error_page, self._wordings))

    @property
    def error_pages(self) -> tuple[str, ...]:
        return tuple(self._error_pages)[-MOST_REMEMBERED:]

    @property
    def blurbs(self) -> dict[str, str]:
        return dict([*self._blurbs.items()][-MOST_REMEMBERED:])
