"""Says which event each record belongs to. That is known only when all have been read, so they wait on disk."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence

from job.archive.read import Record
from job.news.grouping import group
from job.news.likeness import Features


def with_events(articles: Iterable[Sequence[Record]]) -> Iterator[tuple[Record, str]]:
    """Takes each article's versions, oldest first. An event is known by the id of its earliest article."""
    ids, features = [], []
    with tempfile.TemporaryFile() as spool:
        for versions in articles:
            ids.append(versions[-1].article.id)
            features.append(Features.of(versions[-1].article))
            pickle.dump(versions, spool)
        events = {place: ids[places[0]] for places in group(features) for place in places}
        spool.seek(0)
        for place in range(len(ids)):
            yield from ((record, events[place]) for record in pickle.load(spool))
