"""Where record files are kept: in a folder, or on the results branch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from job.config.settings import Settings
from job.errors import FatalError
from job.models import Remote
from job.storage import layout
from job.storage.branch import read_errors
from job.storage.folder import Folder
from job.storage.git import Git, open_git, with_retries

FILES_PER_REQUEST = 100
LONGEST_GIT_COMMAND_S = 1800  # Long enough to move a gigabyte over a home line.


class Place(Protocol):
    def paths(self) -> Iterable[str]:
        """The names of its files, as `storage.layout` gives them. Listing them downloads none."""

    def read(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Each of these files with its content, one at a time and in the order given."""


@dataclass(frozen=True)
class InFolder:
    folder: Folder

    def paths(self) -> Iterable[str]:
        return self.folder.paths(layout.ARTICLES, layout.REVISIONS)

    def read(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        return ((path, self.folder.read(path)) for path in paths)


@dataclass(frozen=True)
class OnBranch:
    git: Git

    def paths(self) -> Iterable[str]:
        return self.git.files

    def read(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        for start in range(0, len(paths), FILES_PER_REQUEST):
            yield from self.git.read(paths[start : start + FILES_PER_REQUEST])


@contextmanager
def open_place(settings: Settings, give_up: Callable[[], bool] = lambda: False) -> Iterator[Place]:
    """The branch if there is a remote, and otherwise the results folder."""
    if settings.remote:
        with open_branch(settings.remote, give_up) as git:
            yield OnBranch(git)
        return
    folder = Folder(settings.data_dir)
    if not folder.root.is_dir():
        hint = "Set JOB_RESULTS_REMOTE to the repository's git URL, or JOB_DATA_DIR to a results folder."
        raise FatalError(f"There are no results in {folder.root}", hint=hint)
    layout.refuse_newer(folder.read(layout.FORMAT_FILE))
    yield InFolder(folder)


@contextmanager
def open_branch(remote: Remote, give_up: Callable[[], bool] = lambda: False) -> Iterator[Git]:
    with read_errors(), open_git(remote, LONGEST_GIT_COMMAND_S) as git, git.abandoned_if(give_up):
        with_retries(git.fetch)
        if git.tip is None:
            raise FatalError(f"The remote has no branch {remote.branch!r}", hint="Check JOB_RESULTS_BRANCH.")
        layout.refuse_newer(git.content(layout.FORMAT_FILE))
        yield git
