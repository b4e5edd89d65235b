"""Turns stored stories into work for a pass, and says which of them cannot be fetched again."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from job.archive.filter import Filter
from job.archive.read import StoredArticle
from job.errors import ConfigError, Notice
from job.models import Reason, Source
from job.parse import evidence
from job.receipts import Receipt
from job.state import MOST_WAITING, OpenStory
from job.storage import layout
from job.text import count, first_few


@dataclass
class Plan:
    stories: dict[str, list[OpenStory]] = field(default_factory=dict)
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
        if matched[name] > MOST_WAITING:
            raise ConfigError(
                f"More than {MOST_WAITING:,} articles of {name} match, which is all that may wait for one source",
                hint="Refetch them in parts, with --since and --until. Nothing was fetched.",
            )
        planned.stories.setdefault(name, []).append(_reopened(story, now))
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


def _reopened(story: StoredArticle, now: datetime) -> OpenStory:
    entry, text = story.latest.as_entry(), story.latest.text or ""
    wording = "" if evidence.tells(entry, text) else evidence.wording(entry, text)
    receipt = Receipt.of(story.latest, layout.day_of(story.records[0].path), wording)
    return OpenStory(entry, now, receipt=receipt, reason=Reason.REFETCH)


def _left_out(by_source: dict[str, int], why: str, advice: str) -> list[Notice]:
    title = f"{count(sum(by_source.values()), 'article')} cannot be refetched, since {why}"
    return [Notice(title, f"From {first_few(sorted(by_source))}. {advice}")] if by_source else []
