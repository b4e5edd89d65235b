import shutil
import subprocess
from datetime import timedelta

import pytest

from job.errors import FatalError
from job.models import Remote
from job.state import HostState, SourceState
from job.storage import layout
from job.storage.folder import Folder
from job.storage.git import Git, GitError, open_git
from job.text import hashed
from tests.storage.stock import (
    NOW,
    article,
    contents,
    entry,
    keep,
    names,
    names_waiting,
    opened,
    pushing,
    seen,
    waiting_for,
)

ARTICLES, INDEX = "articles/2026/01/31/first.jsonl", "state/seen/2026-01-31/first.json"


@pytest.fixture
def used(tmp_path, remote):
    """The folder of a run that pushed story a, and left b waiting."""
    with pushing(tmp_path / "used", remote, "first") as results:
        keep(results, "a")
        results.writer.save_source("paper", waiting_for("b"))
    return tmp_path / "used"


@pytest.fixture
def fresh(tmp_path):
    return tmp_path / "fresh"


def edit(remote, changes):
    with open_git(Remote(remote.url), timeout_s=60) as git:
        git.fetch()
        git.push(git.commit(changes, "An edit"))


def test_a_fresh_runner_gets_the_state_and_downloads_no_article(remote, used, fresh, downloads):
    assert remote.files() == ["README.md", ARTICLES, layout.FORMAT_FILE, INDEX, "state/sources/paper.json"]
    with pushing(fresh, remote) as results:
        assert (list(seen(results)), names_waiting(results.restored.sources["paper"])) == ([entry("a").id], ["b"])
        keep(results, "b")
    assert names(remote.articles()) == ["a", "b"]
    assert remote.git("rev-parse", f"results:{INDEX}").strip() in downloads
    assert remote.git("rev-parse", f"results:{ARTICLES}").strip() not in downloads


def test_a_run_that_changed_nothing_commits_nothing(remote, used):
    with pushing(used, remote):
        pass
    assert remote.git("rev-list", "--count", "results") == "1\n"


@pytest.mark.parametrize("damage", [None, b"{"])
def test_a_missing_or_damaged_index_is_rebuilt_from_the_branch(remote, used, fresh, damage):
    edit(remote, {INDEX: damage})
    with pushing(fresh, remote) as results:
        assert (list(seen(results)), results.restored.damaged) == ([entry("a").id], {INDEX})
    assert remote.read(INDEX) == (used / INDEX).read_text()


def test_old_state_leaves_the_branch_and_other_folders(remote, used, fresh):
    later = NOW + timedelta(days=15)
    with pushing(fresh, remote, now=later) as results:
        results.writer.drop_old_state(results.restored)
    with pushing(used, remote, now=later):
        assert not (used / INDEX).exists()
    assert INDEX not in remote.files()
    assert ARTICLES in remote.files()


def test_a_newer_format_on_the_branch_is_refused_and_nothing_changes(remote, used):
    edit(remote, {layout.FORMAT_FILE: b'{"format": 99}', "state/sources/paper.json": None})
    before = contents(used)
    with pytest.raises(FatalError, match="newer newspool"), opened(used, remote):
        pass
    assert contents(used) == before


def test_a_newer_format_that_arrives_during_the_pass_is_not_pushed_over(remote, used):
    with opened(used, remote) as results:
        keep(results, "b")
        edit(remote, {layout.FORMAT_FILE: b'{"format": 99}'})
        with pytest.raises(FatalError, match="newer newspool"):
            results.push("A run")
    assert names(remote.articles()) == ["a"]


def test_runs_that_race_both_land_and_keep_each_others_work(remote, tmp_path, fresh):
    held = HostState(host="paper.example", held_until=NOW + timedelta(hours=5))
    with pushing(tmp_path / "slow", remote, "slow") as slow, opened(tmp_path / "quick", remote, "quick") as quick:
        keep(slow, "a")
        slow.writer.save_source("paper", waiting_for("c"))
        slow.writer.save_host(HostState(host=held.host, held_until=NOW))
        keep(quick, "b")
        quick.writer.save_source("paper", waiting_for("d"))
        quick.writer.save_host(held)
        quick.push("A run")
    assert names(remote.articles()) == ["a", "b"]
    with opened(fresh, remote) as results:
        assert (names_waiting(results.restored.sources["paper"]), results.restored.hosts) == (
            ["c", "d"],
            {held.host: held},
        )


def test_a_later_checkpoint_keeps_what_an_earlier_one_joined(remote, used, fresh):
    with opened(used, remote) as results:
        with pushing(fresh, remote, "rival") as rival:
            rival.writer.save_source("paper", waiting_for("theirs"))
        for name in ("earlier", "later"):
            results.writer.save_source("paper", waiting_for(name))
            results.push("A run")
    assert all(name in remote.read("state/sources/paper.json") for name in ("theirs", "later"))


def test_a_checkpoint_pushes_the_folder_as_it_stood_at_the_snapshot(remote, fresh):
    with opened(fresh, remote) as results:
        keep(results, "a")
        snapshot = results.branch.snapshot()
        keep(results, "b")
        results.branch.push(snapshot, "A checkpoint")
        assert names(remote.articles()) == ["a"]
        assert entry("b").id not in remote.read("state/seen/2026-01-31/run.json")
        results.push("A run")
    assert names(remote.articles()) == ["a", "b"]


def test_a_refused_push_says_why_and_the_next_run_makes_up_for_it(remote, used, fresh):
    remote.before_receiving("echo 'GH006: Protected branch update failed'; exit 1")
    with opened(used, remote, "refused") as results:
        keep(results, "c")
        results.writer.save_source("paper", waiting_for("ours"))
        with pytest.raises(FatalError, match=r"could not be pushed.*GH006.*Exempt the results branch"):
            results.push("A run")
    remote.before_receiving("exit 0")
    with pushing(fresh, remote, "between") as results:
        results.writer.save_source("paper", waiting_for("theirs"))
    with pushing(used, remote, "next") as results:
        assert names_waiting(results.restored.sources["paper"]) == ["ours", "theirs"]
    assert names(remote.articles()) == ["a", "c"]


def test_a_port_number_is_not_taken_for_a_refused_token(remote, fresh, monkeypatch):
    def unreachable(*_):
        raise GitError("Failed to connect to 127.0.0.1 port 40312")

    monkeypatch.setattr(Git, "push", unreachable)
    with pytest.raises(FatalError, match="that the remote is up"), pushing(fresh, remote):
        pass


def test_a_push_whose_answer_is_lost_lands_once(remote, fresh, monkeypatch):
    def push_and_hear_nothing(git, commit):
        git._run("push", "origin", f"{commit}:refs/heads/results")
        raise GitError("the remote end hung up unexpectedly")

    monkeypatch.setattr(Git, "push", push_and_hear_nothing)
    with pushing(fresh, remote) as results:
        keep(results, "a")
    assert (names(remote.articles()), remote.git("rev-list", "--count", "results")) == (["a"], "1\n")


def test_a_download_of_the_state_that_fails_once_is_tried_again(remote, used, fresh, monkeypatch):
    faults, run = [GitError("early EOF")], Git._run

    def flaky(git, *arguments, **options):
        if "--stdin" in arguments and faults:
            raise faults.pop()
        return run(git, *arguments, **options)

    monkeypatch.setattr(Git, "_run", flaky)
    with opened(fresh, remote) as results:
        assert (faults, list(results.restored.sources)) == ([], ["paper"])


@pytest.mark.parametrize("record", ["kept", "missing", "damaged"])
def test_a_shorter_copy_of_an_article_file_takes_nothing_from_the_branch(remote, fresh, record):
    with pushing(fresh, remote, "first") as results:
        keep(results, "a", "b")
    Folder(fresh).write(ARTICLES, layout.encode_line(article("a")))
    if record != "kept":
        (fresh / ".pushed").unlink() if record == "missing" else (fresh / ".pushed").write_text("[]")
    with pushing(fresh, remote):
        pass
    assert names(remote.articles()) == ["a", "b"]


def test_a_branch_that_was_deleted_is_filled_again_from_a_used_folder(remote, used):
    before = remote.files()
    remote.git("update-ref", "-d", "refs/heads/results")
    with pushing(used, remote):
        pass
    assert remote.files() == before


def test_an_unreadable_remote_is_not_an_empty_one(remote, used):
    before = contents(used)
    shutil.rmtree(remote.path)
    with pytest.raises(FatalError, match=r"could not be read.*does not appear to be a git repo"), opened(used, remote):
        pass
    assert contents(used) == before


def test_a_dry_run_knows_what_is_stored_and_changes_nothing(remote, used):
    before = contents(used), remote.git("rev-parse", "results")
    with opened(used, remote, dry_run=True) as results:
        assert (list(seen(results)), results.branch) == ([entry("a").id], None)
        keep(results, "b")
        results.writer.save_source("paper", waiting_for())
    assert (contents(used), remote.git("rev-parse", "results")) == before


def test_a_small_change_to_a_large_state_file_is_pushed_as_a_small_one(tmp_path, remote):
    remote.git("config", "receive.unpackLimit", "1")
    ids = tuple(hashed(str(number)) for number in range(1000))
    for first in (0, 1):
        with pushing(tmp_path / str(first), remote) as results:
            for name in "ab":
                results.writer.save_source(name, SourceState(shown=(name, *ids[first:])))
    blob = remote.git("rev-parse", "results:state/sources/b.json")
    describe = "git", "-C", remote.path, "cat-file", "--batch-check=%(deltabase) %(objectsize:disk)"
    base, size = subprocess.check_output(describe, input=blob, text=True).split()
    assert (base, int(size) < 100) == (remote.git("rev-parse", "results~:state/sources/b.json").strip(), True)
