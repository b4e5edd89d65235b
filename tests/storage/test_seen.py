from datetime import timedelta

import pytest

from job.models import Reason, Revision
from job.receipts import Receipt
from job.storage.seen import SeenIndex, index_of
from tests.storage.stock import NOW, article


@pytest.mark.parametrize(("seconds", "latest"), [((0, 1), "b"), ((1, 0), "a"), ((0, 0), "b")])
def test_of_racing_revisions_the_index_has_the_one_that_export_gives(seconds, latest):
    seen, story = SeenIndex(), article("story")
    for tag, later in zip("ab", seconds, strict=True):
        revision = Revision.to(story.with_tags([tag]), NOW + timedelta(seconds=later), Reason.TAGS)
        seen.add(index_of(revision, Receipt.of(revision)), revises=True)
    assert seen.receipt(story.id).tags == (latest,)
