from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from job.health import readings
from job.state import Concern, Reading, Sign, SourceHistory

START = datetime(2026, 3, 2, tzinfo=UTC)
GAPS = st.lists(st.integers(1, 30), min_size=1, max_size=20)


def after(gaps_in_hours, history=None, stories=1):
    history = history or SourceHistory(checked_at=START)
    for gap in gaps_in_hours:
        now = history.checked_at + timedelta(hours=gap)
        history = readings.extended(replace(history, checked_at=now), [Reading(int(now.timestamp()), stories)], [])
    return history


def stories(history):
    return sum(reading.stories for reading in history.readings)


def test_a_history_stays_small():
    assert len(after([3] * 800).readings) == len(after([3] * 400).readings) < 60


@given(GAPS)
def test_folding_passes_into_days_loses_no_story(gaps):
    assert stories(after(gaps)) == len(gaps)


@given(GAPS, st.integers(1, 30))
def test_a_shards_older_copy_adds_nothing(gaps, gap):
    old = after(gaps)
    new = after([gap], old)
    assert readings.merged(old, new) == readings.merged(new, old) == readings.merged(new, new) == new


@given(GAPS, st.integers(1, 30))
def test_runs_that_race_both_count(gaps, gap):
    one, other = after([gap], after(gaps), stories=100), after([gap + 1], after(gaps), stories=1000)
    assert readings.merged(one, other) == readings.merged(other, one)
    assert stories(readings.merged(one, other)) == len(gaps) + 1100


def test_a_copy_with_part_of_an_old_day_adds_nothing():
    old = after([3] * 4)
    new = after([3] * 50, old)
    assert readings.merged(old, new) == new


def test_an_alert_is_not_forgotten_in_a_race():
    concern, base = Concern(Sign.STALE, START, 400, 0), after([24])
    alerted = replace(after([1], base), concerns=(replace(concern, alerted=True),))
    assert readings.merged(alerted, replace(after([2], base), concerns=(concern,))).concerns == alerted.concerns


def test_a_reading_that_no_pass_can_have_made_is_dropped():
    at = int(START.timestamp())
    odd = [Reading(at - 2, stories=-1), Reading(at - 1, stories=1, too_old=2), Reading(at + 1)]
    assert readings.extended(SourceHistory(checked_at=START), odd, [date(2030, 1, 1)]) == SourceHistory(
        checked_at=START
    )


def test_a_day_has_the_same_stories_at_any_schedule():
    for gap in (1, 3, 8, 24, 48):
        days = readings.by_day(after([gap] * (96 // gap), stories=gap).readings)
        assert {day.stories for day in days} in ({22}, {24})


def test_one_long_text_does_not_hide_the_teasers():
    passes = [Reading(1, texts=9, chars=300), Reading(2), Reading(3, texts=1, chars=50_000, waiting=4)]
    assert readings.total(passes) == Reading(3, texts=10, chars=500, waiting=4)
