from datetime import UTC, datetime

import pytest

from job import __version__
from job.__main__ import main


@pytest.fixture
def newspool(monkeypatch):
    def newspool(*arguments):
        monkeypatch.setattr("sys.argv", ["newspool", *arguments])
        return main()

    monkeypatch.setattr("job.cli.console.set_up", lambda: None)
    return newspool


def test_version(newspool, capsys):
    with pytest.raises(SystemExit):
        newspool("--version")
    assert capsys.readouterr().out == f"newspool {__version__}\n"


def test_a_date_stands_for_its_whole_day(newspool, monkeypatch):
    monkeypatch.setattr("job.cli.export.export", lambda wanted, _, **__: wanted)
    wanted = newspool("export", "--since", "2026-01-31", "--until", "2026-01-31", "--source", "a, b", "--source", "c")
    assert wanted.since == datetime(2026, 1, 31, tzinfo=UTC)
    assert wanted.until == datetime(2026, 1, 31, 23, 59, 59, 999_999, tzinfo=UTC)
    assert wanted.sources == {"a", "b", "c"}


def test_dates_the_wrong_way_round_are_refused(newspool, capsys):
    assert newspool("export", "--since", "2026-02-01", "--until", "2026-01-01") == 2
    assert "--since is later than --until" in capsys.readouterr().err


def test_a_refetch_of_everything_is_refused(newspool, capsys):
    assert newspool("refetch") == 2
    assert "refetch needs a filter" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["export", "refetch", "prune"])
@pytest.mark.parametrize("flag", ["--since", "--until", "--date", "--source", "--tag", "--topic", "--query", "--match"])
def test_an_empty_filter_is_refused_by_name(newspool, capsys, command, flag):
    for empty in ("", " \t", "\u200b", ", ,", '""', "*", "…", "$"):
        with pytest.raises(SystemExit, match="2"):
            newspool(command, "--tag", "kept", flag, empty)
        assert f"argument {flag}:" in capsys.readouterr().err


@pytest.mark.parametrize("text", ["€", "C++", "猫", " 5%"])
def test_a_short_or_odd_text_is_a_filter(newspool, monkeypatch, text):
    monkeypatch.setattr("job.cli.launch.launch", lambda _, wanted: wanted)
    assert newspool("refetch", "--match", text).match == text


def test_source_ids_as_people_type_them(newspool, monkeypatch):
    monkeypatch.setattr("job.cli.launch.launch", lambda _, wanted: wanted)
    assert newspool("refetch", "--source= a b,c, ").sources == {"a", "b", "c"}
