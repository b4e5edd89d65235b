"""Fixtures that the tests of `job.storage` and `job.archive` share."""

import pytest

from job.storage import git


@pytest.fixture(autouse=True)
def no_pause_between_tries(monkeypatch):
    monkeypatch.setattr(git, "PAUSE_S", 0)


@pytest.fixture
def downloads(monkeypatch):
    """The id of every object that git has held: those that it downloaded, and those that it made."""
    held, run = set(), git.Git._run

    def run_and_look(self, *arguments, **options):
        output = run(self, *arguments, **options)
        if {"fetch", "push", "fast-import"} & set(arguments):
            held.update(run(self, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)").decode().split())
        return output

    monkeypatch.setattr(git.Git, "_run", run_and_look)
    return held
