"""A source's secret, followed through whole passes."""

import json
import pickle
from urllib.parse import quote

from aiohttp.web import Response

from job.simulated.web import hang, reply
from tests.support import statuses, texts_of, written_by

MARK = "Zq81xT0pSecret"  # Every spelling of the key holds this.
KEY = f"{MARK}/+=&"
QUOTED = quote(KEY, safe="")
KEYED = "/api?key=${SOURCE_KEY}"
PRYING = """import os
def stories(page):
    raise ValueError((os.environ.get("SOURCE_KEY"), page.url, page.text))
"""


def echoing(site):
    """A feed that needs the key, and repeats it wherever it can."""

    async def handler(request):
        if (request.query["key"], request.headers["X-Key"]) != (KEY, KEY):
            return Response(status=401)
        link = site.url(f"{site.paper.stories[0].path}?key={QUOTED}")
        feed = {"version": "https://jsonfeed.org/version/1.1", "items": [{"id": KEY, "url": link, "summary": KEY}]}
        return Response(text=json.dumps(feed), content_type="application/json", headers={"ETag": f'"{KEY}"'})

    return handler


def test_no_secret_is_stored_or_shown_however_a_request_ends(web, runner):
    good, moved, slow, broken, parsed = sites = [web.add(1) for _ in range(5)]
    good.overrides["/api"], moved.overrides["/new"] = echoing(good), echoing(moved)
    moved.overrides["/api"] = reply(301, headers={"Location": f"/new?key={QUOTED}"})
    slow.overrides["/api"], broken.overrides["/api"], parsed.overrides["/api"] = hang, reply(500, KEY), reply(200, KEY)
    (runner.folder / "prying.py").write_text(PRYING)
    entries = (f'[[source]]\nurl = "{site.url(KEYED)}"\nheaders = {{ X-Key = "${{SOURCE_KEY}}" }}\n' for site in sites)
    runner.settings["sources"].write_text("".join(entries) + 'parser = "prying.py"\n')

    _, log = runner.command(env={"SOURCE_KEY": KEY}, log_level="debug", request_timeout_s=2, retries=0)

    (record,) = (json.loads(path.read_text()) for path in runner.data.glob("runs/**/*.json"))
    errors = [source["error"] for source in record["sources"]]
    assert errors[:4] == [None, None, "no complete reply in 2.0 s", "HTTP 500 Internal Server Error"]
    assert "prying.py" in errors[4]
    assert record["sources"][0]["url"] == good.url(KEYED)
    assert texts_of(runner.articles()) == written_by(good, moved)
    written = {path: path.read_bytes() for path in runner.folder.rglob("*") if path.is_file()}
    assert {runner.folder / "summary.md", runner.folder / "outputs.txt"} < written.keys()
    assert [path for path, content in written.items() if MARK.encode() in content] == []
    assert "GET" in log
    assert MARK not in log
    assert "***" not in log  # The console's own masking was not needed.


def test_a_missing_secret_fails_its_source_alone_and_its_stories_keep_waiting(web, runner, monkeypatch):
    keyed, other = web.add(2), web.add(1)
    runner.follow({"url": keyed.url("/feed.xml?key=${SOURCE_KEY}"), "max_articles": 1}, other)
    monkeypatch.setenv("SOURCE_KEY", "the-first-key")
    runner.run()
    monkeypatch.setenv("SOURCE_KEY", "")
    web.hits.clear()
    assert statuses(runner.run())["a"] == "failed"
    assert {hit.origin for hit in web.hits} == {other.paper.origin}
    monkeypatch.setenv("SOURCE_KEY", "the-second-key")
    runner.run()
    assert texts_of(runner.articles()) == written_by(keyed, other)


def test_check_names_a_missing_secret_offline(web, runner):
    url = web.add().url(KEYED)
    code, output = runner.follow(url).command("check")
    assert (code, web.hits) == (0, [])
    assert f"a: {url}" in output
    assert "sources.toml, a: the secret SOURCE_KEY is not set" in output


def test_a_parser_process_is_sent_no_header(web, runner, monkeypatch):
    sent, dump = [], pickle.dump
    monkeypatch.setattr(pickle, "dump", lambda value, file: (sent.append(pickle.dumps(value)), dump(value, file)))
    entry = f'[[source]]\nurl = "{web.add(1).url()}"\nexclude = "/video/"\nheaders = {{ Cookie = "a={MARK}" }}'
    runner.settings["sources"].write_text(entry)
    runner.run()
    assert [MARK.encode() in request for request in sent] == [False] * 3  # The listing, the filter and the page.
