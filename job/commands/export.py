"""`newspool export`: stored articles, each once, streamed to standard output."""

import csv
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack

from job import console
from job.commands.configure import configure
from job.models import Article
from job.plan.filter import Filter
from job.report import exports
from job.results import archive
from job.results.folder import Folder
from job.text import count


def export(wanted: Filter, form: str) -> int:
    settings = configure()
    with ExitStack() as stack:
        if settings.remote:
            files = archive.files_on_branch(stack.enter_context(archive.open_archive(settings.remote)), wanted)
        else:
            files = archive.files_in_folder(Folder(settings.data_dir), wanted)
        found = archive.each_once(files, wanted, lambda place: console.warn(f"Warning: {place} is damaged: left out."))
        _write(_counted(found), form)
    return 0


def _counted(found: Iterator[tuple[Article, bytes]]) -> Iterator[tuple[Article, bytes]]:
    total = 0
    for total, item in enumerate(found, 1):  # noqa: B007 - the last number is the count.
        yield item
    console.warn(f"Exported {count(total, 'article')}.")


def _write(found: Iterator[tuple[Article, bytes]], form: str) -> None:
    # Excel takes a file for UTF-8 only if it begins with a byte-order mark.
    out = io.TextIOWrapper(sys.stdout.buffer, "utf-8", errors="replace", newline="")
    try:
        if form == "csv":
            out.write("\ufeff")
            rows = csv.writer(out)
            rows.writerow(exports.COLUMNS)
            rows.writerows(exports.row(article) for article, _ in found)
        elif form == "jsonl":
            out.buffer.writelines(line for _, line in found)
        else:
            out.writelines(exports.digest(article for article, _ in found))
    finally:
        out.detach().flush()
