from dataclasses import replace
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest

from job.crawl.task import SourceTask
from job.models import Article, Entry, Page
from job.state import Index, SourceState, Waiting
from job.storage import layout
from job.storage.folder import Folder
from job.storage.load import load
from job.storage.writer import Writer
from tests.support import source

NOW = datetime(2026, 1, 31, 9, 30, tzinfo=UTC)
CANONICAL = "https://paper.example/2026/01/31/the-canonical-address"


def entry(name, **fields):
    return Entry(**{"url": f"https://paper.example/{name}", "title": f"Headline {name}"} | fields)


def article(name, **fields):
    return replace(Article.of(entry(name, text=f"The text of {name}."), "paper", NOW), **fields)


class Store:
    """One run's results, which take in pages that a source's task has fetched."""

    def __init__(self, root, run_id="run"):
        _, self.seen = load(Folder(root), NOW)
        self.writer = Writer(Folder(root), self.seen, run_id, NOW)

    def add(self, article, listed, canonical=None):
        """The record that was stored, or None."""
        stored = []
        task = SourceTask(source(), SourceState(), Mock(writer=self.writer, on_article=stored.append))
        task._store(Waiting(listed, NOW), Page(article, canonical))
        self.writer.write_index()
        return next(iter(stored), None)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def test_a_story_that_two_sources_list_is_stored_once(store):
    assert store.add(article("one"), entry("one")) == article("one")
    assert store.add(article("one", source="other"), entry("one")) is None


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        pytest.param(("Mill burns", "It began at noon."), ("Mill burns", "It began at noon."), True, id="the same"),
        pytest.param(("Mill burns", "It began at noon."), ("Mill lost", "It began at noon!"), True, id="new headline"),
        pytest.param(("Mill burns", None), ("Mill Burns", "It began at noon."), True, id="only headlines to go by"),
        pytest.param(("Mill burns", "It began at noon."), ("Toll ends", "Drivers cheer."), False, id="a template"),
        pytest.param(("Briefing", "It is Monday."), ("Briefing", "It is Tuesday."), False, id="a daily column"),
        pytest.param((None, None), (None, None), False, id="no witness"),
    ],
)
def test_a_canonical_link_merges_only_with_a_second_witness(tmp_path, first, second, merged):
    Store(tmp_path).add(article("one", title=first[0], text=first[1]), entry("one"), CANONICAL)
    page = article("two", title=second[0], text=second[1])
    store = Store(tmp_path, "later")
    assert store.add(page, entry("two"), CANONICAL) == (None if merged else replace(page, id=entry("two").id))
    assert entry("two").id in store.seen


def test_a_canonical_link_to_an_alias_needs_a_witness_too(store):
    store.add(article("landing"), Entry(url=CANONICAL))
    assert store.add(article("other"), entry("other"), CANONICAL) == article("other")


def test_every_address_of_a_story_is_known_to_the_next_run(tmp_path):
    Store(tmp_path).add(article("landing"), entry("listed"), CANONICAL)
    ids = {entry("listed").id, entry("landing").id, Entry(url=CANONICAL).id}
    (index,) = Folder(tmp_path).paths(layout.SEEN)
    assert layout.decode(Index, Folder(tmp_path).read(index)).ids.keys() == ids
    later = Store(tmp_path, "later")
    assert all(story in later.seen for story in ids)


@pytest.mark.parametrize(
    "listed",
    [
        entry("short", title="Fire at the old mill"),
        entry("short", title="Crews fight old mill fire overnight"),
        entry("fire-at-the-old-mill", title=None),
        entry("p/4711", title=None),
    ],
)
def test_a_redirect_to_a_stored_story_is_an_alias(store, listed):
    page = article("mill", title="Fire at the old mill", text="Crews worked overnight.")
    store.add(page, entry("mill"))
    assert store.add(page, listed) is None
    assert listed.id in store.seen


@pytest.mark.parametrize(
    "listed",
    [
        entry("toll", title="Bridge toll ends"),
        entry("mill", title="Fire at the old mill"),
        entry("fire-at-the-old-mill", title=None),
    ],
)
def test_a_catch_all_page_swallows_no_story(store, listed):
    page = article("welcome", title="Welcome to the Courier", text="Look at the news of the day.")
    store.add(page, entry("first"))
    record = store.add(page, listed)
    assert (record.id, record.url, record.title) == (listed.id, listed.url, listed.title)
    assert record.note == "it redirects to an unrelated page"
