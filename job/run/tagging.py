"""Adds a source's tags to the stories that it lists and another source has stored.

A story stays `untagged` until the next pass finds its tags in the index, since a racing run's record may win.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from job import clock
from job.articles.recorder import Recorder
from job.articles.upkeep import lacking_tags
from job.models import Reason, Revision
from job.receipts import Receipt
from job.run.context import Context
from job.state import SourceState
from job.storage.folder import disk_errors
from job.storage.lookup import Filed
from job.storage.redaction import WHY


def add_tags(recorders: Sequence[Recorder], others: Iterable[SourceState], context: Context) -> None:
    """Each story gets one revision. One whose record cannot be read in time is left for the next pass.

    So is one that a source in `others` is to fetch again: another shard may be revising it now.
    """
    busy = {story.id for state in others for story in state.open if story.reason}
    untouched = busy | context.writer.seen.pruned
    listers: dict[str, list[Recorder]] = {}
    for recorder in recorders:
        for story_id in set(lacking_tags(recorder.untagged, recorder.source, context.writer.seen)) - untouched:
            listers.setdefault(story_id, []).append(recorder)
    for record, day in _latest(set(listers), context) if listers else ():
        tagged = record.with_tags(tag for lister in listers[record.id] for tag in lister.source.tags)
        if tagged != record and (before := context.writer.seen.receipt(record.id)):
            revision = Revision.to(tagged, clock.now(), Reason.TAGS)
            context.writer.add(revision, replace(Receipt.of(revision, day), selectors=before.selectors))
            listers[record.id][0].tally.revised += 1
        else:  # It is from before the index had tags.
            for lister in listers[record.id]:
                del lister.untagged[record.id]
                lister.save()


@disk_errors()
def _latest(ids: set[str], context: Context) -> list[Filed]:
    """Only a record that the index has as its story's latest, so that a file which is missing undoes no revision."""
    context.writer.write_index()
    exact: dict[str, Filed] = {}
    redacted: dict[str, Filed] = {}  # The index is of the record before push protection took a value from it.
    with context.results.lookup.until(lambda: context.deadline.crawl_over) as lookup:
        for filed in lookup.versions(ids):
            record, found = filed.record, Receipt.of(filed.record)
            indexed = context.writer.seen.receipt(record.id) or found
            if found.version == indexed.version:
                exact.setdefault(record.id, filed)
            elif WHY in (record.note or "") and found.tags == indexed.tags and found.text in ("", indexed.text):
                redacted[record.id] = filed
    return list((redacted | exact).values())
