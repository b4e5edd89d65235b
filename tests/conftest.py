import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    """The tests run on Actions too, and must not write to that job's summary."""
    for name in list(os.environ):
        if name.upper().startswith(("JOB_", "GITHUB_")):
            monkeypatch.delenv(name)
