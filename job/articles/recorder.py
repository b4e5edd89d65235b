"""Owns one source's state during a pass. `_commit` is the one place that writes a story's record and its state."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from job import clock, urls
from job.articles import schedule, siblings, upkeep
from job.articles.claims import Claims
from job.articles.decisions import Decision, Facts, Failure, Fate, Outlook, decide
from job.config import access
from job.deadline import Deadline
from job.identity.by_page import successor, twin
from job.identity.sightings import holders
from job.models import Article, Page, Reason, Revision, Source
from job.outcomes import Tally
from job.state import OpenStory, SourceState
from job.storage.writer import Writer

MOST_GIVEN_UP_AFTER_DEADLINE = 500
log = logging.getLogger(__name__)
OnArticle = Callable[[Article], object]
Result = tuple[OpenStory, Page | Failure]


class Recorder:
    def __init__(
        self, source: Source, state: SourceState, writer: Writer, claims: Claims, on_article: OnArticle
    ) -> None:
        self.source, self._writer, self._claims, self._on_article = source, writer, claims, on_article
        self._saved, self._began = state, clock.now()
        self.state = state.with_listing_addresses(lambda address: access.with_keys(address, source.url))
        self.untagged = dict.fromkeys(upkeep.lacking_tags(state.untagged, source, writer.seen))
        self._reconcile()
        claims.note_listed(source, (story.id for story in state.waiting))
        self.siblings, self.tally = siblings.Siblings(replace(state, open=tuple(self.open.values()))), Tally()
        self.listed: Mapping[str, str | None] = {}
        """What this pass's listing calls the stories that it shows."""
        self._held: list[Result] = []

    @property
    def state(self) -> SourceState:
        return replace(
            self._state,
            open=tuple(self.open.values()),
            error_pages=self.siblings.error_pages,
            blurbs=self.siblings.blurbs,
            untagged=tuple(self.untagged),
        )

    @state.setter
    def state(self, state: SourceState) -> None:
        self._state, self.open = state, {story.id: story for story in state.open}
        self._holders = holders(state.sightings)

    def has_lost_its_address(self, story: OpenStory) -> bool:
        address = urls.identity(story.entry.url) if story.entry.own_id else story.id
        return self._holders.get(address, story.id) != story.id

    def add(self, story: OpenStory, result: Page | Failure) -> None:
        """Write at once a page that tells its story. All else is held until the source's other pages are in."""
        if isinstance(result, Page):
            self.siblings.add(story, result)
            if not self.siblings.is_unsure_of(result) and not self._may_belong_elsewhere(story, result):
                self._commit([(story, result)])
                return
        self._held.append((story, result))

    def settle(self, deadline: Deadline, *, pass_is_over: bool = False) -> None:
        """Write all that was held, give up what has waited too long, and save the state."""
        held, self._held = self._held, []
        for story, result in held:
            if isinstance(result, Page) and self._may_belong_elsewhere(story, result) and not pass_is_over:
                self._held.append((story, result))
            elif isinstance(result, Page):  # One at a time, since each may be the twin of the last.
                self._commit([(story, result)])
        self._commit([(story, result) for story, result in held if isinstance(result, Failure)])
        exposed = [story for story in self.open.values() if self.siblings.is_error_page(story.wording)]
        self._commit([(story, Failure(Outlook.MENDABLE, siblings.NOTE)) for story in exposed])
        self._reconcile()
        for number, (story, note) in enumerate(schedule.overdue(schedule.waiting(self.open.values()), clock.now())):
            if deadline.signal or (number >= MOST_GIVEN_UP_AFTER_DEADLINE and deadline.crawl_over):
                break  # The rest keep waiting, so that there is time to push.
            self._commit([(story, Failure(Outlook.OVERDUE, note))])
        self.open = {story.id: story for story in upkeep.unfinished([*self.open.values()], self.source, clock.now())}
        self.save()

    def save(self) -> None:
        state = replace(self.state, changed_at=self._saved.changed_at)
        state = state.with_listing_addresses(lambda address: access.with_stand_ins(address, self.source.url))
        if state != self._saved:
            state = replace(state, changed_at=clock.now())
            self._writer.save_source(self.source.id, state)
            self._saved = state

    def _reconcile(self) -> None:
        """Cross off what another source has stored, but note the tags that are still to be added to it."""
        seen, waiting = self._writer.seen, (story.id for story in self.open.values() if not story.receipt)
        self.untagged |= dict.fromkeys(upkeep.lacking_tags(waiting, self.source, seen))
        unpruned = (story for story in self.open.values() if story.id not in seen.pruned)
        self.open = {story.id: story for story in upkeep.reconciled(unpruned, seen)}

    def _commit(self, results: Sequence[Result]) -> None:
        """A record that leaves work to do is announced in the state first, so that no kill can lose that work."""
        seen = self._writer.seen  # Another source may have stored a new story meanwhile.
        results = [self._as_successor(story, result) for story, result in results]
        steps = [
            (story, result, self._decide(story, result))
            for story, result in results
            if story.id not in (seen.pruned if story.receipt else seen)
        ]
        announced = {
            story.id: replace(decision.story, entry=story.entry, receipt=story.receipt, pending=decision.story.receipt)
            for story, _, decision in steps
            if decision.record and decision.story.is_open and not (story.receipt and story.reason)
        }
        if announced:
            self.open |= announced
            self.save()
        for story, result, decision in steps:
            self._write(decision, result.canonical if isinstance(result, Page) else None)
            self.open[story.id] = decision.story
            self._count(decision)
            log.debug("%s: %s %s", self.source.id, story.entry.url, decision)

    def _decide(self, story: OpenStory, result: Page | Failure) -> Decision:
        facts = Facts(
            source=self.source,
            now=clock.now(),
            day=self._writer.day,
            siblings=self.siblings,
            tags=self._claims.tags_of(story.id),
        )
        if isinstance(result, Page) and result.is_fetched and not story.receipt:
            seen, shown, url = self._writer.seen, self._state.shown, result.article.url
            beside = self.listed if story.since >= self._began else dict.fromkeys(shown)
            is_known = story.entry.led_to(url) and any(urls.identity(url) in ids for ids in (seen, shown))
            facts = replace(facts, twin=twin(story.entry, result, seen, beside), landed_on_known=is_known)
        return decide(story, result, facts)

    def _write(self, decision: Decision, canonical: str | None) -> None:
        record, receipt = decision.record, decision.story.receipt
        if decision.twin:
            self._writer.add_alias(decision.story.id, decision.twin)
        elif record and receipt:
            self._writer.add(record, receipt, canonical)
            if self.source.tags:  # A run that races with this one may store it too, so the next pass looks again.
                self.untagged[record.id] = None

    def _count(self, decision: Decision) -> None:
        tally, record, fate = self.tally, decision.record, decision.fate
        if record and (not isinstance(record, Revision) or (record.reason is Reason.RETRY and record.text)):
            self._on_article(record)
            if record.text and not record.paywalled and fate is not Fate.GIVEN_UP:
                tally.text_lengths.append(len(record.text))
        if record and fate is Fate.STORED:
            tally.fetched += 1
            tally.without_text += record.text is None
            tally.with_note += record.note is not None
        tally.given_up += fate is Fate.GIVEN_UP
        tally.revised += fate is Fate.REVISED
        tally.unmended += fate is Fate.UNMENDED
        tally.error_pages += decision.note == siblings.NOTE
        if fate in (Fate.STORED, Fate.UNMENDED):
            tally.last_note = decision.note or tally.last_note

    def _as_successor(self, story: OpenStory, result: Page | Failure) -> Result:
        """A redated story may prove to be a new one."""
        page = result if isinstance(result, Page) and not self.siblings.is_error_page(result.wording) else None
        is_temporary = isinstance(result, Failure) and result.outlook is Outlook.TEMPORARY
        if is_temporary or not (new := successor(story, page, self._state.sightings)):
            return story, result
        self.state = upkeep.with_successor(self.state, story, new, clock.now())
        self.save()
        return self.open[new.id], replace(page, article=replace(page.article, id=new.id)) if page else result

    def _may_belong_elsewhere(self, story: OpenStory, page: Page) -> bool:
        """Whether a link led to a site that has a source of its own, which may yet store the story."""
        url = page.article.url
        return not story.receipt and story.entry.led_to(url) and self._claims.has_home_elsewhere(self.source, url)
