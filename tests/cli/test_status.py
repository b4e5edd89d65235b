import json
from datetime import timedelta

from job.errors import Cause
from job.report.status import as_text
from job.simulated.web import reply
from job.state import Concern, History, Reading, Sign, SourceHistory
from tests.report.made_up import NOW, past


def known(*stories, **more):
    days = ((NOW - timedelta(days=ago), n) for ago, n in enumerate(reversed(stories)) if n is not None)
    readings = tuple(sorted(Reading(int(day.timestamp()), n) for day, n in days))
    return SourceHistory(**{"checked_at": NOW, "status": "ok", "since": NOW, "readings": readings} | more)


def test_it_reads_the_branch_alone_and_asks_no_site(web, new_runner, remote):
    well, gone = web.add(2), web.add()
    gone.overrides["/feed.xml"] = reply(404)
    new_runner().follow(well, gone).run(results_remote=remote.url)
    web.hits.clear()
    code, output = new_runner().command("status", "--json", results_remote=remote.url)
    shown = [(one["id"], one["status"], one["concerns"], one["stories_a_day"][-1]) for one in json.loads(output)]
    assert (code, shown, web.hits) == (0, [("b", "failed", [], None), ("a", "ok", [], 2)], [])


def test_it_follows_the_source_list(web, runner):
    kept, dropped, added = (web.add(1) for _ in range(3))
    runner.follow(kept, dropped).run()
    code, output = runner.follow(kept, {"url": added.url(), "id": "added"}).command("status")
    assert code == 0
    assert "Left out: b." in output
    assert [line.split()[1] for line in output.splitlines() if line.startswith(("a ", "added "))] == ["healthy", "not"]


def test_missing_or_damaged_results_are_named(runner):
    assert runner.command("status")[1].startswith("Error: There are no results")
    (runner.data / "state").mkdir(parents=True)
    assert "They will after the next pass." in runner.command("status")[1]
    (runner.data / "state/history.json").write_text("{")
    code, output = runner.command("status")
    assert (code, output.splitlines()[0]) == (1, "Error: state/history.json is damaged.")


def test_the_worst_come_first_with_their_figures_and_one_remedy_for_each_trouble():
    short = (Concern(Sign.SHORT_TEXT, NOW - timedelta(days=4), 312.4, 3887),)
    sources = {
        "well": known(8, 0, None, 4),
        "quiet": known(1, concerns=(Concern(Sign.FEWER, NOW, 1, 20),)),
        "brief": known(1, concerns=short),
        "briefer": known(1, concerns=short),
        "gone": known(status="skipped", cause=Cause.GONE, error="HTTP 404"),
    }
    lines = list(as_text(sources, History(runs=(past(24 * 31), past(3)), archive_bytes=10**6), NOW))
    rows = [line.split() for line in lines if line.partition(" ")[0] in sources]
    assert [row[:3] for row in rows[:4]] == [
        ["gone", "resting", "10"],
        ["brief", "short_text", "6"],
        ["briefer", "short_text", "6"],
        ["quiet", "fewer", "10"],
    ]
    assert rows[4][-3:] == ["█·", "▅", "4"]
    text = " ".join(lines)
    assert (text.count("texts of 310 characters, usually 3,900"), text.count("`body` selector")) == (2, 1)
    assert "1 story a day, usually 20" in text
    assert "Last 30 days: 1 run, 600 articles, 4 minutes and $0.024. The archive holds about 1.0 MB" in text


def test_a_source_that_no_pass_reaches_is_not_healthy():
    sources = {"a": known(5), "z": known(5, None, None, status="skipped")}
    lines = list(as_text(sources, History(sources=sources), NOW))
    assert lines[2].startswith("1 source went unread for over a day")
    assert lines[3].startswith("z       not read")


def test_long_ids_and_errors_fit_100_columns():
    sources = {"x" * n: known(*[9999] * 30, status="failed", error="y" * 300) for n in (5, 36, 37, 120)}
    assert max(map(len, as_text(sources, History(), NOW))) <= 100
