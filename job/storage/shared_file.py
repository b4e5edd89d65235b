"""One file of the results that runs change in turns: a write succeeds only if no other has come since the read."""

from contextlib import suppress

from job.errors import FatalError
from job.storage.branch import MOST_RACES_LOST, hint_for
from job.storage.folder import Folder, disk_errors
from job.storage.git import Git, GitError, blob_id, with_retries
from job.storage.places import content_of


class SharedFile:
    def __init__(self, store: Folder | Git, path: str) -> None:
        self._store, self.path, self._known = store, path, b""

    def read(self, *, afresh: bool = False) -> bytes | None:
        """None if it is not there."""
        store = self._store
        if afresh and isinstance(store, Git):
            with_retries(store.fetch)
        self._known = content_of(store, self.path)
        return self._known if store.exists(self.path) else None

    def write(self, data: bytes) -> bool:
        """False if another run has changed it. Raises `FatalError` if it cannot be written."""
        if data != self._known:
            store = self._store
            if not (self._push(store, data) if isinstance(store, Git) else self._save(store, data)):
                return False
        self._known = data
        return True

    @disk_errors()
    def _save(self, folder: Folder, data: bytes) -> bool:
        with Folder((folder.root / self.path).parent).locked(give_up=lambda: False):  # A pass holds the root's lock.
            if folder.read(self.path) == self._known:
                folder.write(self.path, data)
            return folder.read(self.path) == data

    def _push(self, git: Git, data: bytes) -> bool:
        try:
            with_retries(lambda: self._land(git, data))
            return self._has(git, data)
        except GitError as error:
            raise FatalError(f"{self.path} could not be pushed", f"Git said: {error}", hint=hint_for(error)) from None

    def _has(self, git: Git, data: bytes) -> bool:
        return git.files.get(self.path, blob_id(b"")) == blob_id(data)

    def _land(self, git: Git, data: bytes) -> None:
        for _ in range(MOST_RACES_LOST):
            if not self._has(git, self._known):
                return None
            parent = git.tip
            try:
                return git.push(git.commit({self.path: data}, f"Update {self.path}"))
            except GitError:
                with suppress(GitError):
                    git.fetch()
                if git.tip == parent:
                    raise
        raise GitError("other runs kept moving the branch")
