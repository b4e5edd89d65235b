"""Made-up entries and pages for the pure modules to judge."""

import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from job.models import Article, Entry, Evidence, Page, Reason
from job.parse.evidence import wording
from job.receipts import Receipt
from job.state import Index, OpenStory
from job.storage.seen import SeenIndex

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


def stored(page, reason=Reason.RETRY, **fields):
    """The open story whose latest record came from this page."""
    listed = entry(page.article.url.removeprefix(f"{SITE}/"))
    return OpenStory(**{"entry": listed, "since": NOW, "receipt": receipt(page), "reason": reason} | fields)


def index(*pages):
    seen = SeenIndex()
    seen.add(Index(0, {page.article.id: str(receipt(page)) for page in pages}))
    return seen


def case(name, *values):
    return pytest.param(*values, id=name)
