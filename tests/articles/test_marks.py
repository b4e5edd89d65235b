from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.articles.marks import MOST_TOKENS, Mark, version_of
from tests.articles.stories import NOW, mark_of, page, prose


def alike(one, other):
    return mark_of(page("one", one)).has_text_like(mark_of(page("other", other)))


@given(st.none() | st.text(), st.none() | st.text())
def test_a_mark_is_read_as_it_was_written(title, text):
    mark = mark_of(page("a", text, title=title))
    assert Mark.parse(str(mark)) == mark


@pytest.mark.parametrize("written", [None, "", "0a1b2c3d4e5f", "a.b.c.d"])
def test_an_older_or_damaged_mark_is_none(written):
    assert Mark.parse(written) is None


@pytest.mark.parametrize("change", [{"title": "New"}, {"text": None}, {"authors": ("Ann",)}, {"note": "HTTP 403"}])
def test_the_version_follows_the_content_and_not_the_time_of_fetching(change):
    article = page("a", "Text.").article
    assert version_of(replace(article, **change)) != version_of(article)
    assert version_of(replace(article, fetched_at=NOW + timedelta(days=1))) == version_of(article)


def test_a_changed_word_leaves_texts_alike_and_a_changed_third_does_not():
    assert all(alike(prose(n), f"{prose(n, 599)} changed") for n in range(30))
    assert not any(alike(prose(n), f"{prose(n, 400)} {prose(n + 100, 200)}") for n in range(30))


@pytest.mark.parametrize("words", [1, MOST_TOKENS + 1])
def test_a_very_short_or_very_long_text_matches_only_itself(words):
    text = prose(1, words)
    assert (alike(text, text), alike(text, f"{text} more")) == (True, False)


def test_no_text_is_like_no_other():
    assert not alike(None, None)
