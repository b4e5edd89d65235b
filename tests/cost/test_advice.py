import pytest

from job.config.settings import Settings
from job.cost.advice import advise
from job.cost.floor import floor_of
from job.errors import Cause
from job.outcomes import Outcome
from tests.report.made_up import outcome, run
from tests.support import source


def many(count, articles=6):
    return [outcome(f"s{n}", articles) for n in range(count)]


def test_the_floor_is_the_tightest_bound():
    made = run(*many(100))
    assert (floor_of(made, 8, 128).seconds, floor_of(made, 8, 128).bound_by) == (175, "in flight")
    assert (floor_of(made, 99, 128).seconds, floor_of(made, 99, 128).bound_by) == (20, "host")
    assert (floor_of(made, 8, 4).seconds, floor_of(made, 8, 4).bound_by) == (500, "workers")


def test_more_in_flight_is_advised_only_as_far_as_it_saves_minutes():
    made = run(*many(100), wall_s=190)
    [advice] = advise(made)
    assert advice.change == "Raise `JOB_MAX_IN_FLIGHT` to 32."
    assert advice.saving == "That saves about 2 min 11 s and 3 billed minutes on a run like this, or $3.78 a month."


def test_a_slow_host_is_capped_and_never_hurried():
    [advice] = advise(run(*many(10), outcome("slow", 34, response_s=4), wall_s=190))
    assert advice.change == "Set `max_articles = 5` on `slow`."
    assert "2 min 24 s and 3 billed minutes" in advice.saving


def test_a_source_that_only_times_out_is_dropped():
    [advice] = advise(run(*many(10), outcome("stuck", 0, response_s=126, cause=Cause.SLOW), wall_s=140))
    assert advice.change == "Set `enabled = false` on `stuck`."
    assert "2 billed minutes" in advice.saving


def test_too_few_workers_are_noticed():
    assert advise(run(*many(100), wall_s=515, settings=Settings(workers=4)))[0].change == "Raise `JOB_WORKERS` to 100."


def test_nothing_is_said_when_no_minute_would_be_saved():
    assert advise(run(*many(20), wall_s=55)) == []
    assert advise(run(*many(20), wall_s=115)) == []


def test_a_minute_that_rounding_hides_is_still_advised():
    [advice] = advise(run(*many(50), wall_s=175, cpu_s=45))
    assert advice.change == "Raise `JOB_MAX_IN_FLIGHT` to 16."
    assert "a billed minute in about 7 runs of 10, though not in this one, or $0.89 a month" in advice.saving


def test_no_saving_is_promised_that_the_cpu_forbids():
    assert advise(run(*many(100), wall_s=190, cpu_s=170)) == []
    assert "1 min 28 s" in advise(run(*many(100), wall_s=190, cpu_s=170, cores=2))[0].saving


@pytest.mark.parametrize(
    ("cpu_s", "limit", "takes"), [(30, 64, "3 min 54 s"), (100, 48, "6 min 12 s"), (130, 32, "7 min 59 s")]
)
def test_a_stopped_pass_is_advised_from_the_work_that_was_left(cpu_s, limit, takes):
    begun = [outcome(f"b{n}", 3, waiting=3) for n in range(70)]
    missed = [Outcome(source=source(f"https://m{n}.example/feed", id=f"m{n}")) for n in range(690)]
    [advice] = advise(run(*many(240), *begun, *missed, wall_s=505, cpu_s=cpu_s, stopped_by="budget"))
    assert advice.change == f"Raise `JOB_MAX_IN_FLIGHT` to {limit}."
    assert f"would take about {takes}, not 29 min 25 s" in advice.saving


def test_a_dearer_runner_is_told_of_the_cheaper_one():
    [advice] = advise(run(*many(3), hosted=True))
    assert advice.change == "Switch to the `ubuntu-slim` runner."
    assert "$3.36 a month" in advice.saving


@pytest.mark.parametrize(
    "case",
    [
        {"hosted": False},
        {"public": True},
        {"settings": Settings(usd_per_minute=0.002)},
        {"wall_s": 1000, "settings": Settings(time_budget_s=2000)},
        {"cpu_s": 700, "cores": 4},
    ],
)
def test_the_cheaper_runner_is_advised_only_where_it_fits_and_pays(case):
    assert advise(run(*many(3), **{"hosted": True} | case)) == []


def test_one_timeout_does_not_condemn_a_source_that_has_published():
    stuck = outcome("stuck", 0, response_s=126, cause=Cause.SLOW, has_given_stories=True)
    assert advise(run(*many(10), stuck, wall_s=140)) == []


def test_a_pass_that_the_cap_ended_is_told_of_the_cheaper_runner():
    def advice(**settings):
        cut = outcome("a", 9, waiting=30)
        return advise(run(cut, wall_s=45, hosted=True, stopped_by="budget", settings=Settings(**settings)))

    assert "The cap then buys 3 times as many minutes." in advice(monthly_usd=1.5)[0].saving
    assert advice(monthly_usd=0.5, usd_per_minute=0.002) == advice(time_budget_s=45) == []
