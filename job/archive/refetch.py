"""Turns stored stories into work for a pass, and says which of them cannot be fetched again."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from job.archive.filter import Filter
from job.archive.read import StoredArticle
from job.articles import queue
from job.articles.marks import Mark
from job.errors import ConfigError, Notice
from job.models import Entry, NoPage, Reason, Source
from job.state import Revisit, Stored
from job.storage import layout
from job.text import count, first_few


@dataclass
class Plan:
    revisits: dict[str, list[Revisit]] = field(default_factory=dict)
    """By source id, oldest first."""
    notices: list[Notice] = field(default_factory=list)


def plan(stories: Iterable[StoredArticle], wanted: Filter, sources: Iterable[Source], now: datetime) -> Plan:
    full_text = {source.id: source.full_text for source in sources}
    planned, matched = Plan(), Counter[str]()
    for story in stories:
        name = story.latest.source
        matched[name] += 1
        if not full_text.get(name):
            continue
        if matched[name] > queue.MOST_WAITING:
            raise ConfigError(
                f"More than {queue.MOST_WAITING:,} articles of {name} match, which is all that may wait for one source",
                hint="Refetch them in parts, with --since and --until. Nothing was fetched.",
            )
        planned.revisits.setdefault(name, []).append(_revisit(story, now))
    planned.notices += _left_out(
        {name: number for name, number in matched.items() if name not in full_text},
        "the source is not listed",
        "It was removed, renamed or disabled, or JOB_ONLY leaves it out. List it under that id, and refetch again.",
    )
    planned.notices += _left_out(
        {name: number for name, number in matched.items() if full_text.get(name) is False},
        "full text is off",
        "Turn on JOB_FULL_TEXT, or the source's full_text, and refetch again.",
    )
    if unmatched := sorted(wanted.sources - matched.keys()):
        title = f"No stored article of {first_few([*map(repr, unmatched)])} matches"
        planned.notices.append(Notice(title, "Check the filters. `newspool check` lists the sources' ids."))
    elif not matched:
        planned.notices.append(Notice("No stored article matches", "Check the filters."))
    return planned


def _revisit(story: StoredArticle, now: datetime) -> Revisit:
    """The entry has no text, since the stored one is what is in doubt."""
    latest = story.latest
    entry = Entry(
        url=latest.url,
        title=latest.title,
        published=latest.published,
        authors=latest.authors,
        summary=latest.summary,
        language=latest.language,
        image=latest.image,
        no_page=NoPage.SHARED if "#" in latest.url else next((why for why in NoPage if why == latest.note), None),
    )
    stored = Stored(
        id=latest.id,
        fetched_at=latest.fetched_at,
        day=layout.day_of(story.records[0].path),
        mark=str(Mark.of(latest)),
        text_chars=len(latest.text or ""),
    )
    return Revisit(entry, now, stored=stored, reason=Reason.REFETCH)


def _left_out(by_source: dict[str, int], why: str, advice: str) -> list[Notice]:
    title = f"{count(sum(by_source.values()), 'article')} cannot be refetched, since {why}"
    return [Notice(title, f"From {first_few(sorted(by_source))}. {advice}")] if by_source else []
