from dataclasses import replace

from job.simulated.web import reply
from tests.support import texts_of, written_by


def retitle(site, title):
    site.paper.stories[0] = replace(site.paper.stories[0], title=title)


def test_a_changed_headline_is_a_revision(web, runner):
    site = web.add(2)
    runner.follow(site, track_edits=True).run()
    retitle(site, "Ferry crews did not vote on the toll after all")
    web.hits = []
    run = runner.run()
    (revision,) = runner.revisions()
    first = next(article for article in runner.articles() if article["id"] == revision["id"])
    assert (run.new_articles, run.revised_articles, len(web.hits)) == (0, 1, 2)
    assert (revision["title"], revision["reason"]) == (site.paper.stories[0].title, "edit")
    assert revision["fetched_at"] == first["fetched_at"]


def test_edits_are_not_tracked_by_default(web, runner):
    site = web.add(1)
    runner.follow(site).run()
    retitle(site, "Ferry crews did not vote on the toll after all")
    web.hits = []
    assert (runner.run().revised_articles, len(web.hits)) == (0, 1)


def test_a_change_in_the_listing_alone_writes_nothing(web, runner):
    site = web.add(1)
    story = site.paper.stories[0]
    site.overrides[story.path] = reply(200, site.paper.page(story), {"Content-Type": "text/html"})
    runner.follow(site, track_edits=True).run()
    retitle(site, f"Live: {story.title}")
    assert (runner.run().revised_articles, runner.revisions()) == (0, [])


def test_an_edit_whose_page_is_down_keeps_the_text_and_comes_later(web, runner):
    site = web.add(1)
    runner.follow(site, track_edits=True).run()
    retitle(site, "Ferry crews did not vote on the toll after all")
    site.overrides["/stories/*"] = reply(404)
    assert runner.run().revised_articles == 0
    site.overrides = {}
    assert runner.run().revised_articles == 1
    assert texts_of(runner.latest()) == written_by(site)


def test_without_full_text_the_listed_headline_is_tracked(web, runner):
    site = web.add(1)
    runner.follow(site, track_edits=True, full_text=False).run()
    retitle(site, "Ferry crews did not vote on the toll after all")
    runner.run()
    assert [record["title"] for record in runner.latest()] == [site.paper.stories[0].title]
