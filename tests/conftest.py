import itertools
import os
from datetime import timedelta

import pytest
from hypothesis import settings

from job import clock
from job.processes.pool import ParserPool
from job.simulated.web import SimulatedWeb
from tests.support import BareRemote, Runner

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    """The tests run on Actions too, and must not write to that job's summary."""
    for name in list(os.environ):
        if name.upper().startswith(("JOB_", "GITHUB_", "SOURCE_")):
            monkeypatch.delenv(name)


@pytest.fixture
def advance(monkeypatch):
    """Moves the clock of passes made in this process: `advance(days=3)`. The simulated sites follow it."""

    def move(**by):
        before = clock.now
        monkeypatch.setattr(clock, "now", lambda: before() + timedelta(**by))

    return move


@pytest.fixture
def web():
    with SimulatedWeb() as web:
        yield web


@pytest.fixture(scope="session")
def parsers():
    with ParserPool() as parsers:
        yield parsers


@pytest.fixture
def new_runner(tmp_path, parsers):
    numbers = itertools.count()
    return lambda: Runner(tmp_path / f"runner-{next(numbers)}", parsers)


@pytest.fixture
def runner(new_runner):
    return new_runner()


@pytest.fixture
def remote(tmp_path):
    return BareRemote(tmp_path / "remote.git")
