"""Times the commands that read an archive: a month of made-up articles, kept as release assets."""

import os
import random
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from job.deadline import Deadline
from job.models import Article, Entry, ReleasesApi, Remote
from job.storage import layout
from job.storage.folder import Folder
from job.storage.results import open_results
from tests.benchmarks.measure import show
from tests.benchmarks.wordy import words
from tests.storage.github import GitHub
from tests.support import BareRemote

FIRST_DAY = datetime(2026, 1, 1, tzinfo=UTC)
DAYS, PASSES_A_DAY, ARTICLES_A_PASS = 30, 7, 600


def reading(folder, seed):
    remote, data = BareRemote(folder / "remote.git"), Folder(folder / "data")
    write_month(data, random.Random(seed))
    with GitHub() as github:
        upload(data, Remote(remote.url, releases=ReleasesApi(github.api, github.token), uploads=True))
        settings = {"JOB_RESULTS_REMOTE": remote.url, "JOB_RELEASES_API": github.api, "JOB_GIT_TOKEN": github.token}
        show("Export", "Articles", "Assets downloaded", "Time", "Memory")
        for name, last in (("A day", "02"), ("A week", "08"), ("A month", "30")):
            github.downloads.clear()
            days = "--since", f"2026-01-{'01' if last == '30' else '02'}", "--until", f"2026-01-{last}"
            lines, seconds, peak_mb = export(settings, "--format", "jsonl", *days)
            show(name, f"{lines:,}", len(github.downloads), f"{seconds:.1f} s", f"{peak_mb:.0f} MB")


def write_month(data, draw, ending="."):
    paragraphs = [words(draw, 30) + ending for _ in range(50_000)]
    for number in range(DAYS * PASSES_A_DAY):
        now = FIRST_DAY + timedelta(days=number / PASSES_A_DAY)
        lines = (layout.encode_line(_article(draw, paragraphs, now)) for _ in range(ARTICLES_A_PASS))
        data.write(layout.record_file(layout.ARTICLES, now, f"{now:%Y%m%dT%H%M%SZ}"), b"".join(lines))


def upload(data, remote):
    """A day at a time, since one push may not upload for long."""
    days = [path.rename(data.root / path.name) for path in sorted(data.root.glob("articles/*/*/*"))]
    with open_results(data.root, remote, "upload", FIRST_DAY.replace(year=2027), Deadline()) as results:
        for day in days:
            day.rename(data.root / "articles/2026/01" / day.name)
            results.push("A day")
    assert not results.upload_failed


def export(settings, *arguments):
    """The lines written, the seconds taken, and the peak memory in MB."""
    # A child's own peak counts the process that it was forked from, which holds the stand-in's assets.
    code = "from job.__main__ import main; import sys; main(); sys.stderr.write(open('/proc/self/status').read())"
    began, command = time.monotonic(), [sys.executable, "-c", code, "export", *arguments]
    with subprocess.Popen(
        command, env=os.environ | settings, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        lines = sum(chunk.count(b"\n") for chunk in iter(lambda: process.stdout.read(1 << 20), b""))
        said = process.stderr.read().decode()
    assert said.startswith("Found"), said
    return lines, time.monotonic() - began, int(said.split("VmHWM:")[1].split()[0]) / 1024


def _article(draw, paragraphs, now):
    entry = Entry(url=f"https://paper.example/{draw.getrandbits(64):x}", title=words(draw, 10), published=now)
    text = draw.choices(paragraphs, k=20)
    return Article.of(replace(entry, summary=text[0], text="\n".join(text)), f"paper-{draw.randrange(100)}", now)
