"""A key that is typed into an address, followed through whole passes."""

from job.config.addresses import default_id, former_id
from job.simulated.web import reply
from tests.support import published_by, urls_of

KEY = "Zq81xT0pLmWv77c0"


def announcing(path):
    return reply(200, f'<html><head><link rel="alternate" type="application/rss+xml" href="{path}"></head></html>')


def test_it_is_in_nothing_that_a_pass_writes_and_is_still_sent(web, runner):
    moved, announced, broken = web.add(1), web.add(1), web.add(1)
    moved.overrides[f"/{KEY}"] = reply(301, headers={"Location": f"/feed.xml?u={KEY}"})
    announced.overrides["/"] = announcing(f"/{KEY}.xml")
    announced.overrides[f"/{KEY}.xml"] = reply(302, headers={"Location": "/feed.xml"})
    broken.overrides["/"], broken.overrides[f"/{KEY}.xml"] = announcing(f"/{KEY}.xml"), reply(500)
    runner.settings["sources"] = listed = runner.folder / "list.txt"
    listed.write_text("\n".join((moved.url(f"/{KEY}"), announced.url(f"/?u={KEY}"), broken.url(f"/?u={KEY}"))))

    _, log = runner.command(retries=0)

    assert urls_of(runner.articles()) == published_by(moved, announced)
    assert "u=…" in runner.summary()
    assert "….xml" in runner.summary()
    written = (path for path in runner.folder.rglob("*") if path.is_file() and path != listed)
    assert [path for path in written if KEY.lower().encode() in (bytes(path) + path.read_bytes()).lower()] == []
    assert KEY not in log
    web.hits.clear()
    runner.run(retries=0)
    assert [hit.path for hit in web.hits if hit.origin == announced.paper.origin] == [f"/{KEY}.xml", "/feed.xml"]


def test_the_state_under_an_id_that_held_it_carries_over_even_if_a_setting_changes(web, runner, advance):
    site = web.add(3)
    url = site.url(f"/feed.xml?u={KEY}")
    runner.follow({"url": url, "id": former_id(url)}).run(max_articles=2, max_age_days=0)
    advance(days=20)
    runner.follow({"url": url, "id": default_id(url)}).run(max_age_days=90)
    assert urls_of(runner.articles()) == published_by(site)
    assert [path.stem for path in runner.data.glob("state/sources/*")] == [default_id(url)]


def test_it_is_not_stored_when_a_redirect_quotes_it_or_a_link_inherits_it(web, runner):
    site = web.add(0)
    site.overrides["/old"] = reply(301, headers={"Location": f"/feed.xml?api_key={KEY}%2B%2F"})
    site.overrides["/feed.xml"] = reply(200, "<rss><channel><item><link>#post-1</link></item></channel></rss>")
    runner.follow(site.url(f"/old?api_key={KEY}+/")).run(full_text=False)
    assert urls_of(runner.articles()) == [site.url("/feed.xml")]
    assert [path for path in runner.data.rglob("*.json*") if KEY in path.read_text()] == []
