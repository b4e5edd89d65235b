import pytest

from job.report.findings import findings
from job.simulated.web import reply
from tests.support import texts_of, written_by

HTML = {"Content-Type": "text/html"}
NOTICE = "<h1>Huoltokatko</h1><p>Palvelussamme on tilapäinen häiriö, ja korjaamme sitä parhaillaan.</p>"
BAD_DAYS = {
    "refused": reply(403),
    "missing": reply(404),
    "bot check": reply(503, headers={"cf-mitigated": "challenge"}),
    "error page": reply(200, f"<html><body>{NOTICE}", HTML),
    "error page with a canonical": reply(200, f'<html><link rel="canonical" href="/404"><body>{NOTICE}', HTML),
    "long error page": reply(
        200, "<html><body>" + "".join(f"{NOTICE}<p>Ohje {n}: odota.</p>" * 2 for n in range(20)), HTML
    ),
}


def page_hits(web):
    hits, web.hits = web.hits, []
    return [hit.path for hit in hits if hit.path.startswith("/stories/")]


def in_disguise(site, text):
    """Each story's own headline and metadata, over a text that is not the story."""
    for story in site.paper.stories:
        top = site.paper.page(story).partition("<p>")[0]
        site.overrides[story.path] = reply(200, f"{top}<p>{text}</p></article></body></html>", HTML)


@pytest.mark.parametrize("fault", BAD_DAYS)
def test_a_bad_day_costs_five_requests_and_is_made_good(web, runner, advance, fault):
    site = web.add(9)
    site.overrides["/stories/*"] = BAD_DAYS[fault]
    bad = runner.follow(site).run(retries=0)
    assert len(page_hits(web)) == 5
    assert sorted((a["title"], a["text"]) for a in runner.latest()) == sorted(
        (s.title, None) for s in site.paper.stories
    )
    assert "warning" in [finding.level for finding in findings(bad)]
    site.overrides = {}
    advance(hours=3)
    good = runner.run()
    assert (good.new_articles, good.revised_articles) == (0, 9)
    assert texts_of(runner.latest()) == written_by(site)
    assert sum(len(event.headlines) for event in runner.headlines.news().events) == 9
    assert runner.headlines.new_articles == 0
    assert {(record["reason"], record["note"]) for record in runner.revisions()} == {("retry", None)}


def test_a_page_that_stays_refused_gets_four_tries_in_three_days(web, runner, advance):
    site = web.add(2)
    site.overrides[site.paper.stories[0].path] = reply(403)
    runner.follow(site)
    tried_at = []
    for hour in range(0, 120, 6):
        runner.run()
        tried_at += [hour] * page_hits(web).count(site.paper.stories[0].path)
        advance(hours=6)
    assert (tried_at, runner.revisions()) == ([0, 6, 12, 60], [])


@pytest.mark.parametrize(
    "answer", [reply(410), reply(402), reply(200, "%PDF-1.7", {"Content-Type": "application/pdf"})]
)
def test_a_final_answer_is_asked_for_once(web, runner, answer):
    site = web.add(1)
    site.overrides["/stories/*"] = answer
    runner.follow(site).run()
    runner.run()
    assert len(page_hits(web)) == len(runner.articles()) == 1


def test_a_source_behind_a_paywall_is_stored_whole_for_five_requests(web, runner):
    site = web.add(9)
    site.overrides["/stories/*"] = reply(402)
    runner.follow(site).run()
    assert (len(page_hits(web)), len(runner.articles())) == (5, 9)


def test_a_story_that_was_never_requested_has_not_been_tried(web, runner):
    site = web.add(4)
    site.overrides["/stories/*"] = reply(429, headers={"Retry-After": "3600"})
    runner.follow(site).run()
    assert (runner.data / "state/sources/a.json").read_text().count('"tries"') == len(page_hits(web)) == 1


def test_new_stories_go_before_retries(web, runner):
    site = web.add(1)
    site.overrides["/stories/*"] = reply(403)
    runner.follow(site).run()
    site.overrides, web.hits = {}, []
    site.paper.publish(1)
    runner.run()
    assert page_hits(web) == [story.path for story in reversed(site.paper.stories)]


def test_one_text_under_three_right_headlines_is_no_story(web, runner, advance):
    site = web.add(4)
    in_disguise(site, "Maudhui haya hayapatikani katika eneo lako kwa sasa. " * 30)
    run = runner.follow(site).run()
    assert (texts_of(runner.articles()), runner.revisions()) == ([""] * 4, [])
    assert "1 source gave the same text for several stories" in [finding.title for finding in findings(run)]
    site.overrides = {}
    advance(hours=3)
    runner.run()
    assert texts_of(runner.latest()) == written_by(site)


def test_a_text_is_withdrawn_when_later_passes_expose_it(web, runner, advance):
    site = web.add()
    runner.follow(site)
    for _ in range(3):
        site.paper.publish(1)
        in_disguise(site, "Maudhui haya hayapatikani katika eneo lako kwa sasa. " * 3)
        runner.run()
        advance(hours=3)
    assert texts_of(runner.latest()) == [""] * 3
    site.overrides = {}
    runner.run()
    assert texts_of(runner.latest()) == written_by(site)


def test_two_untitled_stories_with_one_notice_are_tried_again(web, runner, advance):
    site = web.add(2)
    listed = "".join(f"<url><loc>{site.url(story.path)}</loc></url>" for story in site.paper.stories)
    site.overrides = {"/map": reply(200, f"<urlset>{listed}</urlset>"), "/stories/*": BAD_DAYS["error page"]}
    assert runner.follow(site.url("/map")).run().outcomes[0].due_again == 2
    del site.overrides["/stories/*"]
    advance(hours=3)
    runner.run()
    assert texts_of(runner.latest()) == written_by(site)


def test_the_cap_on_new_stories_does_not_hold_back_retries(web, runner):
    site = web.add(4)
    site.overrides["/stories/*"] = reply(403)
    runner.follow(site).run()
    site.overrides = {}
    assert runner.run(max_articles=1).revised_articles == 4
