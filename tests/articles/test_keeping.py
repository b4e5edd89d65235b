"""A pass keeps what it was served: whatever a feed and its pages do, no story is lost or repeated, and none gets worse.

A script is a list of rounds. In each, the newsroom does some things, and then there is a real pass. The records are
judged after every pass, by the newsroom's own account of what it served.
"""

from datetime import UTC, datetime, timedelta
from operator import methodcaller as do
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from job import clock
from tests.newsroom import FEED_TEXTS, GUIDS, SPOILT_PAGES, Newsroom

REFETCH, NEXT_DAY = "refetch", "next day"
BRIEFING = [NEXT_DAY, do("publish_briefing")]
SAME_BRIEFING = [NEXT_DAY, do("publish_briefing", dated=False)]


def play(web, runner, script, *, guids="none", feed_text="none", track_edits=False):
    now = datetime(2026, 1, 31, 9, 30, tzinfo=UTC)
    room = Newsroom(web.add(), guids=guids, feed_text=feed_text)
    runner.follow(room.site, track_edits=track_edits)

    def make_pass(*, refetch=False):
        nonlocal now
        now += timedelta(hours=3)
        run = runner.run(refetch=["a"] if refetch else None)
        assert not run.errors
        room.close_pass(rolled_over=bool(runner.rolled_over()))
        broken = room.judge([*runner.articles(), *runner.revisions()])
        assert not any(broken.values()), "\n".join(f"{name}: {case}" for name in broken for case in broken[name])

    with patch.object(clock, "now", lambda: now):
        room.publish(4)
        make_pass()
        for events in script:
            for event in events:
                if event == NEXT_DAY:
                    now += timedelta(days=1)
                elif event == REFETCH:
                    make_pass(refetch=True)
                else:
                    event(room)
            make_pass()


def one(name, *arguments, **options):
    return st.builds(do, st.just(name), *arguments, **options).map(lambda event: [event])


WHICH, PAGES = st.integers(0, 3), st.sampled_from(("whole", *SPOILT_PAGES))
EVENTS = st.one_of(
    one("publish", st.integers(1, 3), warning=st.booleans()),
    one("publish_at_the_same_time"),
    one("publish_notice"),
    one("publish_twin_notices"),
    one("publish_advisories", st.integers(1, 4)),
    one("carry_in_feed", st.sampled_from(FEED_TEXTS)),
    one("turn_page", WHICH, PAGES),
    one("turn_pages", PAGES),
    one("update", WHICH, headline=st.booleans(), date=st.booleans()),
    one("move_permalinks"),
    st.sampled_from([BRIEFING, SAME_BRIEFING]),
    st.just([REFETCH]),
)
ROUNDS = st.lists(EVENTS, min_size=1, max_size=4).map(lambda parts: [event for part in parts for event in part])


# The fixtures only hand out a new site and a new runner, so the examples can share them.
@settings(
    max_examples=25,
    phases=[Phase.generate, Phase.shrink],
    suppress_health_check=list(HealthCheck),
    report_multiple_bugs=False,
)
@given(
    script=st.lists(ROUNDS, min_size=3, max_size=6),
    guids=st.sampled_from(GUIDS),
    feed_text=st.sampled_from(FEED_TEXTS),
    track_edits=st.booleans(),
)
def test_whatever_a_site_does(web, new_runner, script, guids, feed_text, track_edits):
    play(web, new_runner(), script, guids=guids, feed_text=feed_text, track_edits=track_edits)


# The scripts below are those that chance must not be trusted to find.


def test_a_feed_that_starts_to_cut_its_texts(web, runner):
    play(web, runner, [[do("carry_in_feed", "cut"), do("publish", 3)], [do("publish", 2)]], feed_text="whole")


def test_a_warning_that_many_stories_share(web, runner):
    play(web, runner, [[do("publish", 3, warning=True)]] * 3)


def test_notices_that_differ_in_one_figure(web, runner):
    play(web, runner, [[do("publish_notice")], [do("publish_notice")], [do("publish_twin_notices")]])


def test_advisories_from_one_template(web, runner):
    play(web, runner, [[do("publish_advisories", 4)], [do("publish_advisories", 1)]])


@pytest.mark.parametrize("page", SPOILT_PAGES)
def test_new_stories_whose_pages_come_right_later(web, runner, page):
    play(web, runner, [[do("publish", 2), do("turn_pages", page)], [do("turn_pages", "whole")], [REFETCH]])


@pytest.mark.parametrize("page", SPOILT_PAGES)
def test_a_refetch_of_a_page_that_is_no_longer_the_story(web, runner, page):
    play(web, runner, [[do("turn_page", 0, page), REFETCH]])


@pytest.mark.parametrize("guids", GUIDS)
@pytest.mark.parametrize("briefing", [BRIEFING, SAME_BRIEFING], ids=["dated headline", "same headline"])
def test_a_daily_briefing_at_one_address(web, runner, briefing, guids):
    play(web, runner, [briefing, briefing, [REFETCH]], guids=guids)


@pytest.mark.parametrize("guids", GUIDS)
def test_a_site_that_changes_its_permalinks(web, runner, guids):
    play(web, runner, [[do("move_permalinks"), do("publish"), do("update", 1, headline=True)]], guids=guids)
