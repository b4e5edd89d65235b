from datetime import UTC, datetime, timedelta

import pytest

from job.articles import schedule
from job.models import Entry, Reason
from job.receipts import Receipt
from job.state import OpenStory
from tests.articles.stories import case
from tests.support import source

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


def entry(name, days_old=None, **more):
    published = None if days_old is None else NOW - timedelta(days=days_old)
    return Entry(url=f"https://a.example/{name}", published=published, **more)


def stored(name, reason=Reason.RETRY, tries=1):
    return OpenStory(entry(name), NOW, tries, receipt=Receipt("", "", ""), reason=reason)


def names(waiting):
    return [item.entry.url.rpartition("/")[2] for item in waiting]


def test_the_newest_go_first_and_those_that_failed_last():
    waiting = [
        OpenStory(entry("failed", 0), NOW, tries=1),
        OpenStory(entry("stored", 0), NOW, receipt=Receipt("", "", "")),
        OpenStory(entry("older", 2), NOW),
        OpenStory(entry("future", -30), NOW - timedelta(days=3)),
        OpenStory(entry("newer", 1), NOW),
    ]
    assert names(schedule.waiting(waiting)) == ["newer", "older", "future", "failed"]


def test_the_waiting_list_is_bounded_in_age_and_length():
    expired = OpenStory(entry("expired"), NOW - timedelta(days=30), 9, "HTTP 500")
    given_up = schedule.overdue([expired, *(OpenStory(entry(n), NOW) for n in range(10_001))], NOW)
    assert [(story.entry, note) for story, note in given_up] == [
        (entry("expired"), "given up after 30 days: HTTP 500"),
        (entry(10_000), "given up: more than 10,000 articles were waiting"),
    ]


@pytest.mark.parametrize(
    ("tries", "passes", "tried_at"),
    [
        case("the next two passes, and after 60 hours", 1, range(4, 240, 4), [4, 8, 60]),
        case("one pass a day", 1, range(24, 240, 24), [24, 48, 72]),
        case("no pass between 60 hours and three days", 1, [1, 2, 59, 73], [1, 2]),
        case("the second try waits for a late pass, and the third does not", 1, [120, 124], [120]),
        case("but for no more than 30 days", 1, [31 * 24], []),
        case("the three days begin with the first request", 0, range(120, 240, 4), [120, 124, 128, 180]),
    ],
)
def test_when_a_page_that_keeps_failing_is_tried(tries, passes, tried_at):
    story, hours = stored("a", tries=tries), []
    for hour in passes:
        now = NOW + timedelta(hours=hour)
        if schedule.due([story], source(), now):
            story = schedule.tried_again(story, "HTTP 403", now)
            hours.append(hour)
    assert hours == tried_at


@pytest.mark.parametrize(
    ("keys", "due"),
    [
        ({}, ["retry", "another retry", "edit", "failed refetch"]),
        ({"max_articles": 1}, ["retry", "another retry", "edit"]),
        ({"full_text": False}, ["edit"]),
    ],
)
def test_retries_go_first_and_only_the_rest_are_capped(keys, due):
    stories = [
        stored("failed refetch", Reason.REFETCH),
        stored("edit", Reason.EDIT, tries=0),
        stored("retry"),
        stored("another retry"),
        stored("resting", None),
        OpenStory(entry("waiting"), NOW),
    ]
    assert names(schedule.due(stories, source(**keys), NOW)) == due
