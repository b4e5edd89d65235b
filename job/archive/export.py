"""Writes stored articles as records for a program: JSON Lines, CSV or Parquet."""

import csv
import json
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from datetime import datetime
from itertools import islice
from typing import BinaryIO, TextIO

from job.archive.read import StoredArticle
from job.models import Article, Revision
from job.news import grouping
from job.news.likeness import Features
from job.storage.layout import Record
from job.text import timestamp

ROWS_AT_A_TIME = 2_000
MOST_CELL_CHARS = 32_000  # Excel breaks a row whose cell passes 32,767 UTF-16 units.
CUT_MARK = " [cut: the whole text is in the jsonl export]"
_LATER_FIELDS = {"tags": "[]", "outlet": "null"}
"""Those that the first records lack, with the value that stands for none."""
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def write(found: Iterable[StoredArticle], form: str, out: TextIO, *, all_versions: bool, group: bool) -> None:
    articles = (stored.versions if all_versions else stored.records[-1:] for stored in found)
    records = _with_events(articles) if group else ((record, None) for each in articles for record in each)
    if form == "jsonl":
        out.writelines(_json_line(record.raw, event) for record, event in records)
        return
    names = columns(versions=all_versions, event=group)
    rows = (vars(record.article) | {"story": event} for record, event in records)
    if form == "parquet":
        _write_parquet(rows, names, out.buffer)
    else:
        out.write("\ufeff")  # Excel takes a file for UTF-8 only if it begins with a byte-order mark.
        table = csv.writer(out)
        table.writerow(names)
        table.writerows([_cell(row.get(name)) for name in names] for row in rows)


def columns(*, versions: bool = False, event: bool = False) -> list[str]:
    """A new column goes last, so that the older ones keep their places."""
    stored = [field.name for field in fields(Revision if versions else Article) if field.name not in _LATER_FIELDS]
    return [*stored, *_LATER_FIELDS, *["story"] * event]


def _with_events(articles: Iterable[Sequence[Record]]) -> Iterator[tuple[Record, str]]:
    """Takes each article's versions, oldest first. They wait on disk, since events are known only when all are read.

    An event is known by the id of its earliest article.
    """
    ids, features = [], []
    with tempfile.TemporaryFile() as spool:
        for versions in articles:
            ids.append(versions[-1].article.id)
            features.append(Features.of(versions[-1].article))
            pickle.dump(versions, spool)
        events = {place: ids[next(iter(places))] for places in grouping.group(features) for place in places}
        spool.seek(0)
        for place in range(len(ids)):
            yield from ((record, events[place]) for record in pickle.load(spool))


def _json_line(stored: bytes, event: str | None) -> str:
    """The line as it was stored, with any field added that records did not yet have."""
    line = stored.decode(errors="replace")
    # Inside a value, the quotes would be escaped.
    added = "".join(f',"{key}":{none}' for key, none in _LATER_FIELDS.items() if not re.search(rf'"{key}"\s*:', line))
    added += f',"story":{json.dumps(event)}' if event else ""
    return line.rstrip().removesuffix("}") + added + "}\n" if added else line


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case datetime():
            return timestamp(value)
    text = "; ".join(value) if isinstance(value, tuple) else str(value)
    if len(units := text.encode("utf-16-le", "replace")) > 2 * MOST_CELL_CHARS:
        text = units[: 2 * MOST_CELL_CHARS].decode("utf-16-le", "ignore") + CUT_MARK
    return f"'{text}" if _FORMULA.match(text) else text


def _write_parquet(rows: Iterator[dict[str, object]], names: Sequence[str], out: BinaryIO) -> None:
    import pyarrow as pa  # An optional extra.
    import pyarrow.parquet as pq

    types = {
        **dict.fromkeys(("published", "fetched_at", "revised_at"), pa.timestamp("us", tz="UTC")),
        **dict.fromkeys(("authors", "tags"), pa.list_(pa.string())),
        "paywalled": pa.bool_(),
    }
    schema = pa.schema((name, types.get(name, pa.string())) for name in names)
    with pq.ParquetWriter(out, schema, compression="zstd") as writer:
        while batch := list(islice(rows, ROWS_AT_A_TIME)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
