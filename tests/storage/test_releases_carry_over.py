"""A pass carries on from the results that each release really wrote. Never write these fixtures anew.

`fixtures/release-1` (format 1) was written by the code of commit 93a1909, and `fixtures/release-2` (format 2) by that
of ce0ceb3. Each was taken out with `git archive COMMIT job`, and run unchanged as `python -m job`, three times in a
row, over the passes 1 to 3 of `past_sites.py`. Only `this-run/`, which is never pushed, was left out.

Both hold waiting stories (`busy`) and a source that is backing off (`down`). Release 1 kept session ids in its
addresses (`session`). Release 2 has stories taken from a feed without their pages (`whole`), a retry (`refusing`), a
text that did not bear out its headline (`odd`), tracked stories (`tracked`) and items at one address (`live`).
"""

import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from job import clock
from tests.storage.past_sites import APOLOGY, AUTHOR, SOURCES, UPGRADE, PastSites, items
from tests.support import statuses

FIXTURES = Path(__file__).parent / "fixtures"
THEN = datetime(2026, 12, 29, 23, 4, tzinfo=UTC)
"""Just after the last pass of both."""

both_releases = pytest.mark.parametrize("release", SOURCES)


class Upgraded:
    """A copy of a release's results, and the same sites."""

    def __init__(self, web, runner, release):
        shutil.copytree(FIXTURES / release, runner.data)
        self.sites, self.now = PastSites(web, release), THEN
        self.runner = runner.follow(*self.sites.sources, proxy=self.sites.proxy, allow_private_hosts=False)
        self.before = runner.articles()

    def make_pass(self, number=UPGRADE, *, hours_later=0.5):
        self.now += timedelta(hours=hours_later)
        self.sites.number = number
        self.sites.requests.clear()
        run = self.runner.run()
        assert (run.errors, run.warnings) == ([], [])
        return run

    def asked(self, site):
        return sorted((path, status) for name, path, status in self.sites.requests if name == site)

    def latest(self, site):
        return {record["title"]: record for record in self.runner.latest() if record["source"] == site}

    def revised(self, site):
        return sorted((one["title"], one["reason"]) for one in self.runner.revisions() if one["source"] == site)


@pytest.fixture
def release():
    return "release-2"


@pytest.fixture
def upgraded(web, runner, release, monkeypatch):
    upgraded = Upgraded(web, runner, release)
    monkeypatch.setattr(clock, "now", lambda: upgraded.now)
    return upgraded


@both_releases
@pytest.mark.parametrize("first_after_hours", [0.5, 48])
def test_nothing_is_lost_or_repeated(upgraded, release, first_after_hours):
    """After a day, every feed is read in full again."""
    stories = sorted((site, item.title) for site in SOURCES[release] for item in items(UPGRADE).get(site, ()))
    for hours in (first_after_hours, 25):
        upgraded.make_pass(hours_later=hours)
        articles = upgraded.runner.articles()
        assert sorted((article["source"], article["title"]) for article in articles) == stories
        assert articles[: len(upgraded.before)] == upgraded.before
        assert len(upgraded.runner.latest()) == len(stories)
        assert not upgraded.runner.rolled_over()


@both_releases
def test_the_state_becomes_format_3(upgraded):
    upgraded.make_pass()
    assert json.loads((upgraded.runner.data / "state" / "format.json").read_bytes()) == {"format": 3}


@both_releases
def test_the_work_that_was_left_is_done_once(upgraded):
    upgraded.make_pass()
    upgraded.make_pass()
    assert {(path, status) for _, path, status in upgraded.sites.requests} == {("/feed.xml", 304)}


@both_releases
def test_waiting_stories_are_stored_though_no_longer_listed(upgraded):
    upgraded.make_pass()
    texts = {title: record["text"] for title, record in upgraded.latest("busy").items()}
    assert texts == {item.title: item.text for item in items(UPGRADE)["busy"]}


@both_releases
def test_a_back_off_holds_until_its_time(upgraded):
    assert statuses(upgraded.make_pass())["down"] == "skipped"
    upgraded.make_pass()
    assert upgraded.asked("down") == []
    upgraded.make_pass(hours_later=3)
    assert upgraded.asked("down") == [("/feed.xml", 404)]


@pytest.mark.parametrize("release", ["release-1"])
def test_a_story_stored_with_a_session_id_is_known_with_that_or_another(upgraded):
    upgraded.make_pass()
    *_, new = items(UPGRADE)["session"]
    assert upgraded.asked("session") == [("/feed.xml", 200), (new.path, 200)]


def test_stories_taken_from_a_feed_get_their_pages_though_it_is_unchanged(upgraded):
    upgraded.make_pass()
    stories = items(UPGRADE)["whole"]
    unchecked = stories[-3:]
    assert upgraded.asked("whole") == sorted([("/feed.xml", 304), *((item.path, 200) for item in unchecked)])
    assert [title for title, _ in upgraded.revised("whole")] == sorted(item.title for item in unchecked)
    assert {
        title: (one["text"], one["authors"], one["summary"]) for title, one in upgraded.latest("whole").items()
    } == {item.title: (item.text, [AUTHOR], f"In brief: {item.title}.") for item in stories}


def test_the_retry_is_made(upgraded):
    upgraded.make_pass()
    _, refused = items(UPGRADE)["refusing"]
    assert upgraded.revised("refusing") == [(refused.title, "retry")]
    assert upgraded.latest("refusing")[refused.title]["text"] == refused.text


def test_a_suspect_text_is_withdrawn_once_two_more_stories_give_it(upgraded):
    upgraded.make_pass()
    good, suspect = items(UPGRADE)["odd"]
    assert upgraded.latest("odd")[suspect.title]["text"] == APOLOGY
    upgraded.make_pass(UPGRADE + 1)
    assert [record["text"] for record in upgraded.latest("odd").values()] == [good.text, None, None, None]


def test_only_the_tracked_story_that_was_edited_is_fetched_and_revised(upgraded):
    upgraded.make_pass()
    edited, _ = items(UPGRADE)["tracked"]
    assert upgraded.asked("tracked") == [("/feed.xml", 200), (edited.path, 200)]
    assert upgraded.revised("tracked") == [(edited.title, "edit")]
    assert upgraded.latest("tracked")[edited.title]["text"] == edited.text


def test_items_at_a_shared_address_keep_their_own_words(upgraded):
    upgraded.make_pass()
    texts = {title: record["text"] for title, record in upgraded.latest("live").items()}
    assert texts == {item.title: item.paragraphs[0] for item in items(UPGRADE)["live"]}
    assert upgraded.revised("live") == []
