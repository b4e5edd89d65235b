import pytest

from job.models import NoPage
from job.simulated.web import reply
from tests.support import texts_of, written_by

SHAPES = {
    "guid": "<link>/news</link><guid isPermaLink='false'>b-{0}</guid>",
    "fragment": "<link>/news#b{0}</link>",
    "parameter": "<link>/news?utm_content={0}</link>",
    "headline alone": "<link>/news</link><guid>/news</guid>",
}


@pytest.fixture
def site(web, runner):
    site = web.add(1)
    runner.follow(site.url("/feed.xml"))
    return site


@pytest.fixture
def show(site, runner):
    """Lists these (title, rest of the item) pairs for one pass, and returns how many were new."""

    def show(*items, **settings):
        rows = "".join(f"<item><title>{title}</title>{rest}</item>" for title, rest in items)
        site.overrides["/feed.xml"] = reply(200, f"<rss><channel>{rows}</channel></rss>")
        return runner.run(**settings).new_articles

    return show


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("passes", [["0", "10", "1", "2", "0", "3210"], ["210", "321", "3", "1"]])
def test_stories_at_one_address_are_each_stored_once(show, site, runner, shape, passes):
    site.overrides["/news"] = reply(200, site.paper.page(site.paper.stories[0]), {"Content-Type": "text/html"})
    for numbers in passes:
        show(*((f"Bulletin {n}", SHAPES[shape].format(n)) for n in numbers))
    assert len({article["id"] for article in runner.articles()}) == len(runner.articles()) == 4
    later = [(article["title"], bool(article["note"])) for article in runner.latest() if article["title"][-1] in "123"]
    assert sorted(later) == [(f"Bulletin {n}", True) for n in "123"]


def test_a_lone_item_may_change_its_title_and_its_label(show):
    items = [(f"Take {n}", f"<link>/news/the-tram-is-late#{n}</link><guid>x{n}</guid>") for n in range(3)]
    assert [show(item, full_text=False) for item in items] == [1, 0, 0]


def dated(n):
    return f"<link>/latest</link><guid isPermaLink='false'>b{n}</guid><pubDate>2099-01-0{n + 1}T06:00:00Z</pubDate>"


def test_a_lone_item_that_is_new_in_all_but_its_address_is_a_new_story(show):
    assert [show((f"Bulletin {n}", dated(n)), full_text=False) for n in (0, 1, 1, 2)] == [1, 1, 0, 1]


def test_bulletins_without_words_are_told_apart_by_date(show):
    assert show(("Weather", dated(0)), ("Weather", dated(1)), full_text=False) == 2


def test_a_story_at_a_shared_address_may_change_its_title_or_its_guid(show):
    guid = SHAPES["guid"].format
    assert show(("Tram", guid(1)), ("Bridge", guid(2))) == 2
    assert show(("Tram is late", guid(1)), ("Bridge", guid(3))) == 0


def test_one_story_listed_twice_is_one(show):
    assert show(*(("Tram", SHAPES[shape].format(1)) for shape in SHAPES), full_text=False) == 1


def test_bulletins_under_one_headline_differ_in_date_and_words(show):
    def bulletin(n):
        return "Weather", f"{SHAPES['guid'].format(n)}<pubDate>2026-03-0{n}</pubDate><description>{n}°</description>"

    assert [show(bulletin(n + 1), bulletin(n), max_age_days=0) for n in (1, 2)] == [2, 1]


@pytest.mark.parametrize("date", ["<pubDate>2026-03-0{}</pubDate>", ""])
def test_the_next_days_bulletins_are_new_under_the_same_headlines(show, date):
    def bulletins(day):
        rest = f"{date.format(day)}<description>Day {day}</description>"
        return [(title, SHAPES["guid"].format(f"{title}{day}") + rest) for title in ("Weather", "Traffic")]

    assert [show(*bulletins(day), max_age_days=0) for day in (1, 2, 2)] == [2, 2, 0]


def test_undated_bulletins_under_one_headline_differ_in_guid_and_words(show):
    items = [("Update", f"{SHAPES['guid'].format(n)}<description>{n}°</description>") for n in (1, 2)]
    assert [show(*items), show(*items)] == [2, 0]


def test_a_parameter_that_selects_the_story_is_kept(web, show, site, runner):
    other = web.add(2)

    async def read(request):
        page = other.paper.page(other.paper.stories[int(request.query["cmp"])])
        return await reply(200, page, {"Content-Type": "text/html"})(request)

    site.overrides["/read"] = read
    show(*((story.title, f"<link>/read?cmp={n}</link>") for n, story in enumerate(other.paper.stories)))
    assert texts_of(runner.articles()) == written_by(other)


def test_parameters_that_select_nothing_leave_the_listed_titles(show, site, runner):
    site.overrides["/read"] = reply(200, site.paper.page(site.paper.stories[0]), {"Content-Type": "text/html"})
    show(*((f"Bulletin {n}", f"<link>/read?cmp={n}</link>") for n in range(3)))
    assert sorted((a["title"], a["note"]) for a in runner.latest()) == [(f"Bulletin {n}", NoPage.SHARED) for n in "012"]


def test_a_media_file_is_a_story_but_is_not_downloaded(web, show, runner):
    assert [show(("Episode", f"<enclosure url='/1.mp3?t={n}' type='audio/mpeg'/>")) for n in (1, 2)] == [1, 0]
    assert runner.articles()[0]["note"] == NoPage.MEDIA
    assert not any("mp3" in hit.path for hit in web.hits)
