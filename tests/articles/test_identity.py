from html import escape

from job.simulated.web import reply
from tests.support import published_by, texts_of, urls_of, written_by

HTML = {"Content-Type": "text/html"}


def feed(*items):
    rows = (f"<item><title>{escape(title)}</title><link>{escape(url)}</link></item>" for title, url in items)
    return reply(200, f"<rss><channel>{''.join(rows)}</channel></rss>")


def with_canonical(site, story, other):
    link = f'<head><link rel="canonical" href="{site.url(other.path)}">'
    return reply(200, site.paper.page(story).replace("<head>", link), HTML)


def test_a_canonical_link_cannot_claim_another_story(web, runner):
    site = web.add(3)
    old, _, new = site.paper.stories
    site.overrides[new.path] = with_canonical(site, new, old)
    runner.follow(site).run()
    assert (urls_of(runner.articles()), texts_of(runner.articles())) == (published_by(site), written_by(site))


def test_a_second_address_with_the_same_text_is_merged(web, runner):
    site = web.add(1)
    (story,) = site.paper.stories
    runner.follow(site).run()
    site.overrides["/amp/1"] = with_canonical(site, story, story)
    site.overrides["/feed.xml"] = feed((story.title, site.url("/amp/1")))
    assert [runner.run().new_articles for _ in range(2)] == [0, 0]
    assert [hit.path for hit in web.hits].count("/amp/1") == 1


def test_two_headlines_in_one_listing_each_keep_a_record(web, runner):
    site = web.add(1)
    (story,) = site.paper.stories
    url = site.url(story.path)
    site.overrides["/feed.xml"] = feed((story.title, url), (f"Update: {story.title}", f"{url}?part=2"))
    assert runner.follow(site).run().new_articles == 2


def test_the_same_text_on_two_sites_keeps_both_records(web, runner):
    agency, paper = web.add(1), web.add()
    (story,) = paper.paper.stories = agency.paper.stories
    paper.overrides[story.path] = with_canonical(agency, story, story)
    runner.follow(agency, paper).run()
    assert urls_of(runner.articles()) == published_by(agency, paper)


def test_a_story_belongs_to_the_source_on_its_own_site(web, runner):
    paper, aggregator = web.add(2), web.add()
    aggregator.overrides["/feed.xml"] = feed(*((story.title, paper.url(story.path)) for story in paper.paper.stories))
    runner.follow(aggregator, {"url": paper.url(), "full_text": False}, workers=1).run()
    assert [article["source"] for article in runner.articles()] == ["b", "b"]
    assert texts_of(runner.articles()) == written_by(paper)


def test_a_renamed_source_repeats_nothing_and_keeps_its_backlog(web, runner, advance):
    site = web.add(3)
    runner.follow(site, max_age_days=0).run(max_articles=2)
    advance(days=20)
    runner.follow({"url": site.url(), "id": "renamed"}).run()
    assert urls_of(runner.articles()) == published_by(site)
    assert [path.name for path in runner.data.glob("state/sources/*")] == ["renamed.json"]


def test_a_story_that_returns_to_a_front_page_is_not_repeated(web, runner, advance):
    site = web.add(1, window=250)
    evergreen = site.paper.stories[0]
    runner.follow(site.url("/"), full_text=False, max_articles=1000).run()
    for _ in range(3):
        advance(days=8)
        site.paper.publish(250)
        runner.run()
    site.paper.stories.append(evergreen)
    assert runner.run().new_articles == 0
