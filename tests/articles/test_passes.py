"""Whole passes over one small site: texts from the feed, stories that are given up, briefings and mended selectors."""

import logging
from datetime import timedelta
from email.utils import format_datetime

import pytest

from job import clock
from job.report.summary import as_markdown
from job.simulated.web import reply
from tests.articles.stories import case
from tests.support import texts_of

PATH = "/news/morning-briefing-from-the-valley"
HEADLINE = "Harbour bridge reopens after repairs"
EXPIRED = "Lisenssimme tähän juttuun on päättynyt, emmekä voi enää näyttää sitä. Etsi muita juttuja arkistostamme."


def lines(subject, number=8):
    return [
        f"Part {n} on {subject}: people spoke of {subject} for {n + 2} hours, and then, at last, left {subject} alone."
        for n in range(number)
    ]


STORY, COMMENTS = lines("the repairs to the harbour bridge"), lines("what our readers think", 10)


def markup(paragraphs, name="story"):
    return f'<div class="{name}">{"".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)}</div>'


def item(site, title=HEADLINE, path=PATH, text=(), *, summary=True):
    date = format_datetime(clock.now() - timedelta(minutes=5))
    content = f"<content:encoded><![CDATA[{markup(text)}]]></content:encoded>" if text else ""
    about = f"<description>In brief: {title}.</description>" * summary + f"<pubDate>{date}</pubDate>"
    return f"<item><title>{title}</title><link>{site.url(path)}</link>{about}{content}</item>"


def list_items(site, *items):
    space = 'xmlns:content="http://purl.org/rss/1.0/modules/content/"'
    site.overrides["/feed.xml"] = reply(200, f"<rss {space}><channel>{''.join(items)}</channel></rss>")


def show(site, body, title=HEADLINE, path=PATH):
    head = f'<title>{title}</title><meta property="og:type" content="article">'
    page = f"<html><head>{head}</head><body><article><h1>{title}</h1><main>{body}</main></article></body></html>"
    site.overrides[path] = reply(200, page, {"Content-Type": "text/html; charset=utf-8"})


def publish(site, title, paragraphs):
    list_items(site, item(site, title, text=paragraphs))
    show(site, markup(paragraphs), title)


def joined(*texts):
    return sorted("\n".join(paragraphs) for paragraphs in texts)


@pytest.fixture
def site(web):
    return web.add()


@pytest.mark.parametrize(
    ("keys", "first_text", "requests"),
    [({}, STORY, 2), ({"always_fetch": False}, STORY[:3], 1)],
)
def test_only_always_fetch_false_spares_a_page_and_a_refetch_gets_it(web, site, runner, keys, first_text, requests):
    other, title, path = lines("the strike of the night nurses"), "Night nurses strike", "/news/night-nurses-strike"
    list_items(site, item(site, text=STORY[:3]), item(site, title, path))
    show(site, markup(STORY))
    show(site, markup(other), title, path)
    runner.follow({"url": site.url()} | keys).run()
    runner.run()
    assert sum(hit.path.startswith("/news/") for hit in web.hits) == requests
    assert texts_of(runner.latest()) == joined(first_text, other)
    assert [article["note"] for article in runner.latest()] == [None, None]
    runner.run(refetch=["a"])
    assert texts_of(runner.latest()) == joined(STORY, other)


@pytest.mark.parametrize("has_left", [False, True], ids=["listed source", "source that has left the list"])
def test_an_article_that_is_given_up_is_reported_like_any_other(web, site, runner, advance, caplog, has_left):
    topics = runner.folder / "topics.toml"
    topics.write_text('[[topic]]\nname = "Crossings"\nquery = "bridge"\n')
    list_items(site, item(site))
    site.overrides[PATH] = reply(500)
    assert runner.follow(site, retries=0, topics=topics).run().new_articles == 0
    if has_left:
        runner.follow({"url": web.add(1).url(), "id": "other"})
    advance(days=33)
    with caplog.at_level(logging.DEBUG, "job"):
        run = runner.run()
    assert (run.new_articles, [article["title"] for article in runner.articles()]) == (1, [HEADLINE])
    run.news = runner.headlines.news()
    on_topics, _, headlines = as_markdown(run).partition("### Time and cost")
    assert HEADLINE in on_topics.partition("Crossings")[2]
    assert HEADLINE in headlines
    assert f"a: {site.url(PATH)} is given up: given up after 30 days: HTTP 500" in caplog.text
    assert runner.run().new_articles == 0


EDITIONS = {
    "English": {f"Briefing: {news}": lines(news) for news in ("ferry crews strike", "orchards flood", "school opens")},
    "Japanese": {
        f"朝刊 {news}": [
            f"{news}について、第{n}区の住民は{n + 2}時間にわたり話し合い、{news}の行方を見守った。" * 2
            for n in range(8)
        ]
        for news in ("船員がストライキ", "果樹園が浸水被害", "新しい学校が開校")
    },
}


@pytest.mark.parametrize(
    ("language", "keys"),
    [
        case("by default", "English", {}),
        case("in Japanese", "Japanese", {}),
        case("with tracked edits", "English", {"track_edits": True}),
        case("with texts from the feed", "English", {"always_fetch": False}),
        case("without full text", "English", {"full_text": False}),
    ],
)
def test_each_briefing_at_a_story_like_address_is_stored_once(site, runner, advance, language, keys):
    runner.follow({"url": site.url()} | keys)
    for title, paragraphs in EDITIONS[language].items():
        publish(site, title, paragraphs)
        assert [runner.run().new_articles for _ in range(2)] == [1, 0]
        advance(days=1)
    runner.run(refetch=["a"])
    assert {a["title"]: a["text"].split("\n") for a in runner.latest()} == EDITIONS[language]


@pytest.mark.parametrize(("track_edits", "text"), [(False, STORY), (True, STORY + COMMENTS)])
def test_an_update_at_that_address_is_no_new_story(web, site, runner, advance, track_edits, text):
    publish(site, HEADLINE, STORY)
    runner.follow(site, track_edits=track_edits).run()
    advance(days=1)
    list_items(site, item(site).replace("</title>", ", to cheers</title>"))
    show(site, markup(STORY + COMMENTS), f"{HEADLINE}, to cheers")
    assert [runner.run().new_articles for _ in range(2)] == [0, 0]
    assert (texts_of(runner.latest()), [hit.path for hit in web.hits].count(PATH)) == (joined(text), 2)


@pytest.mark.parametrize(
    "paragraphs",
    [
        case("a teaser", STORY[:2]),
        case("an expiry notice", [f"{HEADLINE}: {EXPIRED}", EXPIRED * 2]),
    ],
)
def test_nor_is_a_redated_page_that_has_lost_its_story(site, runner, advance, paragraphs):
    publish(site, HEADLINE, STORY)
    runner.follow(site).run()
    advance(days=1)
    list_items(site, item(site))
    show(site, markup(paragraphs))
    runner.run()
    assert [text for text in texts_of(runner.latest()) if text] == joined(STORY)


@pytest.mark.parametrize(
    ("bad_day", "status"),
    [
        case("the first is down", 0, 500),
        case("the first is refused", 0, 403),
        case("the second is refused", 1, 403),
    ],
)
def test_a_briefing_whose_page_fails_keeps_its_own_headline_and_summary(site, runner, advance, bad_day, status):
    runner.follow(site, retries=0)
    for day, (title, paragraphs) in enumerate(EDITIONS["English"].items()):
        list_items(site, item(site, title))
        show(site, markup(paragraphs), title)
        if day == bad_day:
            site.overrides[PATH] = reply(status)
        runner.run()
        advance(days=1)
    stored = {article["title"]: article["summary"] for article in runner.latest()}
    assert stored == {title: f"In brief: {title}." for title in EDITIONS["English"]}


def test_an_edition_under_a_stock_summary_is_kept_though_its_page_is_refused(site, runner, advance):
    publish(site, HEADLINE, STORY)
    runner.follow(site).run()
    advance(days=1)
    list_items(site, item(site).replace(f"<title>{HEADLINE}", "<title>Night nurses vote for a strike"))
    site.overrides[PATH] = reply(403)
    assert [runner.run().new_articles for _ in range(2)] == [1, 0]
    assert texts_of(runner.latest()) == ["", *joined(STORY)]


def test_a_feed_of_four_daily_forecasts_loses_none(site, runner, advance):
    runner.follow(site)
    for sky in ("gales and heavy showers", "sunshine after morning mist"):
        forecasts = {f"/weather/coast-forecast-{n}": f"Coast {n} expects {sky}" for n in range(4)}
        list_items(site, *(item(site, title, path) for path, title in forecasts.items()))
        for path, title in forecasts.items():
            show(site, markup(lines(title.lower())), title, path)
        assert runner.run().new_articles == 4
        advance(days=1)


@pytest.mark.parametrize("full_text", [True, False])
def test_drifting_dates_at_short_addresses_repeat_nothing(site, runner, advance, full_text):
    titles = {f"/report-{n}": f"Harbour report number {n}" for n in range(4)}
    for path, title in titles.items():
        show(site, markup(lines(title.lower())), title, path)
    runner.follow(site, full_text=full_text)
    for _ in range(4):
        list_items(site, *(item(site, title, path, summary=False) for path, title in titles.items()))
        runner.run()
        advance(minutes=1)
    assert len(runner.articles()) == 4


@pytest.mark.parametrize(
    "headline",
    [
        case("English", "Heavy rain floods the roads of ward {}"),
        case("Hindi", "वार्ड {} में भारी बारिश से सड़कें डूबीं"),
    ],
)
def test_a_notice_that_quotes_each_headline_is_not_stored(site, runner, headline):
    titles = {f"/news/story-1000{n}": headline.format(n) for n in range(3)}
    list_items(site, *(item(site, title, path) for path, title in titles.items()))
    for path, title in titles.items():
        show(site, markup([f"«{title}»: {EXPIRED * 3}"]), title, path)
    runner.follow(site).run()
    assert texts_of(runner.latest()) == [""] * 3


OWN_PARSER = 'def article(page):\n    return {"text": page.soup.select_one(".story")}\n'
MENDS = {"body": {"body": ".story"}, "remove": {"body": "main", "remove": ".more"}, "parser": {"parser": "own.py"}}


def follow(runner, site, keys):
    (runner.folder / "own.py").write_text(OWN_PARSER)
    return runner.follow({"url": site.url()} | keys)


@pytest.mark.parametrize("mend", MENDS)
def test_a_shorter_text_from_a_mended_source_replaces(site, runner, mend):
    list_items(site, item(site))
    show(site, markup(STORY) + markup(COMMENTS, "more"))
    follow(runner, site, {"body": "main"}).run()
    assert texts_of(runner.latest()) == joined(STORY + COMMENTS)
    assert follow(runner, site, MENDS[mend]).run(refetch=["a"]).revised_articles == 1
    assert texts_of(runner.latest()) == joined(STORY)


@pytest.mark.parametrize(
    ("mend", "title", "body"),
    [
        *(case(f"a teaser under {mend}", mend, HEADLINE, markup(STORY[:2])) for mend in MENDS),
        *(case(f"a notice under {mend}", mend, HEADLINE, markup([EXPIRED])) for mend in MENDS),
        case("the rest is locked", "body", HEADLINE, markup(STORY[:2]) + f"<div hidden>{markup(STORY[2:], 'x')}</div>"),
        case("a playful headline, under body", "body", "Mind that gap no longer", markup([EXPIRED])),
        case("a playful headline, under parser", "parser", "Mind that gap no longer", markup([EXPIRED])),
    ],
)
def test_a_shorter_text_from_an_unchanged_source_does_not(site, runner, mend, title, body):
    list_items(site, item(site, title))
    show(site, markup(STORY), title)
    follow(runner, site, MENDS[mend]).run()
    show(site, body, title)
    run = runner.run(refetch=["a"])
    assert (texts_of(runner.latest()), run.outcomes[0].tally.unmended) == (joined(STORY), 1)
