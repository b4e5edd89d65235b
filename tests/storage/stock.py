"""Stories and stores for the tests of `job.storage`."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from job.storage.store import Store

from job.models import Article, Entry, Remote
from job.state import SourceState, Waiting
from job.storage.folder import Folder
from job.storage.results import open_results

NOW = datetime(2026, 1, 31, 9, 30, tzinfo=UTC)


def entry(name, **fields):
    return Entry(**{"url": f"https://paper.example/{name}", "title": f"Headline {name}"} | fields)


def article(name, now=NOW, **fields):
    return replace(Article.of(entry(name, text=f"The text of {name}."), "paper", now), **fields)


def keep(store, *names, now=NOW, **fields):
    for name in names:
        store.add(article(name, now, **fields), entry(name))
    store.write_index()


def waiting_for(*names, **fields):
    return SourceState(waiting=tuple(Waiting(entry(name), NOW) for name in names), **fields)


def names_waiting(state):
    return sorted(item.entry.url.rpartition("/")[2] for item in state.waiting)


def names(articles):
    return sorted(record["url"].rpartition("/")[2] for record in articles)


def load(root, run_id="run", now=NOW):
    store = Store(Folder(root), run_id, now)
    store.load()
    return store


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def push(branch):
    branch.push(branch.snapshot(), "A run")


def opened(root, remote, run_id="run", now=NOW, **options):
    return open_results(root, Remote(remote.url), run_id, now, **options)


@contextmanager
def pushing(root, remote, run_id="run", now=NOW):
    """A whole run: restore, whatever the block writes, push."""
    with opened(root, remote, run_id, now) as (store, branch):
        yield store
        push(branch)
