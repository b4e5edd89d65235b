"""Real passes over days, from what a site serves to the run's record, its colour and its summary."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from job.report.record import run_record
from job.report.summary import as_markdown
from job.simulated.web import reply


@pytest.fixture
def days(runner, advance):
    def live(number, before_each):
        for _ in range(number):
            advance(days=1, minutes=1)
            before_each()
            yield runner.run()

    return lambda number, before_each=lambda: None: list(live(number, before_each))


def concerns(run):
    return run_record(run)["sources"][0]["concerns"]


def backdate(site, stories, days=400):
    older = [replace(story, published=story.published - timedelta(days)) for story in site.paper.stories[-stories:]]
    site.paper.stories[-stories:] = older


def teasers(site):
    site.paper.teasers = True
    site.paper.publish(4)


def refusals(site):
    site.overrides["/stories/*"] = reply(403)
    site.paper.publish(4)


def misdated(site):
    backdate(site, len(site.paper.publish(4)))


@pytest.mark.parametrize(
    ("decline", "concern", "said", "reds"),
    [
        (teasers, "short_text", "characters, usually 3,", 1),
        (refusals, "no_text", "a: 100% of its stories lack a text or are paywalled\n", 1),
        (misdated, "stale", "a: 100% of its new stories are dated too long ago\n", 1),
        (lambda site: site.paper.publish(9), "backlog", "a: 12 waiting, up from 0", 1),
        (lambda site: None, "fewer", "a: 0 stories a day, usually 4", 0),
    ],
)
def test_a_source_that_answers_and_goes_bad_is_named_and_alerts_once(web, runner, days, decline, concern, said, reds):
    site = web.add()
    runner.follow({"url": site.url(), "max_articles": 5}, runs_per_day=1, alert_after_hours=24)
    runs = days(9, lambda: site.paper.publish(4)) + days(5, lambda: decline(site))
    assert list(map(concerns, runs)) == [[]] * 11 + [[concern]] * 3
    assert [run.exit_code for run in runs[11:]] == [0, reds, 0]
    assert said in as_markdown(runs[11]).partition("<details")[0]
    assert "first reported 2 days ago" in as_markdown(runs[13])


def test_an_abandoned_feed_is_named_at_once_and_an_edit_gives_it_a_new_start(web, runner, days):
    old, new = web.add(3), web.add(3)
    backdate(old, 3)
    runner.follow(old)
    assert list(map(concerns, days(2))) == [["stale"]] * 2
    runner.follow(new)
    assert list(map(concerns, days(1))) == [[]]


def test_a_concern_that_begins_with_an_edit_keeps_its_age(web, runner, days):
    good, abandoned = web.add(3), web.add(3)
    backdate(abandoned, 3)
    runner.follow({"url": good.url(), "id": "paper"})
    days(1)
    runner.follow({"url": abandoned.url(), "id": "paper"}, alert_after_hours=24)
    assert [run.exit_code for run in days(3)] == [0, 1, 0]


def test_an_edit_excuses_fewer_stories_but_not_shorter_texts(web, runner, days):
    site = web.add()
    runner.follow(site)
    days(9, lambda: site.paper.publish(5))
    days(3, lambda: teasers(site))
    runner.follow({"url": site.url(), "id": "renamed"})
    runs = days(1)
    runner.follow({"url": site.url(), "id": "renamed", "exclude": ["/sport/"]})
    runs += days(4)
    assert list(map(concerns, runs)) == [["short_text"]] * 5
    assert [run.exit_code for run in runs] == [0] * 5  # No pass has seen another teaser.
    site.paper.teasers = False
    assert list(map(concerns, days(1, lambda: site.paper.publish(1)))) == [[]]


def test_the_remedy_for_wrong_dates_works_on_one_source(web, runner):
    sites = [web.add(2), web.add(2)]
    for site in sites:
        backdate(site, 2)
    runner.follow({"url": sites[0].url(), "max_age_days": 0}, sites[1]).run()
    assert [article["source"] for article in runner.articles()] == ["a", "a"]


def test_a_misdated_story_is_seen_at_the_end_of_a_long_listing(web, runner, days):
    site = web.add(1200, window=2000)
    backdate(site, 1200)
    runner.follow(site)
    days(1)
    site.paper.add_story("Misdated", 10**7)
    site.paper.stories.insert(0, site.paper.stories.pop())
    assert [run.outcomes[0].listing.too_old for run in days(2)] == [1, 0]


def test_old_stories_that_stay_listed_are_counted_once(web, runner, days):
    site = web.add(5)
    backdate(site, 5)
    runner.follow(site)
    runs = days(3, lambda: site.paper.publish(1))
    assert [reading[1:3] for reading in runs[-1].outcomes[0].health.history.readings] == [(6, 5), (1, 0), (1, 0)]


def test_a_pass_that_reads_no_listing_leaves_the_history_alone(web, runner, days):
    site = web.add(2)
    runner.follow(site)
    (first,) = days(1)
    site.overrides["/feed.xml"] = reply(404)
    for run in (runner.run(refetch=["a"]), *days(1)):
        assert run.outcomes[0].health.history.readings == first.outcomes[0].health.history.readings


def test_shards_keep_each_others_histories(web, new_runner, remote):
    sites = [web.add(2) for _ in range(2)]
    urls = [sites[0].url(), sites[1].url().replace("127.0.0.1", "localhost")]
    for shard in ("1/3", "2/3", "3/3"):
        assert new_runner().follow(*urls).run(results_remote=remote.url, shard=shard).started_branch
    assert not new_runner().follow(*urls).run(results_remote=remote.url, shard="2/3").started_branch
    sources = json.loads(remote.read("state/history.json"))["sources"]
    assert {name: sum(one[1] for one in source["readings"]) for name, source in sources.items()} == {"a": 2, "b": 2}
