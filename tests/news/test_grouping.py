import random
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.news import grouping
from job.news.likeness import Features
from job.simulated.agency import REPORTS
from job.simulated.papers import Paper
from tests.benchmarks.wordy import words
from tests.storage.stock import NOW, article

STORM, TIDES, TRAIN = (report.lead for report in REPORTS[:3])


def report(title, summary=None, text=None, hours=0, source=None, language=None):
    fields = {"title": title, "summary": summary, "text": text, "source": source or title, "language": language}
    return Features.of(article("a", NOW + timedelta(hours=hours), outlet=source or title, **fields))


def rare(draw, count):
    return ["".join(draw.choices("bdfgklmnprstv", k=6)) for _ in range(count)]


def account(draw, shared):
    return report(" ".join(rare(draw, 2)), " ".join(shared + rare(draw, 28 - len(shared))))


def groups(*reports):
    return sorted(map(list, grouping.group(reports)))


def test_agency_copy_is_one_story_under_any_headline_and_summary():
    text = f"{STORM} {TRAIN}"
    assert groups(
        report(
            "A night to forget", "Our reporter walked the quayside at dawn, and spoke to weary neighbours.", text, 2
        ),
        report("Tidal plans approved", TIDES),
        report("What we know so far", "Questions mount for officials, while forecasters warn of worse.", text, 1),
    ) == [[1], [2, 0]]


def test_two_accounts_of_one_event_are_one_story():
    other = "Engineers worked overnight to reconnect villages after Storm Odile brought down pylons on the coast."
    assert groups(report("Storm Odile cuts power", STORM), report("Homes without power after Odile", other)) == [[0, 1]]


def test_an_event_told_from_many_angles_is_one_story_and_its_neighbour_another():
    draw = random.Random(1)
    war, vote = rare(draw, 10), rare(draw, 10)
    angles = [subject + rare(draw, 4) for subject in (war, war, war, vote)]
    told = [account(draw, angle) for angle in angles for _ in range(8)]
    found = groups(*told, *(account(draw, []) for _ in range(300)))
    assert found[:2] == [list(range(24)), list(range(24, 32))]


def test_an_article_that_is_like_a_whole_event_joins_it():
    draw = random.Random(1)
    subject = rare(draw, 14)
    told = [account(draw, subject) for _ in range(12)]
    found = groups(*told, account(draw, subject[:9]), *(account(draw, []) for _ in range(300)))
    assert found[0] == list(range(13))


def test_one_publishers_articles_must_be_more_alike_than_two_publishers():
    texts = (f"{STORM} {TIDES}", f"{STORM} {TRAIN}")
    for sources, expected in (("ab", [[0, 1]]), ("aa", [[0], [1]])):
        assert groups(*(report(f"N{n}", texts[n], source=sources[n]) for n in range(2))) == expected


def test_an_aggregators_copies_of_one_report_are_one_story():
    copies = (article(name, summary=STORM, outlet=name) for name in ("Argus", "Beacon", "Courier"))
    assert groups(*map(Features.of, copies)) == [[0, 1, 2]]


def test_arabic_words_are_alike_with_or_without_their_article():
    assert groups(
        report("زلزال يضرب المغرب ويخلف مئات القتلى", "ضرب زلزال قوي منطقة مراكش مساء الجمعة."),
        report("مئات من قتلى الزلزال بالمغرب", "أعلنت وزارة الداخلية ارتفاع عدد الضحايا في مراكش."),
    ) == [[0, 1]]


def test_articles_made_from_one_template_are_not_one_story():
    stories = [story for number in range(40) for story in Paper(number).publish(3)]
    found = groups(*(report(story.title, " ".join(story.paragraphs), source=story.path) for story in stories))
    assert max(map(len, found)) < 10


def test_a_script_without_spaces_is_grouped_too():
    assert groups(
        report("日銀、政策金利を引き上げ", "日本銀行は金融政策決定会合で、政策金利を引き上げることを決めました。"),
        report("北海道で大雪、交通に乱れ", "北海道では大雪となり、鉄道の運休を決めました。"),
        report("日銀が追加利上げを決定", "日本銀行は十九日の金融政策決定会合で、政策金利の引き上げを決定した。"),
    ) == [[0, 2], [1]]


@pytest.mark.parametrize(
    "titles",
    [
        ("Apple faces antitrust case", "Apple pie for beginners"),
        ("This is the end of the road for the mill", "This is the start of the season for the club"),
        ("Live", "Live"),
        ("", ""),
    ],
)
def test_a_few_words_in_common_make_no_story(titles):
    assert groups(report(titles[0], source="a"), report(titles[1], source="b")) == [[0], [1]]


def test_no_chain_of_links_makes_a_story_last_for_days():
    found = groups(*(report("Storm", STORM, hours=30 * n, source=str(n)) for n in range(6)))
    assert all(len(story) <= 2 for story in found)
    assert len(found) < 6


def test_a_report_that_every_paper_runs_is_one_story():
    assert groups(*(report(f"Storm {n}", STORM) for n in range(100))) == [list(range(100))]


def test_an_opening_that_a_site_gives_all_its_articles_makes_no_story():
    titles = ("Mill sold", "Cup won", "Tax cut")
    assert groups(*(report(title, f"{STORM} {title} today.", source="a") for title in titles)) == [[0], [1], [2]]


def test_the_same_bare_headline_is_one_story_however_short_its_words():
    assert groups(*(report("US and EU end tax row", source=name) for name in "abc")) == [[0, 1, 2]]


def test_the_same_headline_is_found_among_many_articles_that_share_a_few_words():
    draw, stock = random.Random(1), [f"w{n:04}" for n in range(60)]
    titles = [" ".join(draw.sample(stock, 8)) for _ in range(100)]
    reports = [report(title, " ".join(draw.sample(stock, 30)), source=name) for name in "ab" for title in titles]
    event_of = {place: story[0] for story in groups(*reports) for place in story}
    assert [n for n in range(100) if event_of[n] != event_of[n + 100]] == []


def test_stories_reach_across_batches(monkeypatch):
    draw = random.Random(1)
    leads = [words(draw, 80) for _ in range(60)]
    reports = [report(words(draw, 8), lead, hours=4 * n + later) for n, lead in enumerate(leads) for later in (0, 30)]
    monkeypatch.setattr(grouping, "BATCH", 7)
    assert groups(*reports) == [[n, n + 1] for n in range(0, 120, 2)]


@given(st.lists(st.tuples(st.sampled_from([STORM, TIDES, "", "短い"]), st.integers(0, 200))))
def test_every_article_is_in_one_event_of_at_most_two_days(items):
    reports = [report("News", lead, hours=hours) for lead, hours in items]
    found = groups(*reports)
    assert sorted(place for story in found for place in story) == list(range(len(items)))
    assert all(timedelta(0) <= reports[s[-1]].time - reports[s[0]].time <= grouping.LONGEST_EVENT for s in found)
