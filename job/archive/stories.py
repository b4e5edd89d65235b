"""Says which story each record belongs to. That is known only when all have been read, so they wait on disk."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence

from job.archive.read import Record
from job.rules.grouping import group
from job.rules.likeness import Gist


def with_stories(articles: Iterable[Sequence[Record]]) -> Iterator[tuple[Record, str]]:
    """Takes each article's versions, oldest first. A story is known by the id of its earliest article."""
    ids, gists = [], []
    with tempfile.TemporaryFile() as spool:
        for versions in articles:
            ids.append(versions[-1].article.id)
            gists.append(Gist.of(versions[-1].article))
            pickle.dump(versions, spool)
        stories = {place: ids[places[0]] for places in group(gists) for place in places}
        spool.seek(0)
        for place in range(len(ids)):
            yield from ((record, stories[place]) for record in pickle.load(spool))
