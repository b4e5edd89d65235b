import json
import sys
import tempfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.archive import prune as pruning
from job.archive import read, removal
from job.archive.arrivals import Arrivals
from job.archive.cursor import Cursor, Mark
from job.archive.filter import Filter
from job.config.settings import Settings
from job.models import Reason, Revision
from job.storage import checksummed, layout, seen
from job.storage.folder import Folder
from tests.storage.stock import NOW, article, exported, in_folder, keep, names

DAY = timedelta(days=1)


def run_id(now, name="run"):
    return f"{now:%Y%m%dT%H%M%SZ}-{name}"


def write(folder, now, *records, name="run", finished=True, indexed=False):
    for record in records:
        top, day = (layout.REVISIONS, record.fetched_at) if isinstance(record, Revision) else (layout.ARTICLES, now)
        folder.append(path := layout.record_file(top, day, run_id(now, name)), layout.encode_line(record))
        if indexed:
            folder.write(layout.index_file(path), layout.encode(seen.build_index(path, folder.read(path))))
    if finished:
        folder.write(layout.run_file(run_id(now, name), now), b"{}")


def revision(name, text, hours):
    return Revision.to(article(name, text=text), NOW + timedelta(hours=hours), Reason.RETRY)


@pytest.fixture
def cursor(tmp_path):
    return tmp_path / "cursor"


@pytest.fixture
def take(command, cursor):
    def take(*flags):
        lines = command("export", "--format", "jsonl", "--cursor", str(cursor), *flags).out.splitlines()
        return list(map(json.loads, lines))

    return take


def test_each_article_comes_once_and_again_when_it_is_revised(folder, take):
    write(folder, NOW, article("a"), article("b"))
    assert (names(take()), take()) == (["a", "b"], [])
    write(folder, NOW + DAY, article("c", NOW + DAY), revision("a", "Better", 24), revision("a", "Best", 25))
    assert sorted(one["text"] for one in take()) == ["Best", "The text of c."]
    assert take() == []


@pytest.mark.parametrize("days_late", [0, 1, 3, 40, 800])
def test_a_run_is_found_however_late_it_pushes(folder, take, days_late):
    then = NOW - days_late * DAY
    write(folder, then, article("a", then))
    write(folder, NOW, article("b"), name="later")
    take()
    write(folder, then, article("c", then), name="late")
    assert (names(take()), take()) == (["c"], [])


def test_a_killed_run_may_push_its_rest_two_weeks_later(folder, take):
    write(folder, NOW, article("a"), finished=False)
    write(folder, NOW + 15 * DAY, article("b", NOW + 15 * DAY))
    take()
    write(folder, NOW, article("c"))
    assert names(take()) == ["c"]


def test_a_line_that_was_half_written_comes_when_it_is_whole(folder, take):
    path, line = layout.record_file(layout.ARTICLES, NOW, "run"), layout.encode_line(article("b"))
    folder.write(path, layout.encode_line(article("a")) + line[:40])
    assert names(take()) == ["a"]
    folder.append(path, line[40:])
    assert names(take()) == ["b"]


@pytest.mark.parametrize(("indexed", "apart"), [(False, DAY), (True, 5 * DAY)])
@pytest.mark.parametrize("source", ["paper", "another"])
@pytest.mark.parametrize("sign", [1, -1])
def test_what_two_racing_runs_stored_comes_once(folder, take, indexed, apart, source, sign):
    write(folder, NOW, article("a"), indexed=indexed)
    take()
    write(folder, then := NOW + sign * apart, article("a", then, source=source), article("b", then), indexed=indexed)
    assert names(take()) == ["b"]


def test_a_racing_copy_comes_if_it_changes_what_a_full_export_gives(folder, take):
    write(folder, NOW, article("a", text=None), name="second")
    take()
    write(folder, NOW, article("a"), name="first")
    assert [one["text"] for one in take()] == ["The text of a."]


@pytest.mark.parametrize("late", [revision("a", "Older", 1), revision("a", "Newer", 3)], ids=["older", "the same"])
def test_a_late_revision_that_changes_nothing_does_not_come(folder, take, late):
    write(folder, NOW, article("a"), revision("a", "Newer", 2))
    take()
    write(folder, NOW, late, name="late")
    assert take() == []


def test_the_cursor_moves_past_what_the_filters_leave_out(folder, take):
    write(folder, NOW - 30 * DAY, article("old", NOW - 30 * DAY))
    write(folder, NOW - 3 * DAY, article("killed", NOW - 3 * DAY), finished=False)
    write(folder, NOW, article("a"), article("b", source="other"))
    assert names(take("--source", "paper", "--since", f"{NOW:%Y-%m-%d}")) == ["a"]
    write(folder, NOW - 3 * DAY, article("rest", NOW - 3 * DAY))
    assert names(take()) == ["rest"]


def test_a_look_at_the_wrong_folder_forgets_nothing(folder, take, tmp_path, monkeypatch):
    write(folder, NOW - 30 * DAY, article("a", NOW - 30 * DAY))
    write(folder, NOW, article("b"))
    take()
    (tmp_path / "empty").mkdir()
    for root in (tmp_path / "empty", folder.root):
        monkeypatch.setenv("JOB_DATA_DIR", str(root))
        assert take() == []


def test_three_years_of_runs_take_under_30_kb_and_none_is_read_again():
    times = [NOW - number * DAY / 7 for number in range(3 * 365 * 7)]
    marks = {layout.record_file(layout.ARTICLES, now, run_id(now)): Mark("", 1) for now in times[14:]}
    moved = Cursor().moved(marks, {run_id(now) for now in times}, NOW.date())
    assert len(checksummed.encode(moved)) < 30_000
    assert all(map(moved.is_past, marks.keys() - moved.files.keys()))
    assert len(moved.files) < 14


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda _: b"{}",
        lambda _: b"[1]",
        lambda good: good[:-9],
        lambda good: good.replace(b"run", b"ran"),
    ],
)
def test_a_damaged_cursor_is_an_error_and_stays_as_it_is(folder, take, command, cursor, damage):
    write(folder, NOW, article("a"))
    take()
    cursor.write_bytes(damaged := damage(cursor.read_bytes()))
    printed = command("export", "--cursor", str(cursor), expect=1)
    assert (printed.out, cursor.read_bytes()) == ("", damaged)
    assert "is damaged, or is not a cursor" in printed.err


def test_a_cursor_that_an_editor_saved_still_counts(folder, take, cursor):
    write(folder, NOW, article("a"))
    take()
    cursor.write_text(cursor.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert take() == []


def test_a_cursor_that_could_not_be_kept_is_refused_before_the_export(folder, command, tmp_path):
    write(folder, NOW, article("a"))
    assert command("export", "--cursor", str(tmp_path / "missing" / "cursor"), expect=2).out == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a full device")
def test_an_export_that_fails_leaves_the_cursor(folder, command, take, cursor, monkeypatch):
    write(folder, NOW, article("a"))
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        command("export", "--cursor", str(cursor), expect=1)
    assert names(take()) == ["a"]


def test_a_switch_to_assets_repeats_nothing_and_only_new_assets_are_downloaded(run, github, take):
    with run("first", uploads=False) as results:
        keep(results, "a")
    assert names(take()) == ["a"]
    with run("second") as results:
        keep(results, "b")
        results.push("A checkpoint")
        assert names(take()) == ["b"]
        github.fail_uploads("refuse")
        keep(results, "c")
    assert names(take()) == ["c"]
    github.fail_uploads(None)
    with run("third") as results:
        keep(results, "d")
    github.downloads.clear()
    assert (names(take()), take(), len(github.downloads)) == (["d"], [], 1)


def test_a_missing_asset_keeps_the_cursor_back(run, github, command, cursor):
    with run("first") as results:
        keep(results, "a")
    github.delete(*github.assets)
    command("export", "--cursor", str(cursor), expect=1)
    assert not cursor.exists()


STORY = st.sampled_from("abcdef")
STEP = st.one_of(
    st.tuples(st.sampled_from(["store", "revise"]), st.integers(0, 3), STORY),
    st.tuples(st.sampled_from(["finish", "read"]), st.integers(0, 3), st.just("")),
    st.tuples(st.just("prune"), st.just(0), STORY),
)


@given(st.lists(STEP, max_size=25), st.booleans())
def test_through_races_and_prunes_a_reader_gets_each_change_once(steps, indexed):
    with tempfile.TemporaryDirectory() as scratch:
        folder, cursor, table = Folder(Path(scratch) / "data"), Cursor(), {}
        finished, pruned, stored = set(), set(), {}
        folder.root.mkdir()
        for number, (action, run, name) in enumerate([*steps, ("read", 0, "")]):
            began, story = NOW + timedelta(hours=5 * run), article(name)  # The last run begins after midnight.
            if action == "finish":
                write(folder, began)
                finished.add(run)
            elif action == "prune" and name in stored.keys() - pruned:
                leaving = pruning.save(folder, Settings(), Filter(ids={story.id}), Path(scratch) / name)
                removal.rewrite_folder(folder, leaving, NOW)
                pruned.add(name)
                table.pop(story.id, None)
            elif action == "read":
                arrivals = Arrivals(in_folder(folder), cursor)
                for arrival in arrivals.read(Filter(), pytest.fail):
                    assert arrival.is_new == (arrival.latest.id not in table)
                    assert arrival.is_repeat == (table.get(arrival.latest.id) == read.content(arrival.latest))
                    table[arrival.latest.id] = read.content(arrival.latest)
                cursor = checksummed.decode(Cursor, checksummed.encode(arrivals.cursor))
                assert table == {one.latest.id: read.content(one.latest) for one in exported(folder.root)}
            elif run not in finished and name not in pruned and (action == "store" or name in stored):
                record = article(name, stored[name] if action == "revise" else began)
                if action == "revise":
                    record = Revision.to(replace(record, text=f"{number % 2}"), NOW + (run + number) * DAY, Reason.EDIT)
                write(folder, began, record, finished=False, indexed=indexed)
                stored[name] = record.fetched_at


@pytest.mark.parametrize("reads_between", [False, True])
def test_a_filter_finds_the_racing_copy_that_matches(folder, take, reads_between):
    write(folder, NOW, article("a", source="one"), name="first")
    assert not reads_between or take("--source", "two") == []
    write(folder, NOW, article("a", source="two"), name="second")
    assert [one["source"] for one in take("--source", "two")] == ["two"]


def test_a_folder_that_is_later_uploaded_as_assets_repeats_nothing(run, github, take, tmp_path, monkeypatch):
    write(Folder(tmp_path / "kept"), NOW, article("a"))
    with monkeypatch.context() as without_remote:
        without_remote.delenv("JOB_RESULTS_REMOTE")
        without_remote.setenv("JOB_DATA_DIR", str(tmp_path / "kept"))
        assert names(take()) == ["a"]
    with run("second", folder="kept") as results:
        keep(results, "b")
    assert (names(take()), len(github.assets)) == (["b"], 2)


def test_a_dry_run_does_not_move_the_cursor(folder, take, monkeypatch):
    write(folder, NOW, article("a"))
    monkeypatch.setenv("JOB_DRY_RUN", "true")
    assert [names(take()), names(take())] == [["a"], ["a"]]


def test_only_a_source_that_is_not_listed_gets_a_warning(folder, command, cursor, runner, monkeypatch):
    write(folder, NOW, article("a"))
    monkeypatch.setenv("JOB_SOURCES", str(runner.follow("https://a.example/").settings["sources"]))
    warnings = command("export", "--cursor", str(cursor), "--source", "a,typo").err.splitlines()[:-1]
    assert [warning.split("has no source ")[1][:6] for warning in warnings] == ["'typo'"]
