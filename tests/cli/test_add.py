import tomllib

import pytest

from job.cli.add import add
from job.errors import ConfigError
from job.simulated.web import reply
from tests.support import published_by, urls_of

MINE = '# Zürich first\n[[source]]\nurl = "https://paper.example/feed.xml"\nenabled = false'


@pytest.fixture
def path(runner, monkeypatch, clean_environment):
    monkeypatch.chdir(runner.folder)
    for name, value in runner.settings.items():
        monkeypatch.setenv(f"JOB_{name.upper()}", str(value))
    return runner.settings["sources"]


def listed(path):
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))["source"]


def opml(path, *outlines):
    path.write_text(f"<opml><body>{''.join(outlines)}</body></opml>")
    return path.name


@pytest.mark.parametrize("listing", ["/", "/feed.xml", "/atom.xml", "/feed.json"])
def test_a_source_is_named_as_it_names_itself_and_nothing_is_stored(web, runner, path, listing):
    site = web.add(2)
    assert add([site.url(listing)]) == 0
    assert listed(path) == [{"url": site.url(listing), "id": site.paper.id, "name": site.paper.name}]
    assert not runner.data.exists()
    runner.run()
    assert urls_of(runner.articles()) == published_by(site)


def test_each_failure_is_named_and_stops_no_other(web, path, capsys):
    good, gone = web.add(1), web.add(1)
    assert add([gone.url("/old.xml"), "a newsletter", "missing.opml", good.url()]) == 1
    assert [entry["url"] for entry in listed(path)] == [good.url()]
    said = capsys.readouterr().err
    assert f"{gone.url('/old.xml')} could not be found: HTTP 404" in said
    assert "'a newsletter' is not an http or https address" in said
    assert "missing.opml: No such file" in said


def test_what_is_listed_is_skipped_even_if_disabled_or_reached_by_its_home_page(web, runner, path, capsys):
    disabled, followed, new = web.add(1), web.add(1), web.add(1)
    for site in (followed, new):
        site.overrides["/"] = reply(body='<html><link rel="alternate" type="application/rss+xml" href="/feed.xml">')
    runner.follow({"url": disabled.url(), "enabled": False}, followed)
    assert add([disabled.url(), followed.url("/"), new.url(), new.url("/"), new.url()]) == 0
    assert [entry["url"] for entry in listed(path)] == [disabled.url(), followed.url(), new.url()]
    assert f"Skipped {followed.url('/')}, which is listed already as b." in capsys.readouterr().out
    assert not [hit for hit in web.hits if hit.origin == disabled.paper.origin]


def test_a_list_gives_its_names_and_tags_and_each_id_is_free(web, runner, path):
    one, two, three = (web.add(1) for _ in range(3))
    name = opml(
        runner.folder / "reader.opml",
        f'<outline text="Swiss"><outline text="Zürcher &quot;Bote&quot;" xmlUrl="{one.url()}"/></outline>',
        f'<outline text="Zürcher Bote" xmlUrl="{two.url()}"/><outline text="新闻" xmlUrl="{three.url()}"/>',
    )
    assert add([name]) == 0
    first, second, third = listed(path)
    assert first == {"url": one.url(), "id": "zurcher-bote", "name": 'Zürcher "Bote"', "tags": ["Swiss"]}
    assert (second["id"][:9], third["id"][:9], third["name"]) == ("127-0-0-1", "127-0-0-1", "新闻")
    assert not runner.run().errors


def test_two_sites_of_one_name_stay_two_outlets(web, path):
    one, two = web.add(1), web.add(1)
    for site in (one, two):
        site.overrides["/feed.xml"] = reply(body=site.paper.listing("/feed.xml").replace(site.paper.name, "News"))
    add([one.url(), two.url()])
    assert [entry["name"] for entry in listed(path)] == ["News", f"News ({two.url('').removeprefix('http://')})"]


@pytest.mark.parametrize(("page_keys", "feed_keys"), [("sport,", ","), (",", ",/sport/")])
def test_a_page_is_no_repeat_of_its_feed_if_a_tag_or_a_story_would_be_lost(web, runner, path, page_keys, feed_keys):
    site = web.add(1)
    site.overrides["/"] = reply(body='<html><link rel="alternate" type="application/rss+xml" href="/feed.xml">')
    (runner.folder / "a.csv").write_text(f"url,tags,exclude\n{site.url()},{feed_keys}\n{site.url('/')},{page_keys}")
    assert add(["a.csv"]) == 0
    assert [entry["url"] for entry in listed(path)] == [site.url(), site.url("/")]


def test_a_repeat_keeps_its_tags_and_a_disabled_row_is_named(web, runner, path, capsys):
    site, off = web.add(1), web.add(1)
    (runner.folder / "a.csv").write_text(f"url,tags,enabled\n{site.url()},uk,\n{off.url()},,no")
    assert add([site.url(), "a.csv", site.url()]) == 0
    assert [(entry["url"], entry["tags"]) for entry in listed(path)] == [(site.url(), ["uk"])]
    assert f"Skipped {off.url()}, which is disabled in a.csv." in capsys.readouterr().out


def test_a_home_page_names_the_sitemap_that_it_leads_to(web, path):
    site = web.add(1)
    site.overrides["/"] = reply(body='<html><title>Home</title><meta property="og:site_name" content="The Bugle">')
    site.overrides["/robots.txt"] = reply(body=f"Sitemap: {site.url('/news-sitemap.xml')}")
    add([site.url("/")])
    assert listed(path)[0]["name"] == "The Bugle"


def test_a_moved_feed_is_added_at_its_new_address(web, path):
    site = web.add(1)
    site.overrides["/old"] = reply(301, headers={"Location": "/feed.xml"})
    add([site.url("/old")])
    assert listed(path)[0]["url"] == site.url()


def test_a_secret_stays_a_placeholder(web, path, monkeypatch):
    monkeypatch.setenv("SOURCE_KEY", "k3y-9f8e7d6c5b")
    add([url := web.add(1).url("/feed.xml?key=${SOURCE_KEY}")])
    assert listed(path)[0]["url"] == url


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_the_files_bytes_stay(web, path, encoding, newline):
    path.write_bytes(before := MINE.replace("\n", newline).encode(encoding))
    add([web.add(1).url()])
    assert path.read_bytes().startswith(before)
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(newline.encode())
    assert len(listed(path)) == 2


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_another_encoding_becomes_utf_8(web, path, encoding):
    path.write_text(MINE, encoding=encoding)
    add([web.add(1).url()])
    assert path.read_text(encoding="utf-8").startswith(MINE)
    assert len(listed(path)) == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.csv", "url\n"),
        ("list.toml", "[[source]\n"),
        ("list.toml", 'source = [{url = "paper.example"}]'),
        ("list.toml", '[[source]]\nurl = "paper.example"\nmax_artcles = 3'),
    ],
)
def test_a_list_that_cannot_take_an_entry_is_refused_before_any_request(web, path, monkeypatch, name, content):
    path.with_name(name).write_text(content)
    monkeypatch.setenv("JOB_SOURCES", name)
    with pytest.raises(ConfigError, match=name):
        add([web.add(1).url()])
    assert (path.with_name(name).read_text(), web.hits) == (content, [])
