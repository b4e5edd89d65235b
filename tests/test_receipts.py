from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from job.receipts import PASSAGE_CHARS, PASSAGES, Receipt
from tests.articles.stories import NOW, case, page, prose, receipt

TEXT = prose(1)
ARTICLE = page("a", TEXT).article


@given(st.none() | st.text(), st.none() | st.text() | st.text(min_size=100))
def test_a_receipt_is_read_as_it_was_written(title, text):
    written = Receipt.of(page("a", text, title=title).article)
    assert replace(Receipt.parse(str(written)), fetched_at=NOW) == written


@pytest.mark.parametrize("written", ["", "0a1b2c3d4e5f", "a.b.c", "a.b.c.d"])
def test_a_damaged_receipt_is_none(written):
    assert Receipt.parse(written) is None


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        ({"fetched_at": NOW + timedelta(days=1)}, set()),
        ({"title": "New"}, {"version", "title"}),
        ({"text": f"{TEXT}."}, {"version", "text"}),
        ({"url": "https://paper.example/b"}, {"version"}),
        ({"published": NOW}, {"version"}),
        ({"authors": ("Ann Lee",)}, {"version"}),
        ({"paywalled": True}, {"version"}),
        ({"note": "HTTP 403"}, {"version"}),
        ({"tags": ("local",)}, {"version"}),
    ],
)
def test_each_hash_follows_its_own_part_of_the_record(change, changed):
    before, after = Receipt.of(ARTICLE), Receipt.of(replace(ARTICLE, **change))
    assert {name for name in ("version", "title", "text") if getattr(before, name) != getattr(after, name)} == changed


@pytest.mark.parametrize(("chars", "passages"), [(0, 0), (PASSAGE_CHARS - 1, 0), (PASSAGE_CHARS, PASSAGES)])
def test_a_very_short_text_has_no_passages(chars, passages):
    short = receipt(page("a", "x" * chars))
    assert (bool(short.text), short.chars, len(short.passages)) == (chars > 0, chars, passages)


@pytest.mark.parametrize("letters", ["abcdefghijklmnop", "港の橋が再び開通した市長は語る", "कखगचजटडतदनािीुेो"])
@pytest.mark.parametrize(
    ("other", "found"),
    [
        case("itself", TEXT, [0, 1, 2, 3, 4]),
        case("other white space", TEXT.replace(" ", "\n "), [0, 1, 2, 3, 4]),
        case("more before and after", f"{prose(2)} {TEXT} {prose(3)}", [0, 1, 2, 3, 4]),
        case("its opening", TEXT[:200], [0]),
        case("its last third", TEXT[-1400:], [3, 4]),
        case("all but its last letter", TEXT[:-1], [0, 1, 2, 3]),
        case("another text", prose(2), []),
        case("nothing", "", []),
    ],
)
def test_passages_show_which_parts_another_text_has(other, found, letters):
    script = dict(zip(b"abcdefghijklmnop", letters, strict=False))
    ours = receipt(page("a", TEXT.translate(script)))
    assert ours.passages_in(other.translate(script)) == {ours.passages[n] for n in found}
