"""Turns stored articles into work for a pass, and says which of them cannot be fetched again."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from job.archive.filter import Filter
from job.archive.read import StoredArticle
from job.errors import ConfigError, Notice, Warn
from job.models import Reason, Source
from job.parse import evidence
from job.receipts import Receipt
from job.state import MOST_WAITING, OpenStory
from job.storage import layout
from job.storage.redaction import CUT_URL
from job.text import count, first_few

_WHY_NOT = {
    None: (
        "the source is not listed",
        "It was removed, renamed or disabled, or JOB_ONLY leaves it out. List it under that id, and refetch again.",
    ),
    False: ("full text is off", "Turn on JOB_FULL_TEXT, or the source's full_text, and refetch again."),
}
"""By the source's `full_text`, which is None if there is no such source."""


def plan(
    stories: Iterable[StoredArticle], wanted: Filter, sources: list[Source], now: datetime, warn: Warn
) -> dict[str, list[OpenStory]]:
    full_text = {source.id: source.full_text for source in sources}
    chosen, matched, cut = dict[str, list[OpenStory]](), Counter[str](), list[str]()
    for story in stories:
        name = story.latest.source
        if CUT_URL in (story.latest.note or ""):
            cut.append(story.latest.id)
            continue
        matched[name] += 1
        if not full_text.get(name):
            continue
        if matched[name] > MOST_WAITING:
            raise ConfigError(
                f"More than {MOST_WAITING:,} articles of {name} match, which is all that may wait for one source",
                hint="Refetch them in parts, with --since and --until. Nothing was fetched.",
            )
        entry, text = story.latest.as_entry(), story.latest.text or ""
        wording = "" if evidence.tells(entry, text) else evidence.wording(entry, text)
        receipt = Receipt.of(story.latest, layout.day_of(story.records[0].path), wording)
        chosen.setdefault(name, []).append(OpenStory(entry, now, receipt=receipt, reason=Reason.REFETCH))
    for setting, (why, advice) in _WHY_NOT.items():
        if names := sorted(name for name in matched if full_text.get(name) is setting):
            title = f"{count(sum(matched[name] for name in names), 'article')} cannot be refetched, since {why}"
            warn(Notice(title, f"From {first_few(names)}. {advice}"))
    if unmatched := sorted(wanted.sources - matched.keys()):
        title = f"No stored article of {first_few([*map(repr, unmatched)])} matches"
        warn(Notice(title, "Check the filters. `newspool check` lists the sources' ids."))
    elif not matched:
        warn(Notice("No stored article matches", "Check the filters."))
    if cut:
        detail = f"Push protection took part of the address for a key. See {first_few(cut, 3)}."
        warn(Notice(f"Left out {count(len(cut), 'article')} without a whole address", detail))
    return chosen
