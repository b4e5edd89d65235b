import tomllib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.cli.console import defuse
from job.config.entries import entry_lines
from job.config.settings import Settings
from job.config.sources import load_sources
from job.errors import ConfigError
from tests.support import source

TABLE = '[[source]]\nurl = "a.example"\n'


@pytest.fixture
def load(tmp_path):
    def load(name, text, warnings=None, **settings):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_sources(Settings(sources=tmp_path / name, **settings), [] if warnings is None else warnings)

    return load


@pytest.mark.parametrize(
    "typed",
    ["uk, New York", "uk;New York;", " uk | New  York", "#uk #New York", "['uk', 'New York']", "uk\nNew York\nUK"],
)
def test_tags_as_people_type_them(load, typed):
    assert load("list.csv", f'url,Tags\na.example,"{typed}"')[0].tags == ("uk", "New York")
    assert load("list.toml", f'{TABLE}tags = """{typed}"""')[0].tags == ("uk", "New York")


def test_the_tags_of_a_list_are_not_split(load):
    assert load("list.toml", f'{TABLE}tags = ["Law, crime", 2026, ""]')[0].tags == ("Law, crime", "2026")


def test_opml_folders_and_categories_are_tags(load):
    text = """<opml><body><outline text="News"><outline title="Law, crime">
        <outline xmlUrl="https://a.example/" category="/UK/Leeds,AI/ML, news"/></outline>
        <outline xmlUrl="https://b.example/"/></outline><outline text="Empty"/><outline xmlUrl="https://c.example/"/>
        <outline text="Daily"><outline xmlUrl="https://b.example/"/></outline></body></opml>"""
    tags = [one.tags for one in load("list.opml", text)]
    assert tags == [("News", "Law, crime", "UK", "Leeds", "AI/ML"), ("News", "Daily"), ()]


@pytest.mark.parametrize(("typed", "code"), [("SW", "sw"), ("pt_BR", "pt"), ("ger", "de"), ("no", "no")])
def test_a_language_is_stored_as_its_code(load, typed, code):
    assert load("list.csv", f"url,language\na.example,{typed}")[0].language == code


@pytest.mark.parametrize("typed", ["English", "xx", "en, fr", "und", ""])
def test_a_language_that_is_no_code_is_refused(load, typed):
    with pytest.raises(ConfigError, match=r"source 1: language = .* is not a language code"):
        load("list.toml", f'{TABLE}language = "{typed}"')


def test_a_spreadsheets_own_columns_are_ignored_with_one_warning_each(load):
    warnings, notes = [], "English,front and sport,old/bbc.py,yes,x"
    text = f"url,Language,Pages,Parser,JSON,Remove\na.example,{notes}\nb.example,{notes}"
    one, _ = load("list.csv", text, warnings)
    assert (one.language, one.pages, one.parser, one.json, one.remove) == (None, 1, None, None, None)
    named = [warning.title.split("row 2: ")[1].split()[0] for warning in warnings]
    assert sorted(named) == [
        "language",
        "pages",
        "parser",
    ]


def test_a_spreadsheet_takes_the_scalar_keys(load, tmp_path):
    (tmp_path / "own.py").write_text("def article(page): pass")
    (one,) = load("list.csv", "url,pages,parser,json,remove\na.example,3,own.py,items,.promo")
    assert (one.pages, one.parser.name, one.json, one.remove) == (3, "own.py", "items", ".promo")


def test_the_printed_entry_has_every_key_as_typed(load, tmp_path):
    (tmp_path / "own.py").write_text("def article(page): pass")
    text = """[[source]]
        url = "https://a.example/{page}/posts?key=${SOURCE_KEY}"
        id = "a"
        tags = ["uk", "Köln"]
        language = "sw"
        remove = 'a[rel="x"]'
        exclude = ['\\d  +']
        headers = { Authorization = "Bearer ${SOURCE_TOKEN}", X-Team = "a" }
        json = "[].{url: link}"
        parser = "own.py"
        pages = 1
        delay_s = 0
        full_text = false
        enabled = false"""
    (typed,) = load("list.toml", text, only="a")
    printed = "\n".join(map(defuse, entry_lines(typed)))
    assert tomllib.loads(printed) == tomllib.loads(text)
    assert load("list.toml", printed, only="a") == [typed]


@given(st.text() | st.text(" #[\xa0\u200b\x7f\u2028"))
def test_any_value_survives_the_console(name):
    printed = "\n".join(map(defuse, entry_lines(replace(source(), name=name, written=(("name", name),)))))
    assert tomllib.loads(printed)["source"][0]["name"] == name
