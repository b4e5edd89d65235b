import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.news.tidying import SUMMARY_CHARS, tidy
from tests.storage.stock import article

TITLES = ("Harbour bridge reopens at last", "Ferry fares are to rise", "School wins a chess title")
OWN = ("Traffic flowed again by noon.", "Islanders will pay more from spring.", "The under-twelves beat forty teams.")
APPEAL = "Sign up to our morning newsletter for all the latest from the coast"


def tidied(titles, summaries):
    return list(tidy([article("a", title=t, summary=s) for t, s in zip(titles, summaries, strict=True)], "The Argus"))


def shown(summary, title=TITLES[0]):
    return tidied([title], [summary])[0].summary


@pytest.mark.parametrize(
    "form",
    [
        f"{{own}} {APPEAL}.",
        f"{APPEAL}. {{own}}",
        "{own} Continue reading...",
        "{own} The post {title} appeared first on The Argus.",
        "{own} The post {title} appeared first on X.",
        "{title} {own}",
        "{title}. {own}",
    ],
)
def test_only_an_articles_own_words_are_shown(form):
    summaries = [form.format(own=own, title=title) for title, own in zip(TITLES, OWN, strict=True)]
    assert tuple(each.summary for each in tidied(TITLES, summaries)) == OWN


def test_a_stock_sentence_is_cut_from_one_that_it_was_glued_to():
    own = ("Traffic flowed again by noon", "Islanders will pay more from May.", "The under-twelves won")
    assert tuple(each.summary for each in tidied(TITLES, [f"{words} {APPEAL}" for words in own])) == own


def test_a_links_words_go_even_without_a_full_stop_before_them():
    found = tidied(TITLES, [f"{own[:-1]} Read more at argus.example" for own in OWN])
    assert [each.summary for each in found] == [own[:-1] for own in OWN]


def test_only_a_sites_own_name_goes_from_its_headlines():
    titles = [f"{title} {suffix}" for title, suffix in zip(TITLES, ("- The Argus", "| PAPER", ""), strict=True)]
    assert tuple(each.title.strip() for each in tidied(titles, OWN)) == TITLES
    checked = [f"{title} - FALSE" for title in TITLES]
    assert [each.title for each in tidied(checked, OWN)] == checked


@pytest.mark.parametrize(
    "phrase", ["and wrote to President of the European Commission Ursula von der Leyen.", "in the West Bank."]
)
def test_a_phrase_that_comes_up_honestly_stays(phrase):
    summaries = [f"{own[:-1]} {phrase}" for own in OWN]
    assert [each.summary for each in tidied(TITLES, summaries)] == summaries


def test_three_uses_of_a_sentence_are_not_many_in_a_month():
    titles = [f"Headline {n}" for n in range(400)]
    summaries = [OWN[0] if n < 3 else f"Summary number {n} is different." for n in range(400)]
    assert tidied(titles, summaries)[0].summary == OWN[0]


@pytest.mark.parametrize(
    "summary", [f"{TITLES[0]}, 40 days late.", "Harbour bridge closes at last.", "Prof. Wend opened it in May."]
)
def test_a_summary_that_adds_one_fact_stays(summary):
    assert shown(summary) == summary


@pytest.mark.parametrize("middle", ["am 15. Januar", "in Wend v. Alder", "on Sept. 5", "o powierzchni ok. 518"])
def test_a_summary_does_not_stop_at_an_abbreviation(middle):
    assert middle in shown(f"It happened {middle} {'and went on ' * 30}for long.")


@pytest.mark.parametrize("summary", [TITLES[0], "HARBOUR BRIDGE REOPENS, AT LAST!", f"{TITLES[0]} The Argus", "\u200d"])
def test_a_summary_that_only_repeats_its_headline_is_not_shown(summary):
    assert shown(summary) is None


@pytest.mark.parametrize(
    ("summary", "expected"),
    [
        (f"{TITLES[0]} after two years of repairs.", f"{TITLES[0]} after two years of repairs."),
        (f"{OWN[0]} {OWN[1]} Councillors reconsid", f"{OWN[0]} {OWN[1]}"),
        ("Councillors met twice, and reconsid...", "Councillors met twice, and…"),
        ("Councillors met twice, and reconsid […]", "Councillors met twice, and…"),
        ("Councillors said that it cost £12,50…", "Councillors said that it cost…"),
        ("सरकार ने कहा कि लोग प्रभावि…", "सरकार ने कहा कि लोग…"),
        ("Continue reading...", None),
        ("Not yet. Councillors met twice, reconsid…", "Not yet. Councillors met twice…"),
        ("Councillors met, " * 10 + "and reconsid", "Councillors met, " * 10 + "and…"),
        ("A standfirst needs no full stop", "A standfirst needs no full stop"),
        ("橋は二年ぶりに再開した。" * 30, "橋は二年ぶりに再開した。" * 25),
    ],
)
def test_a_summary_ends_with_a_whole_sentence_or_a_whole_word(summary, expected):
    assert shown(summary) == expected


@given(st.lists(st.sampled_from(["Councillors", "met", "Dr.", "thoroughly.", "twice,", "why?"]), max_size=120))
def test_a_summary_is_short_and_made_of_the_articles_whole_words(words):
    summary = shown(" ".join(words)) or ""
    assert len(summary) <= SUMMARY_CHARS
    assert {word.strip(",…") for word in summary.split()} <= {word.strip(",") for word in words}
