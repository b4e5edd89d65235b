import tomllib

import pytest

from job.cli.check import check
from job.errors import FatalError
from job.simulated.web import reply


@pytest.fixture(autouse=True)
def environment(runner, monkeypatch, clean_environment):
    for name, value in runner.settings.items():
        monkeypatch.setenv(f"JOB_{name.upper()}", str(value))


def test_without_an_argument_it_lists_the_ids_offline(web, runner, capsys):
    site = web.add(1)
    runner.follow(site)
    assert (check(None), web.hits) == (0, [])
    assert f"  a: {site.url()}\n" in capsys.readouterr().out


def test_it_says_which_topics_are_muted(web, runner, capsys, tmp_path, monkeypatch):
    (tmp_path / "topics.toml").write_text('[[topic]]\nname = "Puzzles"\nquery = "Wordle"\nmute = true\n')
    monkeypatch.setenv("JOB_TOPICS", str(tmp_path / "topics.toml"))
    runner.follow(web.add(1))
    assert check(None) == 0
    assert "  Puzzles (muted): Wordle\n" in capsys.readouterr().out


def test_an_address_is_previewed_with_an_entry_to_paste(web, runner, capsys):
    site = web.add(9)
    assert check(site.url("/atom.xml")) == 0
    shown, newest = capsys.readouterr().out, site.paper.stories[-1]
    assert shown.startswith(f"Atom feed at {site.url('/atom.xml')}\n9 articles listed")
    assert f"  Title: {newest.title}\n" in shown
    assert tomllib.loads(shown[shown.index("[[source]]") :])["source"][0]["url"] == site.url("/atom.xml")
    assert (len(web.hits), runner.data.exists()) == (3, False)


def test_an_id_shows_why_its_source_gives_nothing(web, runner):
    runner.follow({"url": web.add(2).url("/"), "links": "h3 a", "enabled": False})
    with pytest.raises(FatalError, match="the selector 'h3 a' finds no link"):
        check("a")


def test_the_entry_of_a_moved_feed_has_its_new_address(web, capsys):
    site = web.add(1)
    site.overrides["/old"] = reply(301, headers={"Location": "/feed.xml"})
    check(site.url("/old"))
    assert f'url = "{site.url()}"' in capsys.readouterr().out


def test_filters_that_leave_nothing_fail_as_in_a_pass(web, runner):
    runner.follow({"url": web.add(2).url(), "include": ["/typo/"]})
    with pytest.raises(FatalError, match="the filters leave none"):
        check("a")


@pytest.mark.parametrize(("path", "warns"), [("/feed.xml", True), ("/feed.xml?page={page}", False)])
def test_pages_without_a_next_page_gets_a_warning(web, runner, capsys, path, warns):
    runner.follow({"url": web.add(1).url(path), "pages": 3})
    check("a")
    assert ("names no next page" in capsys.readouterr().out) is warns


@pytest.mark.parametrize(
    ("line", "message"),
    [("import no_requests", "it imports no_requests, but"), ("page.select('a')", "no `select`")],
)
def test_a_pasted_scrapers_habits_are_explained(web, runner, line, message):
    (runner.folder / "own.py").write_text(f"def stories(page):\n  {line}")
    runner.follow({"url": web.add(1).url(), "parser": "own.py"})
    with pytest.raises(FatalError, match=message):
        check("a")


def test_the_verdict_comes_first_and_only_changed_settings_follow(web, runner, capsys, monkeypatch):
    runner.follow(web.add(1))
    for name, value in {"JOB_RETRIES": "2", "JOB_WORKERS": "9", "JOB_MAX_IN_FLIGHT": "8", "JOB_WORKER": "9"}.items():
        monkeypatch.setenv(name, value)
    check(None)
    said = capsys.readouterr()
    assert said.out.startswith("All valid; 1 source enabled, with 1 warning.\nWarning: JOB_WORKER is not a setting")
    assert "  JOB_WORKERS=9\n  JOB_MAX_IN_FLIGHT=8\n" in said.out
    assert ("JOB_RETRIES" in said.out, said.err) == (False, "")
    check(None, all_settings=True)
    assert "  JOB_RETRIES=2\n" in capsys.readouterr().out


def test_a_misspelt_setting_is_named_when_the_check_fails(capsys, monkeypatch):
    monkeypatch.setenv("JOB_SOURCE", "mine.toml")
    with pytest.raises(FatalError, match="cannot be read"):
        check(None)
    assert "Did you mean JOB_SOURCES?" in capsys.readouterr().err
