"""Made-up entries and pages for the pure modules to judge."""

import random
from dataclasses import replace
from datetime import UTC, datetime

from job.models import Article, Entry, Evidence, Page
from job.parse.evidence import wording
from job.receipts import Receipt

NOW = datetime(2026, 1, 31, 9, 30, tzinfo=UTC)
SITE = "https://paper.example"


def prose(seed, words=600):
    draw = random.Random(seed)
    return " ".join("".join(draw.choices("abcdefghijklmnop", k=6)) for _ in range(words))


def entry(name, **fields):
    return Entry(**{"url": f"{SITE}/{name}", "title": f"Headline {name}"} | fields)


def page(name, text, evidence=Evidence.TEXT, **fields):
    article = replace(Article.of(entry(name, text=text), "paper", NOW), **fields)
    return Page(article, None, evidence, wording(entry(name), text or "") if evidence < Evidence.TEXT else "")


def receipt(page):
    return Receipt.of(page.article, NOW.date(), page.wording)
