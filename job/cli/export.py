"""`newspool export`: the latest version of each stored article, or every version, streamed to standard output."""

import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from job.archive import read
from job.archive.filter import Filter
from job.archive.opening import open_place
from job.cli import console
from job.cli.configure import configure
from job.errors import FatalError
from job.report import exports
from job.text import count


def export(wanted: Filter, form: str, *, all_versions: bool = False) -> int:
    settings = configure()
    try:
        with open_place(settings) as place:
            stories = _reported(read.each_once(read.records(place, wanted, _warn_of_damage), wanted), wanted)
            if all_versions:
                _write((version for story in stories for version in story.versions), form, exports.VERSION_COLUMNS)
            else:
                _write((story.records[-1] for story in stories), form, exports.COLUMNS)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FatalError("The export is not complete", f"{error}.", hint="Make room for it, and in TMPDIR.") from None
    return 0


def _warn_of_damage(path: str, number: int) -> None:
    console.warn(f"Warning: {path}, line {number} is damaged: left out.")


def _reported(stories: Iterable[read.Story], wanted: Filter) -> Iterator[read.Story]:
    by_source: Counter[str] = Counter()
    for story in stories:
        by_source[story.latest.source] += 1
        yield story
    for name in sorted(wanted.sources - by_source.keys()):
        console.warn(f"Warning: nothing from {name!r} matches. Is that its id? `newspool check` lists them.")
    console.warn(f"Found {count(by_source.total(), 'article')}.")


def _write(records: Iterable[read.Record], form: str, columns: tuple[str, ...]) -> None:
    with open(sys.stdout.fileno(), "w", encoding="utf-8", errors="replace", newline="", closefd=False) as out:
        if form == "csv":
            out.write("\ufeff")  # Excel takes a file for UTF-8 only if it begins with a byte-order mark.
            rows = csv.writer(out)
            rows.writerow(columns)
            rows.writerows(exports.row(record.article, columns) for record in records)
        elif form == "jsonl":
            out.writelines(exports.json_line(record.raw) for record in records)
        else:
            out.writelines(exports.digest(record.article for record in records))
