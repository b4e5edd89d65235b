from dataclasses import replace

import pytest

from tests.storage.stock import article, entry, keep, load

CANONICAL = entry("canonical").id


@pytest.fixture
def store(tmp_path):
    return load(tmp_path)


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
    keep(load(tmp_path), "one", id=CANONICAL, title=first[0], text=first[1])
    page = article("two", id=CANONICAL, title=second[0], text=second[1])
    store = load(tmp_path, "later")
    assert store.add(page, entry("two")) == (None if merged else replace(page, id=entry("two").id))
    assert entry("two").id in store.seen


def test_a_canonical_link_to_an_alias_needs_a_witness_too(store):
    store.add(article("landing"), entry("canonical"))
    assert store.add(article("other", id=CANONICAL), entry("other")) == article("other")


def test_every_address_of_a_story_is_known_to_the_next_run(tmp_path):
    store = load(tmp_path)
    store.add(article("landing", id=CANONICAL), entry("listed"))
    store.write_index()
    assert load(tmp_path, "later").seen.keys() == {entry(name).id for name in ("listed", "landing", "canonical")}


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
