import pytest

from job.models import Evidence
from job.parse.evidence import speaks_of, tells, weigh, wording
from tests.articles.stories import entry, prose

HEADLINE, OTHER = "Harbour wall to be rebuilt", "Library opens on Sundays"
STORY, NOTICE = "The wall of the harbour will be rebuilt by May.", "Sivua ei löytynyt."
LONG_OTHER = f"On Sundays the library now opens too. {prose(1)}"


def worded(text, headline=None):
    return wording(entry("7", title=headline), text)


def weighed(title, text, listed=None, **facts):
    facts = {"is_article": False, "selected": False, "redirected": False} | facts
    return weigh(listed or entry("7", title=HEADLINE), title, text, **facts)


@pytest.mark.parametrize(
    ("title", "text", "facts", "evidence"),
    [
        pytest.param("Bugle", STORY, {}, Evidence.TEXT, id="the text bears it out"),
        pytest.param(HEADLINE, prose(1), {}, Evidence.ARTICLE, id="the title and a long text"),
        pytest.param(HEADLINE, prose(1), {"selected": True}, Evidence.TITLE, id="a selector may be wrong"),
        pytest.param(f"{HEADLINE} | Bugle", NOTICE, {}, Evidence.TITLE, id="only the title"),
        pytest.param(HEADLINE, f"{HEADLINE}\n{NOTICE}", {}, Evidence.TITLE, id="a wall quotes the headline"),
        pytest.param(OTHER, LONG_OTHER, {"is_article": True}, Evidence.ARTICLE, id="a new headline"),
        pytest.param(OTHER, LONG_OTHER, {"is_article": True, "redirected": True}, Evidence.NONE, id="another story"),
        pytest.param("Virhe", NOTICE, {}, Evidence.AGAINST, id="an error page"),
    ],
)
def test_a_page_is_weighed_against_its_listed_headline(title, text, facts, evidence):
    assert weighed(title, text, **facts) is evidence


def test_without_a_headline_the_address_may_speak_for_a_page_but_never_against_it():
    listed = entry("harbour-wall-rebuilt", title="Read more")
    assert (weighed("", STORY, listed), weighed("", NOTICE, listed)) == (Evidence.TEXT, Evidence.NONE)


@pytest.mark.parametrize(
    ("headline", "text"),
    [
        ("Engineers rebuilding harbours", "An engineer rebuilt the harbour."),
        ("Городской совет утвердил бюджет", "Бюджета ждали: городским советом он утверждён."),
        ("港の防波堤を再建", "市は港の防波堤を来年までに再建する。"),
    ],
)
def test_a_text_speaks_of_its_headline_in_any_inflection_or_script(headline, text):
    assert (speaks_of(headline, text), speaks_of(headline, NOTICE)) == (True, False)


@pytest.mark.parametrize(
    ("one", "other"),
    [(HEADLINE, OTHER), ("/news/wall", "/news/library"), ("09:30:01", "17:02:44"), ("8f3a2c91d07e", "77b0e4a1c9f2")],
)
def test_copies_of_one_error_page_share_a_wording(one, other):
    assert worded(f"{NOTICE} {one}", HEADLINE) == worded(f"{NOTICE} {other}", OTHER) != ""


def test_stories_that_differ_in_a_figure_do_not_share_a_wording():
    assert worded("The river stands at 412 cm.") != worded("The river stands at 398 cm.")
    assert worded("Sie kaufte 1.204.300 Aktien.") != worded("Sie kaufte 2.918.000 Aktien.")
    assert worded("Case 2026/1141 is closed.") != worded("Case 2026/1187 is closed.")


def test_a_code_that_the_headline_names_is_no_requests_id():
    zones = ("WZ-2041-A", "WZ-2077-C")
    assert len({worded(f"Do not drink it in {zone}.", f"Boil notice for {zone}") for zone in zones}) == 2


def test_a_sentence_that_holds_the_headlines_words_tells_its_story():
    assert tells(entry("7", title=HEADLINE), f"The council wants the {HEADLINE.lower()} by May.")


def test_a_page_that_quotes_its_address_does_not_tell_its_story():
    assert not tells(entry("harbour-wall-rebuilt"), f"{NOTICE} /harbour-wall-rebuilt")


def test_a_quotation_in_turkish_capitals_is_still_the_headline():
    assert worded("LİMAN DUVARI YENİDEN YAPILACAK", "Liman duvar\u0131 yeniden yap\u0131lacak") == ""


def test_a_page_that_is_only_its_headline_has_no_wording():
    assert worded(HEADLINE, HEADLINE) == ""
