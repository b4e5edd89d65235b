"""Times queries over a month of made-up articles, and the grouping of a day and of ten."""

import random
import subprocess
import sys
import time
from datetime import timedelta

from job.models import Article, Entry
from job.news.grouping import group
from job.news.likeness import Features
from job.storage import layout
from job.storage.folder import Folder
from tests.benchmarks.measure import show
from tests.benchmarks.reading import FIRST_DAY, export, write_month
from tests.benchmarks.wordy import words

ARTICLES_A_DAY = 4_200


def searching(folder, seed):
    draw, settings = random.Random(seed), {"JOB_DATA_DIR": str(folder)}
    write_month(Folder(folder), draw, ending="’s café.")  # Text that is all ASCII would be much quicker to search.
    usual = words(draw, 10).lower().split()
    queries = {
        "None": (),
        "The manual's example": ("--query", '("wind farm*" OR Ørsted) AND offshore NOT golf'),
        "Two capitals that most texts hold inside words": ("--query", "EU OR IT"),
        "A word that every article has": ("--query", "cafe"),
        "Any of ten usual words": ("--query", " OR ".join(usual)),
        "The same, for a week": ("--query", " OR ".join(usual), "--until", "2026-01-07"),
    }
    show("Query", "Articles", "Time", "Memory")
    for name, flags in queries.items():
        lines, seconds, peak_mb = min(export(settings, "--format", "jsonl", *flags) for _ in range(3))
        show(name, f"{lines:,}", f"{seconds:.1f} s", f"{peak_mb:.0f} MB")


def grouping(folder, seed):
    show("Work", "Stories", "Time", "Memory")
    for flag in ("--version", "export"):
        command, settings = [sys.executable, "-m", "job", flag], {"JOB_DATA_DIR": str(folder)}
        seconds, _ = _best(subprocess.run, command, env=settings, capture_output=True, check=True)
        show(f"`newspool {flag}` with no articles", "", f"{seconds:.2f} s", "")
    for number in (600, ARTICLES_A_DAY, 10 * ARTICLES_A_DAY):
        articles = list(_articles(random.Random(seed), number))
        seconds, stories = _best(_grouped, articles)
        show(f"Grouping {number:,} articles", f"{len(stories):,}", f"{seconds:.2f} s", "")
        data = Folder(folder / str(number))
        for each in articles:
            data.append(layout.record_file(layout.ARTICLES, each.fetched_at, "run"), layout.encode_line(each))
        _, seconds, peak_mb = export({"JOB_DATA_DIR": str(data.root)}, "--format", "html", "--top", "10")
        show("Their whole digest", "", f"{seconds:.2f} s", f"{peak_mb:.0f} MB")


def _grouped(articles):
    return list(group(list(map(Features.of, articles))))


def _best(work, *arguments, **options):
    """The quickest of three tries, and its result."""
    times = []
    for _ in range(3):
        began, result = time.monotonic(), work(*arguments, **options)
        times.append(time.monotonic() - began)
    return min(times), result


def _articles(draw, number):
    """Every other one shares half of its lead with one of the 500 before it."""
    events = []
    for place in range(number):
        events.append(draw.choice(events[-500:]) if place % 2 else words(draw, 50))
        title, text, paper = words(draw, 10), f"{events[-1]} {words(draw, 80)}", f"paper-{draw.randrange(100)}"
        entry = Entry(url=f"https://{paper}.example/{place}", title=title, summary=f"{text[-200:]}.", text=text)
        yield Article.of(entry, paper, FIRST_DAY + timedelta(days=place / ARTICLES_A_DAY))
