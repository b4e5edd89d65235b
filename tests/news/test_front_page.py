from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.news.events import Event, Headline, News
from job.news.front_page import sections, within
from job.news.likeness import Features
from tests.storage.stock import NOW, article

TITLE, SUMMARY = "Storm Odile cuts power to homes", "About 40,000 homes lost electricity overnight, engineers say."


def headline(site, *topics, hours=0, fit=1, path="news/1", **fields):
    fields = {"title": TITLE, "summary": SUMMARY, "url": f"https://{site}.example/{path}", "language": "en"} | fields
    stored = article("a", NOW + timedelta(hours=hours), **fields)
    return Headline(stored, Features.of(stored), site, dict.fromkeys(topics), (), site, fit)


def event(outlets, *matching):
    """The first of its articles match those topics, one each."""
    return Event([headline(f"s{n}", *matching[n : n + 1]) for n in range(outlets)])


def laid_out(events, top=None):
    firsts = [each.headlines[0] for each in events]
    found = sections(News(events=events, topics={"A": 0, "B": 0}), top)
    return [[firsts.index(entry.event.headlines[0]) for entry in section.entries] for section in found]


def test_two_publishers_outrank_one_with_many_feeds():
    one = Event([headline("argus", hours=1) for _ in range(3)])
    assert laid_out([one, event(2)]) == [[], [], [1, 0]]


@pytest.mark.parametrize(
    "flaw",
    [
        {"hours": -6},
        {"fit": 0.5},
        {"title": "Ten things to know about this winter"},
        {"title": None},
        {"summary": None},
        {"summary": "Read on."},
        {"title": f"{TITLE}?"},
        {"title": f"Opinion: {TITLE}"},
        {"title": f"{TITLE} – live"},
        {"title": f"【社説】{TITLE}"},
        {"title": f"+++ Liveticker +++ {TITLE}"},
        {"path": "meinung/1"},
        {"language": "pl"},
    ],
)
def test_the_lead_is_a_recent_typical_report_with_a_summary(flaw):
    flawed, *sound = headline("a", **{"hours": 0.5} | flaw), headline("b"), headline("c")
    assert Event([flawed, *sound]).lead is sound[0]


def test_a_later_report_leads_several_that_are_out_of_date():
    early = [headline(site, hours=-12, title="Chile earthquake kills 3 people") for site in "abc"]
    late = headline("d", fit=0.7, title="Chile earthquake death toll rises to 140")
    assert Event([*early, late]).lead is late


def test_the_others_are_from_different_outlets_and_all_follow_without_top():
    news = News(events=[Event([*(headline("argus") for _ in range(6)), headline("beacon"), headline("courier")])])
    ((entry,),), ((whole,),) = ([section.entries for section in sections(news, top)] for top in (1, None))
    assert ([other.outlet for other in entry.others], entry.left_out) == (["beacon", "courier"], 5)
    assert [other.outlet for other in whole.others] == ["beacon", "courier", *["argus"] * 5]


def test_an_event_stands_under_the_first_topic_that_it_is_about():
    assert laid_out([event(3, "B", "B", "A"), event(2, "B"), event(4)]) == [[0], [1], [2]]
    assert laid_out([event(10, "A", "B", "B")]) == [[], [0], []]


def test_a_passing_mention_neither_leads_a_topic_nor_buries_a_large_event():
    events = [event(20, "A"), event(1, "A"), event(2)]
    assert laid_out(events) == [[1, 0], [], [2]]
    assert laid_out(events, top=1) == [[1], [], [0]]
    assert laid_out([*events, event(19, "A"), event(1, "A")], top=1)[2] == [0]


def test_the_article_that_matches_is_among_those_shown():
    faint = headline("faint", "A", fit=0.1)
    news = News(events=[Event([*event(20).headlines, faint])], topics={"A": 1})
    assert next(sections(news, 1)).entries[0].others[0] is faint


@given(st.lists(st.tuples(st.integers(1, 12), st.lists(st.sampled_from("AB")))), st.none() | st.integers(1, 3))
def test_every_event_is_shown_or_counted_once(shapes, top):
    events = [event(outlets, *matching) for outlets, matching in shapes]
    found = list(sections(News(events=events, topics={"A": 0, "B": 0}), top))
    shown = [entry.event for section in found for entry in section.entries]
    assert len(set(shown)) == len(shown) == len(events) - sum(section.left_out for section in found)


def on_topics(topics, each):
    names = [f"T{number}" for number in range(topics)]
    events = [event(1 + number % 4, *[name] * 4) for name in names for number in range(each)]
    return News(events=[*events, *(event(9) for _ in range(each))], topics=dict.fromkeys(names, each))


@pytest.mark.parametrize("topics", [0, 1, 5, 60])
def test_a_digest_for_a_reader_fills_its_words_however_many_topics_share_them(topics):
    news = on_topics(topics, 40)
    found = within(news, None, 1200)
    shown = [len(section.entries) for section in found]
    assert 1150 < sum(entry.words for section in found for entry in section.entries) <= 1200
    assert max(shown) - min(shown) <= 1
    assert shown[-1]  # The most covered story of the day is never crowded out.
    assert sum(shown) + sum(section.left_out for section in found) == len(news.events)


def test_a_digest_that_fits_is_whole_and_one_that_cannot_has_one_story():
    news = on_topics(1, 2)
    assert [[len(entry.others) for entry in section.entries] for section in within(news, None, 1200)] == [
        [1, 0],
        [8, 8],
    ]
    assert [len(section.entries) for section in within(news, None, 1)] == [0, 1]
