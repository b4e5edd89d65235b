import json
from dataclasses import replace
from datetime import timedelta
from itertools import count

import pytest

from job.report.findings import findings
from job.simulated.web import reply
from tests.support import published_by, statuses, urls_of

PER_PAGE = 3


class Pages:
    """Serves a paper's stories at /list?page=N, newest first, and notes the pages that were asked for."""

    def __init__(self, site, path="/feed.xml", link=lambda body, _: reply(200, body)):
        self.site, self.path, self.link, self.asked, self.faults = site, path, link, [], {}
        site.overrides["/list"] = self.answer

    def answer(self, request):
        self.asked.append(number := int(request.query.get("page", 1)))
        stories = self.site.paper.stories[::-1][(number - 1) * PER_PAGE : number * PER_PAGE]
        if number in self.faults or not stories:
            return reply(self.faults.get(number, 400), "<html><p>Back soon.")(request)
        body = replace(self.site.paper, stories=stories[::-1]).listing(self.path)
        more = len(self.site.paper.stories) > number * PER_PAGE
        return (self.link(body, f"/list?x=1&page={number + 1}") if more else reply(200, body))(request)

    def during(self, runner, **settings):
        self.asked = []
        self.run = runner.run(full_text=False, retries=0, **settings)
        return self.asked


def follow(runner, site, pages=9, path="/list?page={page}"):
    runner.follow({"url": site.url(path), "pages": pages})


def test_numbered_pages_are_read_to_their_end_and_later_as_far_as_a_known_story(web, runner):
    pages = Pages(site := web.add(8))
    follow(runner, site)
    assert (pages.during(runner), statuses(pages.run)) == ([1, 2, 3, 4], {"a": "ok"})
    assert pages.during(runner) == [1]
    site.paper.publish(4)
    assert pages.during(runner) == [1, 2]
    assert urls_of(runner.articles()) == published_by(site)


LINKS = {
    "header": ("/feed.xml", lambda body, to: reply(200, body, {"Link": f'</list>; rel="first", <{to}>; rel="next"'})),
    "atom": (
        "/atom.xml",
        lambda body, to: reply(
            200, body.replace("<title>", f"<link href='{to.replace('&', '&amp;')}' rel='next'/><title>", 1)
        ),
    ),
    "json": ("/feed.json", lambda body, to: reply(200, json.dumps(json.loads(body) | {"next_url": to}))),
    "html": ("/", lambda body, to: reply(200, body.replace("<body>", f'<body><a rel="next" href="{to}">Older</a>'))),
}


@pytest.mark.parametrize("kind", LINKS)
def test_a_listings_own_next_link_is_followed(web, runner, kind):
    pages = Pages(site := web.add(7), *LINKS[kind])
    follow(runner, site, path="/list")
    assert pages.during(runner) == [1, 2, 3]
    assert urls_of(runner.articles()) == published_by(site)


def test_a_roll_over_suggests_more_pages(web, runner):
    pages = Pages(site := web.add(7), *LINKS["header"])
    follow(runner, site, pages=1, path="/list")
    pages.during(runner)
    site.paper.publish(5)
    assert pages.during(runner) == [1]
    assert "Raise its `pages`" in findings(pages.run)[0].hint


def test_a_walk_that_was_interrupted_goes_on_in_the_next_pass(web, runner):
    pages = Pages(site := web.add(14))
    follow(runner, site)
    pages.faults[3] = 503
    assert (pages.during(runner), statuses(pages.run)) == ([1, 2, 3], {"a": "partial"})
    pages.faults.clear()
    site.paper.publish(4)
    assert pages.during(runner) == [1, 2, 3, 4, 5, 6, 7]
    assert urls_of(runner.articles()) == published_by(site)
    assert pages.during(runner) == [1]


def test_the_walk_ends_at_the_age_limit_and_a_longer_limit_goes_past_known_stories(web, runner):
    pages = Pages(site := web.add(12))
    site.paper.stories[:9] = [replace(s, published=s.published - timedelta(days=20)) for s in site.paper.stories[:9]]
    follow(runner, site, pages=4)
    assert (pages.during(runner), pages.during(runner, max_age_days=30)) == ([1, 2], [1, 2, 3, 4])
    assert urls_of(runner.articles()) == published_by(site)


def test_a_server_that_ignores_the_page_number_is_asked_twice(web, runner):
    site = web.add(2)
    follow(runner, site, path="/feed.xml?page={page}")
    assert runner.run(full_text=False).outcomes[0].requests == 3  # With robots.txt.


@pytest.mark.parametrize(("limit", "stored", "rolled_over"), [(9, 12, False), (2, 9, True)])
def test_a_most_read_story_on_every_page_hides_neither_stories_nor_a_gap(web, runner, limit, stored, rolled_over):
    site = web.add(3)
    old = replace(site.paper, stories=site.paper.stories[:1]).listing("/feed.xml")
    box = old[old.index("<item>") : old.index("</channel>")]
    pages = Pages(site, link=lambda body, _: reply(200, body.replace("</channel>", f"{box}</channel>")))
    follow(runner, site, pages=limit)
    pages.during(runner)
    site.paper.publish(9)
    pages.during(runner)
    assert (len(runner.articles()), pages.run.outcomes[0].listing.rolled_over) == (stored, rolled_over)


def test_a_resumed_walk_that_meets_the_page_limit_reports_its_gap(web, runner):
    pages = Pages(site := web.add(3))
    follow(runner, site, pages=3)
    pages.during(runner)
    site.paper.publish(8)
    pages.faults[3] = 503
    pages.during(runner)
    pages.faults.clear()
    site.paper.publish(3)
    pages.during(runner)
    assert pages.run.outcomes[0].listing.rolled_over


def test_robots_txt_can_be_skipped_for_the_listings_pages_and_for_nothing_else(web, runner):
    pages = Pages(site := web.add(4))
    site.overrides["/robots.txt"] = reply(200, "User-agent: *\nDisallow: /\n")
    follow(runner, site)
    assert (pages.during(runner), "skip_robots_for_listing" in str(findings(pages.run))) == ([], True)
    runner.follow({"url": site.url("/list?page={page}"), "pages": 2, "skip_robots_for_listing": True}).run()
    assert {hit.path for hit in web.hits} == {"/robots.txt", "/list"}
    assert [one["note"] for one in runner.articles()] == ["robots.txt forbids it"] * 4


def interrupt_a_walk(runner, pages, fault):
    """After a first pass, three pages of stories appear, and the second page fails for one pass."""
    follow(runner, pages.site)
    pages.during(runner)
    pages.site.paper.publish(9)
    pages.faults[2] = fault
    pages.during(runner)
    pages.faults.clear()


@pytest.mark.parametrize("fault", [503, 200])
def test_a_resumed_walk_is_not_ended_by_the_stories_that_came_since(web, runner, fault):
    pages = Pages(site := web.add(3))
    interrupt_a_walk(runner, pages, fault)
    site.paper.publish(4)
    pages.during(runner)
    assert (urls_of(runner.articles()), pages.run.outcomes[0].listing.rolled_over) == (published_by(site), False)


def test_stories_that_a_filter_rejects_are_not_new_to_the_next_walk(web, runner):
    pages = Pages(site := web.add(9))
    runner.follow({"url": site.url("/list?page={page}"), "pages": 3, "include": site.paper.stories[4].path})
    assert (pages.during(runner), pages.during(runner)) == ([1, 2, 3], [1])


@pytest.mark.parametrize("fault", [404, 200])
def test_an_end_that_a_box_makes_plausible_is_checked_in_the_next_pass(web, runner, fault):
    site = web.add(3)
    top = replace(site.paper, stories=site.paper.stories[-1:]).listing("/feed.xml")
    box = top[top.index("<item>") : top.index("</channel>")]
    pages = Pages(site, link=lambda body, _: reply(200, body.replace("</channel>", f"{box}</channel>")))
    interrupt_a_walk(runner, pages, fault)
    pages.during(runner)
    assert urls_of(runner.articles()) == published_by(site)


def test_a_true_end_is_asked_for_only_once_more_and_is_no_gap(web, runner):
    pages = Pages(site := web.add(3))
    pages.faults[2] = 404
    follow(runner, site)
    pages.during(runner)
    site.paper.publish(2)
    passes = [(pages.during(runner), pages.run.outcomes[0].listing.rolled_over) for _ in range(3)]
    assert passes == [([1, 2], False), ([1, 2], False), ([1], False)]


def test_a_walk_knows_stories_whose_links_change_at_each_fetch(web, runner):
    site, fetches = web.add(12), count()
    pages = Pages(site, link=lambda body, _: reply(200, body.replace("</link>", f"?v={next(fetches)}</link>")))
    follow(runner, site, pages=3)
    pages.during(runner)
    assert (pages.during(runner), pages.run.outcomes[0].listing.rolled_over, len(runner.articles())) == ([1], False, 9)
