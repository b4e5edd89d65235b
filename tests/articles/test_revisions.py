from dataclasses import replace

import pytest

from job.articles.revisions import is_change, is_worse
from job.models import Evidence, Reason
from job.receipts import Receipt
from tests.articles.stories import NOW, case, page, prose, receipt, stored
from tests.support import source

TEXT, BRIEF, MENU = prose(1), prose(1, 60), prose(9)
WHOLE, BLANK, CLUTTERED = page("a", TEXT), page("a", None), page("a", f"{TEXT} {MENU}")


def part(start, end):
    """Of the text, in percent."""
    return TEXT[len(TEXT) * start // 100 : len(TEXT) * end // 100]


def showing(shown, text, evidence=Evidence.TEXT, **fields):
    return replace(page("a", text, evidence, **fields), all_words=shown)


@pytest.mark.parametrize(
    ("change", "reasons"),
    [
        ({}, set()),
        ({"authors": ("Ann Lee",)}, set(Reason) - {Reason.EDIT}),
        ({"title": "New"}, set(Reason)),
        ({"text": "New."}, set(Reason)),
    ],
)
def test_an_edit_needs_a_new_title_or_text_and_any_revision_a_change(change, reasons):
    after = receipt(page("a", **{"text": TEXT} | change))
    assert {reason for reason in Reason if is_change(stored(WHOLE, reason, stamp="tracked"), after)} == reasons


def test_an_update_is_no_change_unless_edits_are_tracked():
    assert not is_change(stored(WHOLE, Reason.EDIT), receipt(page("a", f"{TEXT} More.")))


@pytest.mark.parametrize("reason", Reason)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        case("anything beats no text", BLANK, page("a", "Text.", Evidence.NONE)),
        case("the same text, now behind a paywall", WHOLE, page("a", TEXT, paywalled=True)),
        case("a longer text", WHOLE, CLUTTERED),
        case("the whole of a teaser", page("a", part(0, 10)), WHOLE),
        case("the whole of a few words", page("a", "Soon."), WHOLE),
        case("a rewrite", WHOLE, page("a", prose(2))),
        case("less than a tenth is lost", WHOLE, page("a", part(0, 91))),
        case("less than a third is lost, and not the end", WHOLE, page("a", part(32, 100))),
        case("a short story for a long notice", page("a", MENU, Evidence.TITLE), page("a", BRIEF)),
        case("a selector that drops the menu", CLUTTERED, showing(f"{TEXT} {MENU}", TEXT)),
        case("a selector that had only the menu", page("a", MENU), showing(f"{BRIEF} {MENU}", BRIEF)),
    ],
)
def test_what_may_replace_a_text(before, after, reason):
    assert not is_worse(stored(before, reason), after, source())


@pytest.mark.parametrize("reason", Reason)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        case("no text", WHOLE, BLANK),
        case("a teaser", WHOLE, showing(part(0, 30), part(0, 30))),
        case("more than a tenth is lost", WHOLE, page("a", part(0, 89))),
        case("more than a third is lost", WHOLE, page("a", part(35, 100))),
        case("a paywall that hides the rest", WHOLE, showing(TEXT, part(0, 30), paywalled=True)),
        case("an expiry notice", WHOLE, page("a", prose(2, 40), Evidence.TITLE)),
        case("a notice that is longer than the story", page("a", BRIEF), page("a", MENU, Evidence.TITLE)),
        case("a notice over the story", WHOLE, showing(f"{BRIEF} {TEXT}", prose(2, 40), Evidence.TITLE)),
        case("an unrelated page", WHOLE, page("a", prose(2, 900), Evidence.NONE)),
        case("an error page that quotes it", WHOLE, page("a", f"{TEXT} {MENU}", Evidence.AGAINST)),
        case("a teaser and a long offer", page("a", BRIEF), page("a", BRIEF[:100] + prose(2, 50), paywalled=True)),
    ],
)
def test_what_may_not(before, after, reason):
    assert is_worse(stored(before, reason), after, source())


def test_a_refetch_keeps_a_brief_story_with_a_playful_headline_over_a_long_notice():
    story = stored(page("a", BRIEF, Evidence.TITLE), Reason.REFETCH)
    assert is_worse(story, page("a", prose(2, 130), Evidence.TITLE), source())


@pytest.mark.parametrize(
    "text",
    [
        case("all new", prose(2)),
        case("with the same last line", prose(2) + TEXT[-100:]),
    ],
)
def test_a_refetch_does_not_take_a_later_story(text):
    assert is_worse(stored(WHOLE, Reason.REFETCH), page("a", text, published=NOW), source())


@pytest.mark.parametrize(
    ("before", "shown"),
    [
        case("a menu after it", f"{TEXT} {MENU}", None),
        case("a menu before it", f"{MENU} {TEXT}", None),
        case("two boxes within it", part(0, 10) + MENU[:1200] + part(10, 85) + MENU[-1200:] + part(85, 100), None),
        case("a list of the latest news, which has changed since", f"{TEXT} {MENU}", f"{TEXT} {prose(8)}"),
    ],
)
def test_a_mended_selector_may_leave_out(before, shown):
    cluttered = page("a", before)
    story = stored(cluttered, Reason.REFETCH, receipt=Receipt.of(cluttered.article, source=source(body="main")))
    assert not is_worse(story, showing(shown or before, TEXT), source(body=".story"))
