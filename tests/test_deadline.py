import pytest

from job.deadline import Deadline, reserve_s


@pytest.mark.parametrize(
    ("budget_s", "push_s", "kept_s"),
    [(60, None, 15), (510, None, 30), (60, 1, 5), (60, 9, 21), (60, 50, 30), (510, 40, 83)],
)
def test_the_reserve_follows_the_pushes(budget_s, push_s, kept_s):
    assert reserve_s(budget_s, push_s) == kept_s


def test_a_cap_ends_the_crawl_but_lets_the_push_finish():
    deadline = Deadline()
    deadline.set_budget(510, spent_s=55)
    deadline.cap(54)
    assert (deadline.crawl_over, deadline.saving_over) == (True, False)


def test_a_timed_checkpoint_sizes_the_next_runs_reserve(web, new_runner, remote):
    site = web.add(2)
    first = new_runner().follow(site, results_remote=remote.url).run(checkpoint_s=0.001)
    deadline = Deadline()
    new_runner().follow(site, results_remote=remote.url).run(deadline)
    assert deadline.earlier_push_s == round(first.push_s, 1)
