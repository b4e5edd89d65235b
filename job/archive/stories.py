"""Says which story each record belongs to. That is known only when all have been read, so they wait on disk."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence

from job.archive.read import Record
from job.rules.grouping import group
from job.rules.likeness import Gist
from job.storage import layout


def with_stories(articles: Iterable[Sequence[Record]]) -> Iterator[tuple[Record, str]]:
    """Takes each article's versions, oldest first. A story is known by the id of its earliest article."""
    ids, gists = [], []
    with tempfile.TemporaryFile() as spool:
        for versions in articles:
            ids.append(versions[-1].article.id)
            gists.append(Gist.of(versions[-1].article))
            pickle.dump([(record.path, record.number, record.raw) for record in versions], spool)
        stories = {place: ids[places[0]] for places in group(gists) for place in places}
        spool.seek(0)
        for place in range(len(ids)):
            for path, number, raw in pickle.load(spool):
                (line,) = layout.lines_of(path, raw)
                assert line.article  # It was read once already.
                yield Record(path, number, raw, line.article), stories[place]
