"""Which id a listed story gets when its address alone does not say: several share it, or it was spelt otherwise.

A story that has an address to itself takes its id from that, though its title, guid or fragment may change. Once a
listing has shown different stories at one address, together or in turn, each is recognised by its label, or by its
headline together with its date or its words: a bulletin may keep its headline, and be new in the rest.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Protocol

from job import urls
from job.articles.marks import title_digests
from job.models import Entry, Listing, NoPage
from job.parse.evidence import speaks_of
from job.state import NEVER, Sighting, SourceState
from job.text import hashed, words

MOST_WATCHED = 500
"""How many of a feed's stories are remembered in case another comes to share their address."""

_LIKENESSES = (("headline", "label"), ("headline", "date"), ("headline", "words"))


class Seen(Protocol):
    def __contains__(self, story_id: object) -> bool: ...

    def title(self, story_id: str) -> str | None:
        """The digest of a stored story's title."""


def distinct(entries: Sequence[Entry]) -> list[Entry]:
    """Each story of a listing once. Those that are left may still share an address."""
    stories, met, uses = [], set[object](), Counter(entry.id for entry in entries)
    for entry in entries:
        if uses[entry.id] == 1:
            stories.append(entry)
            continue
        sighting = _sighting(entry.id, entry)
        signs: list[object] = [(entry.id, traits, attrgetter(*traits)(sighting)) for traits in _LIKENESSES]
        if entry.guid:
            signs.append((entry.guid, entry.link or entry.url))
        if met.isdisjoint(signs):
            stories.append(entry)
        met.update(signs)
    return stories


def identify(listing: Listing, state: SourceState, seen: Seen) -> tuple[Listing, SourceState]:
    """The listing with its ids settled, and the state that will settle them alike in the next pass."""
    groups = defaultdict(list)
    for entry in listing.entries:
        groups[entry.id].append(entry)
    past = _Past(state, seen)
    sightings, settled = past.lasting_sightings(), dict[str, Iterator[Entry]]()
    for number, (address, group) in enumerate(groups.items()):
        before = state.sightings.get(address, ())
        is_shared = len(group) > 1 or len(before) > 1 or _replaces(group[0], before)
        if is_shared:
            before = before or past.holder(address, group)
            ids = _recognise(address, group, before)
        else:
            ids = [before[0].id if before else past.former_id(group[0]) or address]
        settled[address] = map(_settled, _apart(group) if is_shared else group, ids)
        is_watched = number < MOST_WATCHED and (listing.kind.is_feed or _spelt_id(group[0]) != address)
        if is_watched or ids != [address]:
            sightings[address] = _updated(before, list(map(_sighting, ids, group)), past.ids)
    entries = tuple(next(settled[entry.id]) for entry in listing.entries)
    return replace(listing, entries=entries), replace(state, sightings=sightings)


class _Past:
    """The ids under which stories are stored or waiting already."""

    def __init__(self, state: SourceState, seen: Seen) -> None:
        self._state, self._seen = state, seen
        self.ids = {*state.shown, *state.old}

    def lasting_sightings(self) -> dict[str, tuple[Sighting, ...]]:
        """An id that cannot be worked out from its address is remembered for as long as the story is."""
        return {
            address: found
            for address, found in self._state.sightings.items()
            if any(one.id != address and one.id in self.ids for one in found)
        }

    def former_id(self, entry: Entry) -> str | None:
        """The id that a story got from a version which left session ids and click counters in its address."""
        former = _spelt_id(entry)
        if former == entry.id or entry.id in self.ids or entry.id in self._seen:
            return None
        if former in self.ids or former in self._seen:
            return former
        if waiting := self._waiting.get(entry.id):
            return waiting.id
        # The address has changed since, so only its title is left. That is trusted in the first reading alone.
        if self._state.sightings or not entry.title or (entry.published or NEVER) > self._state.changed_at:
            return None
        return next(filter(None, (self._by_title.pop(title, None) for title in title_digests(entry.title))), None)

    def holder(self, address: str, group: Sequence[Entry]) -> tuple[Sighting, ...]:
        """The story that took an address's id unwatched: under an earlier version, or through another source."""
        if waiting := self._waiting.get(address):
            return (_sighting(waiting.id, waiting),)
        titled = (entry for entry in group if self._seen.title(address) in title_digests(entry.title))
        entry = next(titled, None) or _namesake(group)
        return (_sighting(address, entry),) if entry and address in self._seen else ()

    @cached_property
    def _waiting(self) -> dict[str, Entry]:
        return {one.entry.page_id: one.entry for one in self._state.waiting}

    @cached_property
    def _by_title(self) -> dict[str | None, str]:
        return {self._seen.title(story_id): story_id for story_id in self._state.shown}


def _spelt_id(entry: Entry) -> str:
    """The id of the listed address with its session id and its click counter."""
    return urls.identity(urls.without_tracking(entry.link.partition("#")[0])) if entry.link else entry.id


def _replaces(entry: Entry, before: Sequence[Sighting]) -> bool:
    """Whether another story has taken this address over: its own label, its headline and its date are all new."""
    if not before or not (entry.guid or "#" in (entry.link or "")) or _namesake([entry]):
        return False
    then, now = before[0], _sighting(entry.id, entry)
    return then.label != now.label and then.headline != now.headline and then.date != now.date


def _recognise(address: str, group: Sequence[Entry], before: Sequence[Sighting]) -> list[str]:
    """An id for each entry: that of the one earlier story that is like it, or else a new one."""
    now = [_sighting(hashed(f"{address} {_headline(entry)} {_label(entry)}"), entry) for entry in group]
    found: dict[str, str] = {}
    for traits in (*_LIKENESSES, ("label",)):
        earlier, taken = _unique(before, traits), set(found.values())
        for value, new_id in _unique(now, traits).items():
            if new_id not in found and value in earlier and earlier[value] not in taken:
                found[new_id] = earlier[value]
    return [found.get(one.id, one.id) for one in now]


def _unique(sightings: Iterable[Sighting], traits: Sequence[str]) -> dict[object, str]:
    """The ids of the stories that these traits single out."""
    ids = defaultdict(list)
    for one in sightings:
        ids[attrgetter(*traits)(one)].append(one.id)
    return {value: found[0] for value, found in ids.items() if len(found) == 1}


def _apart(group: Sequence[Entry]) -> Iterator[Entry]:
    """Each entry with the address that sets it apart. A shared page is fetched only for a story that it names."""
    pages = [urls.with_selectors(entry.link) if entry.link else entry.url for entry in group]
    uses = Counter(pages)
    namesake = _namesake(group)
    for entry, page in zip(group, pages, strict=True):
        if page != entry.url and uses[page] == 1:
            url, no_page = page, None
        elif fragment := (entry.link or "").partition("#")[2]:
            url, no_page = f"{entry.url}#{fragment}", NoPage.SHARED
        else:
            url, no_page = entry.url, None if entry is namesake else NoPage.SHARED
        yield replace(entry, url=url, shares_address=True, no_page=entry.no_page or no_page)


def _namesake(group: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in group if speaks_of(urls.slug(entry.url), entry.title or "")), None)


def _settled(entry: Entry, story_id: str) -> Entry:
    own_id = entry.own_id if story_id == entry.id else story_id
    return replace(entry, own_id=own_id, link=None, guid=None) if own_id or entry.link or entry.guid else entry


def _updated(before: Iterable[Sighting], now: Sequence[Sighting], known: Container[str]) -> tuple[Sighting, ...]:
    """A label that flips alone is not written down, since that would change the state in every pass."""
    listed = {one.id for one in now}
    latest = {one.id: one for one in before if one.id in known or one.id in listed}
    for one in now:
        if one.id not in latest or latest[one.id].headline != one.headline:
            latest[one.id] = one
    return tuple(latest.values())


def _sighting(story_id: str, entry: Entry) -> Sighting:
    said, date = entry.summary or entry.text or "", str(entry.published or "")
    # Each stands in for the other, since lacking a date or words is no likeness.
    digests = hashed(date or said, 8), hashed(said or date, 8)
    return Sighting(story_id, _headline(entry), _label(entry), *digests)


def _headline(entry: Entry) -> str:
    return hashed(" ".join(words(entry.title or entry.summary or entry.text or "")), 8)


def _label(entry: Entry) -> str:
    """What the listing knows a story by, apart from its words."""
    link = entry.link or entry.url
    return hashed(f"{entry.guid} {link.partition('#')[2]}" if entry.guid else f"{link} {entry.published}", 8)
