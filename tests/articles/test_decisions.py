from dataclasses import replace
from datetime import timedelta

import pytest

from job.articles import siblings
from job.articles.decisions import Facts, Failure, Fate, Outlook, decide
from job.errors import Cause, SourceError
from job.models import Evidence, Reason, Revision
from job.receipts import Receipt
from job.state import OpenStory, SourceState
from tests.articles.stories import NOW, SITE, case, entry, page, prose, stored
from tests.support import source

TEXT, LISTED, LATER = prose(1), "What the feed said.", NOW + timedelta(days=1)
WHOLE, BLANK, WALL = page("a", TEXT), page("a", None), page("a", "Palvelu ei ole käytettävissä.", Evidence.TITLE)
NEW = OpenStory(entry("a", text=LISTED), NOW)
EDITION = replace(NEW, entry=entry("a", own_id="second edition"))
TIMEOUT, REFUSED, GONE = (Failure(outlook, "why") for outlook in (Outlook.TEMPORARY, Outlook.MENDABLE, Outlook.FINAL))
EXPOSED = {"siblings": siblings.Siblings(SourceState(error_pages=(WALL.wording,)))}
WAITS, RETRIED, WATCHED, CLOSED = "waits", "is tried again", "is watched", "is closed"


def decided(story, result, **facts):
    usual = {"source": source(), "now": LATER, "day": LATER.date(), "siblings": siblings.Siblings(SourceState())}
    return decide(story, result, Facts(**usual | facts))


def outcome(decision):
    """Its fate, the text that is written, what becomes of the story, and how many tries it has had."""
    story = decision.story
    future = WAITS if not story.receipt else RETRIED if story.reason else WATCHED if story.is_open else CLOSED
    return decision.fate, decision.record and decision.record.text, future, story.tries


@pytest.mark.parametrize(
    ("outlook", "causes"),
    [
        (Outlook.TEMPORARY, [Cause.UNREACHABLE, Cause.SLOW, Cause.BROKEN, Cause.RATE_LIMITED, Cause.PARSER]),
        (Outlook.MENDABLE, [Cause.REFUSED, Cause.GONE, Cause.WALL]),
        (Outlook.FINAL, [Cause.ROBOTS, Cause.WITHDRAWN, Cause.PAYWALL, Cause.UNREADABLE]),
    ],
)
def test_what_can_be_hoped_for_after_each_fault(outlook, causes):
    assert {Failure.of(SourceError(cause, "why")).outlook for cause in causes} == {outlook}


@pytest.mark.parametrize(
    ("result", "facts", "expected"),
    [
        case("its page", WHOLE, {}, (Fate.STORED, TEXT, CLOSED, 0)),
        case("a text that may be an error page", WALL, {}, (Fate.STORED, WALL.article.text, WATCHED, 0)),
        case("a page without its headline", page("a", TEXT, Evidence.AGAINST), {}, (Fate.STORED, TEXT, RETRIED, 1)),
        case("an error page", WALL, EXPOSED, (Fate.STORED, LISTED, RETRIED, 1)),
        case(
            "one paywall for all",
            page("a", WALL.article.text, Evidence.TITLE, paywalled=True),
            EXPOSED,
            (Fate.STORED, LISTED, CLOSED, 0),
        ),
        case(
            "a redirect to another story",
            page("a", TEXT, Evidence.NONE),
            {"landed_on_known": True},
            (Fate.STORED, LISTED, RETRIED, 1),
        ),
        case("a timeout", TIMEOUT, {}, (Fate.WAITING, None, WAITS, 1)),
        case("a host on hold", replace(TIMEOUT, requested=False), {}, (Fate.WAITING, None, WAITS, 0)),
        case("a refusal", REFUSED, {}, (Fate.STORED, LISTED, RETRIED, 1)),
        case("passed over", replace(REFUSED, requested=False), {}, (Fate.STORED, LISTED, RETRIED, 0)),
        case("a final answer", GONE, {}, (Fate.STORED, LISTED, CLOSED, 0)),
        case("too long a wait", Failure(Outlook.OVERDUE, "why"), {}, (Fate.GIVEN_UP, LISTED, CLOSED, 0)),
    ],
)
def test_a_new_story(result, facts, expected):
    decision = decided(NEW, result, **facts)
    assert outcome(decision) == expected
    if decision.record:
        assert (decision.record.id, decision.story.receipt.version) == (NEW.id, Receipt.of(decision.record).version)
        assert bool(decision.record.note) is (decision.record.text == LISTED)


@pytest.mark.parametrize(
    ("before", "result", "facts", "expected"),
    [
        case("its page at last", BLANK, WHOLE, {}, (Fate.REVISED, TEXT, CLOSED, 0)),
        case("the same page", WHOLE, WHOLE, {}, (Fate.UNCHANGED, None, CLOSED, 0)),
        case("a twin changes nothing", BLANK, WHOLE, {"twin": "b"}, (Fate.REVISED, TEXT, CLOSED, 0)),
        case("a teaser", WHOLE, page("a", TEXT[:300]), {}, (Fate.UNMENDED, None, RETRIED, 2)),
        case("an error page", WHOLE, WALL, EXPOSED, (Fate.UNMENDED, None, RETRIED, 2)),
        case("a timeout", WHOLE, TIMEOUT, {}, (Fate.UNMENDED, None, RETRIED, 2)),
        case("a refusal", WHOLE, REFUSED, {}, (Fate.UNMENDED, None, RETRIED, 2)),
        case("passed over", WHOLE, replace(REFUSED, requested=False), {}, (Fate.UNCHANGED, None, RETRIED, 1)),
        case("a final answer", WHOLE, GONE, {}, (Fate.UNMENDED, None, CLOSED, 0)),
        case("its own text is exposed", WALL, REFUSED, EXPOSED, (Fate.REVISED, LISTED, RETRIED, 1)),
        case("and is then mended", WALL, WHOLE, EXPOSED, (Fate.REVISED, TEXT, CLOSED, 0)),
    ],
)
def test_a_stored_story(before, result, facts, expected):
    assert outcome(decided(stored(before, entry=NEW.entry, tries=1), result, **facts)) == expected


@pytest.mark.parametrize(
    ("story", "fate"), [(NEW, Fate.MERGED), (EDITION, Fate.WAITING), (replace(EDITION, tries=1), Fate.MERGED)]
)
def test_a_twin_is_merged_but_a_new_edition_first_waits_for_a_stale_cache(story, fate):
    decision = decided(story, WHOLE, twin="b")
    assert (decision.fate, decision.record) == (fate, None)


@pytest.mark.parametrize("reason", Reason)
def test_a_revision_keeps_the_id_the_time_and_the_day_of_its_article(reason):
    decision = decided(stored(BLANK, reason, stamp="tracked"), page("moved", TEXT, fetched_at=LATER))
    article = replace(page("moved", TEXT).article, id=NEW.id, fetched_at=NOW)
    assert (decision.record, decision.story.receipt.day) == (Revision.to(article, LATER, reason), NOW.date())


@pytest.mark.parametrize(("story", "result"), [(NEW, WHOLE), (NEW, REFUSED), (stored(BLANK), WHOLE)])
def test_every_record_has_the_labels_of_its_source(story, result):
    record = decided(story, result, source=source(tags=("local",), language="fi")).record
    assert (record.tags, record.language) == (("local",), "fi")


def test_a_story_that_was_not_asked_for_keeps_its_last_error():
    failed = replace(NEW, tries=1, error="HTTP 500")
    assert decided(failed, replace(TIMEOUT, requested=False)).story == failed


def test_parameters_that_select_nothing_are_no_reason_to_try_again():
    story = OpenStory(entry("a", url=f"{SITE}/a?cmp=7", text=LISTED), NOW)
    assert outcome(decided(story, WALL, **EXPOSED)) == (Fate.STORED, LISTED, CLOSED, 0)
