"""Which id a listed story gets when its address alone does not say: several share it, or it was spelt otherwise.

A story that has an address to itself takes its id from that, whatever becomes of its title, guid or fragment. Once a
listing has shown different stories at one address, each is recognised by its headline or by its label.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from job import urls
from job.models import Entry, Listing, NoPage
from job.rules.evidence import speaks_of
from job.rules.marks import Mark, title_digest
from job.state import Sighting, SourceState
from job.text import words

MOST_WATCHED = 500
"""How many of a feed's stories are remembered in case another comes to share their address."""

Marks = Callable[[str], Mark | None]


def distinct(entries: Sequence[Entry]) -> list[Entry]:
    """Each story of a listing once. Those that are left may still share an address."""
    stories, met, uses = [], set[object](), Counter(entry.id for entry in entries)
    for entry in entries:
        if uses[entry.id] == 1:
            stories.append(entry)
            continue
        # A bulletin may keep its headline, and be new in its date and its words.
        looks = (entry.id, _headline(entry))
        signs: list[object] = [(looks, "date", entry.published), (looks, "words", entry.summary or entry.text)]
        signs.append((looks, "label", _label(entry)))
        if entry.guid:
            signs.append((entry.guid, entry.link or entry.url))
        if met.isdisjoint(signs):
            stories.append(entry)
        met.update(signs)
    return stories


def identify(listing: Listing, state: SourceState, marks: Marks) -> tuple[Listing, SourceState]:
    """The listing with its ids settled, and the state that will settle them alike in the next pass."""
    groups = defaultdict(list)
    for entry in listing.entries:
        groups[entry.id].append(entry)
    past = _Past(state, marks)
    sightings, settled = past.lasting_sightings(), dict[str, Iterator[Entry]]()
    for number, (address, group) in enumerate(groups.items()):
        before = state.sightings.get(address, ())
        is_shared = len(group) > 1 or len(before) > 1
        if is_shared:
            before = before or past.holder(address, group)
            ids = _recognise(address, group, before)
        else:
            ids = [before[0].id if before else past.former_id(group[0]) or address]
        settled[address] = map(_settled, _apart(group) if is_shared else group, ids)
        if ids != [address] or (listing.kind.is_feed and number < MOST_WATCHED):
            now = [_sighting(story_id, entry, before) for entry, story_id in zip(group, ids, strict=True)]
            sightings[address] = (*now, *(one for one in before if one.id not in ids and one.id in past.ids))
    entries = tuple(next(settled[entry.id]) for entry in listing.entries)
    return replace(listing, entries=entries), replace(state, sightings=sightings)


class _Past:
    """The ids under which stories are stored or waiting already."""

    def __init__(self, state: SourceState, marks: Marks) -> None:
        self._state, self._marks = state, marks
        self._waiting = {urls.identity(urls.clean(one.entry.url) or one.entry.url): one.entry for one in state.waiting}
        self.ids = {*state.shown, *state.old}

    def lasting_sightings(self) -> dict[str, tuple[Sighting, ...]]:
        """An id that cannot be worked out from its address is remembered for as long as the story is."""
        return {
            address: found
            for address, found in self._state.sightings.items()
            if any(one.id != address and one.id in self.ids for one in found)
        }

    def former_id(self, entry: Entry) -> str | None:
        """The story's id from before session ids and click-through wrappers were taken off."""
        if not entry.link or entry.id in self.ids:
            return None
        if waiting := self._waiting.get(entry.id):
            return waiting.id
        former = urls.identity(urls.without_tracking(entry.link.partition("#")[0]))
        return former if former in self.ids or self._marks(former) else None

    def holder(self, address: str, group: Sequence[Entry]) -> tuple[Sighting, ...]:
        """The story that took an address's id unseen: under an earlier version, or through another source."""
        waiting, mark = self._waiting.get(address), self._marks(address)
        title = title_digest(waiting.title) if waiting else mark and mark.title
        return tuple(_sighting(address, entry) for entry in group if title_digest(entry.title) == title)[:1]


def _recognise(address: str, group: Sequence[Entry], before: Sequence[Sighting]) -> list[str]:
    """An id for each entry: that of the one earlier story that is like it, or else a new one."""
    now = [_sighting(urls.digest(f"{address} {_headline(entry)} {_label(entry)}"), entry) for entry in group]
    found: dict[str, str] = {}
    for traits in (("headline", "label"), ("headline",), ("label",)):
        earlier, taken = _unique(before, traits), set(found.values())
        for value, new_id in _unique(now, traits).items():
            if new_id not in found and value in earlier and earlier[value] not in taken:
                found[new_id] = earlier[value]
    return [found.get(one.id, one.id) for one in now]


def _unique(sightings: Iterable[Sighting], traits: Sequence[str]) -> dict[object, str]:
    """The ids of the stories that these traits single out."""
    ids = defaultdict(list)
    for one in sightings:
        ids[tuple(getattr(one, trait) for trait in traits)].append(one.id)
    return {value: found[0] for value, found in ids.items() if len(found) == 1}


def _apart(group: Sequence[Entry]) -> Iterator[Entry]:
    """Each entry with the address that sets it apart. A page of several stories is only for one that it is named after."""
    pages = [urls.with_selectors(entry.link) if entry.link else entry.url for entry in group]
    uses = Counter(pages)
    namesake = next((entry for entry in group if speaks_of(urls.slug(entry.url), entry.title or "")), None)
    for entry, page in zip(group, pages, strict=True):
        if page != entry.url and uses[page] == 1:
            url, no_page = page, None
        elif fragment := (entry.link or "").partition("#")[2]:
            url, no_page = f"{entry.url}#{fragment}", NoPage.SHARED
        else:
            url, no_page = entry.url, None if entry is namesake else NoPage.SHARED
        yield replace(entry, url=url, shares_address=True, no_page=entry.no_page or no_page)


def _settled(entry: Entry, story_id: str) -> Entry:
    own_id = entry.own_id if story_id == entry.id else story_id
    return replace(entry, own_id=own_id, link=None, guid=None) if own_id or entry.link or entry.guid else entry


def _sighting(story_id: str, entry: Entry, before: Iterable[Sighting] = ()) -> Sighting:
    """A label that flips alone is not written down, since that would change the state in every pass."""
    headline = _headline(entry)
    same = (one for one in before if (one.id, one.headline) == (story_id, headline))
    return next(same, None) or Sighting(story_id, headline, _label(entry))


def _headline(entry: Entry) -> str:
    return urls.digest(" ".join(words(entry.title or entry.summary or entry.text or "")), 8)


def _label(entry: Entry) -> str:
    """What the listing knows a story by, apart from its words."""
    link = entry.link or entry.url
    return urls.digest(f"{entry.guid} {link.partition('#')[2]}" if entry.guid else f"{link} {entry.published}", 8)
