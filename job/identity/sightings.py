"""What a source remembers of its entries, so that it can know them again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from textwrap import wrap
from typing import Protocol

from job import urls
from job.models import Entry
from job.parse.links import may_be_story
from job.receipts import Receipt
from job.state import Sighting, SourceState
from job.text import hashed, tokens, words

MOST_UNLISTED = 200
"""How many sightings are kept once their stories have left the listing."""
NEARLY = 0.7


class Seen(Protocol):
    """The stories that any source has stored."""

    def __contains__(self, story_id: object) -> bool: ...

    def receipt(self, story_id: str) -> Receipt | None: ...

    def candidates(self, ids: Iterable[str]) -> Iterator[tuple[str, Receipt]]: ...


@dataclass
class Item:
    """An entry, what it looks like, and the earlier sighting of its story if there is one."""

    entry: Entry
    now: Sighting
    before: Sighting | None = None
    is_redated: bool = False
    """It is a known story under another date. Only its page can tell an update from a new story at that address."""


def sighting_of(entry: Entry) -> Sighting:
    said, date, link = entry.summary or entry.text or "", str(entry.published or ""), entry.link or entry.url
    permalink = entry.guid and urls.absolute(entry.guid)
    guid = urls.identity(permalink) if permalink else entry.guid and hashed(entry.guid)
    return Sighting(
        id=entry.id,
        address=entry.id,
        headline=headline_hash(f"{entry.title or said} {entry.outlet or ''}"),  # Outlets may print one headline.
        label=hashed(f"{entry.guid} {link.partition('#')[2]}" if entry.guid else f"{link} {entry.published}", 8),
        date=hashed(date or said, 8),
        summary=hashed(said or date, 8),
        day=date[:10],
        guid=guid[:8] if guid and guid != entry.id else "",
        terms="".join(hashed(term, 2) for term in tokens(entry.title or "")[:20]) if date else "",
    )


def headline_hash(headline: str | None) -> str:
    return hashed(" ".join(words(headline or "")), 8)


def own_id_of(one: Sighting) -> str:
    """For a story whose address is not its alone. Runs that race come to the same id."""
    return hashed(f"{one.address} {one.headline} {one.label} {one.date}")


def has_nearly_the_headline(now: Sighting, before: Sighting) -> bool:
    likeness = SequenceMatcher(None, wrap(now.terms, 2), wrap(before.terms, 2)).ratio() if now.terms else 0
    return now.headline == before.headline or likeness >= NEARLY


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
    needed = listed | {one.id for one in sightings.values() if one.address not in ("", one.id) and one.id in shown}
    spare = [one for one in sightings.values() if one.id not in needed]
    forgotten = set(sorted(spare, key=lambda one: bool(one.address))[:-MOST_UNLISTED])
    return tuple(one for one in sightings.values() if one not in forgotten)


def holders(sightings: Iterable[Sighting]) -> dict[str, str]:
    """By address, the id of the story whose page is there now."""
    return {one.address or one.id: one.id for one in sightings}
