from dataclasses import replace

import pytest

from job.simulated.web import reply
from tests.support import texts_of, written_by


def refresh(target):
    return f'<meta http-equiv="Refresh" content="0; url={target}">'


def part(story, paragraphs, next_path=None, title=None):
    link = f'<link rel="next" href="{next_path}">' if next_path else ""
    head = f'<meta property="og:title" content="{title or story.title}">{link}'
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return reply(200, f"<html><head>{head}</head><body><article><h1>{title or story.title}</h1>{body}</article>")


@pytest.fixture
def site(web):
    return web.add(1)


@pytest.fixture
def story(site):
    return site.paper.stories[0]


def test_a_refresh_page_is_followed(site, story, runner):
    site.overrides[story.path] = reply(200, f"{refresh('/moved')}<p>You are being taken to {story.title}.</p>")
    site.overrides["/moved"] = reply(200, site.paper.page(story))
    runner.follow(site).run()
    (article,) = runner.articles()
    assert (article["url"], [article["text"]]) == (site.url("/moved"), written_by(site))


def test_a_refresh_obeys_robots_txt(site, story, runner):
    site.overrides[story.path] = reply(200, refresh("/private"))
    site.overrides["/robots.txt"] = reply(200, "User-agent: *\nDisallow: /private")
    runner.follow(site).run()
    assert [article["note"] for article in runner.articles()] == ["robots.txt forbids it"]


def test_refresh_pages_in_a_circle_end(site, story, runner):
    site.overrides |= {story.path: reply(200, refresh("/back")), "/back": reply(200, refresh(story.path))}
    runner.follow(site).run()
    assert [article["note"] for article in runner.articles()] == ["more than 3 refresh pages in a row"]


def test_a_whole_article_is_not_left_for_its_refresh(site, story, runner):
    site.overrides[story.path] = reply(200, site.paper.page(story).replace("<head>", f"<head>{refresh('/')}"))
    runner.follow(site).run()
    assert texts_of(runner.articles()) == written_by(site)


@pytest.mark.parametrize("first", [0, 1])
def test_later_pages_are_joined_and_their_repeated_lead_is_kept_once(site, story, runner, first):
    lead, *rest = story.paragraphs
    pages = {
        first: part(story, [lead, *rest[:3]], f"?page={first + 1}"),
        first + 1: part(story, [lead, *rest[3:5]], f"?page={first + 2}"),
        first + 2: part(story, [lead, *rest[5:]]),
    }
    site.overrides[story.path] = lambda request: pages[int(request.query.get("page", first))](request)
    runner.follow(site).run()
    assert texts_of(runner.articles()) == written_by(site)


def test_page_numbers_that_all_give_the_first_page_cost_one_request(site, story, runner):
    numbers, asked = "".join(f'<a href="?p={number}">{number}</a>' for number in range(2, 9)), []
    page = reply(200, site.paper.page(story).replace("</body>", f"<nav>{numbers}</nav></body>"))
    site.overrides[story.path] = lambda request: asked.append(request.query.get("p")) or page(request)
    runner.follow(site).run()
    assert (asked, texts_of(runner.articles())) == ([None, "2"], written_by(site))


def test_another_story_at_the_next_address_is_left_out(site, story, runner):
    site.overrides[story.path] = part(story, story.paragraphs, f"{story.path}-2")
    site.overrides[f"{story.path}-2"] = part(story, replace(story, path="/").paragraphs, title="A toll is lifted")
    runner.follow(site).run()
    assert texts_of(runner.articles()) == written_by(site)


def test_a_story_waits_for_a_later_page_that_is_down_and_says_if_one_is_gone(site, story, runner):
    site.overrides[story.path] = part(story, story.paragraphs, f"{story.path}/2")
    site.overrides[f"{story.path}/2"] = reply(500)
    assert runner.follow(site).run(retries=0).outcomes[0].waiting == 1
    site.overrides[f"{story.path}/2"] = reply(404)
    runner.run()
    assert [a["note"] for a in runner.articles()] == ["only the first part of the story: page 2: HTTP 404 Not Found"]
