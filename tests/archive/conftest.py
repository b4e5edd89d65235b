import pytest

from tests.storage.git_fixtures import downloads, no_pause_between_tries  # noqa: F401


@pytest.fixture
def on_branch(remote, monkeypatch):
    """Points the commands at `remote`."""
    monkeypatch.setenv("JOB_RESULTS_REMOTE", remote.url)
