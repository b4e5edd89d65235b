from dataclasses import replace

import pytest

from job import urls
from job.identity.by_page import hints, twin
from job.models import Evidence
from job.simulated.web import reply
from job.storage.seen import SeenIndex, index_of
from tests.articles.stories import SITE, entry, page, prose, receipt

TEXT, ONE = prose(1), entry("one").id


def is_merged(first, second, beside=()):
    seen = SeenIndex()
    seen.add(index_of(first.article, receipt(first)))
    return twin(entry("two"), replace(second, canonical=first.article.url), seen, dict(beside)) == ONE


def test_an_address_hints_at_itself_its_bare_path_and_a_canonical_link_on_its_site():
    assert hints(f"{SITE}/one?page=2", f"{SITE}/main") == {entry(name).id for name in ("one?page=2", "one", "main")}
    assert hints(f"{SITE}/one", "https://wire.example/one") == {ONE}


def test_only_a_redirect_lands_elsewhere():
    assert entry("short").led_to(f"{SITE}/one")
    assert not entry("one/").led_to(f"{SITE}/one")


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        pytest.param(TEXT, TEXT, True, id="the same"),
        pytest.param(TEXT, f"{TEXT} Updated at noon.", False, id="nearly the same"),
        pytest.param(TEXT, TEXT[:1000] + prose(2), False, id="the same opening"),
        pytest.param("It is Monday.", "It is Tuesday.", False, id="a daily column"),
        pytest.param(None, TEXT, False, id="only headlines to go by"),
        pytest.param(None, None, False, id="no text"),
    ],
)
def test_only_the_whole_text_is_proof(first, second, merged):
    assert is_merged(page("one", first, title="Briefing"), page("two", second, title="Briefing")) is merged


@pytest.mark.parametrize(
    ("evidence", "title", "merged"),
    [
        (Evidence.TEXT, "A new headline", True),
        (Evidence.TITLE, "Headline one", True),
        (Evidence.ARTICLE, "A new headline", False),
        (Evidence.NONE, "Headline one", False),
    ],
)
def test_what_may_be_an_error_page_proves_nothing(evidence, title, merged):
    assert is_merged(page("one", TEXT), page("two", TEXT, evidence, title=title)) is merged


@pytest.mark.parametrize(
    ("titles", "merged"),
    [
        pytest.param({ONE: "Headline one"}, False, id="under another headline"),
        pytest.param({ONE: "HEADLINE two!"}, True, id="under the same headline"),
        pytest.param({}, True, id="no longer listed"),
        pytest.param({ONE: None}, False, id="listed in an earlier pass"),
    ],
)
def test_two_stories_that_one_listing_shows_apart_stay_apart(titles, merged):
    assert is_merged(page("one", TEXT), page("two", TEXT), titles) is merged


def redirect(site, story, path):
    site.overrides[story.path] = reply(302, headers={"Location": path})


def test_a_story_that_two_sources_list_is_stored_once(web, runner):
    site = web.add(1)
    runner.follow(site, site.url("/atom.xml")).run()
    assert len(runner.articles()) == 1


def test_a_new_address_that_redirects_to_a_stored_story_is_merged_for_good(web, runner):
    site = web.add(1, window=1)
    runner.follow(site).run()
    (story,) = site.paper.stories
    site.paper.stories.append(moved := replace(story, path="/stories/short"))
    redirect(site, moved, story.path)
    runner.run()
    runner.follow(site, site.url("/atom.xml")).run()
    assert len(runner.articles()) == sum(hit.path == moved.path for hit in web.hits) == 1


def test_a_catch_all_page_swallows_no_story(web, runner):
    site = web.add(3)
    first, *others = site.paper.stories
    site.overrides["/welcome-to-the-courier"] = reply(body=f"<html><title>Welcome</title><p>{TEXT}</p></html>")
    for story in others:
        redirect(site, story, "/welcome-to-the-courier")
    runner.follow(site).run()
    notes = {article["id"]: article["note"] for article in runner.articles()}
    assert notes.pop(urls.identity(site.url(first.path))) is None
    assert [bool(notes[urls.identity(site.url(story.path))]) for story in others] == [True, True]


def test_a_redirect_cannot_claim_the_id_of_a_later_story(web, runner):
    site = web.add(2)
    first, later = site.paper.stories[0], site.paper.stories.pop()
    redirect(site, first, later.path)
    site.overrides[later.path] = reply(body=site.paper.page(first))
    runner.follow(site).run()
    site.overrides.clear()
    site.paper.stories.append(later)
    runner.run()
    assert sorted(article["title"] for article in runner.articles()) == sorted([first.title, later.title])
