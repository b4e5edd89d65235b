import errno
import os
import resource
from contextlib import contextmanager
from datetime import timedelta

import pytest

from job.deadline import Deadline
from job.errors import FatalError
from job.state import HostState, RobotsFile, SourceState
from job.storage import layout
from job.storage.folder import Folder
from job.storage.results import open_results
from tests.storage.stock import NOW, add, article, contents, entry, keep, load, seen, waiting_for
from tests.support import published_by, urls_of

ARTICLES, INDEX = "articles/2026/01/31/run.jsonl", "state/seen/2026-01-31/run.json"


def ids(*names):
    return {entry(name).id for name in names}


@contextmanager
def no_file_grows_past(size):
    """The kernel then writes a part and refuses the rest, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_new_file_begins_before_25_mb(tmp_path):
    keep(load(tmp_path), "a", "b", "c", summary="x" * 8_400_000)
    files = sorted(tmp_path.glob("articles/**/*.jsonl"), reverse=True)
    assert [(path.name, path.read_bytes().count(b"\n")) for path in files] == [("run.jsonl", 2), ("run-2.jsonl", 1)]
    assert seen(load(tmp_path, "later")) == ids("a", "b", "c")


@pytest.mark.parametrize("damage", [None, b"", b'{"size": 3', b"[]", b"\xff\0\0"])
def test_a_missing_or_damaged_index_is_rebuilt(tmp_path, damage):
    keep(load(tmp_path), "a", "b")
    whole = contents(tmp_path)
    (tmp_path / INDEX).unlink() if damage is None else (tmp_path / INDEX).write_bytes(damage)
    results = load(tmp_path, "later")
    assert seen(results) == ids("a", "b")
    assert results.restored.damaged == (set() if damage is None else {INDEX})
    assert contents(tmp_path) == whole


def test_after_a_kill_the_torn_line_is_cut_and_the_index_keeps_its_aliases(tmp_path):
    results = load(tmp_path)
    add(results, article("a"))
    results.writer.add_alias(entry("alias").id, entry("a").id)
    results.writer.write_index()
    add(results, article("b"))
    whole = Folder(tmp_path).read(ARTICLES)
    Folder(tmp_path).append(ARTICLES, layout.encode_line(article("c"))[:-1])
    assert seen(load(tmp_path, "later")) == ids("a", "alias", "b")
    assert Folder(tmp_path).read(ARTICLES) == whole


def test_a_damaged_line_hides_no_other(tmp_path):
    lines = [layout.encode_line(article("a")), b'{"id": "x", "url": ""}\n\0\0\n', layout.encode_line(article("b"))]
    Folder(tmp_path).write(ARTICLES, b"".join(lines))
    assert seen(load(tmp_path, "later")) == ids("a", "b")


@pytest.mark.parametrize("path", ["state/sources/a.json", "state/hosts/a.example.json", "state/history.json"])
def test_damaged_state_is_named_and_costs_that_file_alone(tmp_path, path):
    load(tmp_path).writer.save_source("b", waiting_for("story"))
    Folder(tmp_path).write(path, b"{")
    results = load(tmp_path)
    assert (results.restored.damaged, list(results.restored.sources)) == ({path}, ["b"])
    assert not load(tmp_path).restored.damaged


def test_a_newer_format_is_refused_and_nothing_changes(tmp_path):
    Folder(tmp_path).write(layout.FORMAT_FILE, b'{"format": 99}')
    Folder(tmp_path).write("state/sources/a.json", b"unreadable to this version")
    before = contents(tmp_path)
    with pytest.raises(FatalError, match=r"format 99.*Upgrade"):
        load(tmp_path)
    assert contents(tmp_path) == before


def test_a_source_is_rewritten_only_when_it_changed(web, runner, advance):
    runner.follow(web.add(1)).run()
    before = contents(runner.data / layout.SOURCES)
    advance(hours=3)
    assert not runner.run().errors
    assert list(before) == ["a.json"]
    assert contents(runner.data / layout.SOURCES) == before


@pytest.mark.parametrize(
    ("days", "kept"),
    [
        (7, {"run", "idle", "busy", "asked", "held"}),
        (14, {"run", "idle", "busy", "held"}),
        (15, {"idle", "busy", "held"}),
        (60, {"idle", "busy"}),
        (61, {"busy"}),
    ],
)
def test_state_is_dropped_by_age_alone_and_never_with_work_in_it(tmp_path, days, kept):
    results = load(tmp_path)
    keep(results, "story")
    results.writer.save_source("idle", SourceState(changed_at=NOW, shown=("id",)))
    results.writer.save_source("busy", waiting_for("other"))
    results.writer.save_host(HostState(host="asked", robots={"https://asked": RobotsFile("", NOW)}))
    results.writer.save_host(HostState(host="held", held_until=NOW + timedelta(days=10)))
    later = load(tmp_path, "later", NOW + timedelta(days=days))
    later.writer.drop_old_state(later.restored)
    assert {path.stem for path in tmp_path.glob("state/*/**/*.json")} == kept
    assert (tmp_path / ARTICLES).exists()


def test_a_write_that_does_not_fit_is_undone(tmp_path):
    results = load(tmp_path)
    keep(results, "a")
    results.writer.save_source("a", waiting_for("b"))
    before = contents(tmp_path)
    with no_file_grows_past(500):
        with pytest.raises(FatalError, match="too large"):
            add(results, article("b", text="x" * 1000))
        with pytest.raises(FatalError, match="too large"):
            results.writer.save_source("a", waiting_for(*"bcdefghij"))
    assert contents(tmp_path) == before
    assert seen(results) == ids("a")


def test_an_index_that_cannot_be_brought_up_to_date_is_not_left_stale(tmp_path):
    results = load(tmp_path)
    keep(results, "a")
    add(results, article("b"))
    with no_file_grows_past(10), pytest.raises(FatalError, match="too large"):
        results.writer.write_index()
    assert not (tmp_path / INDEX).exists()


def test_a_full_disk_gives_a_clear_error_and_the_next_pass_carries_on(web, runner, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    site = web.add(3)
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "append", full)
        (error,) = runner.follow(site).run().errors
    assert (error.title, error.details) == ("Results could not be saved", ("No space left on device.",))
    assert not runner.run().errors
    assert urls_of(runner.articles()) == published_by(site)


def test_a_folder_that_cannot_be_listed_is_not_an_empty_one(tmp_path, monkeypatch):
    def refuse(path):
        raise OSError(errno.EMFILE, "Too many open files", path)

    assert Folder(tmp_path).paths("state") == []
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        with pytest.raises(OSError, match="Too many"):
            Folder(tmp_path).paths("state")


def test_two_runs_do_not_share_a_folder(tmp_path):
    class Over(Deadline):
        saving_over = True

    first = open_results(tmp_path, None, "first", NOW, Deadline())
    second = open_results(tmp_path, None, "second", NOW, Over())
    with first, pytest.raises(FatalError, match="Another run is using"), second:
        pass
