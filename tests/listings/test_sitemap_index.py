from datetime import timedelta

import pytest

from job import clock
from job.simulated.web import reply
from tests.support import published_by, statuses, urls_of

NOW = clock.now().replace(microsecond=0, second=1)
LONG_AGO = NOW - timedelta(days=90)
FRESH = "/news-sitemap.xml"


@pytest.fixture
def site(web, runner):
    site = web.add(2)
    runner.follow(site.url("/index.xml"), full_text=False, retries=0)
    return site


def serve(site, path, tag, dates):
    rows = (
        f"<{tag}><loc>{site.url(loc)}</loc>{f'<lastmod>{at.isoformat()}</lastmod>' if at else ''}</{tag}>"
        for loc, at in dates.items()
    )
    root = "urlset" if tag == "url" else "sitemapindex"
    site.overrides[path] = reply(200, f"<{root}>{''.join(rows)}</{root}>")


def index(site, children, path="/index.xml", fresh=FRESH):
    """Each child lists one old story, but for `fresh`, which lists the paper's."""
    serve(site, path, "sitemap", children)
    for child in children:
        serve(site, child, "url", {"/2019/05/01/an-old-story-of-no-interest": LONG_AGO})
    site.overrides[fresh] = reply(200, site.paper.listing(FRESH))


def asked(web, runner):
    web.hits = []
    runner.run()
    return [hit.path for hit in web.hits if hit.path not in ("/robots.txt", "/index.xml")]


def test_only_sitemaps_that_are_recent_and_changed_are_read(web, runner, site):
    index(site, {"/2019.xml": LONG_AGO, FRESH: NOW})
    assert (asked(web, runner), asked(web, runner)) == ([FRESH], [])
    assert urls_of(runner.articles()) == published_by(site)


def test_todays_bare_date_does_not_vouch_for_a_sitemap(web, runner, site):
    index(site, {FRESH: NOW.date()})
    assert (asked(web, runner), asked(web, runner)) == ([FRESH], [FRESH])


@pytest.mark.parametrize("date", [None, NOW], ids=["undated", "all dated alike"])
@pytest.mark.parametrize("newest", [1, 40])
def test_a_numbered_series_may_grow_at_either_end(web, runner, site, newest, date):
    index(site, {f"/posts-{n}.xml": date for n in range(1, 41)}, fresh=f"/posts-{newest}.xml")
    assert len(asked(web, runner)) == 3
    assert urls_of(runner.articles()) == published_by(site)


def test_a_quiet_section_does_not_end_the_search(runner, site):
    index(site, dict.fromkeys(["/arts.xml", "/sport.xml", "/travel.xml"]), fresh="/sport.xml")
    runner.run()
    assert urls_of(runner.articles()) == published_by(site)


def test_an_index_too_large_for_one_pass_says_so(runner, site):
    index(site, dict.fromkeys(f"/{letter}.xml" for letter in "abcdefghijklmnopqrstu"))
    assert runner.run().outcomes[0].message == "a pass reads 20 sitemaps at most"


@pytest.mark.parametrize("down", [reply(500), reply(200, "<html><body>Oops</body></html>")])
def test_a_sitemap_that_was_down_is_read_later_even_in_a_nested_index(runner, site, down):
    index(site, {"/inner.xml": NOW, "/other.xml": NOW})
    index(site, {FRESH: NOW}, path="/inner.xml")
    site.overrides[FRESH] = down
    assert [statuses(runner.run()) for _ in range(2)] == [{"a": "partial"}] * 2
    del site.overrides[FRESH]
    runner.run()
    assert urls_of(runner.articles()) == published_by(site)


def test_the_newest_sitemap_is_read_daily_whatever_its_date_says(runner, site, advance):
    for _ in range(2):
        site.paper.publish(1)
        index(site, {FRESH: LONG_AGO})
        runner.run()
        advance(days=1)
    assert urls_of(runner.articles()) == published_by(site)


def test_an_index_of_nothing_is_empty(runner, site):
    serve(site, "/index.xml", "sitemap", {"/index.xml": NOW, "/none.xml": NOW})
    serve(site, "/none.xml", "url", {})
    assert statuses(runner.run()) == {"a": "empty"}


def test_an_abandoned_index_yields_to_the_home_pages_own_links(runner, site):
    index(site, {"/old.xml": LONG_AGO}, path="/news-index.xml")
    site.overrides["/robots.txt"] = reply(200, "Sitemap: /news-index.xml")
    runner.follow(site.url("/")).run()
    assert urls_of(runner.articles()) == published_by(site)


def test_a_month_of_undated_daily_sitemaps_is_worked_off_over_several_passes(web, runner, site):
    days = [NOW - timedelta(days=n) for n in range(40)]
    serve(site, "/index.xml", "sitemap", {f"/map-{day:%Y-%m-%d}.xml": None for day in days})
    for day in days:
        serve(site, f"/map-{day:%Y-%m-%d}.xml", "url", {f"/{day:%Y/%m/%d}/the-story-of-the-day": day})
    runner.settings["max_age_days"] = 29.5
    assert [len(asked(web, runner)) for _ in range(3)] == [20, 13, 3]
    assert len(runner.articles()) == 30
