from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from job.errors import Cause, SourceError
from job.models import Source
from job.outcomes import Outcome
from job.rules import health
from job.state import Rhythm, SourceState

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
HOUR = timedelta(hours=1)
SOURCE = Source(id="a", url="https://a.example/feed")
WELL = Outcome(source=SOURCE, read=True)
FAILED = Outcome(source=SOURCE, fault=SourceError(Cause.GONE, "HTTP 404"))


def after_failures(passes):
    trouble = None
    for _ in range(passes):
        trouble = health.trouble_after(replace(FAILED, trouble=trouble), NOW, outage=False)
    return trouble


@pytest.mark.parametrize(("passes", "hours"), [(2, 0), (3, 3), (4, 6), (5, 12), (6, 24), (40, 24)])
def test_a_failing_source_waits_longer_and_longer(passes, hours):
    state = SourceState(trouble=after_failures(passes))
    assert sum(health.is_backing_off(SOURCE, state, NOW + n * HOUR) for n in range(48)) == hours


def test_an_edit_ends_the_wait():
    assert not health.is_backing_off(replace(SOURCE, links="h2 a"), SourceState(trouble=after_failures(5)), NOW)


def test_one_good_pass_ends_the_trouble_and_a_missed_one_does_not():
    trouble = after_failures(4)
    assert health.trouble_after(replace(WELL, trouble=trouble), NOW, outage=False) is None
    assert health.trouble_after(Outcome(source=SOURCE, trouble=trouble), NOW, outage=False) == trouble


def test_a_pass_in_which_nearly_all_fail_counts_against_none():
    assert health.is_outage([FAILED] * 9 + [WELL])
    assert not health.is_outage([FAILED] * 6 + [WELL] * 4)
    assert not health.is_outage([replace(FAILED, trouble=after_failures(1))] * 9 + [WELL])
    assert health.trouble_after(FAILED, NOW, outage=True).passes == 0


def test_an_alert_is_due_once():
    trouble = after_failures(1)
    assert [health.alert_is_due(trouble, NOW + hours * HOUR, 72) for hours in (71, 72)] == [False, True]
    assert not health.alert_is_due(replace(trouble, alerted=True), NOW + 99 * HOUR, 72)
    assert not health.alert_is_due(trouble, NOW + 99 * HOUR, 0)


@pytest.mark.parametrize(("gap_days", "quiet_days", "silent"), [(0.1, 2.5, False), (0.1, 4, True), (7, 20, False)])
def test_silence_is_judged_by_the_sources_own_rhythm(gap_days, quiet_days, silent):
    rhythm = Rhythm(NOW - timedelta(days=9 * gap_days), NOW, passes=10)
    assert health.silent_since(rhythm, NOW + timedelta(days=quiet_days)) == (NOW if silent else None)
