import pytest

from job.config.settings import Settings
from job.errors import Cause
from job.report.advice import advise, floor
from job.state import Rhythm
from tests.report.made_up import NOW, outcome, run


def many(count, articles=6):
    return [outcome(f"s{n}", articles) for n in range(count)]


def test_the_floor_is_the_tightest_bound():
    assert (floor(many(100), 8, 128).seconds, floor(many(100), 8, 128).bound_by) == (175, "in flight")
    assert (floor(many(100), 99, 128).seconds, floor(many(100), 99, 128).bound_by) == (20, "host")
    assert (floor(many(100), 8, 4).seconds, floor(many(100), 8, 4).bound_by) == (500, "workers")


def test_more_in_flight_is_advised_only_as_far_as_it_saves_minutes():
    made = run(*many(100), wall_s=190)
    advice = advise(made)
    assert (advice.change, advice.saved_minutes) == ("Raise `JOB_MAX_IN_FLIGHT` to 32.", 3)
    assert (
        advice.saving(made) == "That saves about 2 min 11 s and 3 billed minutes on a run like this, or $3.78 a month."
    )


def test_a_slow_host_is_capped_and_never_hurried():
    advice = advise(run(*many(10), outcome("slow", 34, response_s=4), wall_s=190))
    assert (advice.change, advice.saved_s) == ("Set `max_articles = 5` on `slow`.", pytest.approx(144, abs=1))


def test_a_source_that_only_times_out_is_dropped():
    advice = advise(run(*many(10), outcome("stuck", 0, response_s=126, cause=Cause.SLOW), wall_s=140))
    assert (advice.change, advice.saved_minutes) == ("Set `enabled = false` on `stuck`.", 2)


def test_too_few_workers_are_noticed():
    assert advise(run(*many(100), wall_s=515, settings=Settings(workers=4))).change == "Raise `JOB_WORKERS` to 100."


def test_nothing_is_said_when_no_minute_would_be_saved():
    assert advise(run(*many(20), wall_s=55)) is None
    assert advise(run(*many(20), wall_s=115)) is None


def test_a_stopped_pass_gets_no_promise():
    assert advise(run(*many(300), wall_s=500, stopped_by="budget")) is None


def test_one_timeout_does_not_condemn_a_source_that_has_published():
    stuck = outcome("stuck", 0, response_s=126, cause=Cause.SLOW, rhythm=Rhythm(NOW, NOW))
    assert advise(run(*many(10), stuck, wall_s=140)) is None
