"""Articles as release assets: what a push uploads, and how the commands read a history that is in both places."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from job.archive.filter import Filter
from job.cli.export import export
from job.cli.prune import prune
from job.deadline import Deadline
from job.errors import FatalError
from job.models import Reason, ReleasesApi, Remote, Revision
from job.receipts import Receipt
from job.report.findings import findings
from job.storage import assets, notices
from job.storage.git import open_git
from job.storage.results import open_results
from tests.storage.stock import NOW, article, keep, names, seen
from tests.support import git, texts_of, written_by

DAY = timedelta(days=1)


@pytest.fixture
def exported(capfd):
    def exported(**filters):
        capfd.readouterr()
        export(Filter(**filters), "jsonl")
        return list(map(json.loads, capfd.readouterr().out.splitlines()))

    return exported


def revise(results, name, text):
    revision = Revision.to(replace(article(name), text=text), NOW + DAY, Reason.EDIT)
    results.writer.add(revision, Receipt.of(revision, NOW.date()))


def delete_from(remote, prefix):
    with open_git(Remote(remote.url), 60) as branch:
        branch.fetch()
        branch.push(branch.commit({path: None for path in branch.files if path.startswith(prefix)}, "Delete"))


def test_a_pass_leaves_only_pointers_on_the_branch(web, new_runner, remote, github, exported):
    site = web.add(stories=3)
    for _ in range(2):
        settings = {"results_remote": remote.url, "archive": "releases"}
        done = new_runner().follow(site, **settings).run()
        assert (done.warnings, done.archive_bytes) == ([], 0)
    assert (findings(done), remote.articles(), len(github.assets)) == ([], [], 1)
    assert texts_of(exported()) == written_by(site)


def test_each_push_uploads_only_its_new_lines(run, github, exported):
    with run("one") as results:
        keep(results, "a")
        results.push("A checkpoint")
        keep(results, "b")
    assert [assets.zstd.decompress(data).count(b"\n") for data in github.assets.values()] == [1, 1]
    assert [record["title"] for record in exported()] == ["Headline a", "Headline b"]


def test_the_assets_of_a_refused_checkpoint_are_not_uploaded_again(run, remote, github, exported):
    with run("one") as results:
        keep(results, "a")
        remote.before_receiving("exit 1")
        with pytest.raises(FatalError):
            results.push("A checkpoint")
        remote.before_receiving("true")
        keep(results, "b")
    assert sum(assets.zstd.decompress(data).count(b"\n") for data in github.assets.values()) == 2
    assert names(exported()) == ["a", "b"]


@pytest.mark.parametrize("folder", ["one", "fresh"])
def test_an_upload_whose_push_was_refused_repeats_nothing(run, remote, folder):
    remote.before_receiving("exit 1")
    with pytest.raises(FatalError), run("one") as results:
        keep(results, "a")
    remote.before_receiving("true")
    with run("two", folder=folder) as results:
        keep(results, *{"fresh": ["a"], "one": []}[folder])
    assert len([path for path in remote.files() if path.startswith("assets/")]) == 1


@pytest.mark.parametrize("fault", ["refuse", "half", "stall"])
def test_after_a_failed_upload_the_branch_takes_the_rest(run, remote, github, exported, monkeypatch, fault):
    with run("one") as results:
        keep(results, "a")
        results.push("A checkpoint")
        github.fail_uploads(fault)
        monkeypatch.setattr(assets, "LONGEST_UPLOADS_S", 0.2)
        keep(results, "b")
        results.push("A checkpoint")
        github.requests.clear()
        keep(results, "c")
    assert not github.requests
    assert "committed to the branch instead" in next(notices.of_push(results.branch)).title
    assert (names(remote.articles()), names(exported())) == (["b", "c"], ["a", "b", "c"])


async def test_an_abandoned_checkpoint_is_no_failed_upload(tmp_path, remote, github):
    where = Remote(remote.url, releases=ReleasesApi(github.api, github.token), uploads=True)
    with open_results(tmp_path / "one", where, "one", NOW, Deadline()) as results:
        keep(results, "a")
        github.fail_uploads("stall")
        with pytest.raises(FatalError):
            await results.checkpoint(abandon_if=lambda: bool(github.releases))
        github.fail_uploads(None)
        await results.checkpoint(abandon_if=lambda: False)
    assert (remote.articles(), len(github.assets)) == ([], 1)


@pytest.mark.parametrize("article_is_uploaded", [True, False])
def test_a_story_in_both_places_is_joined_and_never_pruned_in_half(run, exported, tmp_path, article_is_uploaded):
    with run("one", uploads=article_is_uploaded) as results:
        keep(results, "a")
    with run("two", uploads=not article_is_uploaded) as results:
        revise(results, "a", "Corrected.")
    with run("three", uploads=False) as results:
        keep(results, "b")
    prune(Filter(), tmp_path / "saved.jsonl", confirmed=True)
    assert names(map(json.loads, (tmp_path / "saved.jsonl").read_text().splitlines())) == ["b"]
    assert texts_of(exported()) == ["Corrected."]


def test_prune_neither_downloads_nor_deletes_the_assets_of_other_days(run, github, tmp_path, capfd):
    with run("one") as results:
        keep(results, "a")
    prune(Filter(), tmp_path / "saved.jsonl", confirmed=True)
    assert "neither saved nor deleted" in capfd.readouterr().out
    assert (len(github.assets), github.downloads) == (1, [])


def test_one_day_downloads_its_own_assets_and_those_of_the_day_before(run, github, exported):
    for day in range(4):
        with run(f"run-{day}", NOW + day * DAY) as results:
            keep(results, f"day-{day}", now=NOW + day * DAY)
    assert names(exported(since=NOW + 2 * DAY, until=NOW + 2 * DAY)) == ["day-2"]
    assert [name.split("_")[2] for name in github.downloads] == ["run-1", "run-2"]


def test_a_deleted_asset_is_named_after_the_rest_is_exported(run, github, capfd):
    for name in "ab":
        with run(name) as results:
            keep(results, name)
    github.delete(lost := min(github.assets))
    with pytest.raises(FatalError, match=lost):
        export(Filter(), "jsonl")
    assert names(map(json.loads, capfd.readouterr().out.splitlines())) == ["b"]


def test_assets_that_cannot_be_reached_are_not_taken_for_an_empty_archive(run, remote, tmp_path, monkeypatch, exported):
    with run("one") as results:
        keep(results, "a")
    git("clone", "--branch", "results", remote.url, tmp_path / "clone")
    monkeypatch.delenv("JOB_RESULTS_REMOTE")
    monkeypatch.setenv("JOB_DATA_DIR", str(tmp_path / "clone"))
    assert names(exported()) == ["a"]
    for setting in ("JOB_GIT_TOKEN", "JOB_RELEASES_API"):
        monkeypatch.delenv(setting)
        with pytest.raises(FatalError, match="assets could not be read"):
            exported()


def test_a_lost_index_is_rebuilt_from_every_asset_of_its_run(run, remote):
    with run("one") as results:
        keep(results, "a")
        results.push("A checkpoint")
        keep(results, "b")
    delete_from(remote, "state/")
    with run("two", uploads=False) as results:
        assert seen(results) == {article("a").id, article("b").id}


def test_an_index_that_cannot_be_rebuilt_whole_is_not_kept_and_does_not_stop_the_pass(run, remote, github):
    with run("one") as results:
        keep(results, "a")
        results.push("A checkpoint")
        keep(results, "b")
    delete_from(remote, "state/seen/")
    github.delete(lost := min(github.assets))
    with run("two") as results:
        assert lost in next(notices.of_restore(results)).detail
        assert len(seen(results)) == 1
    assert not [path for path in remote.files() if path.startswith("state/seen/")]


@pytest.mark.parametrize("folder", ["clone", "one"])
def test_a_folder_that_forgot_what_it_pushed_replaces_and_repeats_nothing(run, remote, github, tmp_path, folder):
    with run("one") as results:
        keep(results, "a")
        results.push("A checkpoint")
        github.fail_uploads("refuse")
        keep(results, "b", "c")
    github.fail_uploads(None)
    git("clone", "--branch", "results", remote.url, tmp_path / "clone")
    (tmp_path / "one/.pushed").unlink()
    before = remote.git("ls-tree", "results", "articles", "assets")
    with run("two", folder=folder):
        pass
    assert remote.git("ls-tree", "results", "articles", "assets") == before


def test_articles_that_fall_back_at_the_last_push_count_towards_the_branch(web, runner, remote, github):
    github.fail_uploads("refuse")
    done = runner.follow(web.add(stories=1), results_remote=remote.url, archive="releases").run()
    assert (done.archive_bytes > 0, len(done.warnings), done.exit_code) == (True, 1, 0)
