"""`fixtures/format-1` was written by newspool 0.1.0, and stands for the results of every user. Never write it anew."""

import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from job import urls
from job.health import verdict
from job.identity.by_page import twin
from job.identity.sightings import headline_hash
from job.models import Article, Entry, Page
from job.state import (
    FailureStreak,
    History,
    HostState,
    ListingCache,
    OpenStory,
    Pace,
    PastRun,
    RobotsFile,
    Sighting,
    SourceState,
)
from job.storage import migrate
from tests.health.test_verdict import configured
from tests.storage.stock import exported, load, seen

FIXTURE = Path(__file__).parent / "fixtures" / "format-1"
THEN, HOUR = datetime(2026, 1, 31, 9, 30, tzinfo=UTC), timedelta(hours=1)
RUN_ID, SITE = "20260131T093000Z-a1-s1of1-0a1b2c", "https://paper.example"
LISTED = Entry(url=f"{SITE}/listed/mill", title="Fire at the old mill")
ARTICLE = Article(
    id="d38eceb4a9ea8ecc",
    source="paper",
    url=f"{SITE}/news/fire-at-the-old-mill",
    title="Fire at the old mill",
    published=THEN - HOUR,
    authors=("Zoë Alder", "Ben Fen"),
    summary="Nobody was hurt.",
    text="It began at noon.\nThe café next door is open again.",
    language="en",
    image=f"{SITE}/mill.jpg",
    paywalled=True,
    fetched_at=THEN,
    note="the rest of the page is for subscribers",
)
TOLL = Entry(
    url=f"{SITE}/news/toll",
    title="Bridge toll ends",
    published=THEN - 2 * HOUR,
    authors=("Ida Heron",),
    summary="Drivers cheer.",
    text="The toll ends in March.",
    language="en",
    image=f"{SITE}/toll.jpg",
)
SOURCE = SourceState(
    changed_at=THEN,
    cache=ListingCache(
        fingerprint="1a2b3c4d",
        url=f"{SITE}/sitemap.xml",
        moved_to=f"{SITE}/news/",
        etag='W/"7"',
        last_modified="Sat, 31 Jan 2026 09:00:00 GMT",
        sitemaps={f"{SITE}/sitemap-1.xml": THEN - HOUR},
        read_in_full_at=THEN - 3 * HOUR,
    ),
    shown=(LISTED.id, TOLL.id),
    longest=2,
    sightings=(Sighting(TOLL.id, headline=headline_hash(TOLL.title)),),
    open=(OpenStory(TOLL, THEN - HOUR, tries=2, error="HTTP 503"),),
    missed_since=THEN - 4 * HOUR,
    streak=FailureStreak(
        fingerprint="9c0d1e2f", since=THEN - 80 * HOUR, passes=4, error="HTTP 500", retry_at=THEN + HOUR, alerted=True
    ),
)
HOST = HostState(
    host="paper.example", robots={SITE: RobotsFile("User-agent: *\nDisallow: /drafts/\n", THEN)}, held_until=THEN + HOUR
)
RUN = PastRun(
    run_id=RUN_ID,
    started_at=THEN,
    shard="1/1",
    wall_s=41.5,
    billed_minutes=1,
    cost_usd=0.006,
    new_articles=1,
    archive_bytes=320,
    typical=True,
)
HISTORY = History(runs=(RUN,), paces={HOST.host: Pace(0.25, THEN)}, archive_bytes=9000, counted_to=THEN - 900 * HOUR)


@pytest.mark.parametrize("days", [0, 3650])
def test_it_opens_whole(tmp_path, days):
    results = load(shutil.copytree(FIXTURE, tmp_path / "data"), now=THEN + timedelta(days=days))
    restored = results.restored
    assert not restored.damaged
    assert (restored.sources, restored.hosts, restored.history) == ({"paper": SOURCE}, {HOST.host: HOST}, HISTORY)
    assert seen(results) == {ARTICLE.id, urls.identity(ARTICLE.url), LISTED.id}


def test_its_marks_are_too_weak_to_swallow_a_story_under_a_new_address(tmp_path):
    index = load(shutil.copytree(FIXTURE, tmp_path / "data"), now=THEN).writer.seen
    assert ARTICLE.id in index
    page = Page(replace(ARTICLE, url=f"{SITE}/news/mill-lost"), canonical=ARTICLE.url)
    assert twin(Entry(url=page.article.url), page, index, {}) is None


@pytest.mark.parametrize(
    ("keys", "stored"), [({}, "6b4067ea"), ({"links": "h2 a", "include": ["/news/"], "delay_s": 2}, "55d82058")]
)
def test_its_back_off_holds_until_the_source_is_edited(keys, stored):
    """The fingerprints are those that it computed for these entries."""
    state = replace(SOURCE, streak=replace(SOURCE.streak, fingerprint=stored))
    for source, holds in ((configured(**keys), True), (configured(**keys, body="main"), False)):
        (migrated,) = migrate.completed({source.id: state}, [source], lambda _: (), THEN).values()
        assert verdict.at_start(source, migrated, History(), THEN, forced=False).backing_off is holds


def test_its_article_is_exported():
    assert [story.latest for story in exported(FIXTURE)] == [ARTICLE]
