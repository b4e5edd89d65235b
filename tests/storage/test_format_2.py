"""`fixtures/format-2` was written by three real passes over simulated sites. Never write it anew.

The story of `tracked` was refused, retried and then edited. The three of `walled` gave one text, and await a retry.
"""

import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from job.models import Reason
from job.receipts import Receipt
from job.storage import layout
from tests.storage.stock import contents, exported, load, seen

FIXTURE = Path(__file__).parent / "fixtures" / "format-2"
THEN = datetime(2026, 2, 1, 13, 30, tzinfo=UTC)


@pytest.fixture
def root(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "data")


@pytest.mark.parametrize("days", [0, 3650])
def test_it_opens_whole(root, days):
    results = load(root, now=THEN + timedelta(days=days))
    restored = results.restored
    assert (restored.damaged, len(restored.sources), len(restored.hosts), len(seen(results))) == (set(), 2, 2, 4)
    states = {layout.host_file(name): state for name, state in restored.hosts.items()}
    for path, state in (states | {layout.HISTORY_FILE: restored.history}).items():
        assert json.loads(layout.encode(state)) == json.loads((FIXTURE / path).read_bytes())
    for name, state in restored.sources.items():
        old, new = json.loads((FIXTURE / layout.source_file(name)).read_bytes()), json.loads(layout.encode(state))
        assert all(old[key] == new[key] for key in ("changed_at", "shown", "longest"))
        assert (state.cache.etag, list(state.error_pages)) == (old["bookmark"]["etag"], old.get("rejected", []))


@pytest.mark.parametrize("rebuilt", [False, True])
def test_its_state_and_index_know_each_story_by_its_latest_version(root, rebuilt):
    if rebuilt:
        shutil.rmtree(root / layout.SEEN)
    results = load(root, now=THEN)
    (tracked,), retries = (results.restored.sources[name].open for name in ("tracked", "walled"))
    assert (tracked.stamp, tracked.reason, tracked.receipt.chars) == ("38be2a4a", None, 63)
    assert [(retry.reason, retry.tries) for retry in retries] == [(Reason.RETRY, 2)] * 3
    latest = {story.latest.id: Receipt.of(story.latest).version for story in exported(root)}
    assert {one.id: one.receipt.version for one in (tracked, *retries)} == latest
    assert {story: results.writer.seen.receipt(story).version for story in latest} == latest


def test_opening_it_changes_only_the_format_and_the_sources_and_only_once(root):
    first, before = load(root, now=THEN).restored, contents(FIXTURE)
    after = contents(root)
    changed = {path for path in before if before[path] != after[path]}
    assert changed == {layout.FORMAT_FILE, *map(layout.source_file, first.sources)}
    assert (load(root, now=THEN).restored, contents(root)) == (first, after)


def test_its_revisions_are_exported():
    stories = sorted(exported(FIXTURE), key=lambda story: (story.latest.source, story.latest.fetched_at))
    reasons = [[record.article.reason for record in story.versions[1:]] for story in stories]
    assert reasons == [[Reason.RETRY, Reason.EDIT], [Reason.RETRY], [Reason.RETRY], []]
    edited = "The vote is now on Tuesday, and the café stays open until then."
    assert [story.latest.text for story in stories] == [edited, None, None, None]
