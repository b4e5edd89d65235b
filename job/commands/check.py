"""`newspool check`: validate the settings and sources offline, or show what a pass would find at one address."""

import asyncio
import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime

from job import console
from job.commands.configure import configure
from job.config.settings import Settings
from job.config.sources import load_sources, source_at
from job.faults import BadConfig, Fatal, Fault
from job.flow.connect import connect
from job.flow.finder import Finder
from job.models import Article, Entry, Source
from job.outcomes import Load
from job.parsers.pool import Parsers
from job.plan import stories
from job.report import preview
from job.report.troubles import TROUBLES
from job.state import Bookmark, SourceState
from job.web.client import Visit
from job.web.transport import PAGE


def check(target: str | None) -> int:
    settings = configure()
    if target is None:
        _validate(settings)
        return 0
    source = _source(target.strip(), settings)
    console.warn(f"Reading {source.url} as a pass would…")
    with Parsers() as parsers:
        try:
            asyncio.run(_preview(source, settings, parsers))
        except Fault as fault:
            trouble = TROUBLES[fault.cause]
            raise Fatal(f"{source.url} {trouble.what}", f"Cause: {fault}.", cure=trouble.cure) from None
    return 0


def _validate(settings: Settings) -> None:
    warnings: list[str] = []
    sources = load_sources(settings, warnings)
    console.say("Settings:", *(f"  {name}={value}" for name, value in settings.terms(public=False).shown.items()))
    console.say("", "Sources:", *(f"  {source.id}: {source.url}" for source in sources), "")
    console.say(*(f"Warning: {warning}" for warning in warnings), f"All valid; {len(sources):,} enabled.")


def _source(target: str, settings: Settings) -> Source:
    try:
        return load_sources(settings.model_copy(update={"only": (target,)}), [])[0]
    except BadConfig:
        if not re.search(r"[./:]", target):
            raise
    return source_at(target, settings)


async def _preview(source: Source, settings: Settings, parsers: Parsers) -> None:
    now = datetime.now(UTC)
    async with connect(settings) as client:
        visit = Visit(client, source, defaultdict(Load))
        found = await Finder(source, visit, parsers, now).find(Bookmark())
        if found.bookmark.moved_to:
            console.say(f"It has moved for good, to {found.bookmark.moved_to}")
            source = replace(source, url=found.bookmark.moved_to)
        if found.setback:
            console.say(f"Warning: a part could not be read: {found.setback}")
        assert found.listing  # Without a bookmark, nothing is unchanged.
        kept = stories.filtered(found.listing.entries, source, matched_before=False)
        waiting = stories.take_in(SourceState(), kept, source, now, keep_unlisted=1).waiting
        taken = [item.entry for item in stories.still_waiting(waiting, ())]
        console.say(*preview.listing_lines(found.listing, found.bookmark.url or source.url, kept, taken))
        article = await _read((taken or kept)[0], source, visit, parsers)
    console.say("", "The first article:", *preview.article_lines(article))
    console.say("", f"Its entry for {settings.sources}:", "", *preview.entry_lines(source))


async def _read(entry: Entry, source: Source, visit: Visit, parsers: Parsers) -> Article:
    now = datetime.now(UTC)
    if not source.full_text:
        return Article.of(entry, source.id, now)
    try:
        return await parsers.article(await visit.get(entry.url, PAGE), entry, source, now)
    except Fault as fault:
        return Article.of(entry, source.id, now, fault.message)
