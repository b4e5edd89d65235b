import json
import signal

import pytest

from job import clock
from job.archive.filter import Filter
from job.cli.refetch import choose
from job.config.settings import Settings
from job.deadline import Deadline
from job.errors import FatalError
from job.outcomes import Run
from job.simulated.web import reply
from tests.storage.stock import keep, pushing


def exported(runner):
    _, output = runner.command("export", "--format", "jsonl")
    return [json.loads(line) for line in output.splitlines() if line.startswith("{")]


def test_it_mends_records_as_a_pass_and_reads_no_listing(web, new_runner, remote):
    site, healthy = web.add(2), web.add(1)
    site.overrides["/stories/*"] = reply(410)
    new_runner().follow(site, healthy, results_remote=remote.url).run()
    site.overrides.clear()
    web.hits.clear()
    runner = new_runner().follow(site, healthy, results_remote=remote.url)
    code, output = runner.command("refetch", "--without-text")
    assert code == 0, output
    assert sorted(hit.path for hit in web.hits) == sorted(story.path for story in site.paper.stories)
    assert "new_articles=0\nrevised_articles=2\n" in (runner.folder / "outputs.txt").read_text()
    assert [(r["reason"], bool(r["text"])) for r in exported(runner) if r["source"] == "a"] == [("refetch", True)] * 2


def test_an_unchanged_page_is_no_revision(web, runner):
    runner.follow(web.add(2)).run()
    web.hits.clear()
    assert runner.command("refetch", "--source", "a")[0] == 0
    assert (len(web.hits), (runner.data / "revisions").exists()) == (2, False)


def test_without_a_match_nothing_is_fetched_and_the_summary_says_so(web, runner):
    runner.follow(web.add(1)).run()
    web.hits.clear()
    assert (runner.command("refetch", "--without-text")[0], web.hits) == (0, [])
    assert "No stored article matches" in runner.summary()


@pytest.mark.parametrize("on_branch", [False, True])
@pytest.mark.parametrize("stopped_by", ["budget", "signal"])
def test_reading_the_archive_ends_with_the_run(tmp_path, remote, on_branch, stopped_by):
    with pushing(tmp_path / "data", remote) as results:
        keep(results, "a")
    settings = Settings(data_dir=tmp_path / "data", results_remote=remote.url if on_branch else None)
    run, deadline = Run(id="run", started_at=clock.now(), settings=settings), Deadline()
    if stopped_by == "signal":
        deadline.signal = signal.SIGTERM
    else:
        deadline.set_budget(10, spent_s=10)
    with pytest.raises(FatalError, match="ended before the archive was read"):
        choose(run, Filter(without_text=True), [], deadline)
    assert run.stopped_by == stopped_by
