"""Turns the state of formats 1 and 2 into today's as it is read. No other code knows of them.

A file's own keys tell its format, since a run may be merged with one that began before the upgrade.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeVar

from job import urls
from job.identity.sightings import headline_hash
from job.models import Article, Entry, Reason, Source
from job.receipts import Receipt
from job.state import Index, Sighting, SourceState
from job.storage import layout, seen
from job.storage.lookup import Filed
from job.text import hashed

T = TypeVar("T")
Json = dict[str, Any]
Records = Callable[[Callable[[str], bool]], Iterable[Filed]]
"""Gives the records in those files whose paths pass a test."""

_RENAMED = {"bookmark": "cache", "trouble": "streak", "rejected": "error_pages"}
_OLD_KEYS = (*_RENAMED, "waiting", "revisits", "suspects", "tracked", "trust")
# Format 1 knew a source by a hash of these fields' repr.
_FORMAT_1_FIELDS = (
    "id url name links body include exclude full_text feed_text delay_s timeout_s max_articles max_age_days"
)


def decode(kind: type[T], data: bytes) -> T:
    """A state file of any format. Raises `ValueError` if it is damaged."""
    try:
        if kind is Index and b'"ids":' in data:
            old = json.loads(data)
            receipts = {story_id: str(_receipt(mark)) for story_id, mark in old["ids"].items()}
            data = json.dumps(old | {"receipts": receipts}).encode()
        if kind is SourceState and any(f'"{key}":'.encode() in data for key in _OLD_KEYS):
            data = json.dumps(_source(json.loads(data))).encode()
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError(error) from None
    return layout.decode(kind, data)


def completed(
    states: Mapping[str, SourceState], sources: Iterable[Source], records: Records, now: datetime
) -> dict[str, SourceState]:
    """Fill in what the old files did not hold, from the source list and the stored articles."""
    # Format 2 kept no address for a story whose page it had spared.
    stories = (story for state in states.values() for story in state.open)
    spared = {
        story.id: story.receipt.day for story in stories if story.receipt and story.reason and not story.entry.url
    }
    # Format 1, which has no `longest`, left session ids and click counters in addresses, and so in ids.
    uncleaned = {story_id for state in states.values() if not state.longest for story_id in state.shown}
    days = set(spared.values())

    def is_wanted(path: str) -> bool:
        may_have_one = layout.day_of(path) in days or (bool(uncleaned) and seen.is_recent(path, now))
        return may_have_one and not layout.is_revision_file(path)

    articles = (article for article, _ in records(is_wanted) if article.id in spared or article.id in uncleaned)
    found = {one.id: one if one.id in spared else replace(one, text=None) for one in articles}
    listed = {source.id: source for source in sources}
    return {
        name: _with_fingerprint(_with_sightings(_with_addresses(state, found, now), found), listed.get(name))
        for name, state in states.items()
    }


def _source(old: Json) -> Json:
    trust, stories = old.get("trust") or {}, dict[str, Json]()

    def add(stored: Json, entry: Json | None = None, wording: str = "", **fields: object) -> None:
        receipt = vars(_receipt(stored["mark"])) | stored | {"chars": stored.get("text_chars", 0), "wording": wording}
        story = stories.setdefault(
            stored["id"], {"entry": {"url": "", "own_id": stored["id"]}, "since": stored["fetched_at"]}
        )
        story |= fields | {"receipt": receipt}
        if entry:
            story["entry"] = entry if _id_of(entry) == stored["id"] else entry | {"own_id": stored["id"]}

    for tracked in old.get("tracked", {}).values():
        add(**tracked)
    for spared in (*trust.get("unproven", ()), *trust.get("unchecked", ())):
        add(spared, since=old["changed_at"], reason=Reason.REFETCH)
    for revisit in old.get("revisits", ()):
        add(**revisit)
    for suspect in old.get("suspects", ()):
        add(wording=suspect["gist"], **suspect)
    for waiting in old.get("waiting", ()):
        # One that is in another list too was about to be written. The index tells whether it was.
        planned = stories.get(story_id := _id_of(waiting["entry"]), {})
        stories[story_id] = planned | waiting | {"receipt": None, "pending": planned.get("receipt")}
    sightings = [(one[0], address, *one[1:]) for address, found in old.get("sightings", {}).items() for one in found]
    renamed = {_RENAMED.get(key, key): value for key, value in old.items()}
    return renamed | {"open": list(stories.values()), "sightings": sightings}


def _id_of(entry: Json) -> str:
    return Entry(url=entry["url"], own_id=entry.get("own_id")).id


def _receipt(mark: str) -> Receipt:
    """The marks of format 1 cover too little of a text to prove anything, and are left blank."""
    title, text, version, _ = mark.split(".") if "." in mark else [""] * 4
    return Receipt(title, text, version)


def _with_addresses(state: SourceState, found: Mapping[str, Article], now: datetime) -> SourceState:
    stories = list(state.open)
    for number, story in enumerate(stories):
        if story.receipt and story.reason and not story.entry.url and (article := found.get(story.id)):
            receipt = Receipt.of(article, story.receipt.day)
            stories[number] = replace(story, entry=article.as_entry(), since=now, receipt=receipt)
    return replace(state, open=tuple(stories))


def _with_sightings(state: SourceState, found: Mapping[str, Article]) -> SourceState:
    if state.longest:
        return state
    entries = {story_id: found[story_id].as_entry() for story_id in state.shown if story_id in found}
    entries |= {story.id: story.entry for story in state.waiting if story.id in state.shown}
    sighted = {one.id for one in state.sightings}
    added = (
        # A record's address may be where its link led. Only one that was cleaned since can have been the listed one.
        Sighting(story_id, entry.page_id if urls.clean(entry.url) != entry.url else "", headline_hash(entry.title))
        for story_id, entry in entries.items()
        if story_id not in sighted
    )
    return replace(state, longest=len(state.shown), sightings=(*state.sightings, *added))


def _with_fingerprint(state: SourceState, source: Source | None) -> SourceState:
    if not (state.streak and source):
        return state
    fields = ", ".join(f"{name}={getattr(source, name)!r}" for name in _FORMAT_1_FIELDS.split())
    is_unedited = state.streak.fingerprint == hashed(f"Source({fields})", 8)
    return replace(state, streak=replace(state.streak, fingerprint=source.fingerprint)) if is_unedited else state
