"""How fast the results branch grows: real passes, real git, a moved clock."""

import asyncio
import random
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import count
from unittest.mock import patch

from job import clock
from job.articles.intake import SPARE
from job.cost.history import KEEP_RUNS_FOR
from job.health.readings import KEEP_DAYS
from job.processes.pool import ParserPool
from job.run import crawler
from job.state import History, SourceState
from job.storage import layout
from tests.benchmarks.measure import open_web, show
from tests.benchmarks.wordy import WordyPaper
from tests.health.publishers import Publisher, follow
from tests.soak.process import put_forward
from tests.storage.github import GitHub
from tests.support import BareRemote, Runner

SOURCES, STORIES, PASSES_A_DAY = 100, 600, 7
WARM_UP_PASSES, ROUNDS, PASSES_A_ROUND = 3, 3, 14
CHECKPOINT_AT = 2 / 3  # Two minutes into a pass of three.
FOLDERS = (layout.SOURCES, layout.SEEN, layout.HOSTS, layout.HISTORY_FILE, "runs/", "assets/", "articles/")


def growth(folder, seed, archive="releases"):
    """Each round's growth in kB a pass: as it was pushed, and after the `git gc` that ends the round."""
    with open_web() as web, ParserPool(1) as parsers, GitHub() as github:
        releases = {"archive": archive, "releases_api": github.api, "git_token": github.token}
        job = Job(folder, web, parsers, random.Random(seed), releases)
        for _ in range(WARM_UP_PASSES):
            job.live()
        before = repacked(job.remote)
        for number in range(1, ROUNDS + 1):
            for _ in range(PASSES_A_ROUND):
                job.live()
            pushed, packed = sizes(job.remote), repacked(job.remote)
            report(f"Round {number}", before, pushed, packed, PASSES_A_ROUND)
            before = packed


class Job:
    """A job that has run for months. Busy sources stay busy, and each pass has a fresh runner and one checkpoint."""

    def __init__(self, folder, web, parsers, draw, settings):
        self.web, self.parsers, self.draw, self.passes = web, parsers, draw, count(1)
        self.remote = BareRemote(folder / "remote.git")
        self.remote.git("config", "receive.unpackLimit", "1")  # Keep each push as the pack that was sent.
        self.remote.git("config", "receive.autogc", "false")
        self.papers = [WordyPaper(web, draw) for _ in range(SOURCES)]
        self.appetites = [draw.expovariate(1) for _ in self.papers]
        self.runner = Runner(folder / "runner", parsers).follow(*(paper.source for paper in self.papers))
        self.runner.run(full_text=False)  # The first ever. Its state is pushed by the next.
        age(self.runner.data, draw)
        self.runner.settings |= settings | {"results_remote": self.remote.url}
        self.requests = STORIES

    def live(self):
        put_forward(next(self.passes) * 24 / PASSES_A_DAY)
        for paper, stories in Counter(self.draw.choices(self.papers, self.appetites, k=STORIES)).items():
            paper.publish(stories)
        self.web.hits.clear()
        with patch.object(crawler, "_checkpoint", self._checkpoint):
            run = self.runner.run()
        assert (run.new_articles, run.unpushed) == (STORIES, False), (run.new_articles, run.warnings)
        self.requests = len(self.web.hits)
        shutil.rmtree(self.runner.data)

    async def _checkpoint(self, shared, over, _):
        """Counted in requests, so that it falls at the same point of the pass on a machine of any speed."""
        while len(self.web.hits) < CHECKPOINT_AT * self.requests and not over.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        await shared.results.checkpoint(abandon_if=lambda: False)


def age(data, draw):
    """Fill the lists that would take months to fill: each source's past ids and readings, and the past runs."""
    for path in (data / layout.SOURCES).iterdir():
        state = layout.decode(SourceState, path.read_bytes())
        past = (draw.randbytes(8).hex() for _ in range(SPARE))
        path.write_bytes(layout.encode(replace(state, shown=(*past, *state.shown))))
    path = data / layout.HISTORY_FILE
    history, apart = layout.decode(History, path.read_bytes()), timedelta(days=1) / PASSES_A_DAY
    runs = (
        replace(history.runs[0], run_id=draw.randbytes(8).hex(), started_at=clock.now() - apart * ago)
        for ago in range(KEEP_RUNS_FOR // apart, 0, -1)
    )
    sources = {name: replace(source, readings=past_readings(draw)) for name, source in history.sources.items()}
    path.write_bytes(layout.encode(replace(history, runs=tuple(runs), sources=sources)))


def past_readings(draw):
    *_, (_, history) = follow(Publisher.drawn(draw, "daily"), PASSES_A_DAY, KEEP_DAYS)
    shift = int((clock.now() - history.checked_at).total_seconds())
    return tuple(reading._replace(at=reading.at + shift) for reading in history.readings)


def sizes(remote):
    """The bytes of the repository's objects on disk, by kind."""
    objects = remote.git("rev-list", "--objects", "results")
    describe = "git", "-C", remote.path, "cat-file", "--batch-check=%(objecttype) %(objectsize:disk) %(rest)"
    rows = subprocess.check_output(describe, input=objects, text=True)
    by_kind = Counter()
    for kind, size, path in (row.split(" ", 2) for row in rows.splitlines()):
        folder = next((name for name in FOLDERS if path.startswith(name)), "Other files")
        by_kind[folder if kind == "blob" else "Commits and trees"] += int(size)
    on_disk = sum(path.stat().st_size for path in (remote.path / "objects").rglob("*") if path.is_file())
    # The remote completes a thin pack with a copy of each object that its deltas are against.
    by_kind["Git's indexes and copies"] = on_disk - by_kind.total()
    return by_kind


def repacked(remote):
    remote.git("gc", "--quiet")
    return sizes(remote)


def report(name, before, pushed, packed, passes):
    def row(kind, size):
        show(kind, *(f"{(size(after) - size(before)) / passes / 1000:.1f} kB" for after in (pushed, packed)))

    show(name, "As pushed", "Repacked")
    for kind in sorted(packed, key=lambda kind: before[kind] - packed[kind]):
        row(kind, lambda sizes, kind=kind: sizes[kind])
    row("A pass", Counter.total)
    years = (1e9 * passes / (after.total() - before.total()) / PASSES_A_DAY / 365 for after in (pushed, packed))
    show("Years to 1 GB", *(f"{each:.2f}" for each in years))
