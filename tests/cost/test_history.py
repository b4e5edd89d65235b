from dataclasses import replace
from datetime import UTC, datetime, timedelta

from job.cost.history import extended, slowest_push_s
from job.state import History, PastRun
from tests.report.made_up import past


def test_old_runs_leave_the_history_but_still_count_in_the_archive():
    history, first = History(), datetime(2026, 1, 1, tzinfo=UTC)
    for day in range(100):
        figures = {"wall_s": 1, "billed_minutes": 1, "cost_usd": 0, "new_articles": 1, "archive_bytes": 10}
        run = PastRun(run_id=str(day), started_at=first + timedelta(days=day), shard="1/1", typical=True, **figures)
        history = extended(history, run, [])
    assert (len(history.runs), history.archive_bytes_now) == (36, 1000)


def test_one_slow_push_is_forgotten_even_if_no_later_one_is_timed():
    runs = (replace(past(50), push_s=30), *(past(hours) for hours in range(10, 0, -1)))
    assert (slowest_push_s(History(runs=runs[:-1])), slowest_push_s(History(runs=runs))) == (30, None)
