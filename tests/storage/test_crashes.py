"""A real pass is stopped at each of its writes in turn. The next pass must end with every story stored once."""

import shutil
from collections import Counter
from functools import partial

import pytest

from job.simulated.web import reply
from job.state import LONGEST_WAIT, Index
from job.storage import load, writer
from tests.storage.faults import Fault, sweep
from tests.support import published_by, urls_of


@pytest.fixture
def fail_each_write(web, runner, advance, monkeypatch, tmp_path):
    """The pass under test mends an earlier kill, stores stories, gives one up, starts a file and drops an old index."""
    monkeypatch.setattr(writer, "MOST_FILE_BYTES", 10_000)  # About two articles.
    shared, stuck, hasty = web.add(1), web.add(1), web.add(1)
    stuck.overrides["/stories/*"] = reply(500)
    runner.follow(shared, shared.url("/atom.xml"), hasty, stuck, retries=0).run()
    advance(days=LONGEST_WAIT.days - 1)
    shared.paper.publish(2)
    with Fault(2, torn=0.5).armed():
        assert runner.run().errors
    advance(days=9)
    shared.paper.publish(1)
    fleeting, _ = hasty.paper.publish(2)
    before = shutil.copytree(runner.data, tmp_path / "before")

    def trial(fault):
        shutil.rmtree(runner.data)
        shutil.copytree(before, runner.data)
        web.hits.clear()
        hasty.paper.window = 2
        with fault.armed():
            runner.run()
        # One story now leaves its listing. It is owed if the pass had begun on that listing's pages.
        begun = any(hit.origin == hasty.url("") and hit.path.startswith("/stories/") for hit in web.hits)
        excused = set() if begun else {hasty.url(fleeting.path)}
        hasty.paper.window = 1
        run = runner.run()
        stored = Counter(urls_of(runner.articles()))
        assert set(published_by(shared, stuck, hasty)) - excused <= stored.keys(), "lost"
        assert set(stored.values()) == {1}, "doubled"
        assert (run.errors, [notice for notice in run.warnings if "Damaged" in notice.title]) == ([], [])

    return partial(sweep, trial)


@pytest.mark.parametrize("killed", [True, False], ids=["a kill", "one failed write"])
def test_no_story_is_lost_or_doubled_at_any_write(fail_each_write, killed):
    assert fail_each_write(killed=killed) >= 15


@pytest.mark.parametrize("torn", [0.5, 0.9999, 1], ids=["half a line", "all but the newline", "the whole line"])
def test_no_story_is_lost_or_doubled_by_a_kill_during_an_append(fail_each_write, torn):
    assert fail_each_write(torn=torn) == 5


def test_the_sweep_catches_an_index_that_runs_ahead_of_its_article(fail_each_write, monkeypatch):
    add = writer.Writer.add

    def index_first(self, article, *rest):
        self.add_alias(article.id)
        self.write_index()
        add(self, article, *rest)

    monkeypatch.setattr(writer.Writer, "add", index_first)
    with pytest.raises(AssertionError, match=r"^lost"):
        fail_each_write(torn=0.5)


def test_the_sweep_catches_a_load_that_does_not_mend_its_indexes(fail_each_write, monkeypatch):
    monkeypatch.setattr(load, "build_index", lambda *_: Index(0, {}))
    with pytest.raises(AssertionError, match=r"^doubled"):
        fail_each_write(torn=1)
