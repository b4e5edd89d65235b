"""Replaces one file of the results, unless another run has changed it since it was read."""

from contextlib import suppress

from job.errors import FatalError
from job.storage.branch import MOST_RACES_LOST, hint_for
from job.storage.folder import Folder, disk_errors
from job.storage.git import Git, GitError, with_retries


def swap(store: Folder | Git, path: str, old: bytes, new: bytes, message: str) -> bool:
    """False if the file is no longer `old`. Raises `FatalError` if it cannot be written."""
    if isinstance(store, Folder):
        return _in_folder(store, path, old, new)
    try:
        with_retries(lambda: _on_branch(store, path, old, new, message))
        return store.content(path) == new
    except GitError as error:
        raise FatalError(f"{path} could not be pushed", f"Git said: {error}", hint=hint_for(error)) from None


@disk_errors()
def _in_folder(folder: Folder, path: str, old: bytes, new: bytes) -> bool:
    with Folder((folder.root / path).parent).locked(give_up=lambda: False):  # A pass holds the lock of the root.
        if is_unchanged := folder.read(path) == old:
            folder.write(path, new)
        return is_unchanged


def _on_branch(git: Git, path: str, old: bytes, new: bytes, message: str) -> None:
    for _ in range(MOST_RACES_LOST):
        if git.content(path) != old:
            return None
        parent = git.tip
        try:
            return git.push(git.commit({path: new}, message))
        except GitError:
            with suppress(GitError):
                git.fetch()
            if git.tip == parent:
                raise
    raise GitError("other runs kept moving the branch")
