from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from job.config.settings import Settings
from job.cost import cap
from job.report.findings import findings
from tests.report.made_up import NOW, outcome, past, run

PRICE = 0.006


def capped(usd, *earlier, **more):
    return run(earlier=earlier, settings=Settings(monthly_usd=usd, **more))


def minutes(made):
    return ((cap.budget_s(made) or 0) + cap.UNSEEN_S) // 60


def dearest_30_days(hours, wanted, usd, **more):
    """Make a run at each hour, which takes what it wants if it may, and return the most minutes in any 30 days."""
    made, runs = capped(usd, time_budget_s=10**6, **more), []
    for number, hour in enumerate(hours):
        now = replace(made, started_at=NOW + timedelta(hours=hour), history=replace(made.history, runs=tuple(runs)))
        runs.append(
            past(-hour, min(wanted[number * len(wanted) // len(hours)], minutes(now)), shard=made.settings.shard)
        )
    month = timedelta(days=30)
    return max(
        sum(r.billed_minutes for r in runs[n:] if r.started_at - first.started_at < month)
        for n, first in enumerate(runs)
    )


wants = st.lists(st.sampled_from([1, 2, 5, 1000]), min_size=1, max_size=12)


@settings(max_examples=60, deadline=None)
@given(
    times=st.sets(st.integers(0, 23), min_size=1, max_size=2),
    dropped=st.sets(st.integers(1, 79)),
    manual=st.lists(st.integers(0, 80 * 24), max_size=4),
    share=st.floats(1, 9),
    shards=st.integers(1, 3),
    wanted=wants,
)
def test_no_30_days_pass_the_cap_but_for_the_one_minute_of_a_manual_run(times, dropped, manual, share, shards, wanted):
    hours = sorted([24 * day + hour for day in range(80) if day not in dropped for hour in times] + manual)
    allowed = share * 30 * len(times)
    spent = dearest_30_days(hours, wanted, allowed * PRICE * shards, runs_per_day=len(times), shard=f"1/{shards}")
    assert spent <= allowed + len(manual) + 1e-3


def test_a_schedule_that_is_busier_than_its_setting_keeps_to_the_cap():
    assert 170 <= dearest_30_days(range(0, 70 * 24, 6), [1000], 180 * PRICE, runs_per_day=1) <= 180


def test_a_run_gets_its_share_and_what_was_left_unused():
    usd = 2.5 * 210 * PRICE
    assert minutes(capped(usd)) == 2
    assert minutes(capped(usd, past(6, 1), past(3, 1))) == 5
    assert minutes(capped(usd, past(31 * 24, 1))) == 2
    assert minutes(capped(2 * usd, past(3, 1, shard="2/2"), shard="1/2")) == 2


def test_a_push_that_began_another_minute_is_charged():
    assert minutes(capped(2 * 210 * PRICE, past(3, 1))) == 3
    assert minutes(capped(2 * 210 * PRICE, replace(past(3, 1), push_s=18))) == 2


def test_the_cap_never_raises_the_budget_and_ignores_free_minutes():
    assert cap.budget_s(capped(1000)) is None
    assert cap.budget_s(capped(1, usd_per_minute=0)) is None
    assert cap.budget_s(replace(capped(1), public=True)) is None


@pytest.mark.parametrize("made", [capped(1), capped(3, past(3, 600))])
def test_a_cap_that_cannot_hold_gives_one_minute_and_a_warning(made):
    assert minutes(made) == 1
    assert "does not leave a minute for each run" in findings(made)[0].title


def test_the_summary_says_what_cap_would_be_enough():
    stopped = replace(capped(1.5), outcomes=[outcome("a", 9, waiting=30)], wall_s=45, crawl_s=30, stopped_by="budget")
    found = findings(stopped)[0]
    assert found.title == "The monthly cap ended the pass at 1 minute, with 30 articles waiting"
    assert "about 3 minutes: `JOB_MONTHLY_USD` at 3.78 would be enough." in found.hint
    assert minutes(capped(3.78)) == 3


@pytest.mark.parametrize(("price", "warned"), [(0.002, True), (0.006, False)])
@pytest.mark.parametrize("usd", [0.5, None])
def test_a_budget_that_is_advised_says_if_it_does_not_fit_the_runner(usd, price, warned):
    made = capped(usd, usd_per_minute=price, time_budget_s=600)
    stopped = replace(made, outcomes=[outcome("a", 2, 20, waiting=48)], wall_s=45, crawl_s=30, stopped_by="budget")
    assert ("does not fit `ubuntu-slim`" in findings(stopped)[0].hint) == warned
