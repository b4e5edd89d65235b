import csv
import io
import json
import subprocess
import sys
from datetime import timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from job.models import Reason, Revision
from job.simulated.agency import REPORTS
from job.storage import layout
from tests.storage.stock import NOW, article, names

DAY = timedelta(days=1)
STORM = REPORTS[0].lead


@pytest.fixture
def records(command):
    return lambda *flags: list(map(json.loads, command("export", "--format", "jsonl", *flags).out.splitlines()))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--query", "wind OR sun"], ["wind-golf", "wind", "sun"]),
        (["--query", "wind OR sun", "--query", "golf"], ["wind-golf"]),
        (["--topic", "Wind"], ["wind"]),
        (["--topic", "Wind", "--topic", "Sun"], ["wind", "sun"]),
        (["--tag", "uk"], ["wind-golf", "wind"]),
        (["--tag", "sport", "--tag", "Hot", "--query", "sun"], ["sun"]),
        (["--tag", "hot, dry"], []),
    ],
)
def test_filters(store, topics, records, flags, expected):
    topics(Wind="wind NOT golf", Sun="sun")
    store(article("wind-golf", tags=("UK", "sport")), article("wind", tags=("UK",)), article("sun", tags=("hot",)))
    assert names(records(*flags)) == sorted(expected)


@pytest.mark.parametrize("name", ["export", "prune", "refetch"])
@pytest.mark.parametrize(("flag", "said"), [("--query", "'(wind' cannot be read"), ("--topic", "no topic '(wind'")])
def test_a_bad_search_is_refused_before_anything_is_read(command, name, flag, said):
    assert said in command(name, flag, "(wind", expect=2).err


def test_dates_of_publication_are_found_whenever_they_were_fetched(store, command):
    store(article("late", NOW + 40 * DAY, published=NOW), article("postdated", NOW - 5 * DAY, published=NOW))
    store(article("old", published=NOW - 2 * DAY), article("undated"))
    output = command(
        "export", "--format", "jsonl", "--date", "published", "--since", "2026-01-31", "--until", "2026-01-31"
    )
    assert names(map(json.loads, output.out.splitlines())) == ["late", "postdated"]
    assert "left out 1 article of those days with no date" in output.err


def test_group_adds_the_earliest_articles_id_and_changes_nothing_else(store, folder, records, command):
    first, second = article("first", source="b", text=STORM, published=NOW - DAY), article("second", text=None)
    store(second, article("other"), first)
    mended = Revision.to(article("second", text=STORM), NOW + DAY, Reason.RETRY)
    folder.append(layout.record_file(layout.REVISIONS, NOW, "later"), layout.encode_line(mended))
    grouped = records("--group")
    assert [record.pop("story") for record in grouped] == [first.id, article("other").id, first.id]
    assert grouped == records()
    rows = list(csv.reader(io.StringIO(command("export", "--group", "--versions", "all").out)))
    assert [row[-1] for row in rows] == ["story", first.id, first.id, article("other").id, first.id]


@pytest.mark.parametrize("stored", [0, 3])
def test_parquet_has_real_types(store, folder, stored):
    folder.write(layout.FORMAT_FILE, layout.FORMAT_MARKER)
    store(*(article(f"a{n}", title="=1+1", authors=("Ann", "Bo")) for n in range(stored)))
    piped = subprocess.check_output([sys.executable, "-m", "job", "export", "--format", "parquet", "--group"])
    table = pq.read_table(pa.BufferReader(piped))
    types = [str(table.schema.field(name).type) for name in ("published", "paywalled", "note", "story")]
    assert types == ["timestamp[us, tz=UTC]", "bool", "string", "string"]
    rows = table.select(["title", "authors", "fetched_at", "published"]).to_pylist()
    assert rows == [{"title": "=1+1", "authors": ["Ann", "Bo"], "fetched_at": NOW, "published": None}] * stored


def test_parquet_without_its_library_says_how_to_get_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "[parquet]" in command("export", "--format", "parquet", expect=2).err


def test_a_flag_that_does_nothing_is_pointed_out(store, command):
    store(article("a"))
    assert "--top does nothing with --format csv" in command("export", "--top", "5").err
