"""The one place that decides whether two things are the same story. When in doubt, both are kept.

A story's id comes from its listed address, so no page can claim another story's id. `identify` settles the exceptions
from the listing alone: a story that has moved, and an address that is used for more than one. Two further questions
need the page, and only its text is proof: `twin` and `successor`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time
from difflib import SequenceMatcher
from operator import attrgetter
from textwrap import wrap
from typing import Protocol

from job import urls
from job.models import Entry, Evidence, Listing, ListingKind, NoPage, Page, Source
from job.parse.evidence import ARTICLE_CHARS, speaks_of
from job.parse.links import is_dated_or_numbered, may_be_story
from job.receipts import Receipt, title_hash
from job.state import OpenStory, Sighting, SourceState
from job.text import hashed, tokens, words

MOST_UNLISTED = 200
"""How many sightings are kept once their stories have left the listing."""
NEARLY = 0.7
FEWEST_DRIFTING = 10

Key = Callable[[Sighting], Hashable]
_SAME_HEADLINE: tuple[Key, ...] = (attrgetter("headline", "date"), attrgetter("headline", "summary", "day"))
_SAME_LABEL: tuple[Key, ...] = (attrgetter("label", "date"), attrgetter("label", "summary", "day"))


class Seen(Protocol):
    """The stories that any source has stored."""

    def __contains__(self, story_id: object) -> bool: ...

    def receipt(self, story_id: str) -> Receipt | None: ...

    def candidates(self, hints: Iterable[str]) -> Iterator[tuple[str, Receipt]]: ...


@dataclass
class Item:
    """An entry, what it looks like, and the earlier sighting of its story if there is one."""

    entry: Entry
    now: Sighting
    before: Sighting | None = None
    is_redated: bool = False
    """It is a known story under another date. Only its page can tell an update from a new story at that address."""


def identify(listing: Listing, state: SourceState, source: Source, seen: Seen, now: datetime) -> list[Item]:
    """Each story of the listing once, with its id."""
    items = list(_distinct(listing, source.cutoff(now)))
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
            _name(item, item.before.id if item.before else address if is_first else _own_id(item.now))
    return items


def remembered(state: SourceState, items: Sequence[Item]) -> tuple[Sighting, ...]:
    """The sightings for the next pass. At each address, the last is the story whose page is there."""
    sightings, shown, listed = {one.id: one for one in state.sightings}, set(state.shown), set()
    for item in sorted(items, key=lambda item: not item.entry.no_page):
        one = item.now
        listed.add(one.id)
        if (one.id in shown or one.id in sightings) and (one.label or one.address != one.id):
            is_plain = one.address == one.id and may_be_story(item.entry.url)
            sightings[one.id] = one._replace(address="") if is_plain else one
    # An id that does not follow from its address must be remembered for as long as its story is.
    spare = [
        one
        for one in sightings.values()
        if one.id not in listed and (one.address in ("", one.id) or one.id not in shown)
    ]
    forgotten = set(sorted(spare, key=lambda one: bool(one.address))[:-MOST_UNLISTED])
    return tuple(one for one in sightings.values() if one not in forgotten)


def holders(sightings: Iterable[Sighting]) -> dict[str, str]:
    """By address, the id of the story whose page is there now."""
    return {one.address or one.id: one.id for one in sightings}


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
    ours = Receipt.of(page.article)
    for story_id, other in seen.candidates(hints(page.article.url, page.canonical)):
        if not ours.text or ours.text != other.text or page.evidence < Evidence.TITLE:
            continue
        if entry.title and (listed := beside.get(story_id)):
            if words(listed) == words(entry.title):
                return story_id
            continue
        is_renamed = page.evidence is Evidence.TEXT and story_id not in beside and not entry.led_to(page.article.url)
        if ours.title == other.title or is_renamed:
            return story_id
    return None


def successor(story: OpenStory, page: Page, sightings: Iterable[Sighting]) -> Sighting | None:
    """The new story that has taken over a redated one's address, if the page has lost most of the stored text."""
    sighting = next((one for one in sightings if one.id == story.id), None) if story.is_redated else None
    stored, text = story.receipt, page.article.text
    if not (sighting and stored and text):
        return None
    kept = stored.passages_in(text)
    is_brief = 2 * len(text) < stored.chars and len(text) < ARTICLE_CHARS
    is_remnant = is_brief and (kept or page.article.paywalled or page.evidence is not Evidence.TEXT)  # Or a notice.
    if page.evidence < Evidence.TITLE or is_remnant or 2 * len(kept) >= len(set(stored.passages)):
        return None
    sighting = sighting._replace(address=sighting.address or sighting.id)
    return sighting._replace(id=_own_id(sighting))


def headline_hash(headline: str | None) -> str:
    return hashed(" ".join(words(headline or "")), 8)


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
            return _says_the_same(item, before) and (
                now.day == before.day or bool(now.guid and now.guid == before.guid)
            )
        if not _is_redated(item, before):
            return True
        has_summary = entry.summary or entry.text
        if not (now.summary == before.summary if has_summary else _has_nearly_the_headline(now, before)):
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


def _distinct(listing: Listing, oldest: datetime) -> Iterator[Item]:
    """A listing may show one story twice. The items that are left may still share an address."""
    met: dict[str, list[Item]] = {}
    likenesses: set[object] = set()
    for entry in listing.entries:
        # A link's words on a page come and go, and a bare address has nothing else to be known by.
        is_bare = listing.kind is ListingKind.PAGE or not (entry.title or entry.summary or entry.text or entry.guid)
        is_old = (entry.published or oldest) < oldest  # A sitemap may have 50,000 of these, and none is wanted.
        item = Item(entry, Sighting(entry.id, entry.id) if is_bare or is_old else _sighting(entry))
        group = met.setdefault(entry.id, [])
        if len(group) == 1:
            likenesses |= _likenesses(group[0])
        group.append(item)
        if len(group) == 1 or likenesses.isdisjoint(_likenesses(item)):
            yield item
        if len(group) > 1:
            likenesses |= _likenesses(item)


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

    dated = [
        item for item in items if item.entry.published and item.now.label and item.now.headline != headline_hash("")
    ]
    timed = [item for item in dated if item.entry.published and item.entry.published.time() != time.min]
    guids = Counter(item.now.guid for item in items if item.now.guid)
    listed = {item.before.id for item in items if item.before}
    gone = [one for one in sightings if one.id not in listed]
    _pair(dated, gone, lambda one: (by_guid(one), one.headline, one.summary))
    _pair(timed, gone, attrgetter("date", "headline", "summary"))
    _pair(timed, gone, attrgetter("date", "headline"))
    _pair([item for item in timed if guids[item.now.guid] < 2], gone, by_guid, _has_nearly_the_headline)


def _has_nearly_the_headline(now: Sighting, before: Sighting) -> bool:
    likeness = SequenceMatcher(None, wrap(now.terms, 2), wrap(before.terms, 2)).ratio() if now.terms else 0
    return now.headline == before.headline or likeness >= NEARLY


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


def _own_id(one: Sighting) -> str:
    """For a story whose address is not its alone. Runs that race come to the same id."""
    return hashed(f"{one.address} {one.headline} {one.label} {one.date}")


def _sighting(entry: Entry) -> Sighting:
    said, date, link = entry.summary or entry.text or "", str(entry.published or ""), entry.link or entry.url
    permalink = entry.guid and urls.absolute(entry.guid)
    guid = urls.identity(permalink) if permalink else entry.guid and hashed(entry.guid)
    return Sighting(
        id=entry.id,
        address=entry.id,
        headline=headline_hash(entry.title or said),
        label=hashed(f"{entry.guid} {link.partition('#')[2]}" if entry.guid else f"{link} {entry.published}", 8),
        date=hashed(date or said, 8),
        summary=hashed(said or date, 8),
        day=date[:10],
        guid=guid[:8] if guid and guid != entry.id else "",
        terms="".join(hashed(term, 2) for term in tokens(entry.title or "")[:20]) if date else "",
    )
