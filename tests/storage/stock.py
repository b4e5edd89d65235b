"""Stories and results folders for the tests of `job.storage`."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from job.archive import read
from job.archive.filter import Filter
from job.deadline import Deadline
from job.models import Article, Entry, Remote
from job.receipts import Receipt
from job.state import OpenStory, SourceState
from job.storage.folder import Folder
from job.storage.places import Place
from job.storage.releases import Releases
from job.storage.results import open_results

NOW = datetime(2026, 1, 31, 9, 30, tzinfo=UTC)


def entry(name, **fields):
    return Entry(**{"url": f"https://paper.example/{name}", "title": f"Headline {name}"} | fields)


def article(name, now=NOW, **fields):
    return replace(Article.of(entry(name, text=f"The text of {name}."), "paper", now), **fields)


def add(results, record):
    results.writer.add(record, Receipt.of(record, results.writer.day))


def keep(results, *names, now=NOW, **fields):
    for name in names:
        add(results, article(name, now, **fields))
    results.writer.write_index()


def seen(results):
    """Every id in the index. A pass only asks for one at a time, so the index has no public way to list them."""
    return set(results.writer.seen._receipts)


def waiting_for(*names, **fields):
    return SourceState(open=tuple(OpenStory(entry(name), NOW) for name in names), **{"changed_at": NOW} | fields)


def names_waiting(state):
    return sorted(item.entry.url.rpartition("/")[2] for item in state.waiting)


def names(articles):
    return sorted(record["url"].rpartition("/")[2] for record in articles)


def load(root, run_id="run", now=NOW):
    """A folder without a branch. Its lock is let go at once, so that a test can open it again."""
    with open_results(root, None, run_id, now, Deadline()) as results:
        return results


def exported(root):
    return list(read.each_once(read.records(in_folder(Folder(root)), Filter(), _no_damage), Filter().matches))


def in_folder(folder):
    return Place(folder, Releases(None), lambda: False, _no_damage)


def _no_damage(path, line):
    raise AssertionError(f"{path} is damaged in line {line}")


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def opened(root, remote, run_id="run", now=NOW, **options):
    return open_results(root, Remote(remote.url), run_id, now, Deadline(), **options)


@contextmanager
def pushing(root, remote, run_id="run", now=NOW):
    """A whole run: restore, whatever the block writes, push."""
    with opened(root, remote, run_id, now) as results:
        yield results
        results.push("A run")
