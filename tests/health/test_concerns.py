import random
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from job.health import readings
from job.health.concerns import concerns
from job.state import Reading, Sign, SourceHistory
from tests.health.publishers import DECLINES, Publisher, days_to_notice, false_concerns

MONDAY = datetime(2026, 3, 2, 12, tzinfo=UTC)
WELL = {"stories": 21, "wanted": 21, "texts": 21, "chars": 3900}
QUIET = dict.fromkeys(WELL, 0)
BAD = {
    Sign.NO_TEXT: WELL | {"texts": 0, "chars": 0},
    Sign.SHORT_TEXT: WELL | {"chars": 310},
    Sign.MISDATED: WELL | {"too_old": 21, "wanted": 0, "texts": 0},
    Sign.FEWER: QUIET,
}


def lived(days, passes=1, wants_text=True):
    """The concerns at the end of each day. Every pass of a day has its share of the day's counts."""
    history, found = SourceHistory(), []
    for number, counts in enumerate(days):
        for turn in range(passes):
            now = MONDAY + timedelta(days=number + turn / passes)
            share = {k: n if k in ("chars", "waiting") else (n + turn) // passes for k, n in counts.items()}
            history = readings.extended(replace(history, checked_at=now), [Reading(int(now.timestamp()), **share)], [])
            history = replace(history, concerns=concerns(history, wants_text=wants_text))
        found.append(history.concerns)
    return found


def signs(days, **more):
    return [[concern.sign for concern in found] for found in lived(days, **more)]


@pytest.mark.parametrize("passes", [1, 7, 24])
@pytest.mark.parametrize("sign", BAD)
def test_a_decline_is_found_on_its_third_day_and_soon_forgiven(sign, passes):
    found = signs([WELL] * 8 + [BAD[sign]] * 5 + [WELL] * 2, passes=passes)
    assert found[:13] == [[]] * 10 + [[sign]] * 3
    assert found[-1] == []


@pytest.mark.parametrize("passes", [1, 7])
@pytest.mark.parametrize(
    "days",
    [
        pytest.param(([WELL] * 5 + [QUIET] * 2) * 6, id="weekends"),
        pytest.param(([WELL] * 5 + [QUIET] * 2) * 2 + [WELL] * 3 + [QUIET] * 5 + [WELL], id="a long weekend"),
        pytest.param([WELL] * 20 + [QUIET] * 2 + [WELL] * 3, id="two holidays"),
        pytest.param([WELL] * 20 + [BAD[Sign.NO_TEXT]] + [WELL] * 3, id="one bad day"),
        pytest.param([WELL] * 9 + [{"stories": 300}] * 3 + [WELL] * 20, id="a burst"),
        pytest.param([{"stories": 5000}] + [WELL] * 12, id="a backfill"),
        pytest.param(([{"stories": 1}] + [QUIET] * 6) * 3 + [QUIET] * 14, id="a weekly letter on leave"),
        pytest.param([WELL | {"chars": 200}] * 20, id="always brief"),
        pytest.param([WELL] * 3 + [BAD[Sign.SHORT_TEXT]] * 3, id="less than a week"),
        pytest.param([WELL | {"waiting": n} for n in (500, 400, 300, 200, 100, 0, 0, 0, 90, 40, 0)], id="a queue"),
    ],
)
def test_a_sources_own_ways_are_no_concern(days, passes):
    assert signs(days, passes=passes) == [[]] * len(days)


def test_a_source_that_rests_at_weekends_is_missed_after_about_a_week():
    found = signs(([WELL] * 5 + [QUIET] * 2) * 4 + [QUIET] * 7)
    assert (found[-3], found[-1]) == ([], [Sign.FEWER])


@pytest.mark.parametrize("sign", [Sign.NO_TEXT, Sign.MISDATED])
def test_never_to_give_any_is_a_concern_after_a_week(sign):
    assert signs([BAD[sign]] * 9) == [[]] * 7 + [[sign]] * 2


def test_a_paywall_on_half_of_a_busy_sources_stories_is_found():
    assert signs([WELL] * 20 + [WELL | {"texts": 10}] * 3)[-1] == [Sign.NO_TEXT]


@pytest.mark.parametrize(("silent_days", "found"), [(15, []), (17, [Sign.FEWER])])
def test_a_rare_source_is_missed_after_eight_of_its_gaps(silent_days, found):
    dates = tuple(MONDAY.date() - timedelta(silent_days + 2 * n) for n in reversed(range(10)))
    days = tuple(Reading(int((MONDAY - timedelta(ago)).timestamp())) for ago in reversed(range(10)))
    assert [one.sign for one in concerns(SourceHistory(checked_at=MONDAY, dates=dates, readings=days))] == found


def test_a_source_that_is_followed_for_its_headlines_needs_no_text():
    assert signs([WELL] * 9 + [BAD[Sign.NO_TEXT]] * 4, wants_text=False)[-1] == []


def test_a_fault_keeps_its_figures_and_becomes_the_norm_only_after_three_months():
    found = lived([WELL] * 10 + [BAD[Sign.SHORT_TEXT]] * 95)
    assert {(one.since, one.value, one.usual) for (one,) in found[12:102]} == {(MONDAY + timedelta(12), 310, 3900)}
    assert found[-1] == ()


def test_a_backlog_lasts_through_a_weekend_and_ends_when_the_list_shrinks():
    waiting = [0] * 8 + [20, 40, 60, 80, 55, 30, 50, 70, 90, 110, 100, 90, 80]
    assert signs([WELL | {"waiting": n} for n in waiting]) == [[]] * 10 + [[Sign.BACKLOG]] * 10 + [[]]


@pytest.mark.parametrize(
    ("ages", "is_stale"),
    [
        ([400], True),
        ([102, 101, 100], True),
        ([4000, 102, 101, 100], True),
        ([82, 81, 80], False),
        ([400, 300, 200, 100], False),
        ([], False),
    ],
)
def test_the_newest_story_is_old_by_the_sources_own_pace(ages, is_stale):
    history = SourceHistory(checked_at=MONDAY, dates=tuple(date(2026, 3, 2) - timedelta(age) for age in ages))
    assert [(one.name, one.value) for one in concerns(history)] == ([("stale", ages[-1])] if is_stale else [])


def test_simulated_publishers_seldom_cause_a_false_concern():
    draw = random.Random(1)
    assert sum(len(false_concerns(Publisher.drawn(draw), 1, 180)) for _ in range(50)) <= 3


@pytest.mark.parametrize("decline", DECLINES)
def test_simulated_declines_are_found_within_three_days(decline):
    draw = random.Random(1)
    delays = list(filter(None, (days_to_notice(Publisher.drawn(draw, "daily"), 1, decline) for _ in range(25))))
    assert sum(found <= 3 for found, _ in delays) >= 0.9 * len(delays) > 15
