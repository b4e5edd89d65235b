"""Gives each entry of a listing its id, by its address, its guid, its headline and its date."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from operator import attrgetter

from job import urls
from job.identity.sightings import Item, Seen, has_nearly_the_headline, headline_hash, own_id_of, sighting_of
from job.models import Entry, Listing, ListingKind, NoPage, Source
from job.parse.evidence import speaks_of
from job.parse.links import is_dated_or_numbered, may_be_story
from job.receipts import title_hash
from job.state import Sighting, SourceState

FEWEST_DRIFTING = 10

Key = Callable[[Sighting], Hashable]
_SAME_HEADLINE: tuple[Key, ...] = (attrgetter("headline", "date"), attrgetter("headline", "summary", "day"))
_SAME_LABEL: tuple[Key, ...] = (attrgetter("label", "date"), attrgetter("label", "summary", "day"))


def identify(
    listing: Listing, state: SourceState, source: Source, seen: Seen, now: datetime
) -> tuple[list[Entry], list[Item]]:
    """Each story of the listing once, with its id, and the items of those that there is more to remember of."""
    places = list(_distinct(listing, state, source.cutoff(now)))
    items = [place for place in places if isinstance(place, Item)]
    past, groups = _Past(state, source, seen, items), defaultdict(list)
    for item in items:
        groups[item.now.address].append(item)
    for address, group in groups.items():
        past.recognise(address, group)
    _follow_moves(items, state.sightings)
    for address, group in groups.items():
        if len(group) > 1:
            _set_apart(group)
        for item in group:
            is_first = len(group) == 1 and not past.has_used(address)
            _name(item, item.before.id if item.before else address if is_first else own_id_of(item.now))
    return [place.entry if isinstance(place, Item) else place for place in places], items


class _Past:
    """Which stories a source has listed at each address."""

    def __init__(self, state: SourceState, source: Source, seen: Seen, items: Sequence[Item]) -> None:
        self._source, self._seen, self._known = source, seen, {*state.shown, *state.old}
        self._sighted, self._waiting = {one.id for one in state.sightings}, {story.id for story in state.waiting}
        self._at: dict[str, list[Sighting]] = {}
        for one in state.sightings:
            self._at.setdefault(one.address or one.id, []).append(one)
        pairs = [(item, self._at[item.now.id][-1]) for item in items if item.now.id in self._at]
        redated = {item.now.id for item, before in pairs if _is_redated(item, before) and _says_the_same(item, before)}
        # Some listings date everything anew each time, and then a date says nothing.
        self._drifting = redated if len(redated) >= max(FEWEST_DRIFTING, len(pairs) / 2) else set()

    def has_used(self, address: str) -> bool:
        return any(address in ids for ids in (self._at, self._sighted, self._known, self._seen))

    def recognise(self, address: str, group: Sequence[Item]) -> None:
        before = self._at.get(address, [])
        if not before and address not in self._sighted and self.has_used(address):
            before = [Sighting(address)]  # Another source stored it, or its listing gave only the address.
        if len(before) == 1 and not before[0].label:
            if holder := group[0] if len(group) == 1 else self._holder(before[0], group):
                holder.before = before[0]
        elif len(before) == len(group) == 1 and self._is_its_own(group[0], before[0]):
            group[0].before = before[0]
        elif before:
            for key in _SAME_HEADLINE:
                _pair(group, before, key)
            uses = Counter(item.now.label for item in group)
            for key in _SAME_LABEL:
                _pair(group, before, key, lambda now, _: uses[now.label] == 1)
        if len(group) == 1 and group[0].before and address not in self._drifting:
            group[0].is_redated = _is_redated(group[0], group[0].before)

    def _is_its_own(self, item: Item, before: Sighting) -> bool:
        """Whether an address still stands for the one story. If not, the item must be like that story to be it."""
        entry, now = item.entry, item.now
        if not now.label or now.address in self._drifting:
            return True
        if now.date != before.date and now.guid and before.guid and now.guid != before.guid and not _is_namesake(entry):
            return False
        if is_dated_or_numbered(entry.url):
            return True
        if not may_be_story(entry.url):  # Such as /briefing.
            has_its_guid = bool(now.guid) and now.guid == before.guid
            return _says_the_same(item, before) and (has_its_guid or now.day == before.day)
        if not _is_redated(item, before):
            return True
        has_summary = entry.summary or entry.text
        if not (now.summary == before.summary if has_summary else has_nearly_the_headline(now, before)):
            return False
        if not self._source.wants_page_of(entry):
            return now.headline == before.headline
        stored = self._seen.receipt(before.id)  # Its page will decide, if there is a text to compare that with.
        return before.id in self._waiting or bool(stored and stored.passages)

    def _holder(self, before: Sighting, group: Sequence[Item]) -> Item | None:
        """Which of the items that now share an address is the story that had it alone."""
        stored = self._seen.receipt(before.id)
        for item in group:
            if item.now.headline == before.headline or (stored and stored.title == title_hash(item.entry.title)):
                return item
        return next((item for item in group if _is_namesake(item.entry)), None)


def _distinct(listing: Listing, state: SourceState, oldest: datetime) -> Iterator[Item | Entry]:
    """A listing may show one story twice. The items that are left may still share an address.

    A sitemap may have 50,000 entries that are old or bare. One that nothing else bears on keeps its id, and is no item.
    """
    shared = {story_id for story_id, uses in Counter([entry.id for entry in listing.entries]).items() if uses > 1}
    in_question = shared.union((story.id for story in state.open), *((one.id, one.address) for one in state.sightings))
    likenesses: set[object] = set()
    is_page = listing.kind is ListingKind.PAGE  # A link's words come and go.
    for entry in listing.entries:
        is_old = (entry.published or oldest) < oldest
        is_bare = is_old or is_page or not (entry.title or entry.summary or entry.text or entry.guid)
        if (is_old or (is_bare and not (entry.link or entry.guid))) and entry.id not in in_question:
            yield entry
            continue
        item = Item(entry, Sighting(entry.id, entry.id) if is_bare else sighting_of(entry))
        own = _likenesses(item) if entry.id in shared else set()
        if likenesses.isdisjoint(own):
            yield item
        likenesses |= own


def _likenesses(item: Item) -> set[object]:
    one, link = item.now, item.entry.link or item.entry.url
    found: set[object] = {
        (one.address, one.headline, one.summary, one.day),
        (one.address, one.headline, one.date, one.label),
    }
    if may_be_story(item.entry.url):
        found |= {(link, one.guid, one.headline, item.entry.summary), (link, item.entry.guid or one.headline, one.date)}
    return found


def _follow_moves(items: Sequence[Item], sightings: Sequence[Sighting]) -> None:
    """Find known stories at new addresses. One that the listing still shows cannot be another item too."""

    def by_guid(one: Sighting) -> Hashable:
        return one.date, one.guid or (one.address or one.id)[:8]

    dated = [item for item in items if item.entry.published and item.now.headline not in ("", headline_hash(""))]
    timed = [item for item in dated if item.entry.published and item.entry.published.time() != time.min]
    guids = Counter(item.now.guid for item in items if item.now.guid)
    listed = {item.before.id for item in items if item.before}
    gone = [one for one in sightings if one.id not in listed]
    _pair(dated, gone, lambda one: (by_guid(one), one.headline, one.summary))
    _pair(timed, gone, attrgetter("date", "headline", "summary"))
    _pair(timed, gone, attrgetter("date", "headline"))
    _pair([item for item in timed if guids[item.now.guid] < 2], gone, by_guid, has_nearly_the_headline)


def _pair(
    items: Sequence[Item],
    earlier: Iterable[Sighting],
    key: Key,
    agrees: Callable[[Sighting, Sighting], bool] = lambda now, before: True,
) -> None:
    """Join each item that is still unknown to the earlier sighting with its key, if neither has a rival."""
    taken = {item.before.id for item in items if item.before}
    sides: defaultdict[Hashable, tuple[list[Item], list[Sighting]]] = defaultdict(lambda: ([], []))
    for item in items:
        if not item.before:
            sides[key(item.now)][0].append(item)
    for one in earlier if sides else ():
        if one.id not in taken:
            sides[key(one)][1].append(one)
    for now, before in sides.values():
        if len(now) == len(before) == 1 and agrees(now[0].now, before[0]):
            now[0].before = before[0]


def _set_apart(group: Sequence[Item]) -> None:
    """Give each item the link that tells it from the others. Their page is fetched only for a story that it names."""
    pages = [urls.with_selectors(item.entry.link) if item.entry.link else item.entry.url for item in group]
    uses = Counter(pages)
    namesake = next((item for item in group if _is_namesake(item.entry)), None)
    for item, page in zip(group, pages, strict=True):
        entry = item.entry
        if page != entry.url and uses[page] == 1:
            url, no_page = page, None
        elif fragment := (entry.link or "").partition("#")[2]:
            url, no_page = f"{entry.url}#{fragment}", NoPage.SHARED
        else:
            url, no_page = entry.url, None if item is namesake else NoPage.SHARED
        item.entry = replace(entry, url=url, no_page=entry.no_page or no_page)


def _is_redated(item: Item, before: Sighting) -> bool:
    return bool(item.entry.published and item.now.label and before.label) and item.now.date != before.date


def _says_the_same(item: Item, before: Sighting) -> bool:
    has_summary = item.entry.summary or item.entry.text
    return item.now.headline == before.headline and (not has_summary or item.now.summary == before.summary)


def _is_namesake(entry: Entry) -> bool:
    return speaks_of(urls.slug(entry.url), entry.title or "")


def _name(item: Item, story_id: str) -> None:
    entry, item.now = item.entry, item.now._replace(id=story_id)
    if story_id != entry.id or entry.link or entry.guid:
        item.entry = replace(entry, own_id=entry.own_id if story_id == entry.id else story_id, link=None, guid=None)
