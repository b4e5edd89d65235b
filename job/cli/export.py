"""`newspool export`: stored articles, each once, streamed to standard output."""

import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from job.archive import read
from job.archive.filter import Filter
from job.cli import console
from job.cli.configure import configure
from job.errors import FatalError
from job.models import Article
from job.report import exports
from job.storage.folder import Folder
from job.text import count


def export(wanted: Filter, form: str) -> int:
    settings = configure()
    try:
        with ExitStack() as stack:
            if settings.remote:
                files = read.files_on_branch(stack.enter_context(read.open_archive(settings.remote)), wanted)
            else:
                files = read.files_in_folder(Folder(settings.data_dir), wanted)
            _write(_reported(read.each_once(files, wanted, _warn_of_damage), wanted), form)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FatalError("The export is not complete", f"{error}.", hint="Make room for it, and in TMPDIR.") from None
    return 0


def _warn_of_damage(place: str) -> None:
    console.warn(f"Warning: {place} is damaged: left out.")


def _reported(found: Iterable[tuple[Article, bytes]], wanted: Filter) -> Iterator[tuple[Article, bytes]]:
    by_source: Counter[str] = Counter()
    for article, line in found:
        by_source[article.source] += 1
        yield article, line
    for name in sorted(wanted.sources - by_source.keys()):
        console.warn(f"Warning: nothing from {name!r} matches. Is that its id? `newspool check` lists them.")
    console.warn(f"Found {count(by_source.total(), 'article')}.")


def _write(found: Iterable[tuple[Article, bytes]], form: str) -> None:
    with open(sys.stdout.fileno(), "w", encoding="utf-8", errors="replace", newline="", closefd=False) as out:
        if form == "csv":
            out.write("\ufeff")  # Excel takes a file for UTF-8 only if it begins with a byte-order mark.
            rows = csv.writer(out)
            rows.writerow(exports.COLUMNS)
            rows.writerows(exports.row(article) for article, _ in found)
        elif form == "jsonl":
            out.writelines(line.decode(errors="replace") for _, line in found)
        else:
            out.writelines(exports.digest(article for article, _ in found))
