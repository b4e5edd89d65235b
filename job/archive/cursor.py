"""How far a reader has come in the results. It goes by their files and not by a time, since a run may push late.

A file that may still grow has a mark. A run that is over is known by three characters, so a year adds about 9 kB.
Nothing rests on git's history, which a prune erases.
"""

import hashlib
from base64 import b85encode
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from job.storage import layout

# Both count back from the latest run, so that a long pause in the passes ends no file's growth.
MARK_FINISHED_FOR = timedelta(days=1)
MARK_UNFINISHED_FOR = timedelta(days=15)  # The rest of a run that could not push waits in an artifact for 14 days.
# A key counts only for a run that arrives days late, which has a chance of 1 in 90,000 of passing for one of its day.
RUN_KEY_CHARS = 3
LINE_KEY_CHARS = 6


class Mark(NamedTuple):
    """What has been read of one file."""

    stamp: str = ""
    """It changes when the file does."""
    lines: int = 0
    keys: str = ""
    """Those of its lines, until its run has finished. A prune may take some lines out while the run adds others."""

    def covers(self, number: int, line: bytes) -> bool:
        return _holds(self.keys, line_key(line)) if self.keys else number <= self.lines


@dataclass(frozen=True)
class Cursor:
    files: dict[str, Mark] = field(default_factory=dict)
    runs: dict[str, str] = field(default_factory=dict)
    """By month, the keys of the runs that have been read and have no marks any more. Spaces separate the days."""

    def mark_of(self, path: str) -> Mark | None:
        """A file that was read in a folder may since have been uploaded as an asset."""
        return self.files.get(path) or self.files.get(layout.file_begun_by(path))

    def is_past(self, path: str) -> bool:
        """Whether the file needs no look, since its run is over and has been read."""
        day = layout.written_on(path)
        days = self.runs.get(_month(day), "").split(" ")
        return (
            not self.mark_of(path) and day.day <= len(days) and _holds(days[day.day - 1], _run_key(layout.stem(path)))
        )

    def moved(self, marks: Mapping[str, Mark], finished: Container[str], latest: date) -> "Cursor":
        """With these marks, and with keys in place of those that are no longer needed. No file is ever forgotten."""
        files, keys = {}, defaultdict[date, set[str]](set)
        for path, mark in sorted((self.files | dict(marks)).items()):
            if needs_mark(path, finished, latest):
                files[path] = mark._replace(keys="") if layout.is_from(path, finished) else mark
            else:
                keys[layout.written_on(path)].add(_run_key(layout.stem(path)))
        runs = dict(self.runs)
        for day, added in keys.items():
            days = runs.get(_month(day), " " * 30).split(" ")
            days[day.day - 1] += "".join(key for key in sorted(added) if not _holds(days[day.day - 1], key))
            runs[_month(day)] = " ".join(days)
        return Cursor(files, runs)


def needs_mark(path: str, finished: Container[str], latest: date) -> bool:
    """`finished` has the ids of the runs that have written their record, and `latest` is the last day of any run."""
    kept_for = MARK_FINISHED_FOR if layout.is_from(path, finished) else MARK_UNFINISHED_FOR
    return latest - layout.written_on(path) <= kept_for


def line_key(line: bytes) -> str:
    return _key(line, LINE_KEY_CHARS)


@cache
def _run_key(stem: str) -> str:
    return _key(stem.encode(errors="replace"), RUN_KEY_CHARS)


def _key(data: bytes, chars: int) -> str:
    return b85encode(hashlib.sha256(data).digest()[:8]).decode()[-chars:]


def _holds(keys: str, key: str) -> bool:
    start = keys.find(key)
    while start > 0 and start % len(key):
        start = keys.find(key, start + 1)
    return start >= 0


def _month(day: date) -> str:
    return day.isoformat()[:7]
