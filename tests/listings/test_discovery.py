import pytest

from job.simulated.web import reply
from tests.support import published_by, statuses, urls_of


def announce(site, *, with_links=False):
    """Make the home page announce the feed."""
    page = site.paper.listing("/") if with_links else "<html><head></head><body></body></html>"
    link = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'
    site.overrides["/"] = reply(200, page.replace("<head>", f"<head>{link}"))


def asked(web, runner):
    web.hits = []
    runner.run(full_text=False)
    return [hit.path for hit in web.hits if hit.path != "/robots.txt"]


def test_an_announced_feed_is_remembered_and_looked_for_again_daily(web, runner, advance):
    site = web.add(2)
    announce(site)
    runner.follow(site.url("/"))
    assert (asked(web, runner), asked(web, runner)) == (["/", "/feed.xml"], ["/feed.xml"])
    advance(days=1)
    assert asked(web, runner) == ["/", "/feed.xml"]
    assert [hit.status for hit in web.hits if hit.path != "/robots.txt"] == [200, 200]


def test_a_discovered_feed_serves_while_the_home_page_is_down(web, runner, advance):
    site = web.add(1)
    announce(site)
    runner.follow(site.url("/")).run()
    advance(days=1)
    site.overrides["/"] = reply(403)
    site.paper.publish(1)
    assert statuses(runner.run()) == {"a": "ok"}


def test_a_discovered_feed_that_goes_away_yields_to_the_pages_own_links(web, runner):
    site = web.add(1)
    announce(site)
    runner.follow(site.url("/")).run()
    site.paper.publish(1)
    announce(site, with_links=True)
    site.overrides["/feed.xml"] = reply(404)
    runner.run()
    assert urls_of(runner.articles()) == published_by(site)


def test_an_abandoned_feed_yields_to_the_pages_own_links(web, runner):
    site = web.add(2)
    announce(site, with_links=True)
    item = "<item><link>/long-ago</link><pubDate>Mon, 01 Jan 2018 10:00:00 GMT</pubDate></item>"
    site.overrides["/feed.xml"] = reply(200, f'<rss version="2.0"><channel>{item}</channel></rss>')
    runner.follow(site.url("/")).run()
    assert urls_of(runner.articles()) == published_by(site)


def test_robots_txt_leads_to_the_news_sitemap(web, runner):
    site = web.add(2)
    site.overrides["/robots.txt"] = reply(200, "Sitemap: /all.xml\nSitemap: /news-sitemap.xml\n")
    assert asked(web, runner.follow(site.url("/"))) == ["/", "/news-sitemap.xml"]
    assert urls_of(runner.articles()) == published_by(site)


@pytest.mark.parametrize(("status", "moved"), [(301, True), (302, False)])
def test_only_a_permanent_redirect_is_a_move(web, runner, status, moved):
    site = web.add(1)
    site.overrides["/old"] = reply(status, headers={"Location": "/feed.xml"})
    runner.follow(site.url("/old"))
    assert [runner.run().outcomes[0].listing.moved_to for _ in range(2)] == [site.url() if moved else None] * 2


def test_an_edited_filter_applies_though_the_feed_is_unchanged(web, runner):
    site = web.add(2)
    runner.follow({"url": site.url(), "exclude": ["1001$"]}).run()
    assert urls_of(runner.articles()) == [site.url(site.paper.stories[0].path)]
    runner.follow(site).run()
    assert urls_of(runner.articles()) == published_by(site)


def test_a_filter_that_has_never_matched_is_reported(web, runner):
    (outcome,) = runner.follow({"url": web.add(2).url(), "include": ["/typo/"]}).run().outcomes
    assert outcome.status == "empty"
    assert outcome.message.startswith("the filters leave none of its 2 links, such as http")


def test_a_filter_that_is_edited_into_a_typo_is_reported(web, runner):
    site = web.add(2)
    runner.follow({"url": site.url(), "include": ["/stories/"]}).run()
    assert statuses(runner.follow({"url": site.url(), "include": ["/storys/"]}).run()) == {"a": "empty"}


def test_a_filtered_feed_rolls_over_only_when_all_of_it_is_new(web, runner):
    site, rolled = web.add(3, window=3), []
    runner.follow({"url": site.url(), "include": ["1000$"]})
    for stories in (0, 1, 3):
        site.paper.publish(stories)
        rolled.append(runner.run().outcomes[0].listing.rolled_over)
    assert rolled == [False, False, True]


def test_an_announced_feed_that_is_down_is_reported(web, runner):
    site = web.add(1)
    announce(site, with_links=True)
    site.overrides["/feed.xml"] = reply(500)
    (outcome,) = runner.follow(site.url("/")).run().outcomes
    assert (outcome.status, outcome.message) == ("partial", f"{site.url()}: HTTP 500 Internal Server Error")


def test_a_listing_behind_a_refresh_page_is_read_in_every_pass(web, runner):
    site = web.add(1)
    site.overrides["/old"] = reply(200, """<meta http-equiv="refresh" content="0; URL='/feed.xml'">""")
    runner.follow(site.url("/old")).run()
    site.paper.publish(1)
    runner.run()
    assert urls_of(runner.articles()) == published_by(site)


def test_a_filter_that_never_ends_costs_only_its_source(web, runner, monkeypatch):
    monkeypatch.setattr("job.processes.pool.FILTER_LIMIT_S", 1)
    slow, good = web.add(1), web.add(1)
    run = runner.follow({"url": slow.url(), "include": ["(.+)+!"]}, good).run()
    assert statuses(run) == {"a": "failed", "b": "ok"}
    assert run.outcomes[0].message.startswith("`include` or `exclude` takes more than 1 s")


def test_listings_enter_memory_only_as_the_parsers_have_room(web, runner, parsers, monkeypatch):
    monkeypatch.setattr("job.processes.pool.MOST_BACKLOG_BYTES", 0)
    at_once, most, parse = set(), [], parsers.listing

    async def counted(document, **how):
        at_once.add(document.url)
        most.append(len(at_once))
        listing = await parse(document, **how)
        at_once.remove(document.url)
        return listing

    monkeypatch.setattr(parsers, "listing", counted)
    runner.follow(*(web.add(1) for _ in range(6))).run(full_text=False)
    assert most == [1] * 6
