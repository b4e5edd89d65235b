"""One file of the results that runs change in turns: a write succeeds only if no other has come since the read."""

from job.storage.folder import Folder, disk_errors
from job.storage.git import Git, GitStalled, blob_id, with_retries
from job.storage.landing import land, push_errors
from job.storage.places import Store


class SharedFile:
    def __init__(self, store: Store, path: str) -> None:
        self._store, self.path, self._known = store, path, b""

    def read(self, *, afresh: bool = False) -> bytes | None:
        """None if it is not there."""
        if afresh and isinstance(self._store, Git):
            with_retries(self._store.fetch)
        self._known = self._store.read(self.path)
        return self._known if self._store.exists(self.path) else None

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
        def has(content: bytes) -> bool:
            return git.files.get(self.path, blob_id(b"")) == blob_id(content)

        with push_errors(self.path):
            try:
                land(git, lambda: {self.path: data} if has(self._known) else {}, f"Update {self.path}")
            except GitStalled:  # It may have landed all the same.
                git.fetch()
                if not has(data):
                    raise
        return has(data)
