from email.utils import format_datetime

import pytest

from job.models import Entry
from job.report.findings import findings
from job.rules import trust
from job.simulated.web import reply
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


def test_always_fetch_turns_it_off(site, runner, pages_for):
    pages_for(0)
    runner.follow({"url": site.url(), "always_fetch": True})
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


def test_stories_that_cannot_be_mended_are_reported(site, pages_for, advance):
    pages_for(0)
    pages_for(3)
    carry(site, without_the_last_sentences)
    site.paper.window = 3
    advance(days=1)
    pages_for(2)
    assert "2 articles taken from a feed may be cut short" in [found.title for found in findings(pages_for.last)]


def test_a_lead_that_the_feed_gives_as_its_summary_is_not_missing():
    lead, body = "The ferry will run at night from May. " * 2, "The council agreed on Monday after a long hearing. " * 2
    assert trust.carries_whole(Entry(url="", summary=lead, text=body), f"{lead}\n{body}")
    assert not trust.carries_whole(Entry(url="", text=body), f"{lead}\n{body}")
