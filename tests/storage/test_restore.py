"""What a pass makes of a folder, a branch or a git that is not as it should be."""

import shutil
from dataclasses import replace
from datetime import timedelta

import pytest

from job.errors import FatalError
from job.models import NEVER
from job.state import FailureStreak, History, HostState, ListingCache, OpenStory, PastRun, RobotsFile, SourceState
from job.storage import layout, notices
from job.storage.merge import merge
from tests.storage.stock import NOW, entry, keep, load, names_waiting, opened, pushing, waiting_for

LATER = NOW + timedelta(days=400)


def titles(results):
    return [notice.title for notice in notices.of_restore(results)]


def test_a_time_without_a_zone_is_utc(tmp_path):
    load(tmp_path).writer.save_source("paper", waiting_for("a"))
    file = tmp_path / layout.source_file("paper")
    file.write_bytes(bare := file.read_bytes().replace(b'Z"', b'"'))
    assert load(tmp_path).restored.sources["paper"] == waiting_for("a")
    merged = merge(layout.source_file("paper"), bare, layout.encode(waiting_for("b")))
    assert names_waiting(layout.decode(SourceState, merged)) == ["a", "b"]


def test_a_time_in_the_future_is_not_believed(tmp_path):
    def source(began, ends):
        return SourceState(
            changed_at=began,
            cache=ListingCache(read_in_full_at=ends),
            open=(OpenStory(entry("a", published=LATER), began),),
            streak=FailureStreak(fingerprint="", since=began, passes=5, error="down", retry_at=ends),
        )

    def host(time):
        return HostState(host="a", held_until=time, robots={"https://a": RobotsFile("", time)})

    costs = {"wall_s": 1, "billed_minutes": 1, "cost_usd": 0, "new_articles": 0, "archive_bytes": 0}
    past = PastRun(run_id="past", started_at=NOW, shard="1/1", typical=True, **costs)
    writer, held = load(tmp_path).writer, HostState(host="b", held_until=NOW + timedelta(days=6))
    writer.save_source("paper", source(LATER, LATER))
    writer.save_host(host(LATER))
    writer.save_host(held)
    writer.save_run({}, History(runs=(past, replace(past, started_at=LATER)), counted_to=LATER))
    for now in (NOW, NOW + timedelta(days=1)):
        restored = load(tmp_path, now=now).restored
        assert restored.sources["paper"] == source(NOW, NEVER)
        assert (restored.hosts, restored.history) == ({"a": host(NEVER), "b": held}, History(runs=(past,)))


@pytest.mark.parametrize("deleted", ["state", "state/sources"])
def test_deleted_state_is_reported(tmp_path, deleted):
    results = load(tmp_path)
    results.writer.save_source("paper", waiting_for("b"))
    keep(results, "a")
    assert titles(results) == titles(load(tmp_path)) == []
    shutil.rmtree(tmp_path / deleted)
    assert titles(load(tmp_path)) == ["The state was missing, and was rebuilt from the recent articles"]


def test_a_deleted_branch_is_reported(remote, tmp_path):
    with pushing(tmp_path / "data", remote) as results:
        assert (results.branch.is_new, titles(results)) == (True, [])
    remote.git("update-ref", "-d", "refs/heads/results")
    with opened(tmp_path / "data", remote) as results:
        assert titles(results) == ["The results branch was deleted"]


def test_a_kept_folder_offers_only_this_runs_articles(tmp_path):
    for run_id, stories in (("run", "a"), ("run-2", "b"), ("next", "c"), ("idle", "")):
        results = load(tmp_path, run_id)
        keep(results, *stories)
        offered = (tmp_path / results.writer.gather_articles()).iterdir()
        assert [path.stem for path in offered] == [run_id] * len(stories)


def test_an_old_git_is_refused_by_name(remote, tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.30.2\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FatalError, match=r"git 2\.30, .* needs 2\.31"), opened(tmp_path / "data", remote):
        pass
