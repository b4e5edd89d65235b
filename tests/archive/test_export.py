import csv
import io
import json
import os
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from job.archive.filter import Filter
from job.cli.export import export
from job.errors import FatalError
from job.storage import layout
from job.storage.folder import Folder
from tests.storage.stock import NOW, article, keep, load, names, pushing

DAY = timedelta(days=1)


@pytest.fixture
def exported(capfd):
    def run(form="jsonl", **filters):
        assert export(Filter(**filters), form) == 0
        return capfd.readouterr()

    return run


def names_in(output):
    return names(map(json.loads, output.out.split("\n")[:-1]))


def write(folder, run_id, *articles, started_at=NOW):
    folder.append(layout.record_file(layout.ARTICLES, started_at, run_id), b"".join(map(layout.encode_line, articles)))


def test_what_racing_runs_both_stored_is_given_once(folder, exported):
    write(folder, "one", article("a"), article("b", text="Two\u2028lines, naïve"))
    write(folder, "other", article("a"))
    output = exported()
    assert output.out.encode() == folder.read(layout.record_file(layout.ARTICLES, NOW, "one"))
    assert output.err == "Found 2 articles.\n"


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"since": NOW}, ["after-midnight", "today"]),
        ({"since": NOW + timedelta(hours=14, minutes=30)}, ["after-midnight"]),
        ({"until": NOW}, ["old", "today"]),
        ({"sources": frozenset({"other"})}, ["old"]),
        ({"match": "TEXT OF TODAY"}, ["today"]),
        ({"match": "today", "sources": frozenset({"other"})}, []),
    ],
)
def test_filters(folder, exported, filters, expected):
    write(folder, "old", article("old", NOW - DAY, source="other"), started_at=NOW - DAY)
    write(folder, "run", article("today"), article("after-midnight", NOW + timedelta(hours=15)))
    assert names_in(exported(**filters)) == expected


@pytest.mark.parametrize("damage", [b'{"id": "torn', b"[]", b"\xff\0", b'{"id": 7}', b"[" * 5000], ids=range(5))
def test_a_damaged_line_is_named_and_left_out(folder, exported, damage):
    write(folder, "run", article("a"))
    folder.append(layout.record_file(layout.ARTICLES, NOW, "run"), damage + b"\n")
    write(folder, "run", article("b"))
    output = exported()
    assert names_in(output) == ["a", "b"]
    assert "articles/2026/01/31/run.jsonl, line 2 is damaged" in output.err


def test_csv_opens_in_excel(folder, exported):
    write(folder, "run", article("a", title="=1+1", text='Café, "open"\nagain', authors=("Ann", "Bo")))
    text = exported("csv").out
    assert text.startswith("\ufeffid,source,url,")
    assert text.count("\r\n") == 2
    (row,) = csv.DictReader(io.StringIO(text, newline=""))
    assert (row["title"], row["text"], row["authors"]) == ("'=1+1", 'Café, "open"\nagain', "Ann; Bo")


def test_from_the_branch_only_the_days_asked_for_are_downloaded(remote, on_branch, tmp_path, exported, downloads):
    with pushing(tmp_path / "data", remote):
        for name, day in {"early": NOW - 2 * DAY, "asked": NOW, "late": NOW + DAY}.items():
            write(Folder(tmp_path / "data"), name, article(name, day), started_at=day)
    downloads.clear()
    assert names_in(exported(since=NOW, until=NOW)) == ["asked"]
    blobs = {Path(path).stem: remote.git("rev-parse", f"results:{path}").strip() for path in remote.files()}
    assert {name for name, blob in blobs.items() if blob in downloads} == {"asked", "format"}


def test_a_missing_folder_is_not_an_empty_export(folder):
    with pytest.raises(FatalError, match="There are no results"):
        export(Filter(), "csv")


def test_a_missing_branch_is_not_an_empty_export(on_branch):
    with pytest.raises(FatalError, match="no branch 'results'"):
        export(Filter(), "csv")


def test_a_newer_format_is_refused(folder):
    folder.write(layout.FORMAT_FILE, b'{"format": 999}')
    with pytest.raises(FatalError, match="newer newspool"):
        export(Filter(), "csv")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_an_export_that_does_not_fit_says_so(folder, monkeypatch):
    write(folder, "run", article("a"))
    with Path("/dev/full").open("w") as full:
        monkeypatch.setattr(sys, "stdout", full)
        with pytest.raises(FatalError, match=r"not complete.*No space left"):
            export(Filter(), "csv")


def test_a_reader_that_leaves_early_is_no_error(runner):
    keep(load(runner.data), "a", text=os.urandom(100_000).hex())
    with runner.start("export", "--format", "jsonl") as process:
        assert process.stdout.read(5) == '{"id"'
        process.stdout.close()
    assert process.returncode == 141


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--id", f"{article('a').id},{article('moved').id}"], ["Headline a", "Headline moved"]),
        (["--url", "http://www.paper.example/a/?utm_source=mail#comments"], ["Headline a"]),
        (["--url", "https://paper.example/moved"], ["Headline moved"]),
        (["--url", "https://paper.example/elsewhere"], ["Headline moved"]),
        (["--url", "https://paper.example/live#two"], ["Headline two"]),
        (["--url", "https://paper.example/live"], ["Headline one", "Headline two"]),
        (["--url", "https://paper.example/a?page=2"], []),
    ],
)
def test_an_article_is_found_by_its_id_or_either_address(store, command, flags, expected):
    on_one_page = (article(name, url=f"https://paper.example/live#{name}") for name in ("one", "two"))
    store(article("a"), article("moved", url="https://paper.example/elsewhere"), *on_one_page)
    lines = command("export", "--format", "jsonl", *flags).out.splitlines()
    assert [json.loads(line)["title"] for line in lines] == expected
