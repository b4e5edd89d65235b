import re
from dataclasses import replace
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from job.config.settings import Settings
from job.errors import Cause, SourceError
from job.outcomes import Health, ListingReport, Outcome, Tally
from job.report.findings import findings
from job.report.hints import HINTS
from job.report.markdown import escape, link
from job.report.record import outputs, run_record
from job.report.summary import as_markdown, as_text
from job.state import History
from job.text import one_line
from tests.report.made_up import outcome, past, run

render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
MARKUP = [*"\\`*_[]()<>|~$!#&+-=.:\n a1", "&amp;", "www.", "://", "1. ", "<b>"]


def titles(made):
    return [finding.title for finding in findings(made)]


@given(st.lists(st.sampled_from(MARKUP), min_size=1).map("".join).filter(str.strip))
def test_any_text_stays_text(text):
    in_list = render(f"- {escape(text)}").removeprefix("<ul>\n<li>").removesuffix("</li>\n</ul>\n")
    in_cell = render(f"| {escape(text)} |\n|-|").split("<th>")[1].split("</th>")[0]
    assert "<" not in in_list + in_cell
    assert unescape(in_list) == unescape(in_cell) == one_line(text)


def test_only_web_addresses_are_linked_and_none_breaks_out():
    assert link("a", "javascript:b") == "a"
    assert render(link("a", "https://a.example/(b)|c?d&copy;")) == (
        '<p><a href="https://a.example/%28b%29%7Cc?d&amp;copy;">a</a></p>\n'
    )


def test_a_healthy_run_opens_with_the_figures_and_nothing_else():
    assert as_markdown(run(outcome("a"), wall_s=50, earlier=[past(3, 1)])).startswith(
        "## ✅ 3 new articles, all is well\n\n"
        "| New articles | Sources healthy | Run time | Billed | Cost | Next 30 days |\n"
        "| --: | --: | --: | --: | --: | --: |\n"
        "| 3 | 1 of 1 | 50 s | 1 min | $0.006 | $1.26 of the $12 allowance |\n\n"
        "### Time and cost"
    )


@pytest.mark.parametrize("earlier", [[], [past(3, 10, shard="1/2")]])
@pytest.mark.parametrize("price", [{}, {"usd_per_minute": 0.006}, {"monthly_usd": 100}])
def test_away_from_actions_money_is_named_only_with_a_price(price, earlier):
    sources, settings = [outcome(n, 20) for n in range(100)], Settings(shard="1/2", **price)
    made = run(*sources, wall_s=590, earlier=earlier, catching_up=True, on_actions=False, settings=settings)
    for said in (as_markdown(made), "\n".join(as_text(made))):
        assert bool(re.search(r"\$|[Bb]ill|Cost|allowance|30.day|month|runner", said)) == bool(price)
        assert all(words in said for words in ("Run time", "Raise `JOB_MAX_IN_FLIGHT`", "shard 1/2"))
    assert outputs(made)["cost_usd"] == run_record(made)["cost_usd"] == 0.06


def test_every_cause_has_a_hint():
    assert set(HINTS) == set(Cause)


def test_no_network_is_said_once():
    made = run(*(outcome(n, 0, cause=Cause.UNREACHABLE) for n in range(100)))
    assert titles(made) == ["No host could be reached"]
    assert "newspool demo" in findings(made)[0].hint
    assert len(as_text(made)) < 10


def test_sources_are_grouped_by_cause_and_the_worst_comes_first():
    made = run(*(outcome(n, 0, cause=cause) for n, cause in enumerate([Cause.GONE, Cause.WALL, Cause.REFUSED])))
    assert titles(made) == [
        "3 of 3 sources unhealthy, more than the 50% allowed",
        "2 sources turned the job away",
        "1 source could not be found",
    ]


def test_the_most_widespread_loss_comes_first():
    rolled = (outcome(n, listing=ListingReport(read=True, rolled_over=True)) for n in range(2))
    assert titles(run(outcome("a", tally=Tally(fetched=3, error_pages=3)), *rolled)) == [
        "2 sources rolled over, so stories were probably missed",
        "1 source gave the same text for several stories",
    ]


@pytest.mark.parametrize(
    ("facts", "title"),
    [
        ({"tally": Tally(fetched=1, given_up=2)}, "2 articles had to be given up"),
        ({"waiting": 4}, "4 articles left waiting for a later pass"),
        (
            {"listing": ListingReport(read=True, rolled_over=True)},
            "1 source rolled over, so stories were probably missed",
        ),
        (
            {"tally": Tally(fetched=3, without_text=2, last_note="HTTP 403")},
            "1 source gave articles mostly without text",
        ),
        ({"listing": ListingReport(read=True, moved_to="https://b.example/")}, "1 source moved for good"),
        ({"partial_error": SourceError(Cause.BROKEN, "a sitemap is down")}, "1 source could be read only in part"),
        (
            {"articles": 0, "waiting": 9, "partial_error": SourceError(Cause.BROKEN, "HTTP 500")},
            "1 source listed articles, but none could be fetched",
        ),
    ],
)
def test_no_loss_is_quiet(facts, title):
    assert titles(run(outcome("a", **facts))) == [title]


def test_a_long_gap_is_pointed_out():
    assert titles(run(outcome("a"), earlier=[past(9)])) == []
    assert titles(run(outcome("a"), earlier=[past(30)])) == ["The last run was 30 hours ago"]


def test_releases_are_advised_in_good_time():
    made = run(outcome("a"), history=History(archive_bytes=859 * 10**6), archive_bytes=10**6)
    assert titles(made) == ["The archive will pass GitHub's advised 1 GB in about 20 days"]
    assert "JOB_ARCHIVE=releases" in findings(made)[0].hint
    made.settings = made.settings.model_copy(update={"archive": "releases"})
    assert len(titles(made)) == 1  # Its upload failed.
    made.archive_bytes = 0
    assert titles(made) == []


def test_a_bill_past_the_allowance_is_pointed_out():
    assert titles(run(outcome("a"), wall_s=590)) == ["At this rate a month costs $12.60, more than the allowance"]


def test_sources_that_were_not_reached_do_not_make_a_run_red():
    missed = [Outcome(source=outcome(n).source) for n in range(9)]
    assert run(outcome("a"), *missed).exit_code == 0
    assert run(outcome("a"), *(replace(each, health=Health(backing_off=True)) for each in missed)).exit_code == 1


def test_any_number_of_sources_fits_githubs_limit():
    broken = [replace(outcome(n), error=SourceError(Cause.GONE, "<" * 500)) for n in range(1500)]
    markdown = as_markdown(run(*broken))
    assert len(markdown.encode()) < 2**20
    assert "are in the run's file" in markdown


def test_sources_with_the_same_fault_share_a_line():
    made = run(*(outcome(n, 0, cause=Cause.GONE) for n in range(9)))
    assert findings(made)[1].details == ("0, 1, 2, 3, 4 and 4 more: gone",)


def test_revisions_are_counted_apart_from_new_articles():
    made = run(outcome("a", tally=Tally(fetched=3, revised=2)))
    assert "3 new articles, 2 revised" in as_text(made)[0]
    for figures in (outputs(made), run_record(made), run_record(made)["sources"][0]):
        assert (figures["new_articles"], figures["revised_articles"]) == (3, 2)


@pytest.mark.parametrize(
    ("fared", "said"),
    [
        ({"tally": Tally(fetched=3, without_text=3, error_pages=3)}, "gave the same text for several stories"),
        ({"tally": Tally(unmended=2, last_note="HTTP 403")}, "2 articles could not be fetched again"),
        ({"due_again": 2}, "2 articles will be fetched again"),
    ],
)
def test_pages_that_need_another_try_are_reported_once(fared, said):
    (title,) = titles(run(outcome("a", **fared)))
    assert said in title
