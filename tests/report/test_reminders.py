from dataclasses import replace
from datetime import timedelta

from job.errors import Cause, Notice
from job.outcomes import Health, ListingReport, Tally
from job.report import reminders
from job.report.findings import findings
from job.report.summary import as_markdown, as_text
from job.state import SourceHistory
from tests.report.made_up import outcome, past, run

WELL = [outcome(n) for n in range(4)]
GONE = outcome("gone", 0, cause=Cause.GONE)
ROLLED = outcome("rolled", listing=ListingReport(read=True, rolled_over=True))


def then(earlier, hours, *outcomes, **more):
    reported = reminders.after(earlier, (key for finding in findings(earlier) for key in finding.keys))
    later = run(*WELL, *outcomes, history=replace(earlier.history, reported=reported), **more)
    return replace(later, started_at=earlier.started_at + timedelta(hours=hours))


def lines(made):
    return [finding.reminder or finding.title for finding in findings(made)]


def test_what_is_new_comes_first_and_the_rest_takes_a_line():
    made = then(then(run(*WELL, GONE), 24, GONE), 24, GONE, outcome("lost", 0, cause=Cause.GONE), ROLLED)
    assert lines(made) == [
        "1 source could not be found",
        "1 source rolled over, so stories were probably missed",
        "1 source could not be found, first reported 2 days ago. gone: gone",
    ]
    assert "2 things need attention" in as_text(made)[0]


def test_a_known_trouble_is_not_well_and_its_remedy_is_only_folded():
    top, _, rest = as_markdown(then(run(*WELL, GONE), 3, GONE)).partition("<details")
    assert top.startswith("## 🔁 12 new articles, 1 known trouble and no new one")
    assert ("home page" in top, "home page" in rest) == (False, True)


def test_a_trouble_may_skip_a_pass_but_is_news_after_a_clear_day():
    assert "first reported 6 hours ago" in lines(then(then(run(ROLLED), 3), 3, ROLLED))[0]
    assert "first reported" not in lines(then(then(run(ROLLED), 24), 24, ROLLED))[0]


def test_a_trouble_is_not_forgotten_while_no_run_is_made():
    assert "first reported 7 days ago" in lines(then(run(*WELL, GONE, earlier=[past(0)]), 7 * 24, GONE))[-1]


def test_an_edited_source_that_still_fails_is_told_in_full():
    edited = replace(GONE, source=replace(GONE.source, fingerprint="other"))
    assert lines(then(run(*WELL, GONE), 3, edited)) == ["1 source could not be found"]


def test_another_cause_and_another_loss_are_news():
    def failing(cause):
        return outcome("a", 0, cause=cause, health=Health(history=SourceHistory(cause=cause)))

    lost = outcome("lost", tally=Tally(given_up=2))
    later = then(run(*WELL, failing(Cause.GONE), lost), 3, failing(Cause.CERTIFICATE), lost)
    assert lines(later) == ["1 source had a TLS fault", "2 articles had to be given up"]


def test_the_causes_of_a_red_run_are_never_folded():
    broken = [outcome(f"gone-{n}", 0, cause=Cause.GONE) for n in range(5)]
    assert not any(finding.reminder for finding in findings(then(run(*broken), 3, *broken)))


def test_a_trouble_of_the_run_is_known_though_its_figures_change():
    later = then(run(*WELL, wall_s=590, warnings=[Notice("One")]), 3, wall_s=650, warnings=[Notice("Another")])
    assert lines(later) == [
        "Another",
        "At this rate a month costs $13.86, more than the allowance, first reported 3 hours ago",
    ]


def test_a_new_results_branch_is_never_all_well():
    assert as_markdown(run(*WELL, started_branch=True)).startswith("## ℹ️ 12 new articles, on a new results branch")
    again = as_markdown(run(*WELL, started_branch=True, has_run_before=True))
    assert again.startswith("## ⚠️ 12 new articles, 1 thing needs attention")
