"""Which source stores a story that several list: one on the story's own site, or else the first to reach it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import Protocol

from job import urls
from job.models import Entry, Source


class Lister(Protocol):
    source: Source

    async def list_stories(self) -> None:
        """Read the source's listing, unless that has been done in this pass."""

    def waits_for(self, story_id: str) -> bool: ...


class Claims:
    def __init__(self, stored: Container[str]) -> None:
        self._stored, self._taken = stored, set[str]()
        self._tags: defaultdict[str, list[str]] = defaultdict(list)
        self.set_listers(())

    def set_listers(self, listers: Sequence[Lister]) -> None:
        self._listers, self._any_has_tags = listers, any(lister.source.tags for lister in listers)
        self._wanting_text = [lister for lister in listers if lister.source.full_text]
        self._by_site: dict[str, list[Lister]] = {}

    def note_listed(self, source: Source, ids: Iterable[str]) -> None:
        for story_id in ids if source.tags else ():
            self._tags[story_id] += source.tags

    def tags_of(self, story_id: str) -> Sequence[str]:
        """Those of every source that is known to wait for this story."""
        return self._tags.get(story_id, ())

    async def hear_rivals(self, source: Source, entries: Sequence[Entry]) -> None:
        """Have every listing read that may change who stores these stories, their tags, or whether they are fetched."""
        rivals = {rival: None for entry in entries for rival in self._at_home(source, entry.url)}
        if entries and self._any_has_tags:  # A site's sections share stories, and their listings share a host's turns.
            sections = self._on_site_of(source.url)
            rivals |= {one: None for one in sections if set(one.source.tags).difference(source.tags)}
        if entries and not source.full_text:
            rivals |= dict.fromkeys(self._wanting_text)
        for rival in rivals:
            await rival.list_stories()

    def is_free(self, source: Source, entry: Entry) -> bool:
        taken = entry.id in self._stored or entry.id in self._taken
        return not taken and not any(rival.waits_for(entry.id) for rival in self._at_home(source, entry.url))

    def take(self, source: Source, entry: Entry) -> bool:
        if free := self.is_free(source, entry):
            self._taken.add(entry.id)
        return free

    def wants_page(self, source: Source, entry: Entry) -> bool:
        rivals = (rival.source for rival in self._wanting_text if rival.waits_for(entry.id))
        return source.wants_page_of(entry) if source.full_text else any(one.wants_page_of(entry) for one in rivals)

    def has_home_elsewhere(self, source: Source, url: str) -> bool:
        return any(self._at_home(source, url))

    def _at_home(self, source: Source, url: str) -> Iterable[Lister]:
        """The sources on the site of this address, unless `source` is on it too."""
        return () if urls.same_site(source.url, url) else self._on_site_of(url)

    def _on_site_of(self, url: str) -> Sequence[Lister]:
        if not self._by_site:  # The list of public suffixes is slow to load, and most passes never need it.
            for lister in self._listers:
                self._by_site.setdefault(urls.site(lister.source.url), []).append(lister)
        return self._by_site.get(urls.site(url), ())
