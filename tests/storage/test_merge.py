from dataclasses import replace
from datetime import timedelta

import pytest

from job.models import Reason
from job.receipts import Receipt
from job.state import (
    History,
    HostState,
    Index,
    ListingCache,
    OpenStory,
    Pace,
    PastRun,
    RobotsFile,
    SourceState,
)
from job.storage import layout
from job.storage.merge import merge
from tests.storage.stock import NOW, entry, names_waiting, waiting_for

LATER = NOW + timedelta(hours=1)
SOURCE_FILE = layout.source_file("a")


@pytest.fixture(params=[1, -1], ids=["ours first", "theirs first"])
def joined(request):
    return lambda path, *sides: layout.decode(type(sides[0]), merge(path, *map(layout.encode, sides[:: request.param])))


def past_run(run_id, started_at):
    figures = {"wall_s": 1, "billed_minutes": 1, "cost_usd": 0.006, "new_articles": 1, "archive_bytes": 100}
    return PastRun(run_id=run_id, started_at=started_at, shard="1/1", typical=True, **figures)


def test_sources_keep_both_waiting_lists_and_no_disputed_validator(joined):
    one = waiting_for("a", "b", changed_at=NOW, shown=("a", "b"), cache=ListingCache(etag="1"))
    other = waiting_for("b", "c", changed_at=LATER, shown=("b", "c"), cache=ListingCache(etag="2"))
    state = joined(SOURCE_FILE, one, other)
    assert names_waiting(state) == ["a", "b", "c"]
    assert replace(state, open=()) == SourceState(changed_at=LATER, shown=("a", "b", "c"))


def test_of_two_versions_of_an_open_story_the_one_that_is_stored_and_due_is_kept(joined):
    waiting = OpenStory(entry("a"), NOW)
    resting = replace(waiting, receipt=Receipt("t", "x", "v"), stamp="stamp")
    due = replace(resting, reason=Reason.RETRY)
    for lesser, greater in ((waiting, resting), (resting, due)):
        older = SourceState(changed_at=NOW, open=(greater,), error_pages=("a",))
        state = joined(SOURCE_FILE, older, SourceState(changed_at=LATER, open=(lesser,), error_pages=("b",)))
        assert (state.open, state.error_pages) == ((greater,), ("a", "b"))


def test_a_run_that_began_before_an_upgrade_keeps_its_work():
    old = b'{"waiting": [{"entry": {"url": "https://paper.example/a"}, "since": "2026-01-31T09:30:00Z"}]}'
    merged = merge(SOURCE_FILE, layout.encode(waiting_for("b")), old)
    assert names_waiting(layout.decode(SourceState, merged)) == ["a", "b"]


def test_a_validator_that_both_have_is_kept(joined):
    cache = ListingCache(etag="1")
    assert joined(SOURCE_FILE, waiting_for("a", cache=cache), waiting_for(cache=cache)).cache == cache


def test_hosts_keep_the_later_hold_and_the_newer_robots_file(joined):
    one = HostState(host="h", robots={"https://h": RobotsFile("old", NOW)}, held_until=LATER)
    other = HostState(host="h", robots={"https://h": RobotsFile("new", LATER)}, held_until=NOW)
    assert joined(layout.host_file("h"), one, other) == replace(other, held_until=LATER)


def test_indexes_keep_every_id(joined):
    path = layout.index_file("articles/2026/01/31/run.jsonl")
    assert joined(path, Index(1, {"a": "x"}), Index(2, {"b": "y"})) == Index(2, {"a": "x", "b": "y"})


def test_histories_count_each_run_once(joined):
    both = past_run("both", NOW - timedelta(hours=1))
    one = History(runs=(both, past_run("one", NOW)), paces={"h": Pace(1, NOW)})
    other = History(runs=(both, past_run("other", LATER)), paces={"h": Pace(2, LATER)})
    history = joined(layout.HISTORY_FILE, one, other)
    assert [run.run_id for run in history.runs] == ["both", "one", "other"]
    assert (history.archive_bytes_now, history.paces) == (300, other.paces)


def test_a_damaged_side_yields_to_the_other():
    whole = layout.encode(waiting_for("a"))
    assert merge(SOURCE_FILE, whole, b"{") == merge(SOURCE_FILE, b"{", whole) == whole
