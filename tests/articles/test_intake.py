from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.articles import intake
from job.articles.intake import Verdict
from job.listings import caching
from job.models import Listing, ListingKind
from job.state import SourceState
from job.storage.seen import SeenIndex
from tests.articles.test_schedule import NOW, entry, names
from tests.support import source

SOURCE = source("https://a.example/feed", id="a")


def intake_of(state, *listed, source=SOURCE, kind=ListingKind.RSS):
    cache = caching.valid_for(source, state.cache)
    return intake.take_in(state, Listing(kind=kind, entries=listed), cache, source, SeenIndex(), NOW)


def take_in(state, *listed, **how):
    return intake_of(state, *listed, **how).state


def entries(*span, **more):
    return [entry(n, **more) for n in range(*span)]


def ids(*listed):
    return tuple(entry(name).id for name in listed)


def worked_off(state):
    return replace(state, open=())


def test_only_a_date_that_is_too_old_hides_a_story():
    state = take_in(SourceState(), entry("old", 8), entry("undated"), entry("future", -400), entry("new", 1))
    assert names(state.waiting) == ["undated", "future", "new"]


def test_a_listing_with_nothing_new_changes_nothing_in_any_order():
    state = take_in(SourceState(), entry(1), entry(2))
    assert take_in(state, entry(2), entry(1)) == state


def test_a_feeds_text_is_dropped_where_it_may_not_be_published():
    private = source(SOURCE.url, feed_text=False)
    assert take_in(SourceState(), entry(1, text="All of it."), source=private).waiting[0].entry.text is None


def test_a_listing_rolled_over_when_nothing_known_or_old_is_left():
    state = take_in(SourceState(), entry(1), entry(2))
    assert intake_of(state, entry(3), entry(4)).rolled_over
    assert not intake_of(state, entry(2), entry(3)).rolled_over
    assert not intake_of(state, entry(3), entry(4, 30)).rolled_over
    assert not intake_of(SourceState(), entry(3), entry(4)).rolled_over


@pytest.mark.parametrize(
    ("before", "after", "rolled_over"),
    [
        ("P321", "P765", True),
        ("321P", "765P", True),
        ("PQ321", "PQ765", True),
        ("P321", "P543", False),
        ("21", "54321", False),
        ("12", "12345", False),
    ],
)
def test_a_pinned_item_hides_no_roll_over(before, after, rolled_over):
    assert intake_of(take_in(SourceState(), *map(entry, before)), *map(entry, after)).rolled_over is rolled_over


def test_a_first_reading_takes_500_undated_entries_and_every_dated_one():
    first = intake_of(SourceState(), *entries(502), entry("dated", 1))
    assert names(first.state.waiting) == [*map(str, range(500)), "dated"]
    assert (first.old, first.state.old) == (2, ids(500, 501))
    assert [one for one, verdict in first.verdicts if verdict is Verdict.OLD] == entries(500, 502)
    assert not set(first.state.old) & set(first.state.shown)


def test_a_later_reading_takes_all_that_is_new_and_nothing_that_is_old():
    later = intake_of(worked_off(take_in(SourceState(), *entries(600))), *entries(1200))
    assert (later.old, names(later.state.waiting)) == (0, list(map(str, range(600, 1200))))


def test_editing_a_source_neither_takes_its_archive_nor_loses_a_new_story():
    state = worked_off(take_in(SourceState(), *entries(600)))
    assert names(take_in(state, *entries(601), source=replace(SOURCE, exclude=("video",))).waiting) == ["600"]


def test_no_age_limit_takes_the_archive_at_first_or_later():
    everything = replace(SOURCE, max_age_days=0)
    for before in (SourceState(), take_in(SourceState(), *entries(600))):
        state = take_in(before, *entries(600), source=everything)
        assert (len(state.waiting), state.old) == (600, ())


def test_the_archives_of_earlier_addresses_are_forgotten(monkeypatch):
    monkeypatch.setattr(intake, "SPARE", 10)
    state = SourceState()
    for n in range(3):
        state = take_in(state, *entries(1000 * n, 1000 * n + 1000), source=replace(SOURCE, url=f"{SOURCE.url}{n}"))
    assert state.old == ids(*range(990, 1000), *range(1500, 2000), *range(2500, 3000))


def test_a_listing_that_is_served_short_once_repeats_nothing(monkeypatch):
    monkeypatch.setattr(intake, "SPARE", 2)
    state = take_in(take_in(SourceState(), *entries(400)), entry(0), entry("new"))
    assert not take_in(worked_off(state), *entries(400), entry("new")).waiting


@pytest.mark.parametrize(
    ("kind", "days_old", "most"),
    [
        (ListingKind.RSS, 1, 1_200),
        (ListingKind.RSS, None, 6_000),
        (ListingKind.PAGE, 1, 6_000),
        (ListingKind.SITEMAP_INDEX, 1, 21_000),
    ],
)
def test_how_much_is_remembered_depends_on_the_listing(kind, days_old, most):
    state = replace(take_in(SourceState(), entry("first")), shown=tuple(map(str, range(30_000))))
    assert len(take_in(state, *entries(1000, days_old=days_old), kind=kind).shown) == most


def test_the_story_that_has_been_unlisted_for_longest_is_forgotten_first(monkeypatch):
    monkeypatch.setattr(intake, "SPARE", 2)
    state = SourceState()
    for listed in (("pinned", 1), ("pinned", 2), ("pinned", 3), (4, 5)):
        state = take_in(state, *map(entry, listed))
    assert state.shown == ids("pinned", 3, 4, 5)


@given(st.lists(st.lists(st.integers(0, 30), min_size=1, unique=True), max_size=8))
def test_each_story_waits_once_and_a_second_reading_changes_nothing(listings):
    state = SourceState()
    for listed in listings:
        state = take_in(state, *map(entry, listed))
        assert sorted(state.shown) == sorted(item.id for item in state.waiting)
        assert take_in(state, *map(entry, reversed(listed))) == state
    assert sorted(names(state.waiting)) == sorted({str(n) for listed in listings for n in listed})


def test_a_listed_text_is_kept_however_many_headlines_share_it():
    plugs = [entry(n, title=f"Story {n}", text="Read it in our app.") for n in range(4)]
    assert [story.entry.text for story in take_in(SourceState(), *plugs).waiting] == ["Read it in our app."] * 4
