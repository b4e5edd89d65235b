import time
from datetime import timedelta

import feedparser
import lxml.html
import pytest
from markdown_it import MarkdownIt

from job.simulated.agency import REPORTS
from tests.storage.stock import NOW, article

STORM, TIDES, TRAIN = (report.lead for report in REPORTS[:3])
HOSTILE = '<script>x</script> [a](b) *c* ]]> &amp; " onclick="d\x0b\x01{{ 1 }}'


@pytest.fixture
def morning(store, topics, tmp_path, monkeypatch):
    (tmp_path / "sources.csv").write_text("id,name,url,enabled\na,The Argus,a.example,false\nb,The Beacon,b.example,")
    monkeypatch.setenv("JOB_SOURCES", str(tmp_path / "sources.csv"))
    topics(Energy="turbine*", Golf="golf")
    store(
        article("storm-a", NOW + timedelta(hours=1), source="a", summary=STORM, url="https://a.example/storm"),
        article("tides", source="b", summary=TIDES, url="https://b.example/tides"),
        article("storm-b", source="b", summary=STORM, url="https://b.example/storm"),
        article("train", NOW + timedelta(hours=2), summary=TRAIN * 9),
    )


@pytest.fixture
def page(command):
    def read(form, *flags):
        text = command("export", "--format", form, *flags).out
        return lxml.html.document_fromstring(text if form == "html" else MarkdownIt().render(text))

    return read


def headings(page):
    return [heading.text_content() for heading in page.xpath("//h2 | //h3")]


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_a_digest_goes_by_topic_and_then_by_story(morning, page, form):
    digest = page(form)
    assert headings(digest) == ["Energy", "Headline tides", "Other news", "Headline storm-a", "Headline train"]
    assert len(digest.xpath("//a[starts-with(@href, 'https://')]")) == 4
    said = digest.text_content()
    for part in ("Saturday 31 January 2026", "The Argus", "The Beacon", "paper.example", "2 outlets", "on Golf", STORM):
        assert part in said
    assert "The Beacon · 31 Jan 09:30 · Mentions turbines" in said


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_a_narrowed_digest_says_so_and_calls_no_topic_quiet(morning, page, form):
    said = page(form, "--query", "sleeper").text_content()
    assert "Only: sleeper" in said
    assert "Nothing on" not in said


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_top_says_what_it_leaves_out_and_a_topic_stands_alone(morning, page, form):
    assert headings(page(form, "--top", "1"))[-1] == "Headline storm-a"
    assert "And 1 more story." in page(form, "--top", "1").text_content()
    assert headings(page(form, "--topic", "energy")) == ["Energy", "Headline tides"]
    assert "There are no articles." in page(form, "--topic", "golf").text_content()


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_only_top_shortens_the_list_of_a_storys_articles(store, page, form):
    store(*(article(f"copy-{n}", source=str(n), outlet=str(n), summary=STORM) for n in range(9)))
    assert (len(page(form).xpath("//a")), len(page(form, "--top", "1").xpath("//a"))) == (9, 6)
    assert "And 3 more articles." in page(form, "--top", "1").text_content()


@pytest.mark.parametrize("form", ["html", "markdown", "atom"])
def test_no_full_text_is_given_even_as_a_summary(morning, command, form):
    text = command("export", "--format", form).out
    assert "The text of" not in text
    assert text.count("The sleeper train") == 2


@pytest.mark.parametrize(("zone", "hour", "name"), [("JST-9", "18", "JST"), ("Europe/Berln", "09", "UTC")])
def test_times_are_in_the_local_zone(morning, page, monkeypatch, zone, hour, name):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        said = page("html").text_content()
    time.tzset()
    assert f"31 Jan {hour}:30" in said
    assert f"Times are {name}." in said


def test_a_bare_date_gets_no_time_and_an_old_one_its_year(store, page):
    store(article("a", published=NOW.replace(year=2020, hour=0, minute=0)), article("b"))
    assert page("html").xpath("//span[@dir='ltr']/text()") == ["31 Jan 09:30", "31 Jan 2020"]
    assert page("html").findtext(".//title") == "News digest, Saturday 31 January 2026"


def test_a_headline_runs_the_way_of_most_of_its_letters(store, page):
    title = "Ørsted تبني مزارع رياح في السويس"
    store(article("a", title=title))
    assert page("html").xpath("//h3/../@dir") == ["rtl"]
    assert headings(page("markdown"))[-1] == f"\u200e\u2067{title}\u2069"


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_a_story_stands_whole_under_its_first_topic_and_the_second_says_so(store, topics, page, form):
    topics(Ferries="ferr*", Grid="pylons")
    store(
        article("a", NOW + timedelta(hours=1), source="a", outlet="A", summary=STORM),
        article("b", source="b", outlet="B", summary=STORM, text="Ferries stayed in port."),
    )
    digest = page(form)
    assert headings(digest) == ["Ferries", "Headline a"]
    assert digest.xpath("//li")[0].text_content().endswith(" · Mentions Ferries")
    assert "The articles on Grid are counted with stories under other headings." in digest.text_content()


@pytest.mark.parametrize("form", ["html", "markdown", "atom"])
def test_a_muted_topic_is_shown_only_when_it_is_asked_for(store, command, tmp_path, monkeypatch, form):
    (tmp_path / "topics.toml").write_text(
        '[[topic]]\nname = "Games"\nquery = "Wordle OR chess"\n'
        '[[topic]]\nname = "Puzzles"\nquery = "Wordle"\nmute = true\n'
    )
    monkeypatch.setenv("JOB_TOPICS", str(tmp_path / "topics.toml"))
    store(article("a", title="Wordle hints"), article("b", title="A chess title"))

    def shown(*flags):
        text = command("export", *flags).out
        return "hints" in text, "chess" in text, "muted topics hide 1 article." in text

    assert shown("--format", form) == shown("--format", form, "--topic", "Games") == (False, True, form != "atom")
    assert shown("--format", form, "--topic", "Puzzles") == (True, False, False)
    assert shown("--format", "jsonl") == (True, True, False)


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_scraped_text_stays_text(store, page, form):
    store(*(article(n, title=HOSTILE, summary=HOSTILE, url="javascript:x", language='"><i>', source=n) for n in "ab"))
    digest = page(form)
    assert not digest.xpath("//script | //a | //i | //em | //*[@onclick] | //*[@src] | //link")
    assert headings(digest)[-1] == HOSTILE.replace("\x0b\x01", " ")


def test_the_feed_is_valid_and_its_ids_last(morning, store, command):
    before = feedparser.parse(command("export", "--format", "atom").out.encode())
    store(article("new", NOW + timedelta(hours=3), title=HOSTILE, summary=HOSTILE, tags=("a&b",)))
    feed = feedparser.parse(command("export", "--format", "atom").out.encode())
    assert (feed.version, feed.bozo, feed.feed.id) == ("atom10", False, before.feed.id)
    assert [entry.id for entry in feed.entries[1:]] == [entry.id for entry in before.entries]
    assert (feed.entries[0].title, feed.entries[0].tags[0].term) == (HOSTILE.replace("\x0b\x01", " "), "a&b")
    (tides,) = feedparser.parse(command("export", "--format", "atom", "--topic", "Energy").out.encode()).entries
    assert (tides.author, tides.summary, tides.link) == ("The Beacon", TIDES, "https://b.example/tides")


def test_a_digest_needs_no_source_list(store, command, monkeypatch):
    monkeypatch.setenv("JOB_SOURCES", "missing.toml")
    store(article("a"))
    output = command("export", "--format", "markdown")
    assert "paper.example · " in output.out
    assert "Outlets are named by their sites" in output.err


def test_the_feed_names_itself_if_its_address_is_given(morning, command):
    url = "https://pages.example/feed.xml?a=1&b=2"
    feed = feedparser.parse(command("export", "--format", "atom", "--feed-url", url).out.encode()).feed
    assert [(link.rel, link.href) for link in feed.links] == [("self", url)]
