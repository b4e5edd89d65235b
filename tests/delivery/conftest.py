import pytest

from job import clock
from job.storage import layout
from tests.archive.conftest import command, folder, github, on_branch, topics  # noqa: F401
from tests.inbox import Inbox
from tests.storage.git_fixtures import no_pause_between_tries  # noqa: F401
from tests.storage.stock import article, keep, pushing


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr("job.delivery.sending.POLL_S", 0.01)
    monkeypatch.setattr("job.cli.console._secrets", [])


@pytest.fixture
def inbox():
    with Inbox() as inbox:
        yield inbox


@pytest.fixture
def arrive(folder):  # noqa: F811
    """Stores articles in the folder, as a pass would now."""

    def arrive(*names, **fields):
        now = clock.now()
        lines = (layout.encode_line(article(name, now, **fields)) for name in names)
        folder.append(layout.record_file(layout.ARTICLES, now, f"{now:%Y%m%dT%H%M%S%f}"), b"".join(lines))

    return arrive


@pytest.fixture
def push(on_branch, remote, tmp_path):  # noqa: F811
    """The same on the branch, from a folder that is kept."""

    def push(*names, **fields):
        with pushing(tmp_path / "kept", remote, f"{clock.now():%Y%m%dT%H%M%S%f}", clock.now()) as results:
            keep(results, *names, now=clock.now(), **fields)

    return push


@pytest.fixture
def send(command, monkeypatch):  # noqa: F811
    def send(to, *flags, expect=0):
        monkeypatch.setenv("JOB_DIGEST_TO", to)
        return command("send", *flags, expect=expect)

    return send
