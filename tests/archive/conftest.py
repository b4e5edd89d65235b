from contextlib import contextmanager

import pytest

from job.deadline import Deadline
from job.models import ReleasesApi, Remote
from job.storage.results import open_results
from tests.storage.git_fixtures import downloads, no_pause_between_tries  # noqa: F401
from tests.storage.github import GitHub
from tests.storage.stock import NOW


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
    def run(run_id, now=NOW, *, uploads=True, folder=None):
        where = Remote(remote.url, releases=ReleasesApi(github.api, github.token), uploads=uploads)
        with open_results(tmp_path / (folder or run_id), where, run_id, now, Deadline()) as results:
            yield results
            results.push("A run")

    return run
