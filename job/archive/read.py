"""Reading stored articles back, one file at a time, from a folder or from the branch."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from job.archive.filter import Filter
from job.errors import FatalError
from job.models import Article, Remote
from job.storage import layout
from job.storage.branch import read_errors
from job.storage.folder import Folder
from job.storage.git import Git, open_git, with_retries

FILES_PER_REQUEST = 100
LONGEST_GIT_COMMAND_S = 1800  # Long enough to move a gigabyte over a home line.


@contextmanager
def open_archive(remote: Remote) -> Iterator[Git]:
    with read_errors(), open_git(remote, LONGEST_GIT_COMMAND_S) as git:
        with_retries(git.fetch)
        if git.tip is None:
            raise FatalError(f"The remote has no branch {remote.branch!r}", hint="Check JOB_RESULTS_BRANCH.")
        layout.refuse_newer(git.content(layout.FORMAT_FILE))
        yield git


def files_on_branch(git: Git, wanted: Filter) -> Iterator[tuple[str, bytes]]:
    """Only the days asked for are downloaded."""
    paths = _chosen(git.files, wanted)
    for start in range(0, len(paths), FILES_PER_REQUEST):
        yield from git.read(paths[start : start + FILES_PER_REQUEST])


def files_in_folder(folder: Folder, wanted: Filter) -> Iterator[tuple[str, bytes]]:
    if not folder.root.is_dir():
        hint = "Set JOB_RESULTS_REMOTE to the repository's git URL, or JOB_DATA_DIR to a results folder."
        raise FatalError(f"There are no results in {folder.root}", hint=hint)
    layout.refuse_newer(folder.read(layout.FORMAT_FILE))
    return ((path, folder.read(path)) for path in _chosen(folder.paths("articles"), wanted))


def each_once(
    files: Iterable[tuple[str, bytes]], wanted: Filter, on_damage: Callable[[str], object]
) -> Iterator[tuple[Article, bytes]]:
    """Yield each matching article once, though runs that raced may both have stored it."""
    given: set[str] = set()
    for path, content in files:
        for number, line in enumerate(layout.lines_of(path, content), 1):
            if line.article is None:
                on_damage(f"{path}, line {number}")
            elif line.article.id not in given and wanted.matches(line.article):
                given.add(line.article.id)
                yield line.article, line.raw


def _chosen(paths: Iterable[str], wanted: Filter) -> list[str]:
    return sorted(path for path in paths if layout.is_record_file(path) and wanted.may_match(layout.day_of(path)))
