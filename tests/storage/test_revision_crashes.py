"""A real pass that revises is stopped at each of its writes. Later passes must end with every revision written once."""

import shutil
from dataclasses import replace
from functools import partial
from itertools import pairwise

import pytest

from job.articles import upkeep
from job.storage.writer import Writer
from tests.storage.faults import sweep
from tests.storage.revising import WALL, is_up_to_date, refuse, retitle, show_instead, versions
from tests.storage.stock import contents


@pytest.fixture
def next_pass(runner, advance):
    def run():
        advance(minutes=1)
        run = runner.run()
        assert (run.errors, [notice for notice in run.warnings if "Damaged" in notice.title]) == ([], [])
        return versions(contents(runner.data))

    return run


@pytest.fixture
def stopping(runner, advance, tmp_path):
    """Keeps the folder as it is now, and gives a function that makes a pass from there with a fault."""

    def from_here():
        before = shutil.copytree(runner.data, tmp_path / "before")

        def stop(fault):
            shutil.rmtree(runner.data)
            shutil.copytree(before, runner.data)
            advance(minutes=1)
            with fault.armed():
                runner.run()

        return stop

    return from_here


@pytest.fixture
def fail_each_write(web, runner, advance, stopping, next_pass):
    """The pass under test retries two stories, revises an edited one, withdraws two texts, and is refused a page."""
    mended, edited, walled, refusing = sites = web.add(2), web.add(1), web.add(2), web.add(1)
    refuse(mended)
    show_instead(walled, WALL)
    runner.follow(mended, {"url": edited.url(), "track_edits": True}, walled, refusing).run()
    advance(days=1)
    mended.overrides.clear()
    retitle(edited)
    walled.paper.publish(1)
    refusing.paper.publish(1)
    stop = stopping()

    def trial(fault):
        show_instead(walled, WALL)
        refuse(refusing)
        stop(fault)
        refusing.overrides.clear()
        assert WALL not in [records[-1]["text"] for records in next_pass().values()], "not withdrawn"
        walled.overrides.clear()
        found = next_pass()
        assert is_up_to_date(found, *sites), "lost"
        for article, *revisions in found.values():
            assert ["reason" in record for record in (article, *revisions)] == [False] + [True] * len(revisions)
            assert all((one["id"], one["fetched_at"]) == (article["id"], article["fetched_at"]) for one in revisions)
            said = [(record["title"], record["text"]) for record in (article, *revisions)]
            assert all(one != other for one, other in pairwise(said)), "doubled"

    return partial(sweep, trial)


@pytest.mark.parametrize("killed", [True, False], ids=["a kill", "one failed write"])
def test_no_revision_is_lost_or_doubled_at_any_write(fail_each_write, killed):
    assert fail_each_write(killed=killed) >= 15


@pytest.mark.parametrize("torn", [0.5, 0.9999, 1], ids=["half a line", "all but the newline", "the whole line"])
def test_a_revision_is_whole_or_absent_after_a_kill_during_an_append(fail_each_write, torn):
    assert fail_each_write(torn=torn) == 7


def test_a_kill_does_not_leave_an_error_page_beyond_suspicion(web, runner, stopping, next_pass):
    site = web.add(1)
    runner.follow(site).run()
    site.paper.publish(3)
    stories, stop = site.paper.stories, stopping()
    show_instead(site, WALL)

    def trial(fault):
        site.paper.stories = stories[:2]
        stop(fault)
        site.paper.stories = stories
        assert WALL not in [records[-1]["text"] for records in next_pass().values()]

    assert sweep(trial) >= 3


def test_the_sweep_catches_a_state_that_runs_ahead_of_its_revision(fail_each_write, monkeypatch):
    def without_retries(self, source_id, state, save=Writer.save_source):
        save(self, source_id, replace(state, open=tuple(s for s in state.open if s.wording or not s.reason)))

    monkeypatch.setattr(Writer, "save_source", without_retries)
    with pytest.raises(AssertionError, match=r"^lost"):
        fail_each_write(torn=0.5)


def test_the_sweep_catches_a_pass_that_trusts_a_state_behind_its_revision(fail_each_write, monkeypatch):
    def trusting(stories, seen, reconciled=upkeep.reconciled):
        return [
            new for old in stories for new in ([old] if old.receipt and not old.pending else reconciled([old], seen))
        ]

    monkeypatch.setattr(upkeep, "reconciled", trusting)
    with pytest.raises(AssertionError, match=r"^doubled"):
        fail_each_write(torn=1)
