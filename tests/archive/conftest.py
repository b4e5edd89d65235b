import sys
from contextlib import contextmanager

import pytest

from job.__main__ import main
from job.deadline import Deadline
from job.models import ReleasesApi, Remote
from job.storage import layout
from job.storage.folder import Folder
from job.storage.results import open_results
from tests.storage.git_fixtures import downloads, no_pause_between_tries  # noqa: F401
from tests.storage.github import GitHub
from tests.storage.stock import NOW


@pytest.fixture
def folder(runner, monkeypatch):
    monkeypatch.setenv("JOB_DATA_DIR", str(runner.data))
    return Folder(runner.data)


@pytest.fixture
def store(folder):
    def store(*articles):
        for each in articles:
            folder.append(layout.record_file(layout.ARTICLES, each.fetched_at, "run"), layout.encode_line(each))

    return store


@pytest.fixture
def topics(tmp_path, monkeypatch):
    def define(**queries):
        path = tmp_path / "topics.toml"
        path.write_text("".join(f"[[topic]]\nname = {name!r}\nquery = {q!r}\n" for name, q in queries.items()))
        monkeypatch.setenv("JOB_TOPICS", str(path))

    return define


@pytest.fixture
def command(monkeypatch, capfd):
    """Runs `newspool` in this process, and gives what it printed."""

    def command(*arguments, expect=0):
        monkeypatch.setattr(sys, "argv", ["newspool", *arguments])
        monkeypatch.setattr("job.cli.console.set_up", lambda: None)
        assert main() == expect
        return capfd.readouterr()

    return command


@pytest.fixture
def on_branch(remote, monkeypatch):
    """Points the commands at `remote`."""
    monkeypatch.setenv("JOB_RESULTS_REMOTE", remote.url)


@pytest.fixture
def github(on_branch, monkeypatch):
    monkeypatch.setattr("job.storage.github.PAUSE_S", 0)
    monkeypatch.setattr("job.storage.releases.PAUSE_S", 0)
    with GitHub() as github:
        monkeypatch.setenv("JOB_RELEASES_API", github.api)
        monkeypatch.setenv("JOB_GIT_TOKEN", github.token)
        yield github


@pytest.fixture
def run(tmp_path, remote, github):
    """A whole run, on a fresh machine unless it is given an earlier run's folder."""

    @contextmanager
    def run(run_id, now=NOW, *, uploads=True, folder=None, branch="results"):
        where = Remote(remote.url, branch, releases=ReleasesApi(github.api, github.token), uploads=uploads)
        with open_results(tmp_path / (folder or run_id), where, run_id, now, Deadline()) as results:
            yield results
            results.push("A run")

    return run
