"""JSON APIs and the user's own parser, through whole passes."""

import re
import tomllib
from pathlib import Path

import pytest
from aiohttp.web import json_response

from job.cli.check import check
from job.config.settings import Settings
from job.config.sources import load_sources
from job.errors import ConfigError, FatalError, SourceError
from job.listings import caching
from job.models import Document
from job.processes import own_parser
from job.report.findings import findings
from job.simulated.web import reply
from job.text import hashed
from tests.support import source, statuses, texts_of, written_by

ROOT = Path(__file__).parents[2]


def parsed(runner, site, code, path="/feed.xml"):
    (runner.folder / "own.py").write_text(code)
    return {"url": site.url(path), "parser": "own.py"}


def test_the_manuals_wordpress_recipe(web, runner):
    site, manual = web.add(3), (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
    posts = [
        {
            "link": site.url(story.path),
            "date_gmt": f"{story.published:%Y-%m-%dT%H:%M:%S}",
            "title": {"rendered": story.title},
            "excerpt": {"rendered": "<p>It&#8217;s news [&hellip;]</p>\n"},
            "content": {"rendered": "\n".join(f"<p>{line}</p>" for line in story.paragraphs)},
            "_embedded": {"author": [{"name": "Ann Lee"}], "wp:featuredmedia": [{"source_url": "/a.jpg"}]},
        }
        for story in site.paper.stories
    ]

    async def api(request):
        return json_response({"1": posts[:2], "2": posts[2:]}.get(request.query["page"], []))

    site.overrides["/wp-json/wp/v2/posts"] = api
    recipe = re.search(r"## A JSON API.*?```toml\n(.*?)```", manual, re.S)[1]
    runner.follow(*tomllib.loads(recipe.replace("https://example.org", site.url("")))["source"]).run()
    assert texts_of(runner.articles()) == written_by(site)
    facts = {(*one["authors"], one["summary"], one["image"]) for one in runner.articles()}
    assert facts == {("Ann Lee", "It’s news […]", site.url("/a.jpg"))}
    assert not [hit for hit in web.hits if hit.path.startswith("/stories/")]


def test_the_example_parser_is_not_traded_for_a_feed(web, runner):
    site = web.add(2)
    feed = '<html><link rel="alternate" type="application/rss+xml" href="/feed.xml">'
    site.overrides["/"] = reply(200, f'{feed}<div class="teaser"><a href="/x">The ferry is late</a></div>')
    story = '<div class="story"><p>One.</p><p>Two.</p>'
    site.overrides["/x"] = reply(200, '<title>The ferry is late</title><p class="byline"><a>Ann Lee</a></p>' + story)
    runner.follow(parsed(runner, site, (ROOT / "config/example_parser.py").read_text(), "/")).run()
    (one,) = runner.articles()
    expected = ("The ferry is late", ["Ann Lee"], "One.\nTwo.", None)
    assert (one["title"], one["authors"], one["text"], one["note"]) == expected


def test_an_articles_text_is_believed_and_its_page_may_be_json(web, runner):
    site = web.add(2)
    site.overrides["/stories/*"] = reply(200, '{"body": "Page not found"}', {"Content-Type": "application/json"})
    code = "import os\ndef article(page):\n  print(1), os.write(1, b'x')\n  return {'text': page.json['body']}"
    runner.follow(parsed(runner, site, code)).run()
    assert [(one["text"], one["note"]) for one in runner.articles()] == [("Page not found", None)] * 2


def test_a_text_that_the_parser_misses_is_detected_with_a_note(web, runner):
    site = web.add(1)
    runner.follow(parsed(runner, site, "def article(page): return {'title': 'Mine', 'text': None}")).run()
    (one,) = runner.articles()
    assert (one["title"], [one["text"]]) == ("Mine", written_by(site))
    assert one["note"] == "own.py, line 1: article() gave no text, so the text was detected"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("page.soup.blink.text", "own.py, line 3: AttributeError: 'NoneType'"),
        ("return [", "own.py, line 3: SyntaxError"),
        ("sys.exit(3)", "own.py, line 3: it called exit(3)"),
        ("input()", "own.py, line 3: EOFError"),
        ("bytearray(2**33)", "own.py, line 3: it needs too much memory"),
        ("while True: globals().setdefault('kept', []).append(bytes(2**27))", "own.py, line 3: it needs too much"),
        ("page.json", "own.py, line 3: the page cannot be read that way: not valid JSON"),
        ("os._exit(1)", "own.py: the parser process died"),
        ("pass", "own.py, line 2: stories() must give a list of dicts, not None"),
        ("while True: yield {'url': '/a'}", "own.py, line 2: stories() gave more than the limit of 100,000 entries"),
    ],
)
def test_an_error_in_stories_costs_only_its_source(web, runner, line, message):
    run = runner.follow(parsed(runner, web.add(1), f"import os, sys\ndef stories(page):\n  {line}"), web.add(1)).run()
    assert statuses(run) == {"a": "failed", "b": "ok"}
    assert next(one.message for one in run.outcomes if one.error).startswith(message)


@pytest.mark.parametrize("line", ["while True: pass", "time.sleep(600)"])
def test_a_hang_names_its_line(tmp_path, monkeypatch, line):
    monkeypatch.setattr(own_parser, "STORIES_LIMIT_S", 0.3)
    (path := tmp_path / "own.py").write_text(f"import time\ndef stories(page):\n  {line}")
    with pytest.raises(SourceError, match=r"own\.py, line 3: it was still running"):
        own_parser.read_listing(Document(url="https://a.example/", body=b"<html>"), source(parser=path))


def test_stories_wait_while_article_is_broken_and_the_listing_is_still_read(web, runner):
    site = web.add(1)
    runner.follow(parsed(runner, site, "def article(page):\n  return 1 / 0"), web.add(1))
    for _ in range(5):
        site.paper.publish(1)
        run = runner.run()
        assert statuses(run)["a"] == "failed"
    assert "own.py, line 2: ZeroDivisionError" in str(findings(run))
    assert [outcome.waiting for outcome in run.outcomes if outcome.source.id == "a"] == [6]
    parsed(runner, site, "def article(page): pass")
    runner.run()
    assert texts_of(one for one in runner.articles() if one["source"] == "a") == written_by(site)


def test_an_error_on_one_story_is_a_warning(web, runner):
    site = web.add(3)
    code = f"def article(page):\n  assert {site.paper.stories[0].path!r} not in page.url"
    run = runner.follow(parsed(runner, site, code)).run()
    assert (statuses(run), len(runner.articles())) == ({"a": "partial"}, 2)
    assert any(one.level == "warning" and "own.py, line 2" in str(one.details) for one in findings(run))


def test_editing_the_file_ends_a_back_off_and_ignores_a_304(web, runner):
    site = web.add(2)
    runner.follow(parsed(runner, site, "oops", "/"), web.add(1))
    assert [runner.run() for _ in range(4)][-1].outcomes[0].health.backing_off
    for most in (1, 2):
        parsed(runner, site, f"def stories(page): return [{{'url': a}} for a in page.soup.select('h2 a')[:{most}]]")
        runner.run()
        assert sum(one["source"] == "a" for one in runner.articles()) == most


def test_fingerprints_hold_no_path_and_stay_as_they_were_without_the_keys(web, new_runner):
    site, runners, plain = web.add(), (new_runner(), new_runner()), source()
    one, other = (load_sources(Settings(**r.follow(parsed(r, site, "x")).settings), [])[0] for r in runners)
    assert (one.fingerprint, caching.fingerprint(one)) == (other.fingerprint, caching.fingerprint(other))
    assert caching.fingerprint(plain) == hashed(repr((plain.url, None, (), (), plain.max_age_days)), 8)
    assert caching.fingerprint(source(json="a")) != caching.fingerprint(source(json="b"))


@pytest.mark.parametrize(
    ("code", "keys", "message"),
    [
        ("", {"parser": "lost.py"}, "source a: lost.py: there is no such file"),
        ("\ndef stories(:", {}, "source a: own.py, line 2: SyntaxError"),
        ("raise SystemExit\ndef story(page): pass", {}, "own.py: it defines neither"),
        ("def stories(page): pass", {"json": "[]"}, "remove one"),
        ("", {"parser": "../own.py"}, "must lie in or below the source list's folder"),
        ("", {"json": "[].{url: link"}, "is not a JMESPath expression"),
        ("", {"json": "[].{url: web-url}"}, "in double quotes"),
        ("", {"json": "[:5].{url: concat(a, b)}"}, "calls concat()"),
        ("", {"jsn": "[]"}, "did you mean json?"),
    ],
)
def test_check_names_a_mistake_offline(web, runner, monkeypatch, code, keys, message):
    runner.follow(parsed(runner, web.add(), code) | keys)
    monkeypatch.setenv("JOB_SOURCES", str(runner.settings["sources"]))
    with pytest.raises(ConfigError, match=re.escape(message)):
        check(None)
    assert not web.hits


def test_check_fails_on_an_error_in_article(web, runner, monkeypatch):
    runner.follow(parsed(runner, web.add(1), "def article(page): return {'body': 'x'}"))
    for name, value in runner.settings.items():
        monkeypatch.setenv(f"JOB_{name.upper()}", str(value))
    with pytest.raises(FatalError, match=r"own\.py, line 1: article\(\) gave a wrong result: 'body' is not a field"):
        check("a")


def test_the_manuals_keyed_and_paged_api(web, runner, monkeypatch):
    site, manual = web.add(2), (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
    monkeypatch.setenv("SOURCE_EXAMPLE_KEY", "a-made-up-key")

    async def api(request):
        is_last = "cursor" in request.query
        story = site.paper.stories[is_last]
        item = {"web-url": story.path, "headline": story.title}
        body = {"data": {"items": [item]}, "links": {"next": None if is_last else "/v1/news?cursor=x7"}}
        return json_response(body, status=200 if request.headers.get("X-Api-Key") == "a-made-up-key" else 401)

    site.overrides["/v1/news"] = api
    recipe = re.search(r"## An API with a key.*?```toml\n(.*?)```", manual, re.S)[1]
    recipe = recipe.replace("https://api.example.org", site.url("")).replace("delay_s = 2", "")
    runner.settings["sources"].write_text(recipe)
    runner.run()
    assert texts_of(runner.articles()) == written_by(site)


@pytest.mark.parametrize(("head", "path"), [('<base href="/s/">', "/s/1"), ('<!-- <base href="/s/"> -->', "/news/1")])
def test_a_parsers_links_are_relative_to_the_pages_base(web, runner, head, path):
    site = web.add(0)
    site.overrides["/news/"] = reply(200, f'<html><head>{head}</head><a href="1">The ferry is late</a>')
    runner.follow(parsed(runner, site, "def stories(page): yield {'url': page.soup.a}", "/news/")).run(full_text=False)
    assert [one["url"] for one in runner.articles()] == [site.url(path)]


@pytest.mark.parametrize("stories", [1, 4])
def test_an_outage_page_that_the_parser_takes_for_the_text_is_tried_again(web, runner, stories):
    site = web.add(stories)
    site.overrides["/stories/*"] = reply(
        200, "<title>Wartung</title><article><p>Wir sind gleich wieder da.</p></article>"
    )
    runner.follow(parsed(runner, site, "def article(page):\n  return {'text': page.soup.select('article p')}")).run()
    assert [bool(one["note"]) for one in runner.articles()] == [True] * stories
    del site.overrides["/stories/*"]
    runner.run()
    assert texts_of(runner.latest()) == written_by(site)


@pytest.mark.parametrize(("stories", "is_json"), [(1, False), (2, False), (2, True)])
def test_so_is_one_that_keeps_the_headline_or_is_json(web, runner, stories, is_json):
    site = web.add(stories)
    for story in site.paper.stories:
        outage = f"<html><title>503 Service Unavailable</title><nav>{story.title}</nav><article><p>Back soon.</article>"
        site.overrides[story.path] = reply(200, '{"error": "busy"}' if is_json else outage)
    code = "def article(page):\n  return {'text': page.soup.select('article p') or page.json['error']}"
    runner.follow(parsed(runner, site, code)).run()
    site.overrides.clear()
    runner.run()
    assert texts_of(runner.latest()) == written_by(site)
