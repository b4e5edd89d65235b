from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from job.config.settings import Settings
from job.config.sources import SourceKeys
from job.errors import Cause, SourceError
from job.health import verdict
from job.outcomes import Health, ListingReport, Outcome
from job.state import History, SourceState
from tests.support import source

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)
SOURCE = source("https://a.example/feed", id="a")
WELL = Outcome(source=SOURCE, listing=ListingReport(read=True))
FAILED = Outcome(source=SOURCE, error=SourceError(Cause.GONE, "HTTP 404"))


def configured(settings=None, **keys):
    return SourceKeys(id="a", url=SOURCE.url, **keys).resolve(settings or Settings(), public=False)


def at_start(source, streak, now=NOW):
    return verdict.at_start(source, SourceState(streak=streak), History(), now, forced=False)


def after_failures(passes, source=SOURCE):
    streak = None
    for _ in range(passes):
        streak = verdict.streak_after(replace(FAILED, source=source, health=Health(streak=streak)), NOW, outage=False)
    return streak


@pytest.mark.parametrize(("passes", "hours"), [(2, 0), (3, 3), (4, 6), (5, 12), (6, 24), (40, 24)])
def test_a_failing_source_waits_longer_and_longer(passes, hours):
    streak = after_failures(passes)
    assert sum(at_start(SOURCE, streak, NOW + n * HOUR).backing_off for n in range(48)) == hours


@pytest.mark.parametrize("edit", [{"links": "h2 a"}, {"delay_s": 5}])
def test_an_edit_ends_the_streak_and_the_wait(edit):
    streak = after_failures(5, configured())
    assert at_start(configured(), streak) == Health(streak=streak, backing_off=True)
    assert at_start(configured(**edit), streak) == Health(streak=None, backing_off=False)


@pytest.mark.parametrize(
    "default",
    [{"host_delay_s": 5}, {"source_timeout_s": 9}, {"max_articles": 9}, {"max_age_days": 2}, {"full_text": False}],
)
def test_a_streak_survives_a_changed_default(default):
    streak = after_failures(5, configured())
    assert at_start(configured(Settings(**default)), streak) == Health(streak=streak, backing_off=True)


def test_one_good_pass_ends_the_streak_and_a_missed_one_does_not():
    streak = after_failures(4)
    assert verdict.streak_after(replace(WELL, health=Health(streak=streak)), NOW, outage=False) is None
    assert verdict.streak_after(Outcome(source=SOURCE, health=Health(streak=streak)), NOW, outage=False) == streak


def test_a_pass_in_which_nearly_all_fail_counts_against_none():
    assert verdict.is_outage([FAILED] * 9 + [WELL])
    assert not verdict.is_outage([FAILED] * 6 + [WELL] * 4)
    assert not verdict.is_outage([replace(FAILED, health=Health(streak=after_failures(1)))] * 9 + [WELL])
    assert verdict.streak_after(FAILED, NOW, outage=True).passes == 0


def test_an_alert_is_due_once():
    streak = after_failures(1)
    assert [verdict.alert_is_due(streak, NOW + hours * HOUR, 72) for hours in (71, 72)] == [False, True]
    assert not verdict.alert_is_due(replace(streak, alerted=True), NOW + 99 * HOUR, 72)
    assert not verdict.alert_is_due(streak, NOW + 99 * HOUR, 0)
