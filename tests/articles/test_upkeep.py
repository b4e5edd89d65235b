from dataclasses import replace
from datetime import timedelta

import pytest

from job.articles import upkeep
from job.identity.sightings import Item
from job.models import Evidence, Reason
from job.state import OpenStory, Sighting, SourceState
from tests.articles.stories import NOW, case, entry, index, page, prose, receipt, stored
from tests.support import source

WHOLE, BLANK = page("a", prose(1)), page("a", None)
WAITING, RETRY = OpenStory(entry("a"), NOW), stored(BLANK, tries=1)
TRACKING = source(track_edits=True)


def tracked(name):
    return stored(page(name, "Text."), stamp=upkeep.opened(entry(name), TRACKING, NOW).stamp).at_rest()


def relisted(stories, *entries, source=TRACKING, seen=(), is_redated=False):
    items = [Item(one, Sighting(one.id), is_redated=is_redated) for one in entries]
    return list(upkeep.relisted(stories, items, source, index(*seen), NOW))


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"title": "New"}, Reason.EDIT), ({"modified": NOW}, Reason.EDIT), ({"summary": "New"}, None)],
)
def test_a_new_title_or_modification_date_is_one_edit(change, reason):
    (story,) = relisted([tracked("a")], entry("a", **change), entry("untracked"))
    assert story.reason is reason
    assert relisted([story.at_rest()], entry("a", **change)) == [story.at_rest()]


def test_an_edit_does_not_cancel_a_retry():
    (story,) = relisted([replace(RETRY, stamp=tracked("a").stamp)], entry("a", title="New"))
    assert (story.entry.title, story.reason) == ("New", Reason.RETRY)


def test_tracking_ends_when_it_is_turned_off_or_a_story_is_long_unlisted():
    stories = [tracked(name) for name in ("listed", "oldest", *range(upkeep.MOST_UNLISTED_TRACKED))]
    assert relisted(stories, entry("listed")) == [stories[0], *stories[2:]]
    assert relisted(stories, entry("listed", title="New"), source=source()) == []


def test_a_redated_story_is_opened_again_from_the_index():
    (story,) = relisted([], entry("a"), source=source(), seen=[WHOLE], is_redated=True)
    assert (story.reason, story.is_redated, story.receipt.text) == (Reason.EDIT, True, receipt(WHOLE).text)


@pytest.mark.parametrize("story", [WAITING, RETRY], ids=["waiting", "stored"])
def test_a_story_that_has_moved_is_fetched_at_its_new_address(story):
    moved = entry("a", url=entry("b").url, own_id=story.id)
    assert relisted([story], moved) == [replace(story, entry=moved)]


@pytest.mark.parametrize(
    ("known", "title"),
    [case("closed", [], "Stored"), case("due", [RETRY], "Headline a"), case("tracked", [tracked("a")], "Stored")],
)
def test_a_refetch_starts_afresh_with_what_the_listing_said(known, title):
    refetch = stored(BLANK, Reason.REFETCH, entry=entry("a", title="Stored"))
    (story,) = upkeep.with_refetches(SourceState(open=tuple(known)), [refetch]).open
    assert story == replace(refetch, entry=entry("a", title=title), stamp=known[0].stamp if known else "")


def test_a_successor_takes_the_entry_and_the_address_and_leaves_the_record():
    old, new = stored(WHOLE, Reason.EDIT, is_redated=True), Sighting("second edition", WAITING.id)
    before = SourceState(shown=(old.id,), sightings=(Sighting(old.id),), open=(old,))
    after = upkeep.with_successor(before, old, new, NOW)
    assert (after.shown, after.sightings) == ((old.id, new.id), (new,))
    assert [story for story in after.open if story.is_open] == [OpenStory(entry("a", own_id=new.id), NOW)]


@pytest.mark.parametrize(
    ("story", "indexed", "after"),
    [
        case("still waiting", WAITING, [], [WAITING]),
        case("stored by another source", WAITING, [WHOLE], []),
        case("killed before its record", replace(WAITING, pending=receipt(BLANK)), [], [WAITING]),
        case("killed after it", replace(RETRY, receipt=None, pending=receipt(BLANK)), [BLANK], [RETRY]),
        case("killed before its revision", replace(RETRY, pending=receipt(WHOLE)), [BLANK], [RETRY]),
        case("revised by another run", RETRY, [WHOLE], [replace(RETRY, receipt=receipt(WHOLE))]),
        case("older than the index", RETRY, [], [RETRY]),
    ],
)
def test_the_index_puts_the_state_right(story, indexed, after):
    assert list(upkeep.reconciled([story], index(*indexed))) == after


@pytest.mark.parametrize(
    ("story", "days", "after"),
    [
        case("waiting", WAITING, 99, [WAITING]),
        case("with tries left", replace(RETRY, tries=3), 3, [replace(RETRY, tries=3)]),
        case("out of time", replace(RETRY, tries=3), 4, []),
        case("out of tries", replace(RETRY, tries=4), 0, []),
        case("but tracked", replace(RETRY, tries=4, stamp="x"), 0, [replace(RETRY, stamp="x").at_rest()]),
    ],
)
def test_a_story_is_closed_when_nothing_is_left_to_do(story, days, after):
    assert list(upkeep.unfinished([story], source(), NOW + timedelta(days=days))) == after


def test_only_the_latest_doubtful_texts_are_watched():
    pages = [page(n, prose(n, 5), Evidence.TITLE) for n in range(upkeep.MOST_IN_DOUBT + 1)]
    stories = [stored(one, None, since=NOW - timedelta(hours=n)) for n, one in enumerate(pages)]
    assert list(upkeep.unfinished(stories, source(), NOW)) == stories[:-1]
