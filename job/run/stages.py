"""One pass from end to end."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from job import clock
from job.config.topics import load_topics, watched_terms
from job.cost import bill, cap, history
from job.deadline import Deadline
from job.health import verdict
from job.models import Source
from job.news.headlines import Headlines
from job.news.snippets import matching_sentence
from job.outcomes import Run
from job.processes.pool import ParserPool
from job.report import record, reminders
from job.report.findings import findings
from job.run import order
from job.run.context import Context
from job.run.crawler import crawl
from job.run.tagging import add_tags
from job.run.task import SourceTask
from job.run.unlisted import follow_renames, give_up_orphans
from job.state import OpenStory, SourceState
from job.storage import notices
from job.storage.results import open_results

MOST_HEADLINES = 5_000  # Grouping this many takes about two seconds.
ShowProgress = Callable[[int, int, int], object]
"""Takes the sources done, the sources in all, and the new articles."""
Refetch = Mapping[str, Sequence[OpenStory]]
"""By source id, the stored stories to fetch again in place of reading the listings."""


def run_pass(
    run: Run,
    sources: list[Source],
    parsers: ParserPool,
    deadline: Deadline,
    progress: ShowProgress,
    refetch: Refetch | None = None,
) -> Headlines:
    """Restore, crawl, finish and push. `run` is filled in for the report, and collects any stage's error."""
    settings, warn = run.settings, run.warnings.append
    names = {source.id: source.name for source in sources}
    topics, watch = load_topics(settings, warn), watched_terms(settings, warn)
    headlines = Headlines(names, topics, watch, most=MOST_HEADLINES, reason=matching_sentence)
    with open_results(
        settings.data_dir, settings.remote, run.id, run.started_at, deadline, dry_run=settings.dry_run, sources=sources
    ) as results:
        context = Context(settings, results, parsers, deadline, headlines.add)
        _Pass(run, sources, context, refetch).make(lambda done, due: progress(done, due, headlines.new_articles))
    return headlines


class _Pass:
    def __init__(self, run: Run, listed: list[Source], context: Context, refetch: Refetch | None) -> None:
        self.run, self._context, self.results, self.deadline = run, context, context.results, context.deadline
        restored, settings, now = self.results.restored, run.settings, run.started_at
        sources = order.in_pass(listed, settings.shard, refetch)
        self._listed = {source.id: source for source in listed}
        self._states = follow_renames(restored.sources, sources, self._listed, context.writer)
        before = {source.id: self._states.get(source.id, SourceState()) for source in sources}
        self._tasks = {s.id: SourceTask(s, before[s.id], context) for s in sources}
        for source_id, wanted in (refetch or {}).items():
            if source_id in self._tasks:
                self._tasks[source_id].refetch(wanted)
        forced = bool(settings.only) or run.refetching
        self._health = {s.id: verdict.at_start(s, before[s.id], restored.history, now, forced=forced) for s in sources}
        due = [source for source in sources if not self._health[source.id].backing_off]
        self._due = [self._tasks[s.id] for s in order.by_urgency(due, before, context.client.usual_response_s, now)]
        run.history = restored.history
        self.deadline.earlier_push_s = history.slowest_push_s(run.history)
        if capped_s := cap.budget_s(run):
            self.deadline.cap(capped_s)
        run.catching_up = history.is_catching_up(run, list(before.values()))
        run.warnings += notices.of_restore(self.results)

    def make(self, progress: Callable[[int, int], object]) -> None:
        """A stage that fails does not stop the next, so that whatever was stored is still pushed."""
        with self.run.collecting_errors():
            self.crawl(progress)
        self.deadline.allow_saving()
        for stage in (self.finish_sources, self.record_run, self.gather_articles, self.push):
            with self.run.collecting_errors():
                stage()
        self._context.claims.set_listers(())  # This breaks a cycle, so the tasks are freed before the grouping.

    def crawl(self, progress: Callable[[int, int], object]) -> None:
        began = time.monotonic()
        finished = asyncio.run(crawl(self._due, self._context, progress))
        self.run.crawl_s, self.run.push_s = time.monotonic() - began, self.deadline.push_s
        if finished < len(self._due):
            self.run.stopped_by = "signal" if self.deadline.signal else "budget"

    def finish_sources(self) -> None:
        run, settings, tasks = self.run, self.run.settings, self._tasks.values()
        run.outcomes = [task.outcome(self._health[task.source.id]) for task in tasks]
        # A cancelled run sends no mail, so it must not use up an alert.
        alert_hours = None if self.deadline.signal else settings.alert_after_hours
        judged = verdict.judge_all(run.outcomes, clock.now(), alert_hours)
        if run.refetching:  # It reads no listing, and so says nothing of a source's health.
            judged = [outcome.health for outcome in run.outcomes]
        for task, health in zip(tasks, judged, strict=True):
            with run.collecting_errors():  # The other sources may still hold pages to write.
                task.finish(health)
        with run.collecting_errors():
            others = (state for source_id, state in self._states.items() if source_id not in self._tasks)
            add_tags([task.recorder for task in tasks], others, self._context)
        run.outcomes = [task.outcome(health) for task, health in zip(tasks, judged, strict=True)]
        if not settings.only and settings.shard_index == 1:
            give_up_orphans(run, self._states, self._listed, self._context)

    def record_run(self) -> None:
        run, writer = self.run, self.results.writer
        self.results.upload()
        to_branch = run.settings.archive == "branch" or self.results.upload_failed
        run.archive_bytes = writer.packed_bytes if to_branch else 0
        run.wall_s = (clock.now() - run.started_at).total_seconds()
        writer.write_index()
        writer.drop_old_state(self.results.restored)
        after = replace(
            history.extended(run.history, bill.past_run(run), run.outcomes),
            sources=verdict.source_histories(run),
            reported=reminders.after(run, (key for finding in findings(run) for key in finding.keys)),
        )
        writer.save_run(record.run_record(run), after)

    def gather_articles(self) -> None:
        if not self.run.settings.dry_run:
            self.run.articles_dir = str(self.run.settings.data_dir.absolute() / self.results.writer.gather_articles())

    def push(self) -> None:
        self.run.unpushed = True  # It stays so if the push raises.
        self.results.push(record.commit_message(self.run))
        self.run.unpushed = False
        if branch := self.results.branch:
            self.run.started_branch = (branch.is_new or history.is_first_round(self.run)) and not branch.was_deleted
            self.run.warnings += notices.of_push(branch)
