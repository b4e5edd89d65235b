"""Adds a source's tags to the stories that it lists and another source has stored."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from job import clock
from job.articles.recorder import Recorder
from job.models import Reason, Revision
from job.receipts import Receipt
from job.run.context import Context
from job.state import SourceState
from job.storage.folder import disk_errors
from job.storage.lookup import Filed


def add_tags(recorders: Sequence[Recorder], others: Iterable[SourceState], context: Context) -> None:
    """Each story gets one revision. One whose record cannot be read in time is left for the next pass.

    So is one that a source in `others` is to fetch again: another shard may be revising it now.
    """
    busy = {story.id for state in others for story in state.open if story.reason}
    listers: dict[str, list[Recorder]] = {}
    for recorder in recorders:
        for story_id in set(recorder.untagged) - busy:
            listers.setdefault(story_id, []).append(recorder)
    for record, day in _latest(set(listers), context) if listers else ():
        tagged = record.with_tags(tag for lister in listers[record.id] for tag in lister.source.tags)
        if tagged != record and (before := context.writer.seen.receipt(record.id)):
            revision = Revision.to(tagged, clock.now(), Reason.TAGS)
            context.writer.add(revision, replace(Receipt.of(revision, day), selectors=before.selectors))
            listers[record.id][0].tally.revised += 1
        for lister in listers[record.id]:
            del lister.untagged[record.id]
    for recorder in recorders if listers else ():
        recorder.save()


@disk_errors()
def _latest(ids: set[str], context: Context) -> list[Filed]:
    """Only a record that the index has as its story's latest, so that a file which is missing undoes no revision."""
    context.writer.write_index()
    latest: dict[str, Filed] = {}
    with context.results.lookup.until(lambda: context.deadline.crawl_over) as lookup:
        for filed in lookup.versions(ids):
            indexed = context.writer.seen.receipt(filed.record.id)
            if indexed and indexed.version in ("", Receipt.of(filed.record).version):
                latest.setdefault(filed.record.id, filed)
    return list(latest.values())
