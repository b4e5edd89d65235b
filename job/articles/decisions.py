"""What a fetched page, or a failure, means for an open story. `decide` has every case, and writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import Enum, auto

from job.articles import schedule, siblings
from job.articles.revisions import is_change, is_worse
from job.config import secrets
from job.errors import Cause, SourceError
from job.models import Article, Evidence, NoPage, Page, Reason, Revision, Source
from job.receipts import Receipt
from job.state import OpenStory

WORDS_CUT = "some of the listing's words were lost while it waited, since GitHub's push protection took them for a key"


class Outlook(Enum):
    """What can still be hoped for from a page that failed."""

    TEMPORARY = auto()
    """A new story keeps waiting for it."""
    MENDABLE = auto()
    """The story is stored as listed, and its page is tried a few more times."""
    FINAL = auto()
    OVERDUE = auto()


@dataclass(frozen=True)
class Failure:
    outlook: Outlook
    note: str
    requested: bool = True
    """Only a request counts as a try."""
    paywalled: bool = False

    @classmethod
    def of(cls, error: SourceError, *, requested: bool = True) -> "Failure":
        cause = error.cause
        outlook = Outlook.TEMPORARY if cause.transient else Outlook.MENDABLE if cause.mendable else Outlook.FINAL
        return cls(outlook, error.message, requested, paywalled=cause is Cause.PAYWALL)


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What a decision needs to know beyond the story and its page."""

    source: Source
    now: datetime
    day: date
    """The day of this run's article file."""
    siblings: siblings.Siblings
    tags: Sequence[str] = ()
    """Those of the other sources that list the story."""
    twin: str | None = None
    """The stored story that the page proves to be."""
    landed_on_known: bool = False
    """Whether the story's address redirects to that of another."""


class Fate(Enum):
    WAITING = "is left waiting"
    STORED = "is stored"
    GIVEN_UP = "is given up"
    MERGED = "is merged with the stored story that has the same text"
    REVISED = "is revised"
    UNCHANGED = "is unchanged"
    UNMENDED = "is not revised"


@dataclass(frozen=True)
class Decision:
    fate: Fate
    story: OpenStory
    """As it is once the record has been written. It is closed if nothing is left to do or to watch."""
    record: Article | None = None
    note: str | None = None
    twin: str | None = None

    def __str__(self) -> str:
        return f"{self.fate.value}: {self.note}" if self.note else self.fate.value


def decide(story: OpenStory, result: Page | Failure, facts: Facts) -> Decision:
    if isinstance(result, Page):
        result = _objection(story, result, facts) or result
    if isinstance(result, Failure):
        return _not_revised(story, result, facts) if story.receipt else _without_page(story, result, facts)
    if not story.receipt and facts.twin:
        return Decision(Fate.MERGED, story, note=facts.twin, twin=facts.twin)
    record = _completed(result.article, story, facts)
    if facts.siblings.is_slogan(result.blurb):
        record = replace(record, summary=None)
    if not story.receipt:
        decision = _stored(story, record, facts, result.wording)
    elif is_change(story, Receipt.of(record)):
        decision = _revised(story, record, facts, result.wording)
    else:
        decision = Decision(Fate.UNCHANGED, story)
    after = replace(decision.story, headline=facts.siblings.headline(story.entry, result) if result.wording else "")
    if result.evidence is Evidence.AGAINST or (not story.receipt and facts.siblings.casts_doubt_on(result)):
        return replace(decision, story=schedule.tried_again(after, record.note, facts.now))
    return replace(decision, story=after.at_rest())


def _as_listed(story: OpenStory, facts: Facts, note: str | None = None, paywalled: bool = False) -> Article:
    return _completed(Article.of(story.entry, facts.source.id, facts.now, note, paywalled), story, facts)


def _completed(article: Article, story: OpenStory, facts: Facts) -> Article:
    """With the tags of every source that has listed it, and a note if words were taken out to keep a secret."""
    stored_tags = story.receipt.tags if story.receipt else ()
    article = article.with_tags(stored_tags).labelled(facts.source).with_tags(facts.tags)
    notes = [article.note, WORDS_CUT if story.is_cut else None]
    if hidden := secrets.hidden_in(article, facts.source):
        notes.append(f"words that equal the secret {', '.join(hidden)} were replaced by its placeholder")
    return replace(article, note="; ".join(filter(None, notes)) or None)


def _objection(story: OpenStory, page: Page, facts: Facts) -> Failure | None:
    """Why this page cannot stand for the story, if it cannot."""
    entry, paywalled = story.entry, page.article.paywalled
    if facts.siblings.is_error_page(page.wording):
        if entry.has_own_query:  # The parameters selected nothing, so one text for all is no fault.
            return Failure(Outlook.FINAL, NoPage.SHARED.value)
        return Failure(Outlook.FINAL if paywalled else Outlook.MENDABLE, siblings.NOTE, paywalled=paywalled)
    if story.receipt:
        note = page.article.note or "the page no longer shows the whole story, so the stored text is kept"
        return Failure(Outlook.MENDABLE, note) if is_worse(story, page, facts.source) else None
    if facts.twin and entry.own_id and not story.tries:  # A cache may not have the new story yet.
        return Failure(Outlook.TEMPORARY, "its page still shows the last story at that address")
    if facts.landed_on_known and page.evidence < Evidence.TITLE:
        return Failure(Outlook.MENDABLE, "it redirects to an unrelated page")
    return None


def _without_page(story: OpenStory, failure: Failure, facts: Facts) -> Decision:
    if failure.outlook is Outlook.TEMPORARY:
        error = failure.note if failure.requested else story.error or failure.note
        return Decision(Fate.WAITING, replace(story, tries=story.tries + failure.requested, error=error), note=error)
    decision = _stored(story, _as_listed(story, facts, failure.note, failure.paywalled), facts)
    if failure.outlook is Outlook.MENDABLE:
        return replace(decision, story=replace(decision.story, tries=int(failure.requested), error=failure.note))
    if failure.outlook is Outlook.OVERDUE:
        return replace(decision, fate=Fate.GIVEN_UP, story=replace(decision.story.at_rest(), stamp=""))
    return replace(decision, story=decision.story.at_rest())


def _not_revised(story: OpenStory, failure: Failure, facts: Facts) -> Decision:
    if facts.siblings.is_error_page(story.wording):  # What was stored was no story, so the listing's words return.
        retry = replace(story, reason=Reason.RETRY, since=facts.now, tries=1, error=siblings.NOTE)
        return _revised(retry, _as_listed(story, facts, siblings.NOTE), facts)
    fate = Fate.UNMENDED if failure.requested else Fate.UNCHANGED
    if failure.outlook is Outlook.FINAL:
        return Decision(fate, story.at_rest(), note=failure.note)
    after = schedule.tried_again(story, failure.note, facts.now) if failure.requested else story
    return Decision(fate, after, note=failure.note)


def _stored(story: OpenStory, record: Article, facts: Facts, wording: str = "") -> Decision:
    """The story comes back as a retry that has had no try yet."""
    receipt = Receipt.of(record, facts.day, wording, facts.source)
    after = OpenStory(
        story.entry, facts.now, receipt=receipt, reason=Reason.RETRY, stamp=story.stamp, is_cut=story.is_cut
    )
    return Decision(Fate.STORED, after, record, record.note)


def _revised(story: OpenStory, record: Article, facts: Facts, wording: str = "") -> Decision:
    before, reason = story.receipt, story.reason
    assert before
    assert reason
    revision = Revision.to(replace(record, id=story.id, fetched_at=before.fetched_at), facts.now, reason)
    receipt = Receipt.of(revision, before.day, wording, facts.source)
    return Decision(Fate.REVISED, replace(story, receipt=receipt), revision, record.note)
