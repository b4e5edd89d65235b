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


@pytest.mark.parametrize("filters", [(), ("--match", "")])
def test_a_refetch_of_everything_is_refused(newspool, capsys, filters):
    assert newspool("refetch", *filters) == 2
    assert "refetch needs a filter" in capsys.readouterr().err


@pytest.mark.parametrize(("given", "sources"), [(" a b,c, ", {"a", "b", "c"}), ("", {""})])
def test_source_ids_as_people_type_them(newspool, monkeypatch, given, sources):
    monkeypatch.setattr("job.cli.launch.launch", lambda _, wanted: wanted)
    assert newspool("refetch", f"--source={given}").sources == sources
