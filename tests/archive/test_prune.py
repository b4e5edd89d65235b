import json
import random
from datetime import timedelta

import pytest

from job.archive import prune as pruning
from job.archive import removal
from job.archive.filter import Filter
from job.archive.opening import open_store
from job.cli.prune import prune
from job.config.settings import Settings
from job.errors import ConfigError, FatalError
from job.state import History
from job.storage import layout
from job.storage.folder import Folder
from job.storage.git import Git, GitError
from tests.storage.revising import refuse, retitle
from tests.storage.stock import NOW, article, contents, keep, names, opened, pushing

pytestmark = pytest.mark.usefixtures("on_branch")
A_ONLY = Filter(match="Headline a")
ARTICLES = "articles/2026/01/31/first.jsonl"


@pytest.fixture
def used(tmp_path, remote):
    with pushing(tmp_path / "used", remote, "first") as results:
        keep(results, "a", "b")
        results.writer.save_run({}, History(archive_bytes=1000))
    return tmp_path / "used"


@pytest.fixture
def target(tmp_path):
    return tmp_path / "saved.jsonl"


def saved(target):
    return names(map(json.loads, target.read_bytes().splitlines()))


def test_it_only_saves_until_it_is_confirmed(remote, used, target, capsys):
    assert prune(A_ONLY, target, confirmed=False) == 0
    assert (saved(target), names(remote.articles())) == (["a"], ["a", "b"])
    assert "run this with --yes" in capsys.readouterr().out

    assert prune(A_ONLY, target, confirmed=True) == 0
    assert (saved(target), names(remote.articles())) == (["a"], ["b"])
    assert remote.git("log", "--format=%s", "results") == "Prune 1 article\n"
    assert 0 < json.loads(remote.read(layout.HISTORY_FILE))["archive_bytes"] < 1000


def test_a_dry_run_deletes_nothing(remote, used, target, monkeypatch):
    monkeypatch.setenv("JOB_DRY_RUN", "true")
    prune(A_ONLY, target, confirmed=True)
    assert names(remote.articles()) == ["a", "b"]


def test_without_a_match_nothing_is_written(remote, used, target):
    tip = remote.git("rev-parse", "results")
    prune(Filter(match="nowhere"), target, confirmed=True)
    assert (list(target.parent.glob("*saved*")), remote.git("rev-parse", "results")) == ([], tip)


def test_an_earlier_saved_file_is_not_overwritten(remote, used, target):
    target.write_text("the only copy of something else\n")
    with pytest.raises(FatalError, match="Name a new file"):
        prune(A_ONLY, target, confirmed=True)
    assert (target.read_text(), names(remote.articles())) == ("the only copy of something else\n", ["a", "b"])


def test_nothing_is_deleted_that_could_not_be_saved(remote, used, tmp_path):
    with pytest.raises(FatalError, match="No such file"):
        prune(A_ONLY, tmp_path / "missing" / "saved.jsonl", confirmed=True)
    assert names(remote.articles()) == ["a", "b"]


def test_a_damaged_line_stays_on_the_branch(remote, tmp_path, target):
    with pushing(tmp_path / "data", remote):
        Folder(tmp_path / "data").write(ARTICLES, layout.encode_line(article("a")) + b"damaged\n")
    prune(Filter(), target, confirmed=True)
    assert (saved(target), remote.read(ARTICLES)) == (["a"], "damaged\n")


def test_a_branch_that_holds_code_is_refused(remote, used, target):
    with open_store(Settings(), pytest.fail) as git:
        git.push(git.commit({".github/workflows/scrape.yml": b""}, "Code"))
    with pytest.raises(ConfigError, match="holds code"):
        prune(A_ONLY, target, confirmed=True)


def test_the_lease_spares_a_run_that_pushed_meanwhile(remote, used, target):
    with open_store(Settings(), pytest.fail) as git:
        leaving = pruning.save(git, Settings(), A_ONLY, target)
        with pushing(used, remote) as results:
            keep(results, "c")
        with pytest.raises(FatalError, match=r"not replaced.*prune again"):
            removal.replace_branch(git, leaving, NOW)
    assert names(remote.articles()) == ["a", "b", "c"]


def test_a_prune_whose_answer_is_lost_is_not_called_a_failure(remote, used, target, monkeypatch, capsys):
    def push_and_hear_nothing(git, commit, **_):
        git._run("push", "--force", "origin", f"{commit}:refs/heads/results")
        raise GitError("the remote end hung up unexpectedly")

    monkeypatch.setattr(Git, "push", push_and_hear_nothing)
    assert prune(A_ONLY, target, confirmed=True) == 0
    assert "their only copy" in capsys.readouterr().out


@pytest.mark.parametrize(("wanted", "left"), [(A_ONLY, ["b", "c"]), (Filter(), ["c"])], ids=["a line", "a file"])
def test_a_run_under_way_does_not_push_back_what_was_pruned(remote, tmp_path, target, wanted, left):
    with opened(tmp_path / "data", remote) as results:
        keep(results, "a", "b")
        results.push("A run")
        prune(wanted, target, confirmed=True)
        keep(results, "c")
        results.push("A run")
    assert names(remote.articles()) == left


def test_pruned_articles_are_neither_fetched_again_nor_pushed_back(web, remote, runner, new_runner, target):
    site = web.add(2)
    runner.follow(site, results_remote=remote.url).run()
    prune(Filter(), target, confirmed=True)
    web.hits.clear()
    runner.run()
    new_runner().follow({"id": "renamed", "url": site.url()}, results_remote=remote.url).run()
    assert ({hit.path for hit in web.hits}, remote.articles(), len(saved(target))) == ({"/feed.xml"}, [], 2)


def test_the_days_that_stay_are_neither_downloaded_nor_uploaded(remote, tmp_path, target, downloads):
    draw, days = random.Random(1), [NOW - timedelta(days=20 + n) for n in range(100)]
    with pushing(tmp_path / "data", remote):
        for day in days:
            line = layout.encode_line(article(f"{day:%j}", day, text=draw.randbytes(10_000).hex()))
            Folder(tmp_path / "data").write(layout.record_file(layout.ARTICLES, day, "run"), line)
    remote.git("config", "receive.maxInputSize", "9000")  # Less than one day's file.
    downloads.clear()
    prune(Filter(until=days[-10]), target, confirmed=True)
    staying = remote.git("ls-tree", "-r", "--object-only", "results", "articles").split()
    assert (len(saved(target)), len(staying)) == (10, 90)
    assert downloads.isdisjoint(staying)


def test_without_a_remote_the_folder_is_pruned_with_its_copies(web, runner, target, monkeypatch):
    monkeypatch.delenv("JOB_RESULTS_REMOTE")
    site = web.add(1)
    runner.follow(site).run()
    taken, _ = site.paper.publish(2)
    runner.run()
    monkeypatch.setenv("JOB_DATA_DIR", str(runner.data))
    prune(Filter(addresses=frozenset([site.url(taken.path)])), target, confirmed=True)
    assert not any(taken.path.encode() in content for content in contents(runner.data).values())
    runner.run()
    assert (len(runner.articles()), len(saved(target))) == (2, 1)


def test_a_folder_that_was_pushed_is_not_pruned_in_place_of_its_branch(used, target, monkeypatch):
    monkeypatch.delenv("JOB_RESULTS_REMOTE")
    monkeypatch.setenv("JOB_DATA_DIR", str(used))
    with pytest.raises(ConfigError, match="on a results branch too"):
        prune(A_ONLY, target, confirmed=True)


def test_a_folder_is_not_pruned_under_a_pass(folder, store, target, monkeypatch):
    store(article("a"))
    monkeypatch.delenv("JOB_RESULTS_REMOTE")
    with folder.locked(lambda: True), pytest.raises(FatalError, match="Another run is using"):
        prune(A_ONLY, target, confirmed=True)


@pytest.mark.parametrize("why", ["a retry", "an edit"])
def test_a_pruned_article_does_not_come_back_as_a_revision(web, remote, runner, target, why):
    site = web.add(1)
    if why == "a retry":
        refuse(site)
    runner.follow(site, results_remote=remote.url, track_edits=True).run()
    prune(Filter(), target, confirmed=True)
    site.overrides.clear()
    retitle(site)
    web.hits.clear()
    runner.run()
    assert (runner.revisions(), [hit.path for hit in web.hits]) == ([], ["/feed.xml"])


@pytest.mark.parametrize("days_later", [0, 90])
def test_another_source_does_not_bring_a_pruned_article_back(web, remote, runner, target, advance, days_later):
    site = web.add(1)
    runner.follow(site, results_remote=remote.url, max_age_days=0).run()
    prune(Filter(), target, confirmed=True)
    advance(days=days_later)
    runner.run()
    runner.follow({"id": "other", "url": site.url("/feed.json"), "tags": ["wind"]}).run()
    assert [path for path in remote.files() if layout.is_record_file(path)] == []


def test_the_only_copy_is_not_saved_where_a_pass_would_delete_it(folder, store, monkeypatch):
    store(article("a"))
    monkeypatch.delenv("JOB_RESULTS_REMOTE")
    with pytest.raises(ConfigError, match="A pass could delete"):
        prune(A_ONLY, folder.root / layout.THIS_RUN / "saved.jsonl", confirmed=True)
