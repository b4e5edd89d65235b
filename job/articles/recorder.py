"""Turns what became of each of a source's pages into articles, revisions and retries.

A record that counts on a retry is written only after the state that holds that retry. If a kill falls between the two,
the story is still waiting, and the next pass drops the retry.
"""

import logging
from dataclasses import replace

from job import clock
from job.articles import identity, revisits, siblings, standing
from job.articles.backlog import give_up_overdue
from job.articles.marks import Mark, version_of
from job.articles.memory import Memory
from job.articles.shared import Shared
from job.articles.sparing import Sparing
from job.models import Article, Entry, Evidence, NoPage, Page, Reason, Revision, Source
from job.outcomes import Tally
from job.state import Revisit, Stored, Suspect, Tracked, Waiting

log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, source: Source, memory: Memory, shared: Shared) -> None:
        self._source, self._memory, self._shared = source, memory, shared
        self._writer, self._seen = shared.writer, shared.writer.seen
        self.tally, self.sparing = Tally(), Sparing(source, memory)
        self.titles: dict[str, str | None] | None = None
        """What this pass's listing calls the stories that it shows."""
        self._began = clock.now()
        self._held: list[tuple[Waiting, Page]] = []
        self._blanks: list[tuple[Entry, Article, int]] = []
        """New stories to store as listed, each with the tries that its page has had."""

    def add_page(self, item: Waiting, page: Page) -> None:
        """Store the page now, or hold it until the source's other pages have had their say."""
        page = identity.kept_apart(item.entry, page)
        self._memory.siblings.add(item.id, item.entry, page)
        if not isinstance(item, Revisit):  # An older story's page may have been edited since it was listed.
            self.sparing.compare(item.entry, page)
        # Replacing a text, or merging a story away, could not be undone if the page were rejected later.
        irreversible = bool(item.stored.text_chars) if isinstance(item, Revisit) else bool(self._twin(item, page))
        if irreversible or self._memory.siblings.is_in_doubt(page) or self._may_belong_elsewhere(item, page):
            self._held.append((item, page))
        else:
            self._keep(item, page)

    def add_listed(self, item: Waiting, note: str | None = None, *, paywalled: bool = False) -> None:
        """The listing's word is the last: no page is wanted, or the `note` says why none will ever be had."""
        if note and isinstance(item, Revisit):
            self.add_failure(item, note)
            del self._memory.revisits[item.id]
        else:
            self._keep(item, Page(self._as_listed(item.entry, note, paywalled)))

    def add_spared(self, item: Waiting) -> None:
        """The listing is trusted to have the whole story."""
        page = Page(self._as_listed(self.sparing.with_language(item.entry), None))
        stored, before = self._stored(*self._record_of(page)), self.tally
        self._keep(item, page)
        if self.tally != before:  # A story that was merged into its twin has no record to revise.
            self.sparing.note_stored(stored)

    def add_failure(self, item: Waiting, note: str, *, requested: bool = True) -> None:
        """The page may work another day. A new story is stored as listed meanwhile."""
        if not isinstance(item, Revisit):
            self._blanks.append((item.entry, self._as_listed(item.entry, note), int(requested)))
        elif requested:
            self._memory.revisits[item.id] = revisits.tried(item, note, clock.now())
            self.tally = replace(self.tally, unmended=self.tally.unmended + 1, last_note=note)
            self._log(item.entry, f"is not revised: {note}")

    def postpone(self, item: Waiting, error: str, *, requested: bool, maybe_cut: bool) -> None:
        """The fault is a temporary one, so a new story keeps waiting. Only a request counts as a try."""
        item = replace(item, maybe_cut=maybe_cut or (item.maybe_cut and not requested))
        if isinstance(item, Revisit):
            self.add_failure(item, error, requested=requested)
        else:
            self._memory.waiting[item.id] = replace(item, tries=item.tries + requested, error=error)

    def settle(self, *, pass_is_over: bool = False) -> None:
        """Write all that was held back, give up what has waited too long, and save the state."""
        held, self._held = self._held, []
        for item, page in held:
            if self._memory.siblings.is_rejected(page):
                self._reject(item, page)
            elif self._may_belong_elsewhere(item, page) and not pass_is_over:
                self._held.append((item, page))
            else:
                self._keep(item, page)
        self._store_blanks()
        for suspect in self._memory.siblings.exposed():
            self._withdraw(suspect)
        state, given_up = give_up_overdue(self._as_listed, self._memory.state, self._writer, self._shared.deadline)
        self.tally = replace(self.tally, given_up=self.tally.given_up + given_up)
        wanted = revisits.still_wanted(state.revisits, self._source, clock.now())
        self._memory.state = replace(state, revisits=tuple(wanted))
        self._memory.save()

    def _keep(self, item: Waiting, page: Page) -> None:
        if isinstance(item, Revisit):
            self._revise(item, page)
        elif item.id in self._seen:
            self._log(item.entry, "is skipped: another source has stored it")
        elif twin := self._twin(item, page):
            self._writer.add_alias(item.id, Mark.of(page.article, page.simhash))
            self._log(item.entry, f"is merged: it has the same text as the stored story {twin}")
        elif page.evidence < Evidence.TITLE and self._is_known(identity.landed_on(item.entry, page)):
            self.add_failure(item, "it redirects to an unrelated page")
        else:
            self._store(item.entry, page)

    def _store(self, entry: Entry, page: Page) -> None:
        record, mark = self._record_of(page)
        stored = self._stored(record, mark)
        self._learn_from(entry, page, stored, first_text=True)
        if self._memory.siblings.deserves_retry(page):
            self._retry_later(entry, stored, record.note, tries=1)
        if self._source.track_edits or (page.gist and page.evidence < Evidence.TEXT):
            self._memory.save()
        self._write_article(entry, record, mark, identity.hints(record.url, page.canonical))

    def _revise(self, item: Revisit, page: Page) -> None:
        before = revisits.latest_mark(item.stored, self._seen.mark(item.id))
        record, mark = self._record_of(page)
        if not revisits.may_replace(item.stored, before, page):
            self.add_failure(item, record.note or "the page no longer shows the story, so the stored text is kept")
            return
        if revisits.is_change(item.reason, before, mark):
            stored = self._write_revision(item.stored, record, mark, item.reason)
            self._learn_from(item.entry, page, stored, first_text=not item.stored.text_chars)
            item = replace(item, stored=stored)
            self._log(item.entry, f"is revised ({item.reason})")
        if page.evidence is Evidence.AGAINST:
            self.add_failure(item, record.note or "")
        else:
            del self._memory.revisits[item.id]

    def _reject(self, item: Waiting, page: Page) -> None:
        if item.entry.shares_address:  # Their parameters selected nothing, so one text for all is no fault.
            self.add_listed(item, NoPage.SHARED.value)
            return
        self.tally = replace(self.tally, rejected=self.tally.rejected + 1)
        if page.article.paywalled:
            self.add_listed(item, siblings.NOTE, paywalled=True)
        else:
            self.add_failure(item, siblings.NOTE)

    def _store_blanks(self) -> None:
        blanks, self._blanks = [blank for blank in self._blanks if blank[1].id not in self._seen], []
        for entry, record, tries in blanks:
            stored = self._stored(record, Mark.of(record))
            self._retry_later(entry, stored, record.note, tries)
            self._track(entry, stored)
        if blanks:
            self._memory.save()
        for entry, record, _ in blanks:
            self._write_article(entry, record, Mark.of(record), set())

    def _withdraw(self, suspect: Suspect) -> None:
        """Replace a stored text that has proved to be no story by what the listing said."""
        record = self._as_listed(suspect.entry, siblings.NOTE)
        mark, before = Mark.of(record), revisits.latest_mark(suspect.stored, self._seen.mark(suspect.stored.id))
        if before == Mark.parse(suspect.stored.mark):  # Otherwise it has been revised since.
            stored = replace(suspect.stored, mark=str(mark), text_chars=len(record.text or ""))
            self._retry_later(suspect.entry, stored, siblings.NOTE, tries=1)
            self._track(suspect.entry, stored)
            self._memory.save()
            self._write_revision(suspect.stored, record, mark, Reason.RETRY)
            self.tally = replace(self.tally, rejected=self.tally.rejected + 1)
            self._log(suspect.entry, f"is withdrawn: {siblings.NOTE}")
        self._memory.siblings.clear(suspect.stored.id)

    def _as_listed(self, entry: Entry, note: str | None, paywalled: bool = False) -> Article:
        return Article.of(entry, self._source.id, clock.now(), note, paywalled).labelled(self._source)

    def _record_of(self, page: Page) -> tuple[Article, Mark]:
        """The mark is of the text with its standing lines, so that learning one is not taken for an edit."""
        article = page.article.labelled(self._source)
        record = replace(article, text=article.text and standing.strip(article.text, self._memory.lines))
        return record, replace(Mark.of(article, page.simhash), version=version_of(record))

    def _stored(self, record: Article, mark: Mark) -> Stored:
        chars = len(record.text or "")
        return Stored(
            id=record.id, fetched_at=record.fetched_at, day=self._writer.day, mark=str(mark), text_chars=chars
        )

    def _learn_from(self, entry: Entry, page: Page, stored: Stored, *, first_text: bool) -> None:
        self._track(entry, stored)
        self._memory.siblings.clear(stored.id)
        if first_text and page.article.text:
            self._memory.lines = standing.learn(page.article.text, self._memory.lines)
            self._memory.siblings.note_stored(entry, page, stored)

    def _track(self, entry: Entry, stored: Stored) -> None:
        if known := self._memory.tracked.get(stored.id):
            self._memory.tracked[stored.id] = replace(known, stored=stored)
        elif self._source.track_edits and stored.id in self._memory.waiting:
            self._memory.tracked[stored.id] = Tracked(revisits.stamp(entry), stored)

    def _retry_later(self, entry: Entry, stored: Stored, error: str | None, tries: int) -> None:
        self._memory.revisits[stored.id] = Revisit(entry, clock.now(), tries, error, stored=stored, reason=Reason.RETRY)

    def _write_article(self, entry: Entry, record: Article, mark: Mark, hints: set[str]) -> None:
        self._writer.add_article(record, mark, hints)
        self.tally = self.tally.plus(record)
        self._shared.on_article(record)
        self._log(entry, f"is stored with a note: {record.note}" if record.note else "is stored")

    def _write_revision(self, stored: Stored, record: Article, mark: Mark, reason: Reason) -> Stored:
        revision = Revision.to(replace(record, id=stored.id, fetched_at=stored.fetched_at), clock.now(), reason)
        self._writer.add_revision(revision, stored.day, mark)
        self.tally = replace(self.tally, revised=self.tally.revised + 1)
        return replace(stored, mark=str(mark), text_chars=len(record.text or ""))

    def _twin(self, item: Waiting, page: Page) -> str | None:
        neighbours = identity.Neighbours(self._memory.shown, self.titles if item.since >= self._began else None)
        candidates = self._seen.candidates(identity.hints(page.article.url, page.canonical))
        return identity.find_twin(item.entry, page, candidates, neighbours)

    def _is_known(self, story_id: str | None) -> bool:
        return story_id in self._seen or story_id in self._memory.shown

    def _may_belong_elsewhere(self, item: Waiting, page: Page) -> bool:
        """Whether a link led to a site that has a source of its own, which may yet store the story."""
        redirected = not isinstance(item, Revisit) and identity.landed_on(item.entry, page)
        return bool(redirected) and self._shared.claims.has_home_elsewhere(self._source, page.article.url)

    def _log(self, entry: Entry, fate: str) -> None:
        log.debug("%s: %s %s", self._source.id, entry.url, fate)
