import json
import logging

import pytest

from job.articles.intake import take_in
from job.deadline import Deadline
from job.simulated.papers import LISTINGS
from job.simulated.web import hang, reply
from tests.support import published_by, statuses, urls_of


def stored_state(runner):
    return {path: path.read_bytes() for path in runner.data.glob("state/[sh]o*/*")}


@pytest.mark.parametrize("listing", LISTINGS)
def test_every_kind_of_listing_gives_the_same_record(web, runner, listing):
    site = web.add(1)
    runner.follow(site.url(listing)).run()
    (record,), (story,) = runner.articles(), site.paper.stories
    assert {key: record[key] for key in record if key not in ("id", "fetched_at")} == {
        "source": "a",
        "url": site.url(story.path),
        "title": story.title,
        "published": f"{story.published:%Y-%m-%dT%H:%M:%SZ}",
        "authors": ["Alder Argus newsdesk"],
        "summary": None,
        "text": "\n".join(story.paragraphs),
        "language": "en",
        "image": None,
        "paywalled": False,
        "note": None,
        "tags": [],
        "outlet": None,
    }


def test_a_quiet_source_costs_one_request_and_changes_no_file(web, runner):
    runner.follow(web.add(2)).run()
    before, web.hits = stored_state(runner), []
    assert statuses(runner.run()) == {"a": "unchanged"}
    assert [(hit.path, hit.status) for hit in web.hits] == [("/feed.xml", 304)]
    assert stored_state(runner) == before


def test_a_new_etag_on_an_unchanged_feed_is_sent_next_time(web, runner):
    site, sent = web.add(2), []
    for etag in ('"1"', '"2"', '"2"'):
        answer = reply(200, site.paper.listing("/feed.xml"), {"ETag": etag})
        site.overrides["/feed.xml"] = lambda r, answer=answer: sent.append(r.headers.get("If-None-Match")) or answer(r)
        runner.follow(site).run()
    assert sent == [None, '"1"', '"2"']


def test_a_story_that_several_sources_list_is_fetched_once(web, runner):
    site = web.add(4)
    runner.follow(*map(site.url, list(LISTINGS)[:4])).run()
    assert urls_of(runner.articles()) == published_by(site)
    assert len(web.hits) == 1 + 4 + 4


def test_what_the_cap_leaves_comes_later_though_the_feed_is_unchanged(web, runner):
    site = web.add(3)
    assert statuses(runner.follow(site, max_articles=2).run()) == {"a": "partial"}
    assert [article["title"] for article in runner.articles()] == [story.title for story in site.paper.stories[:0:-1]]
    assert statuses(runner.run()) == {"a": "ok"}
    assert urls_of(runner.articles()) == published_by(site)


def test_a_story_that_fails_comes_later_though_the_feed_is_gone(web, runner):
    site = web.add(1)
    site.overrides["/stories/*"] = reply(502)
    assert runner.follow(site).run().outcomes[0].waiting == 1
    site.overrides = {"/feed.xml": reply(404)}
    runner.run()
    assert urls_of(runner.articles()) == published_by(site)


def test_a_page_that_cannot_be_had_leaves_what_the_listing_said(web, runner):
    site = web.add(1)
    site.overrides["/stories/*"] = reply(403)
    runner.follow(site).run()
    (record,) = runner.articles()
    assert (record["title"], record["text"], record["note"]) == (
        site.paper.stories[0].title,
        None,
        "HTTP 403 Forbidden",
    )


def test_a_story_that_fails_for_too_long_is_given_up_and_counted(web, runner, advance):
    site = web.add(1)
    site.overrides["/stories/*"] = reply(500)
    runner.follow(site).run()
    advance(days=30)
    (outcome,) = runner.run().outcomes
    assert (outcome.tally.given_up, outcome.waiting) == (1, 0)
    assert runner.articles()[0]["note"] == "given up after 30 days: HTTP 500 Internal Server Error"


def test_what_a_removed_source_left_waiting_is_given_up_aloud(web, runner, advance):
    kept, removed = web.add(1), web.add(2)
    runner.follow(kept, removed).run(max_articles=1)
    advance(days=33)
    assert "1 article that b left waiting" in runner.follow(kept).run().warnings[0].title
    assert urls_of(runner.articles()) == published_by(kept, removed)


def test_without_full_text_no_page_is_fetched(web, runner):
    site = web.add(2)
    runner.follow(site).run(full_text=False)
    assert urls_of(runner.articles()) == published_by(site)
    assert [hit.path for hit in web.hits] == ["/robots.txt", "/feed.xml"]


def test_each_failure_stays_with_its_source(web, runner):
    good, *bad = (web.add(1) for _ in range(5))
    for site, handler in zip(bad, (hang, reply(500), reply(403), reply(200, "<html></html>")), strict=True):
        site.overrides["/feed.xml"] = handler
    run = runner.follow(good, {"url": bad[0].url(), "timeout_s": 0.2}, *bad[1:]).run()
    assert list(statuses(run).values()) == ["ok", "timeout", "failed", "blocked", "empty"]
    assert (run.exit_code, urls_of(runner.articles())) == (1, published_by(good))


def test_even_a_bug_stays_with_its_source(web, runner, monkeypatch):
    def buggy(state, listing, cache, source, *rest):
        return {"b": take_in}[source.id](state, listing, cache, source, *rest)

    monkeypatch.setattr("job.articles.intake.take_in", buggy)
    run = runner.follow(web.add(1), web.add(1)).run()
    assert (statuses(run), run.outcomes[0].message) == ({"a": "failed", "b": "ok"}, "a bug in newspool: KeyError('a')")


def test_a_dead_source_backs_off_until_it_is_named(web, runner):
    runner.follow(web.add(1), web.add().url("/gone"))
    runs = [runner.run() for _ in range(4)] + [runner.run(only="b")]
    assert [statuses(run)["b"] for run in runs] == ["failed", "failed", "failed", "skipped", "failed"]
    assert runs[3].outcomes[1].unhealthy


def test_a_source_that_stays_unhealthy_turns_one_run_red(web, runner):
    runner.follow(web.add(1), web.add().url("/gone"), alert_after_hours=1e-9)
    assert [runner.run().exit_code for _ in range(3)] == [0, 1, 0]


def test_the_budget_ends_a_pass_and_the_next_starts_with_what_it_missed(web, runner):
    done, cut, missed = sites = [web.add(1) for _ in range(3)]
    deadline = Deadline()

    async def use_up_the_budget(request):
        deadline.set_budget(1, spent_s=1)
        await hang(request)

    cut.overrides["/stories/*"] = use_up_the_budget
    run = runner.follow(done, cut, missed, workers=1).run(deadline)
    (record,) = (json.loads(path.read_text()) for path in runner.data.glob("runs/*/*/*/*.json"))
    assert (record["stopped_by"], run.exit_code) == ("budget", 0)
    assert [source["status"] for source in record["sources"]] == ["ok", "partial", "skipped"]
    cut.overrides, web.hits = {}, []
    runner.run()
    assert web.hits[0].origin == missed.paper.origin
    assert urls_of(runner.articles()) == published_by(*sites)


def test_changing_the_number_of_shards_fetches_nothing_again(web, runner):
    sites = [web.add(1) for _ in range(6)]
    runner.follow(*sites)
    assert sum(runner.run(shard=shard).new_articles for shard in ("1/2", "2/2")) == 6
    assert sum(runner.run(shard=shard).new_articles for shard in ("1/3", "2/3", "3/3")) == 0


def test_a_write_that_fails_ends_the_pass_aloud(web, runner):
    (runner.data / "state/hosts/.draft").mkdir(parents=True)
    run = runner.follow(web.add(1)).run()
    assert (run.exit_code, run.errors[0].title) == (1, "Results could not be saved")


def test_the_debug_log_says_what_became_of_each_story(web, runner, caplog):
    site = web.add(3)
    filtered, waiting, stored = (site.url(story.path) for story in site.paper.stories)
    with caplog.at_level(logging.DEBUG, "job"):
        runner.follow({"url": site.url(), "exclude": "-1000$"}).run(max_articles=1)
    assert f"a: {filtered} is skipped: `include` or `exclude` leaves it out" in caplog.text
    assert f"a: {waiting} is left waiting" in caplog.text
    assert f"a: GET {stored}: HTTP 200 in " in caplog.text


def test_a_page_that_may_be_cut_off_is_believed_only_the_second_time(web, runner):
    site = web.add(1)

    async def unframed(request):
        page = site.paper.page(site.paper.stories[0]).partition("</article>")[0]
        request.transport.write(f"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{page}".encode())
        request.transport.close()
        await hang(request)

    site.overrides["/stories/*"] = reply(500)
    runner.follow(site).run()
    site.overrides["/stories/*"] = unframed
    assert [runner.run().new_articles for _ in range(2)] == [0, 1]


def test_a_cancelled_run_does_not_use_up_the_alert(web, runner):
    runner.follow(web.add(1), web.add().url("/gone"), alert_after_hours=1e-9)
    runs = [runner.run(alert_after_hours=0) for _ in range(3)]
    cancelled = Deadline()
    cancelled.signal = 2
    runs += [runner.run(cancelled), runner.run()]
    assert [run.outcomes[1].health.alert for run in runs] == [False, False, False, False, True]


def test_a_lone_source_alerts_though_it_never_backs_off(web, runner):
    runner.follow(web.add().url("/gone"), alert_after_hours=1e-9, max_failed_share=1)
    runs = [runner.run() for _ in range(4)]
    assert [(statuses(run)["a"], run.exit_code) for run in runs] == [("failed", code) for code in (0, 1, 0, 0)]


def test_a_backlog_that_stays_comes_to_set_the_projection(web, runner):
    runner.follow(web.add(9), max_articles=1, full_text=False)
    assert [runner.run().catching_up for _ in range(4)] == [True, True, True, False]


def test_a_feed_with_no_items_is_quiet_but_a_page_with_none_is_empty(web, runner):
    site = web.add(0)
    site.overrides["/moved"] = reply(200, "<html><p>We have moved.</p>")
    assert statuses(runner.follow(site, site.url("/moved")).run()) == {"a": "unchanged", "b": "empty"}
    assert runner.command("check", "a")[0] == 0
    site.paper.publish(1)
    assert statuses(runner.run())["a"] == "ok"


@pytest.mark.parametrize(("a_pass", "kept"), [(2, 0), (1, 1)])
def test_a_description_under_two_headlines_is_a_slogan(web, runner, a_pass, kept):
    site, slogan = web.add(0), "Independent journalism, trusted everywhere since 1887."
    runner.follow(site.url("/news-sitemap.xml"))
    for _ in range(3):
        for story in site.paper.publish(a_pass):
            text = "".join(f"<p>{line}</p>" for line in (story.title, *story.paragraphs))
            head = f'<meta property="og:title" content="{story.title}"><meta name="description" content="{slogan}">'
            site.overrides[story.path] = reply(200, f"<html>{head}<article>{text}</article>")
        runner.run()
    summaries = [one["summary"] for one in runner.articles()]
    assert (summaries.count(slogan), summaries.count(None)) == (kept, 3 * a_pass - kept)


def test_a_record_whose_words_were_a_secret_says_so(web, runner, monkeypatch):
    site = web.add(1)
    monkeypatch.setenv("SOURCE_LOGIN", word := " ".join(site.paper.stories[0].paragraphs[0].split()[:3]))
    runner.follow({"url": site.url("/feed.xml?login=${SOURCE_LOGIN}")}).run()
    (one,) = runner.articles()
    assert word not in one["text"]
    assert one["note"] == "words that equal the secret SOURCE_LOGIN were replaced by its placeholder"


@pytest.mark.parametrize(("secret", "has_note"), [("sunflower", True), ("Zq81xT0pLmWv", False)])
def test_so_does_one_whose_link_held_a_secret_that_is_a_word(web, runner, monkeypatch, secret, has_note):
    site = web.add(0)
    monkeypatch.setenv("SOURCE_LOGIN", secret)
    site.overrides["/feed.xml"] = reply(200, f"<rss><channel><item><link>/{secret}/1</link></item></channel></rss>")
    runner.follow({"url": site.url("/feed.xml?login=${SOURCE_LOGIN}")}).run(full_text=False)
    assert [bool(one["note"]) for one in runner.articles()] == [has_note]
