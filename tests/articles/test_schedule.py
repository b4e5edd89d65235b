from datetime import UTC, datetime, timedelta

from job.articles import schedule
from job.models import Entry
from job.receipts import Receipt
from job.state import OpenStory

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


def entry(name, days_old=None, **more):
    published = None if days_old is None else NOW - timedelta(days=days_old)
    return Entry(url=f"https://a.example/{name}", published=published, **more)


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
