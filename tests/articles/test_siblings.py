import pytest

from job.articles.siblings import MOST_REMEMBERED, Siblings
from job.models import Evidence
from job.parse import evidence
from job.state import OpenStory, SourceState
from tests.articles.stories import NOW, case, entry, page, prose, stored

WALL = "Palvelu ei ole juuri nyt käytettävissä."
WORDING = page("any", WALL, Evidence.TITLE).wording
# A headline, and a text that tells its story.
STORIES = {
    "English": ("Heavy rain floods city roads", "Roads across the city were flooded after a night of heavy rain."),
    "Russian": ("Ливень затопил улицы города", "Ночной ливень затопил многие улицы в центре города."),
    "Arabic": ("أمطار غزيرة تغرق شوارع المدينة", "غرقت شوارع المدينة بعد ليلة شهدت أمطارا غزيرة."),
    "Chinese": ("暴雨淹没市区道路", "昨夜的暴雨淹没了多条市区道路。"),
    "Thai": ("ฝนตกหนักท่วมถนนในเมือง", "เมื่อคืนฝนตกหนักจนน้ำท่วมถนนหลายสายในเมือง"),
    "Korean": ("폭우 도심 도로 침수", "밤새 내린 폭우로 도심 곳곳의 도로가 침수됐다."),
    "Hindi": ("दिल्ली में भारी बारिश से सड़कें डूबीं", "रात भर हुई भारी बारिश से दिल्ली की कई सड़कें पानी में डूबीं।"),
    "Tamil": ("சென்னையில் கனமழை சாலைகள் மூழ்கின", "இரவு பெய்த கனமழை காரணமாக சென்னையில் பல சாலைகள் நீரில் மூழ்கின."),
}


def shown(*names, text=WALL, evidence=Evidence.TITLE, to=None, **listed):
    siblings = to or Siblings(SourceState())
    for name in names:
        siblings.add(OpenStory(entry(name, **listed), NOW), page(name, text, evidence))
    return siblings


@pytest.mark.parametrize(
    ("names", "how", "is_error_page"),
    [
        case("three headlines", "abc", {}, True),
        case("two", "ab", {}, False),
        case("one story three times", "aaa", {"evidence": Evidence.NONE}, False),
        case("one headline at three addresses", "abc", {"title": "Mill burns"}, False),
        case("which the pages do not show", "abc", {"title": "Mill burns", "evidence": Evidence.NONE}, True),
        case("headlines that only the pages have", "abc", {"title": None}, True),
        case("a text that tells each story", "abc", {"evidence": Evidence.TEXT}, False),
        case("no text", "abc", {"text": None}, False),
    ],
)
def test_one_text_under_three_headlines_is_an_error_page(names, how, is_error_page):
    assert shown(*names, **how).error_pages == (WORDING,) * is_error_page


def test_the_third_headline_takes_a_text_from_those_that_work():
    siblings = shown("a", "b", to=shown("sound", text=prose(1), evidence=Evidence.TEXT))
    assert (siblings.working_texts, siblings.error_pages_met) == (2, 0)
    shown("c", to=siblings)
    assert (siblings.working_texts, siblings.error_pages_met) == (1, 3)


@pytest.mark.parametrize(("name", "is_error_page"), [("c", True), ("b", False)])
def test_headlines_add_up_over_passes(name, is_error_page):
    pages = {name: page(name, WALL, Evidence.TITLE) for name in "ab"}
    earlier = [stored(one, None, headline=Siblings.headline(entry(name), one)) for name, one in pages.items()]
    assert shown(name, to=Siblings(SourceState(open=tuple(earlier)))).is_error_page(WORDING) is is_error_page


@pytest.mark.parametrize(
    ("names", "proof", "doubted"),
    [
        ("a", Evidence.NONE, False),
        ("ab", Evidence.NONE, True),
        ("ab", Evidence.TITLE, True),
        ("ab", Evidence.ARTICLE, False),
    ],
)
def test_two_copies_cast_doubt_on_a_page_that_shows_no_more_than_its_title(names, proof, doubted):
    assert shown(*names, evidence=proof).casts_doubt_on(page("a", WALL, proof)) is doubted


def test_only_the_latest_error_pages_are_remembered():
    siblings, texts = Siblings(SourceState()), [prose(n, 5) for n in range(MOST_REMEMBERED + 1)]
    for text in texts:
        shown(*"abc", text=text, to=siblings)
    later = Siblings(SourceState(error_pages=siblings.error_pages))
    known = [later.is_error_page(page("d", text, Evidence.NONE).wording) for text in texts]
    assert known == [False] + [True] * MOST_REMEMBERED


@pytest.mark.parametrize(("headline", "text"), [case(name, *story) for name, story in STORIES.items()])
def test_a_text_that_tells_its_story_is_above_suspicion(headline, text):
    assert evidence.tells(entry("1", title=headline), text)


@pytest.mark.parametrize(
    ("headline", "notice"),
    [
        *(case(name, headline, f"«{headline}»: {WALL}") for name, (headline, _) in STORIES.items()),
        case("a headline of two words", "Mill burns", f"«Mill burns»: {WALL}"),
        case("quoted in capitals", "Old mill burns down", f"«OLD MILL BURNS DOWN»: {WALL}"),
        case("quoted with a curly apostrophe", "Town's old mill burns", f"«Town’s old mill burns»: {WALL}"),
    ],
)
def test_copies_may_differ_in_the_headline_that_they_quote(headline, notice):
    listed = entry("1", title=headline)
    assert (evidence.tells(listed, notice, headline), evidence.wording(listed, notice, headline)) == (False, WORDING)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("ID 7a3f00001eef", "ID 9b2c44d01a07", True),
        ("2026-01-31 09:30:00", "2026-02-01 10:41:07", True),
        ("GET /news/mill-burns", "GET /news/bridge-opens", True),
        ("41,200 shares", "41,237 shares", False),
        ("1.241.200 Aktien", "1.241.237 Aktien", False),
        case("a figure without commas", "12412000株", "12412370株", False),
    ],
)
def test_copies_may_differ_in_a_request_but_not_in_a_figure(one, other, same):
    first, second = (page("a", f"{WALL} {detail}", Evidence.TITLE).wording for detail in (one, other))
    assert (first == second) is same
