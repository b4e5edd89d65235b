import os
import re
import signal
import threading
import time
from pathlib import Path

import pytest

from job.simulated.web import hang
from tests.support import published_by, urls_of


def stall_the_older_story(site):
    """The event is set once the pass has fetched the newer story and asked for this one."""
    reached = threading.Event()

    async def stall(request):
        reached.set()
        await hang(request)

    site.overrides[site.paper.stories[0].path] = stall
    return reached


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def test_a_pass_reports_to_actions(web, runner):
    runner.follow(web.add(2), web.add().url("/gone"))
    code, output = runner.command(started_at=int(time.time()) - 130, env={"JOB_WORKER": "3"})
    outputs = dict(line.split("=", 1) for line in (runner.folder / "outputs.txt").read_text().splitlines())
    assert code == 0
    assert "| 3 min | $0.018 | $3.78 of the $12 allowance |" in runner.summary()
    assert "::warning title=1 source could not be found::b: HTTP 404 Not Found" in output
    assert "Did you mean JOB_WORKERS?" in runner.summary()
    assert (outputs["new_articles"], outputs["unhealthy_sources"], outputs["billed_minutes"]) == ("2", "1", "3")
    assert Path(outputs["articles_dir"], outputs["run_id"] + ".jsonl").is_file()


def test_a_bad_setting_ends_the_run_before_any_request(web, runner):
    code, output = runner.follow(web.add(1)).command(retries="many")
    assert (code, web.hits) == (2, [])
    assert "JOB_RETRIES must be a whole number" in output
    assert "JOB_RETRIES must be a whole number" in runner.summary()


def test_a_cancelled_run_pushes_reports_and_leaves_no_process(web, new_runner, remote):
    site = web.add(2)
    reached, runner = stall_the_older_story(site), new_runner().follow(site, results_remote=remote.url)
    process = runner.start()
    wait_until(lambda: reached.is_set() and runner.articles())
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=30)
    assert (process.returncode, len(remote.articles())) == (130, 1)
    assert "The run was cancelled" in runner.summary()
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_a_lost_runner_keeps_what_it_had_checkpointed(web, new_runner, remote):
    site = web.add(2, window=2)
    stall_the_older_story(site)
    process = new_runner().follow(site, results_remote=remote.url).start(checkpoint_s=0.05)
    wait_until(lambda: remote.git("branch") and remote.articles())
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    site.overrides.clear()
    site.paper.publish(2)
    new_runner().follow(site, results_remote=remote.url).run()
    assert urls_of(remote.articles()) == published_by(site)


def test_at_the_error_level_a_pass_speaks_only_when_it_fails(web, runner):
    site, under_cron = web.add(1), {"GITHUB_ACTIONS": ""}
    assert runner.follow(site).command(env=under_cron, log_level="error") == (0, "")
    assert len(runner.articles()) == 1
    code, said = runner.follow(site.url("/gone")).command(env=under_cron, log_level="error")
    assert (code, "HTTP 404" in said) == (1, True)


def test_the_limit_in_flight_is_for_the_hosts_of_this_pass(web, runner):
    runner.follow(*(web.add(0) for _ in range(40)))
    runner.command()
    runner.command(only="a")
    assert re.findall(r"`JOB_MAX_IN_FLIGHT` \| (\d+)", runner.summary()) == ["10", "8"]
