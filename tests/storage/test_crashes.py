"""A state machine drives the store as a pass does, and pulls the plug at any write."""

import errno
import json
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from job.storage.store import Store

from job.models import Article, Source
from job.rules import stories
from job.state import SourceState
from job.storage import layout
from job.storage.folder import Folder
from tests.storage.stock import NOW, entry

SOURCES = [Source(id=name, url=f"https://{name}.example/") for name in ("a", "b")]
WINDOW = 3


class Killed(BaseException):
    pass


class DoomedFolder(Folder):
    """After `writes` writes, the process dies `share` of the way into the next, or the disk is full for that one."""

    def __init__(self, root, writes=-1, share=0.0, killed=True):
        super().__init__(root)
        self.writes, self.share, self.killed = writes, share, killed

    def _doomed(self):
        self.writes -= 1
        if self.writes == -1 and not self.killed:
            raise OSError(errno.ENOSPC, "No space left on device")
        return self.writes == -1

    def write(self, path, data):
        if self._doomed():
            raise Killed
        super().write(path, data)

    def append(self, path, data):
        if self._doomed():
            super().append(path, data[: int(len(data) * self.share)])
            raise Killed
        super().append(path, data)


class Passes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.directory = tempfile.TemporaryDirectory()
        self.root, self.now, self.runs = Path(self.directory.name), NOW, 0
        self.published = {source.id: [] for source in SOURCES}
        self.noted = set()
        """The stories of every listing whose state was saved. From then on, none may be forgotten."""

    @rule(by=st.sampled_from(["a", "b", "ab"]), count=st.integers(1, WINDOW))
    def publish(self, by, count):
        for _ in range(count):
            story = entry(f"story-{sum(map(len, self.published.values()))}")
            for source_id in by:
                self.published[source_id].append(story)

    @rule(hours=st.sampled_from([3, 30, 72]))
    def let_time_pass(self, hours):
        self.now += timedelta(hours=hours)
        self.make_pass(Folder(self.root), failing={0, 1, 2})

    @rule(failing=st.sets(st.integers(0, 2)))
    def whole_pass(self, failing):
        self.make_pass(Folder(self.root), failing)

    @rule(writes=st.integers(0, 8), share=st.sampled_from([0, 0.5, 0.999, 1]), killed=st.booleans())
    def doomed_pass(self, writes, share, killed):
        self.publish("ab", 2)
        with suppress(Killed, OSError):
            self.make_pass(DoomedFolder(self.root, writes, share, killed))

    def make_pass(self, folder, failing=()):
        self.runs += 1
        store = Store(folder, f"run-{self.runs}", self.now)
        store.load()
        assert not store.damaged
        for source in SOURCES:
            listed = self.published[source.id][-WINDOW:]
            state = store.sources.get(source.id, SourceState())
            state = stories.take_in(state, listed, source, self.now, keep_unlisted=2)
            store.save_source(source.id, state, self.now)
            self.noted.update(story.id for story in listed)
            for number, item in enumerate(stories.still_waiting(state.waiting, store.seen)):
                if number % 3 not in failing:
                    store.add(Article.of(item.entry, source.id, self.now), item.entry)
            for story, note in stories.to_give_up(stories.still_waiting(state.waiting, store.seen), self.now):
                store.add(Article.of(story, source.id, self.now, note), story)
            waiting = tuple(stories.still_waiting(state.waiting, store.seen))
            store.save_source(source.id, replace(state, waiting=waiting), self.now)
        store.write_index()
        store.drop_old_state()

    def stored(self):
        lines = (line for path in self.root.glob("articles/**/*.jsonl") for line in path.read_bytes().split(b"\n")[:-1])
        return Counter(json.loads(line)["id"] for line in lines)

    @invariant()
    def each_story_is_stored_once_or_waiting(self):
        states = (layout.decode(SourceState, path.read_bytes()) for path in self.root.glob("state/sources/*.json"))
        waiting, stored = {item.entry.id for state in states for item in state.waiting}, self.stored()
        assert self.noted <= waiting | stored.keys(), "lost"
        assert set(stored.values()) <= {1}, "doubled"

    def teardown(self):
        with self.directory:
            self.make_pass(Folder(self.root))
            assert self.noted <= self.stored().keys(), "lost"
            assert set(self.stored().values()) <= {1}, "doubled"


def drive():
    options = settings(max_examples=30, stateful_step_count=12, phases=[Phase.generate], report_multiple_bugs=False)
    run_state_machine_as_test(Passes, settings=options)


def test_no_story_is_lost_or_doubled(monkeypatch):
    monkeypatch.setattr("job.storage.store.MOST_FILE_BYTES", 800)
    drive()


def test_the_machine_catches_an_index_that_runs_ahead_of_its_article(monkeypatch):
    add = Store.add

    def index_first(store, article, story):
        store._ids[story.id] = ""
        store.write_index()
        return add(store, article, story)

    monkeypatch.setattr(Store, "add", index_first)
    with pytest.raises(AssertionError, match="lost"):
        drive()


def test_the_machine_catches_a_store_that_does_not_mend_its_indexes(monkeypatch):
    monkeypatch.setattr(Store, "_index_again", lambda *_: None)
    with pytest.raises(AssertionError, match="doubled"):
        drive()
