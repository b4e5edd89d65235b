from datetime import timedelta
from email.utils import format_datetime
from types import SimpleNamespace

import pytest

from job.articles import trust
from job.models import Entry
from job.report.findings import findings
from job.simulated.web import reply
from job.state import Stored, Trust
from job.storage.times import believable
from tests.report.made_up import NOW
from tests.support import texts_of, written_by


def carry(site, cut=lambda paragraphs: paragraphs):
    def item(story):
        content = "".join(f"<p>{paragraph}</p>" for paragraph in cut(story.paragraphs))
        return (
            f"<item><title>{story.title}</title><link>{story.path}</link>"
            f"<pubDate>{format_datetime(story.published)}</pubDate>"
            f"<content:encoded><![CDATA[{content}]]></content:encoded></item>"
        )

    def feed(request):
        items = "".join(map(item, reversed(site.paper.stories[-site.paper.window :])))
        body = f'<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>{items}</channel></rss>'
        return reply(200, body)(request)

    site.overrides["/feed.xml"] = feed


def without_the_last_sentences(paragraphs):
    return [*paragraphs[:-1], paragraphs[-1].split(". ")[0] + ". " + "Subscribe for more of this. " * 9]


@pytest.fixture
def site(web, runner):
    carry(site := web.add(5))
    runner.follow(site)
    return site


@pytest.fixture
def pages_for(web, site, runner):
    """Publishes some stories, makes a pass, and returns how many pages it fetched."""

    def run(stories):
        site.paper.publish(stories)
        web.hits = []
        run.last = runner.run()
        return sum(hit.path.startswith("/stories/") for hit in web.hits)

    return run


def test_a_whole_feed_spares_its_pages_but_for_a_check_now_and_then(site, runner, pages_for, advance):
    assert [pages_for(n) for n in (0, 10, 10, 1, 3)] == [5, 0, 0, 1, 0]
    advance(days=1)
    assert pages_for(3) == 1
    assert texts_of(runner.articles()) == written_by(site)
    assert {(article["language"], article["note"]) for article in runner.articles()} == {("en", None)}


def test_a_feed_that_cuts_its_stories_never_earns_trust(site, pages_for):
    carry(site, without_the_last_sentences)
    assert [pages_for(n) for n in (0, 6, 6)] == [5, 6, 6]


@pytest.mark.parametrize("key", [{"always_fetch": True}, {"remove": "p:last-child"}, {"body": "article"}])
def test_always_fetch_or_a_selector_turns_it_off(site, runner, pages_for, key):
    pages_for(0)
    runner.follow({"url": site.url()} | key)
    assert [pages_for(5), pages_for(5)] == [5, 5]


def test_a_text_that_is_unusually_short_is_checked_at_once(site, runner, pages_for):
    pages_for(0)
    carry(site, lambda paragraphs: paragraphs[:2])
    assert pages_for(3) == 3
    assert texts_of(runner.articles()) == written_by(site)


def test_a_check_that_fails_mends_the_stories_since_the_last_one(site, runner, pages_for, advance):
    pages_for(0)
    carry(site, without_the_last_sentences)
    assert pages_for(3) == 0
    advance(days=1)
    assert [pages_for(2), pages_for(0)] == [2, 3]
    assert texts_of(runner.latest()) == written_by(site)


def test_stories_that_cannot_be_mended_are_reported(site, runner, pages_for, advance):
    pages_for(0)
    pages_for(3)
    day = runner.articles()[-1]["fetched_at"][:10]
    carry(site, without_the_last_sentences)
    site.paper.window = 3
    advance(days=6)
    pages_for(2)
    [found] = [found for found in findings(pages_for.last) if "cut short" in found.title]
    assert found.title == "2 articles taken from a feed may be cut short"
    assert found.details[0].endswith(f"since {day}")


def test_a_check_that_proves_nothing_spares_nothing(site, runner, pages_for, advance):
    pages_for(0)
    carry(site, without_the_last_sentences)
    site.overrides["/stories/*"] = reply(403)
    advance(days=1)
    pages_for(3)
    assert [bool(article["note"]) for article in runner.articles()].count(True) == 3


def test_a_short_story_that_agrees_does_not_clear_longer_ones(site, runner, pages_for, advance):
    pages_for(0)
    carry(site, without_the_last_sentences)
    assert pages_for(3) == 0
    [brief] = site.paper.publish(1)
    whole = brief.paragraphs
    page = site.paper.page(brief).replace("".join(f"<p>{paragraph}</p>" for paragraph in whole[3:]), "")
    site.overrides[brief.path] = reply(200, page, {"Content-Type": "text/html"})
    carry(site, lambda paragraphs: whole[:3] if paragraphs == whole else without_the_last_sentences(paragraphs))
    assert pages_for(0) == 1
    advance(days=1)
    assert [pages_for(1), pages_for(0)] == [1, 3]
    assert not any("Subscribe" in text for text in texts_of(runner.latest()))


def test_a_story_that_was_merged_is_not_recalled(site, runner, pages_for):
    pages_for(0)
    first = site.paper.stories[0]
    site.paper.stories.append(
        SimpleNamespace(**vars(first) | {"path": f"{first.path}?edition=2"}, paragraphs=first.paragraphs)
    )
    pages_for(0)
    assert (len(runner.articles()), pages_for.last.outcomes[0].sparing.stories) == (5, 0)


def test_a_lead_that_the_feed_gives_as_its_summary_is_not_missing():
    lead, body = "The ferry will run at night from May. " * 2, "The council agreed on Monday after a long hearing. " * 2
    assert trust.carries_whole(Entry(url="", summary=lead, text=body), f"{lead}\n{body}")
    assert not trust.carries_whole(Entry(url="", text=body), f"{lead}\n{body}")


def test_a_wrong_clock_does_not_change_when_a_spared_story_was_fetched():
    stored = Stored(id="a", fetched_at=NOW + timedelta(days=9), day=NOW.date(), mark="")
    known = Trust(fingerprint="", unchecked=(stored,), unproven=(stored,))
    assert believable(known, NOW) == known
