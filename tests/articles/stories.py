"""Made-up entries and pages for the rules to judge."""

import random
from dataclasses import replace
from datetime import UTC, datetime

from job.articles.marks import Mark, simhash
from job.models import Article, Entry, Evidence, Page
from job.parse.evidence import gist
from job.state import Stored

NOW = datetime(2026, 1, 31, 9, 30, tzinfo=UTC)
SITE = "https://paper.example"


def prose(seed, words=600):
    draw = random.Random(seed)
    return " ".join("".join(draw.choices("abcdefghijklmnop", k=6)) for _ in range(words))


def entry(name, **fields):
    return Entry(**{"url": f"{SITE}/{name}", "title": f"Headline {name}"} | fields)


def page(name, text, evidence=Evidence.TEXT, **fields):
    article = replace(Article.of(entry(name, text=text), "paper", NOW), **fields)
    return Page(article, None, evidence, gist(text or ""), simhash(text or ""))


def mark_of(page):
    return Mark.of(page.article, page.simhash)


def stored(page):
    chars = len(page.article.text or "")
    return Stored(id=page.article.id, fetched_at=NOW, day=NOW.date(), mark=str(mark_of(page)), text_chars=chars)
