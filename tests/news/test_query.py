from contextlib import suppress
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.news.query import Query, QueryError
from job.news.snippets import MOST_CHARS, matching_sentence, words_beyond_title
from job.news.terms import Term, Text
from tests.storage.stock import article


def found(query, text):
    return [term.typed for term in Query(query).find(Text(text))]


@pytest.mark.parametrize(
    ("query", "hits", "misses"),
    [
        ("art", ["ART sale", "pop-art.", "the art’s price"], ["start", "arts"]),
        ("EU", ["the EU's plan", "EUが合意", "ＥＵ首脳", "E.U. law", "non-EU"], ["Leuven", "eu sei", "EUROPE"]),
        ("who", ["WHO warns", "Who knows"], ["whole"]),
        ('"WHO warns"', ["WHO Warns", "WHO WARNS"], ["he who warns"]),
        ("U.S.", ["US tariffs", "the U.S. Senate"], ["tell us"]),
        ("Nestle", ["Nestlé", normalize("NFD", "NESTLÉ"), "Nestlé™"], ["nestled"]),
        ("Ørsted", ["Orsted", "ØRSTED"], ["Forsted"]),
        ("Straße", ["STRASSE"], []),
        ("istanbul", ["İstanbul", "İSTANBUL"], []),
        ("οδός", ["ΟΔΟΣ"], []),
        ("L'Oréal", ["L’Oreal", "l'oréal", "LʼOréal", "L´Oréal", "L`Oréal"], ["Montréal"]),
        ('"wind farm*"', ["Wind-farms", "wind\u2011farm", "wind  farmer"], ["wind\nfarm", "rewind farm", "farm wind"]),
        ('"wind farm"*', ["wind farms"], []),
        ("e-mail", ["email", "E-Mail", "e mail"], ["the mail"]),
        ("we'll", ["We’ll see"], ["all is well"]),
        ('"A Star Is Born"', ["a star is born"], []),
        ("X", ["on X today"], ["2 x 4"]),
        ("AI規制", ["AI規制", "AI 規制"], ["AI。規制"]),
        ("[apple OR google] antitrust", ["Google antitrust"], ["Apple pie"]),
        ("antitrust", ["anti-trust"], ["anti trust"]),
        ("3.5", ["3.5 per cent", "3,5"], ["35"]),
        ("2024", ["in 2024"], ["won 20-24"]),
        ("C++", ["C++ at 40"], ["vitamin C"]),
        ("AT&T", ["AT&T's"], ["AT T"]),
        (".NET", ["on .NET 9"], ["NET profit"]),
        ("規制", ["新しい規制に合意"], ["規則の制度", "規。制"]),
        ("ガス", ["天然ｶﾞｽの価格"], ["カス"]),
        ("삼성", ["삼성전자가 발표"], ["삼서"]),
        ("하", [], ["한국"]),
        ("भारत", ["भारत में"], ["भारती"]),
        ("مصر", ["في مِصْر اليوم"], ["مصرف"]),
        ("*gesetz", ["Heizungsgesetz", "Gesetz", "EU-Gesetz"], ["Gesetzgeber"]),
        ("*gesetz*", ["Bundesgesetzblatt", "Gesetzgeber"], ["Gesäß"]),
        ("*EU", ["proEU"], ["neu"]),
        ('"*gesetz gilt"', ["Das Klimagesetz gilt"], ["Klimagesetze gilt"]),
        ('*"gesetz gilt"', ["Das Klimagesetz gilt"], []),
        ('"neues *gesetz"', ["Neues Klimagesetz", "neues Gesetz"], ["neues gutes Gesetz", "erneues Gesetz"]),
        ('"neu* *gesetz* gilt"', ["neuer Klimagesetzentwurf gilt"], ["neuer Plan gilt"]),
        ("حكومة", ["وبالحكومة", "للحكومة", "فحكومة", "الحكومه", "الحـكـومة"], ["محكومة", "الوحكومة"]),
        ("الحكومة", ["للحكومة", "وللحكومة", "وبالحكومة"], ["حكومة", "لحكومة"]),
        ("اللغة", ["للغة", "باللغة"], ["لغة"]),
        ("ألمانيا", ["لألمانيا", "المانيا"], ["مانيا", "رومانيا"]),
        ('"رئيس وزراء"', ["ولرئيس الوزراء"], ["رئيس موزراء"]),
        ("ממשלה", ["וכשהממשלה", "מהממשלה", "שבממשלה"], ["הוממשלה"]),
        ("הממשלה", ["לממשלה", "ושהממשלה"], ["ממשלה"]),
        ("הסכם", ["ההסכם", "בהסכם"], ["סכם", "מסכם"]),
        ("שר", ["השר", "לשר"], ["גשר", "אשר", "קשר"]),
        ("ועדה", ["הוועדה", "וועדה"], []),
        ('"בית ספר"', ["בבית הספר"], ["בית אספר"]),
        ("\u06a9\u06ccش", ["\u0643\u064aش"], []),
        ("\u0643\u064aش", ["\u06a9\u06ccش"], []),
        ("مستشفى", ["مستشفي", "المستشف\u06cc"], []),
        ("احمد", ["أَحْمَد", "ٱحمد"], []),
        ("خانه", ["خان\u06c0", "خانة"], []),
        ("می\u200cرود", ["میرود", "می رود"], []),
        ("میرود", ["می\u200cرود"], []),
        ("۱۴۰۵", ["١٤٠٥", "1405"], ["۱۴۰۵۱"]),
        ("apple antitrust", ["Antitrust case\nagainst Apple"], ["Apple pie"]),
        ("(museum OR apple) pie", ["apple pie"], ["museum", "pie"]),
        ("wind AND NOT golf", ["wind"], ["wind and golf"]),
        ("sun OR wind NOT golf", ["sun and golf"], ["wind and golf"]),
        ("wind NOT (golf OR sail*) power", ["wind power"], ["wind power for sailing", "wind"]),
        ("“wind farm” Johnson & Johnson", ["Johnson and Johnson's wind farm"], ["Johnson: farm wind"]),
        ('"AND"', ["rock AND roll"], ["rock and roll"]),
    ],
)
def test_what_a_query_finds(query, hits, misses):
    assert [text for text in hits + misses if found(query, text)] == hits
    assert [text for text in hits + misses if Query(query).matches(article("a", title=None, text=text))] == hits


def test_only_the_terms_that_made_the_match_are_named():
    assert found("sun OR (wind farm) OR rain", "rain and wind and sun") == ["sun", "rain"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "no word"),
        ('apple NOT "" pie', '"" holds no word'),
        ('("wind', "quote is not closed"),
        ("(wind", "bracket is not closed"),
        ("wind)", "bracket is not opened"),
        ("wind OR", "missing at its end"),
        ("wind OR AND sun", "missing before AND"),
        ("wind ()", "missing before )"),
        ("NOT golf", "NOT needs a word"),
        ("wind OR NOT golf", "NOT needs a word"),
        ("wind -golf", "no operator"),
        ('wind -"golf course"', "no operator"),
        ("wind -(golf OR sail)", "no operator"),
        ("wind|sun", "wind|sun holds a sign"),
        ("wind –golf", "no operator"),
        ("'wind farm'", "no operator"),
        ("*", "only at the start or the end"),
        ("wind*farm", "only at the start or the end"),
        ('"wind * farm"', "only at the start or the end"),
    ],
)
def test_a_query_that_cannot_be_read_names_the_cause(query, cause):
    with pytest.raises(QueryError) as raised:
        Query(query)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("query", "doubtful"),
    [("wind or sun", ["or"]), ("wind, sun", ["wind,"]), ("title:wind", ["title:wind"]), ('"wind, or sun" OR 3:1', [])],
)
def test_what_looks_like_syntax_but_is_not_is_pointed_out(query, doubtful):
    assert Query(query).doubtful == doubtful


@given(st.lists(st.sampled_from([*'"()*-&:^.\\[\0 aÉ規', " OR ", " NOT ", " AND "])).map("".join), st.text())
def test_any_query_is_refused_or_finds_only_terms_that_the_text_has(typed, text):
    with suppress(QueryError):
        assert all(term.find(Text(text + typed)) for term in Query(typed).find(Text(text + typed)))


@given(st.text(st.characters(exclude_categories=["Cs", "Cc", "Zl", "Zp"], exclude_characters="*"), min_size=1))
def test_a_term_finds_itself(typed):
    assert Term(typed).find(Text(f"Before. {typed} After."))
    assert Term(typed).find(Text(f"{'A long Latin text is folded another way. ' * 20} {typed} After."))


@pytest.mark.parametrize(
    ("query", "text", "sentence"),
    [
        (
            "Nestle",
            "Große Maße. Dr. Weiß left Nestlé in the U.S. today. More.",
            "Dr. Weiß left Nestlé in the U.S. today.",
        ),
        ("wind offshore", "Some wind.\nIt rained. Offshore wind grew. More.", "Offshore wind grew."),
        ("規制", "首脳が会談した。新しい規制に合意した。来年から。", "新しい規制に合意した。"),
        ("headline", "Nothing of it here.", None),
    ],
)
def test_the_matching_sentence(query, text, sentence):
    assert matching_sentence(article("a", summary=None, text=text), Query(query)) == sentence


def test_vowel_marks_before_the_match_do_not_move_the_cut():
    text = f"{'كَتَبَ ' * 150}للحكومة{' كتب' * 300}"
    assert " للحكومة " in matching_sentence(article("a", text=text), Query("حكومة"))


def test_a_long_sentence_is_cut_around_the_match():
    said = matching_sentence(article("a", text=f"{'and so ' * 99}wind{' on' * 200}"), Query("wind"))
    assert said.startswith(("…and so", "…so and"))
    assert " wind on" in said
    assert len(said) <= MOST_CHARS


@pytest.mark.parametrize(
    ("query", "text", "said"),
    [
        ("Ukrain*", "Aid for the Ukrainian army.", "Ukrainian"),
        ("*gesetz", "Straße frei für das Heizungsgesetz!", "Heizungsgesetz"),
        ("nestle", "Œufs, café and Nestlé’s tea", "Nestlé"),
        ('"wind farm*" email', "First line\nAn e-mail about Wind-Farms", "Wind-Farms, e-mail"),
        ("US", "Made in the U.S. today", "U.S."),
        ("規制", "EUが規制EU", "規制"),
        ("حكومة", "قالت وبالحُكومة أمس", "وبالحُكومة"),
        ("budget harbour", "The harbour", "harbour"),
        ("budget OR harbour", "The harbour", None),
    ],
)
def test_a_match_is_explained_by_the_word_as_the_article_has_it(query, text, said):
    assert words_beyond_title(article("a", title="Budget day", text=text), Query(query)) == said
