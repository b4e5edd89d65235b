import csv
import io
import json
from datetime import timedelta

import pytest

from job.archive import read
from job.archive.export import columns
from job.archive.filter import Filter
from job.archive.refetch import plan
from job.cli.export import export
from job.cli.prune import prune
from job.errors import ConfigError
from job.models import Reason, Revision
from job.parse.evidence import wording
from job.receipts import Receipt
from job.state import OpenStory
from job.storage import layout
from job.storage.folder import Folder
from tests.storage.stock import NOW, article, entry, in_folder, pushing
from tests.support import source

DAY, HOUR = timedelta(days=1), timedelta(hours=1)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("JOB_DATA_DIR", str(tmp_path / "data"))
    return Folder(tmp_path / "data")


@pytest.fixture
def texts(capfd):
    def run(all_versions=False, **filters):
        capfd.readouterr()
        export(Filter(**filters), "jsonl", all_versions=all_versions)
        return [json.loads(line)["text"] for line in capfd.readouterr().out.splitlines()]

    return run


def store(folder, name, text, day=NOW, run="first", **fields):
    record = article(name, day, text=text, **fields)
    folder.append(layout.record_file(layout.ARTICLES, day, run), layout.encode_line(record))


def revise(folder, name, text, hours=1, day=NOW, run="later"):
    revision = Revision.to(article(name, day, text=text), day + hours * HOUR, Reason.RETRY)
    folder.append(layout.record_file(layout.REVISIONS, day, run), layout.encode_line(revision))


def stories(folder, wanted):
    return read.each_once(read.records(in_folder(folder), wanted, pytest.fail), wanted.matches)


def test_versions_go_by_their_time_and_a_repeat_is_given_once(folder, texts):
    store(folder, "a", "one")
    store(folder, "b", "other")
    for run, (hours, text) in enumerate([(4, "one"), (2, "two"), (1, "two")]):
        revise(folder, "a", text, hours, run=str(run))
    assert texts() == ["one", "other"]
    assert texts(all_versions=True) == ["one", "two", "one", "other"]


def test_filters_see_the_latest_version_of_every_copy(folder, texts):
    store(folder, "a", "wrong")
    store(folder, "a", "wrong", NOW + DAY)
    revise(folder, "a", "right")
    assert texts(match="wrong") == []
    assert texts(match="right", all_versions=True) == ["wrong", "right"]


def test_a_revision_of_the_copy_from_after_midnight_counts(folder, texts):
    store(folder, "a", None)
    store(folder, "a", None, NOW + DAY)
    revise(folder, "a", "mended", day=NOW + DAY)
    assert texts() == ["mended"]


def test_a_revision_without_its_article_is_given_on_its_day(folder, texts):
    revise(folder, "a", "early")
    store(folder, "b", "between", NOW + DAY)
    revise(folder, "c", "late", day=NOW + 2 * DAY)
    assert texts() == ["early", "between", "late"]
    assert texts(until=NOW + DAY) == ["early", "between"]


def test_only_all_versions_add_columns(folder, capfd):
    store(folder, "a", None)
    revise(folder, "a", "mended")
    export(Filter(), "csv")
    assert capfd.readouterr().out.splitlines()[0] == "\ufeff" + ",".join(columns())
    export(Filter(), "csv", all_versions=True)
    rows = csv.DictReader(io.StringIO(capfd.readouterr().out))
    assert [(row["revised_at"], row["reason"]) for row in rows] == [("", ""), ("2026-01-31T10:30:00Z", "retry")]


def test_a_story_is_given_before_later_days_are_read(folder):
    for day in (NOW + n * DAY for n in range(10)):
        store(folder, f"{day:%j}", None, day)
        revise(folder, f"{day:%j}", "mended", day=day)
    lines = read.records(in_folder(folder), Filter(), pytest.fail)
    assert next(read.each_once(lines, Filter().matches)).latest.text == "mended"
    assert len(list(lines)) == 17  # Of 20: the first article and two days' revisions have been read.


def test_prune_moves_every_copy_and_revision_of_an_article(folder, remote, on_branch, tmp_path, texts):
    with pushing(folder.root, remote):
        store(folder, "a", "wrong")
        store(folder, "a", "wrong", run="racing")
        store(folder, "b", "right at first")
        revise(folder, "a", "right")
        revise(folder, "b", "edited")
    prune(Filter(match="right"), tmp_path / "saved.jsonl", confirmed=True)
    saved = [json.loads(line)["text"] for line in (tmp_path / "saved.jsonl").read_bytes().splitlines()]
    assert saved == ["wrong", "right", "wrong"]
    assert texts(all_versions=True) == ["right at first", "edited"]
    prune(Filter(until=NOW), tmp_path / "rest.jsonl", confirmed=True)
    assert list(filter(layout.is_record_file, remote.files())) == []


def test_a_refetch_starts_from_the_latest_version_and_the_day_of_the_file(folder):
    fetched_at = NOW + 15 * HOUR
    store(folder, "a", "old", fetched_at=fetched_at)
    planned = plan(stories(folder, Filter()), Filter(), [source()], NOW, pytest.fail)
    assert planned["paper"][0].receipt.day == NOW.date() != fetched_at.date()
    revise(folder, "a", "newer")
    receipt = Receipt.of(article("a", text="newer"), NOW.date(), wording(entry("a"), "newer"))
    planned = plan(stories(folder, Filter()), Filter(), [source()], NOW, pytest.fail)
    assert planned == {"paper": [OpenStory(entry("a"), NOW, receipt=receipt, reason=Reason.REFETCH)]}


def test_without_text_passes_over_what_was_mended(folder):
    store(folder, "a", None)
    store(folder, "b", None)
    revise(folder, "a", "mended")
    assert [story.latest.title for story in stories(folder, Filter(without_text=True))] == ["Headline b"]


def test_a_refetch_says_what_it_leaves_out(folder):
    store(folder, "a", None)
    store(folder, "b", None, source="gone")
    wanted = Filter(sources=frozenset({"paper", "gone", "typo"}))
    notices = []
    assert plan(stories(folder, wanted), wanted, [source(full_text=False)], NOW, notices.append) == {}
    assert [notice.title for notice in notices] == [
        "1 article cannot be refetched, since the source is not listed",
        "1 article cannot be refetched, since full text is off",
        "No stored article of 'typo' matches",
    ]


def test_more_than_may_wait_is_refused(folder, monkeypatch):
    monkeypatch.setattr("job.archive.refetch.MOST_WAITING", 2)
    store(folder, "a", None)
    store(folder, "b", None)
    assert len(plan(stories(folder, Filter()), Filter(), [source()], NOW, pytest.fail)["paper"]) == 2
    store(folder, "c", None)
    with pytest.raises(ConfigError, match="More than 2 articles of paper"):
        plan(stories(folder, Filter()), Filter(), [source()], NOW, pytest.fail)
