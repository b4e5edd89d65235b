from datetime import UTC, datetime, timedelta

from job.models import Entry, Listing, ListingKind
from job.rules import intake, queue
from job.state import SourceState, Waiting
from tests.support import source

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
SOURCE = source("https://a.example/feed", id="a")


def entry(name, days_old=None, **more):
    published = None if days_old is None else NOW - timedelta(days=days_old)
    return Entry(url=f"https://a.example/{name}", published=published, **more)


def names(waiting):
    return [item.entry.url.rpartition("/")[2] for item in waiting]


def intake_of(state, *listed, source=SOURCE):
    return intake.take_in(state, Listing(kind=ListingKind.RSS, entries=listed), state.cache, source, NOW)


def take_in(state, *listed, source=SOURCE):
    return intake_of(state, *listed, source=source).state


def test_only_a_date_that_is_too_old_hides_a_story():
    state = take_in(SourceState(), entry("old", 8), entry("undated"), entry("future", -400), entry("new", 1))
    assert names(state.waiting) == ["undated", "future", "new"]


def test_a_listing_with_nothing_new_changes_nothing_in_any_order():
    state = take_in(SourceState(), entry(1), entry(2))
    assert take_in(state, entry(2), entry(1)) == state


def test_shown_keeps_all_that_is_listed_and_the_latest_that_is_not(monkeypatch):
    monkeypatch.setattr(intake, "KEEP_UNLISTED", 2)
    state = take_in(SourceState(), *map(entry, range(5)))
    assert take_in(state, entry(0), entry(5)).shown == tuple(entry(n).id for n in (0, 3, 4, 5))


def test_a_feeds_text_is_dropped_where_it_may_not_be_published():
    private = source(SOURCE.url, feed_text=False)
    assert take_in(SourceState(), entry(1, text="All of it."), source=private).waiting[0].entry.text is None


def test_the_newest_go_first_and_those_that_failed_last():
    waiting = [
        Waiting(entry("failed", 0), NOW, tries=1),
        Waiting(entry("stored", 0), NOW),
        Waiting(entry("older", 2), NOW),
        Waiting(entry("future", -30), NOW - timedelta(days=3)),
        Waiting(entry("newer", 1), NOW),
    ]
    assert names(queue.still_waiting(waiting, {entry("stored").id})) == ["newer", "older", "future", "failed"]


def test_the_waiting_list_is_bounded_in_age_and_length():
    expired = Waiting(entry("expired"), NOW - timedelta(days=7), 9, "HTTP 500")
    given_up = queue.to_give_up([expired, *(Waiting(entry(n), NOW) for n in range(501))], NOW)
    assert given_up == [
        (entry("expired"), "given up after 7 days: HTTP 500"),
        (entry(500), "given up: more than 500 articles were waiting"),
    ]


def test_a_listing_rolled_over_when_nothing_known_or_old_is_left():
    state = take_in(SourceState(), entry(1), entry(2))
    assert intake_of(state, entry(3), entry(4)).rolled_over
    assert not intake_of(state, entry(2), entry(3)).rolled_over
    assert not intake_of(state, entry(3), entry(4, 30)).rolled_over
    assert not intake_of(SourceState(), entry(3), entry(4)).rolled_over
