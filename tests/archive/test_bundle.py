"""The sources' state as a release asset."""

import pytest

from job.errors import FatalError
from job.storage import bundle, layout, notices
from job.storage.git import Git
from tests.storage.stock import keep, names_waiting, waiting_for


@pytest.fixture(autouse=True)
def little_is_large(monkeypatch):
    monkeypatch.setattr(bundle, "MOST_PLAIN_BYTES", 400)


@pytest.fixture
def bundled(run):
    with run("small") as results:
        results.writer.save_source("quiet", waiting_for("q"))
    with run("large") as results:
        results.writer.save_source("busy", waiting_for("a", "b", "c", "d"))


@pytest.fixture
def waiting(run):
    def waiting(branch="results"):
        with run(f"{branch}-reader", branch=branch) as results:
            return {name: "".join(names_waiting(state)) for name, state in results.restored.sources.items()}

    return waiting


def plain(remote):
    return [layout.source_id(path) for path in remote.files() if path.startswith(layout.SOURCES)]


def test_small_changes_stay_in_git(run, remote, github):
    with run("small") as results:
        results.writer.save_source("quiet", waiting_for("q"))
    assert (plain(remote), github.requests) == (["quiet"], [])


def test_each_push_replaces_the_one_bundle(bundled, run, remote, github, waiting):
    with run("next") as results:
        results.writer.save_source("busy", waiting_for("c", "d"))
        results.push("A checkpoint")
        results.writer.save_source("busy", waiting_for("d"))
        results.writer.forget_source("quiet")
    assert (waiting(), plain(remote), len(github.assets)) == ({"busy": "d"}, [], 1)


def test_racing_runs_keep_each_others_work_and_undo_none(bundled, run, github, waiting):
    with run("one") as one, run("two") as two:
        one.writer.save_source("busy", waiting_for("d"))
        two.writer.save_source("quiet", waiting_for("r"))
        one.writer.save_source("both", waiting_for("x"))
        two.writer.save_source("both", waiting_for("y"))
    assert (waiting(), len(github.assets)) == ({"busy": "d", "quiet": "r", "both": "xy"}, 1)


def test_a_bundle_that_is_replaced_during_a_restore_is_not_taken_for_lost(bundled, run, monkeypatch, waiting):
    fetch = Git.fetch

    def fetch_and_be_overtaken(git):
        fetch(git)
        monkeypatch.setattr(Git, "fetch", fetch)
        with run("other") as other:
            other.writer.save_source("busy", waiting_for("d"))

    monkeypatch.setattr(Git, "fetch", fetch_and_be_overtaken)
    assert waiting() == {"busy": "d", "quiet": "q"}


def test_a_refused_push_leaves_the_bundle_that_the_branch_counts_on(bundled, run, remote, waiting):
    remote.before_receiving("exit 1")
    with pytest.raises(FatalError), run("refused") as results:
        results.writer.save_source("busy", waiting_for("d"))
    assert waiting() == {"busy": "abcd", "quiet": "q"}


@pytest.mark.parametrize(("uploads", "fault"), [(False, None), (True, "refuse")])
def test_without_uploads_all_the_state_goes_back_into_git(bundled, run, remote, github, waiting, uploads, fault):
    github.fail_uploads(fault)
    with run("next", uploads=uploads) as results:
        results.writer.save_source("busy", waiting_for("d"))
    assert (plain(remote), github.assets) == (["busy", "quiet"], {})
    assert waiting() == {"busy": "d", "quiet": "q"}


def test_a_bundle_that_cannot_be_reached_stops_the_run(bundled, github, waiting):
    github.intercept = lambda request: (502, {})
    with pytest.raises(FatalError, match="state could not be downloaded"):
        waiting()


def test_a_deleted_bundle_is_named_and_the_run_goes_on(bundled, run, github, waiting):
    github.delete(lost := min(github.assets))
    with run("next") as results:
        results.writer.save_source("busy", waiting_for("e"))
    assert lost in next(notices.of_push(results.branch)).detail
    assert waiting() == {"busy": "e"}


def test_a_kept_folder_makes_up_for_a_deleted_bundle(bundled, run, github, waiting):
    github.delete(min(github.assets))
    with run("next", folder="large"):
        pass
    assert waiting() == {"busy": "abcd", "quiet": "q"}


def test_a_rivals_bundle_that_is_deleted_costs_only_its_own_changes(bundled, run, github, waiting):
    with run("one") as one:
        with run("two") as two:
            two.writer.save_source("new", waiting_for("n"))
        github.delete(min(github.assets))
        one.writer.save_source("busy", waiting_for("d"))
    assert (waiting(), len(list(notices.of_push(one.branch)))) == ({"busy": "d", "quiet": "q"}, 1)


def test_a_bundle_that_is_listed_but_not_sent_is_not_given_up(bundled, github, waiting):
    github.intercept = lambda request: (404, {}) if "/releases/assets/" in request.path else None
    with pytest.raises(FatalError, match="did not send it"):
        waiting()


def test_after_a_refused_checkpoint_the_last_push_needs_no_release(bundled, run, remote, github, waiting):
    with run("one") as results:
        results.writer.save_source("busy", waiting_for("d"))
        remote.before_receiving("exit 1")
        with pytest.raises(FatalError):
            results.push("A checkpoint")
        remote.before_receiving("true")
        github.intercept = lambda request: (502, {})
    assert waiting() == {"busy": "d", "quiet": "q"}


@pytest.mark.parametrize(("first", "second"), [("trial", "results"), ("results", "trial")])
def test_a_bundle_stays_until_no_branch_points_to_it(bundled, run, remote, github, waiting, first, second):
    remote.git("branch", "trial", "results")
    for name in "xy":
        with run(name, branch=first) as results:
            results.writer.save_source("busy", waiting_for(name))
    assert (waiting(second), len(github.assets)) == ({"busy": "abcd", "quiet": "q"}, 2)
    with run("z", branch=second) as results:
        results.writer.save_source("busy", waiting_for("z"))
    assert (waiting(first)["busy"], waiting(second)["busy"], len(github.assets)) == ("y", "z", 2)


def test_pruning_a_copy_leaves_the_shared_assets(bundled, run, remote, github, waiting, command, monkeypatch, tmp_path):
    with run("uploader") as results:
        keep(results, "in-an-asset")
    remote.git("branch", "trial", "results")
    shared = github.assets
    with run("plain", uploads=False, branch="trial") as results:
        keep(results, "on-the-copy")
    monkeypatch.setenv("JOB_RESULTS_BRANCH", "trial")
    assert "Saved 1 article" in command("prune", "--yes", "--output", str(tmp_path / "saved.jsonl")).out
    assert (github.assets, waiting()["busy"], waiting("trial")["busy"]) == (shared, "abcd", "abcd")
