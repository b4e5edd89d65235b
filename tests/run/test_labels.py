import json
from datetime import timedelta

from job import clock
from job.archive.export import columns
from job.simulated.web import reply

LABELS = {"tags": ["uk", "local"], "language": "sw"}


def labels(records):
    return [{key: record[key] for key in LABELS} for record in records]


def test_pages_failures_and_revisions_have_the_sources_labels(web, runner):
    site = web.add(2)
    site.overrides[site.paper.stories[0].path] = reply(404)
    runner.follow({"url": site.url()} | LABELS).run()
    site.overrides.clear()
    runner.run()
    assert labels([*runner.articles(), *runner.revisions()]) == [LABELS] * 3


def test_stories_that_are_listed_or_given_up_have_them(web, runner, monkeypatch):
    runner.follow({"url": web.add(3).url(), "full_text": False, "max_articles": 1} | LABELS).run()
    later = clock.now() + timedelta(days=31)
    monkeypatch.setattr(clock, "now", lambda: later)
    runner.run()
    assert labels(runner.articles()) == [LABELS] * 3
    assert runner.articles()[-1]["note"]


def test_a_record_without_tags_is_exported_with_none(web, runner):
    runner.follow(web.add(1)).run()
    (path,), (record,) = runner.data.glob("articles/**/*.jsonl"), runner.articles()
    path.write_text(json.dumps({key: value for key, value in record.items() if key not in ("tags", "outlet")}) + "\n")
    printed = runner.command("export", "--format", "jsonl")[1].splitlines()
    assert [json.loads(line) for line in printed if line.startswith("{")] == [record | {"tags": []}]


def test_later_fields_are_the_last_columns():
    assert columns()[-3:] == ["note", "tags", "outlet"]
    assert columns(versions=True)[-4:] == ["revised_at", "reason", "tags", "outlet"]


def test_one_headline_from_two_outlets_is_two_stories_and_a_digest_counts_both(web, runner):
    site = web.add(0)
    runner.follow({"url": site.url(), "name": "Search"}, full_text=False)
    date = f"<pubDate>{clock.now():%Y-%m-%dT%H:%M:07Z}</pubDate>"
    for outlet in ("Echo", "Argus"):
        item = f"<title>Tram line opens - {outlet}</title><link>/to/{outlet}</link>{date}<source>{outlet}</source>"
        site.overrides["/feed.xml"] = reply(200, f"<rss><channel><item>{item}</item></channel></rss>")
        runner.run()
    assert sorted((one["title"], one["outlet"]) for one in runner.articles()) == [
        ("Tram line opens", "Argus"),
        ("Tram line opens", "Echo"),
    ]
    digest = runner.command("export", "--format", "markdown")[1]
    assert ("from 2 outlets" in digest, "Search" in digest) == (True, False)


def test_a_tag_whose_accent_was_saved_apart_is_the_same_tag(web, runner):
    runner.follow({"url": web.add(1).url(), "tags": ["cafe\u0301"]}).run()
    assert runner.articles()[0]["tags"] == ["caf\xe9"]
    assert "Found 1 article" in runner.command("export", "--tag", "Cafe\u0301")[1]
