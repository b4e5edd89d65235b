"""Adds a source's tags to the stories that it lists and another source has stored."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from job import clock
from job.articles.recorder import Recorder
from job.articles.upkeep import lacking_tags
from job.models import Article, Reason, Revision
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
    listers: dict[str, list[Recorder]] = {}
    for recorder in recorders:
        for story_id in set(lacking_tags(recorder.untagged, recorder.source, context.writer.seen)) - busy:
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
    latest: dict[str, Filed] = {}
    with context.results.lookup.until(lambda: context.deadline.crawl_over) as lookup:
        for filed in lookup.versions(ids):
            indexed = context.writer.seen.receipt(filed.record.id)
            if indexed and _is_receipt_of(indexed, filed.record):
                latest.setdefault(filed.record.id, filed)
    return list(latest.values())


def _is_receipt_of(receipt: Receipt, record: Article) -> bool:
    """A record that lost a value to push protection is known by its text and tags."""
    found = Receipt.of(record)
    is_redacted = WHY in (record.note or "") and (found.text, found.tags) == (receipt.text, receipt.tags)
    return is_redacted or found.version == receipt.version
