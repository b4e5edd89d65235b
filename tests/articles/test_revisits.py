from dataclasses import replace
from datetime import timedelta

import pytest

from job.articles import revisits
from job.models import Evidence, Reason
from job.state import Revisit, SourceState, Tracked
from tests.articles.stories import NOW, entry, mark_of, page, prose, stored
from tests.support import source

TEXT = prose(1)
WHOLE, BLANK = page("a", TEXT), page("a", None)
RETRY = Revisit(entry("a"), NOW, tries=1, stored=stored(BLANK), reason=Reason.RETRY)
TRACKING = source(track_edits=True)


def tracking(*names):
    tracked = {entry(name).id: Tracked(revisits.stamp(entry(name)), stored(page(name, "Text."))) for name in names}
    return SourceState(tracked=tracked)


def test_a_page_is_tried_in_the_next_two_passes_and_once_more_within_three_days():
    pending, tried_at = [RETRY], []
    for hours in range(4, 24 * 10, 4):
        now = NOW + timedelta(hours=hours)
        pending = revisits.still_wanted(pending, source(), now)
        if pending and revisits.is_due(pending[0], now):
            pending = [revisits.tried(pending[0], "HTTP 403", now)]
            tried_at.append(hours)
    assert (tried_at, pending) == ([4, 8, 60], [])


def test_the_second_try_waits_for_a_late_pass_and_the_third_does_not():
    later = NOW + timedelta(days=5)
    assert revisits.still_wanted([RETRY, replace(RETRY, tries=2)], source(), later) == [RETRY]


def test_the_three_days_begin_with_the_first_request():
    later = NOW + timedelta(days=5)
    assert revisits.tried(replace(RETRY, tries=0), "HTTP 403", later).since == later


def test_a_source_that_wants_no_pages_keeps_only_its_edits():
    edit = replace(RETRY, reason=Reason.EDIT)
    assert revisits.still_wanted([RETRY, edit], source(full_text=False), NOW) == [edit]


def test_a_refetch_starts_afresh_with_what_the_listing_said():
    refetch = replace(RETRY, entry=entry("a", title=None), tries=0, reason=Reason.REFETCH)
    state = revisits.with_refetches(SourceState(revisits=(RETRY,)), [refetch])
    assert state.revisits == (replace(refetch, entry=RETRY.entry),)


@pytest.mark.parametrize(("change", "edits"), [({"title": "New"}, 1), ({"modified": NOW}, 1), ({"summary": "New"}, 0)])
def test_a_new_title_or_date_is_one_edit(change, edits):
    listed = [entry("a", **change), entry("untracked")]
    state = revisits.with_edits(tracking("a"), listed, TRACKING, NOW)
    assert [(one.entry, one.reason) for one in state.revisits] == [(listed[0], Reason.EDIT)] * edits
    assert revisits.with_edits(replace(state, revisits=()), listed, TRACKING, NOW).revisits == ()


def test_an_edit_does_not_cancel_a_retry():
    state = revisits.with_edits(replace(tracking("a"), revisits=(RETRY,)), [entry("a", title="New")], TRACKING, NOW)
    assert [(one.entry.title, one.reason) for one in state.revisits] == [("New", Reason.RETRY)]


def test_tracking_ends_when_it_is_turned_off_or_a_story_is_long_unlisted():
    state = tracking("listed", "oldest", *range(revisits.KEEP_TRACKED_UNLISTED))
    kept = revisits.with_edits(state, [entry("listed")], TRACKING, NOW).tracked
    assert state.tracked.keys() - kept.keys() == {entry("oldest").id}
    assert revisits.with_edits(state, [entry("listed", title="New")], source(), NOW) == SourceState()


def test_the_index_beats_the_state_only_if_it_has_another_version():
    whole = mark_of(WHOLE)
    assert revisits.latest_mark(stored(BLANK), whole) == whole
    assert revisits.latest_mark(stored(WHOLE), None) == whole
    assert revisits.latest_mark(stored(WHOLE), replace(whole, simhash=0)) == whole


@pytest.mark.parametrize(
    ("old", "new", "allowed"),
    [
        pytest.param(BLANK, page("a", "Text.", Evidence.NONE), True, id="anything beats no text"),
        pytest.param(WHOLE, page("a", "A shorter text."), True, id="a correction"),
        pytest.param(WHOLE, page("a", TEXT, paywalled=True), True, id="whole behind a paywall"),
        pytest.param(WHOLE, page("a", TEXT[:200], paywalled=True), False, id="its teaser"),
        pytest.param(WHOLE, page("a", prose(2), Evidence.NONE), False, id="another page"),
        pytest.param(WHOLE, BLANK, False, id="no text"),
    ],
)
def test_a_text_gives_way_only_to_the_story(old, new, allowed):
    assert revisits.may_replace(stored(old), mark_of(old), new) is allowed


def test_a_text_that_only_the_index_knows_of_is_kept_too():
    assert not revisits.may_replace(stored(BLANK), mark_of(WHOLE), BLANK)


@pytest.mark.parametrize(
    ("change", "reasons"),
    [
        ({}, set()),
        ({"authors": ("Ann Lee",)}, {Reason.RETRY, Reason.REFETCH}),
        ({"title": "New"}, set(Reason)),
        ({"text": "New."}, set(Reason)),
    ],
)
def test_an_edit_needs_a_new_title_or_text_and_any_revision_a_change(change, reasons):
    after = mark_of(page("a", **{"text": TEXT} | change))
    assert {reason for reason in Reason if revisits.is_change(reason, mark_of(WHOLE), after)} == reasons
