"""Times `export --cursor` and `sync` of one new pass, after a day of results and after a year."""

import os
import random
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from datetime import timedelta
from statistics import median

from job import clock
from job.models import Article, Entry, Reason, Remote, Revision
from job.storage import layout, seen
from job.storage.folder import Folder
from job.storage.git import open_git
from tests.benchmarks.measure import show
from tests.benchmarks.wordy import words
from tests.support import BareRemote

PASSES_A_DAY, ARTICLES_A_PASS, REVISIONS_A_PASS, TRIES = 7, 600, 12, 5
PARAGRAPHS, PARAGRAPHS_WHEN_OLD = 20, 1  # A whole year of whole texts would take an hour to make.


def handing_on(folder, seed):
    show("Results", "Articles", "Kept in", "export --cursor", "sync", "Cursor")
    for name, days in (("A day", 1), ("A year", 365)):
        archive = Archive(folder / "archive", random.Random(seed))
        for passes_ago in range(days * PASSES_A_DAY + TRIES, TRIES, -1):
            archive.add_pass(passes_ago)
        archive.push()
        readers = {"a folder": Reader(folder / "archive/1", JOB_DATA_DIR=str(archive.data.root))}
        readers["a branch"] = Reader(folder / "archive/2", JOB_RESULTS_REMOTE=archive.remote.url)
        for passes_ago in range(TRIES, 0, -1):
            archive.add_pass(passes_ago)
            archive.push()
            for reader in readers.values():
                reader.catch_up()
        for place, reader in readers.items():
            times = (f"{median(seconds):.2f} s" for seconds in reader.seconds.values())
            size = f"{reader.cursor.stat().st_size / 1000:.0f} kB"
            show(name, f"{days * PASSES_A_DAY * ARTICLES_A_PASS:,}", place, *times, size)
        shutil.rmtree(folder / "archive")


class Archive:
    """The files that passes would leave: articles, revisions of the last pass's, run records and 14 days of indexes."""

    def __init__(self, root, draw):
        self.data, self.remote, self._draw = Folder(root / "data"), BareRemote(root / "remote.git"), draw
        self._paragraphs, self._last = [words(draw, 30) for _ in range(50_000)], []

    def add_pass(self, passes_ago):
        now = clock.now() - timedelta(days=passes_ago / PASSES_A_DAY)
        run_id = f"{now:%Y%m%dT%H%M%SZ}-a1-s1of1-{self._draw.randbytes(3).hex()}"
        length = PARAGRAPHS if clock.now() - now < seen.KEEP_FOR else PARAGRAPHS_WHEN_OLD
        revisions = [Revision.to(replace(one, note="Mended"), now, Reason.RETRY) for one in self._last]
        articles = [self._article(now, length) for _ in range(ARTICLES_A_PASS)]
        for top, records in ((layout.ARTICLES, articles), (layout.REVISIONS, revisions)):
            if records:
                path = layout.record_file(top, records[0].fetched_at, run_id)
                self.data.write(path, content := b"".join(map(layout.encode_line, records)))
                if seen.is_recent(path, clock.now()):
                    self.data.write(layout.index_file(path), layout.encode(seen.build_index(path, content)))
        self.data.write(layout.run_file(run_id, now), b"{}\n")
        self._last = articles[:REVISIONS_A_PASS]

    def push(self):
        with open_git(Remote(self.remote.url), 3600) as git:
            git.fetch()
            paths = self.data.paths(layout.ARTICLES, layout.REVISIONS, layout.RUNS, layout.STATE)
            new = {path: lambda path=path: self.data.read(path) for path in paths if path not in git.files}
            git.push(git.commit(new, "A pass"))

    def _article(self, now, length):
        title, summary, *text = self._draw.choices(self._paragraphs, k=2 + length)
        url = f"https://paper.example/{self._draw.getrandbits(64):x}"
        entry = Entry(url=url, title=title[:70], summary=summary, text="\n".join(text), published=now)
        return Article.of(entry, f"paper-{self._draw.randrange(100)}", now)


class Reader:
    def __init__(self, folder, **settings):
        folder.mkdir()
        self.cursor, self._settings = folder / "cursor", settings
        self._commands = {
            ("export", "--format", "jsonl", "--cursor", self.cursor): f"Found {ARTICLES_A_PASS + REVISIONS_A_PASS} ",
            ("sync", folder / "news.db"): f"with {ARTICLES_A_PASS} new articles and {REVISIONS_A_PASS} revised",
        }
        self.seconds = {command: [] for command in self._commands}
        for command in self._commands:
            self._run(command)

    def catch_up(self):
        for command, expected in self._commands.items():
            began, said = time.monotonic(), self._run(command)
            self.seconds[command].append(time.monotonic() - began)
            assert expected in said, said

    def _run(self, command):
        output = subprocess.DEVNULL if command[0] == "export" else subprocess.PIPE
        done = subprocess.run(
            [sys.executable, "-m", "job", *command],
            env=os.environ | self._settings,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            check=True,
        )
        return (done.stdout or "") + done.stderr
