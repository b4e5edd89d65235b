"""Reads and writes the files of a results folder. A write that fails is undone.

Writes are not synced: a kill cannot tear one, and against a lost machine there is the push.
"""

import fcntl
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from job.errors import FatalError


class Folder:
    """Paths are relative, with forward slashes, as in git."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def paths(self, *under: str) -> list[str]:
        prefix = len(str(self.root / "-")) - 1
        walk = (step for top in under for step in os.walk(self.root / top, onerror=_raise_unless_absent))
        return sorted(f"{parent[prefix:]}/{name}" for parent, _, names in walk for name in names if name[0] != ".")

    def exists(self, path: str) -> bool:
        return (self.root / path).exists()

    def size(self, path: str) -> int:
        return (self.root / path).stat().st_size

    def stamp(self, path: str) -> str:
        return str(self.size(path))

    def read_all(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        return ((path, self.read(path)) for path in paths)

    def read(self, path: str) -> bytes:
        try:
            return (self.root / path).read_bytes()
        except FileNotFoundError:
            return b""

    def write(self, path: str, data: bytes) -> None:
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(".draft")
        try:
            draft.write_bytes(data)
            draft.replace(target)
        except OSError:
            draft.unlink(missing_ok=True)
            raise

    def append(self, path: str, data: bytes) -> None:
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("ab", buffering=0) as file:
            size = file.tell()
            try:
                while data:
                    data = data[file.write(data) :]
            except OSError:
                file.truncate(size)
                raise

    def delete(self, path: str) -> None:
        target = self.root / path
        target.unlink(missing_ok=True)
        if target.parent.is_dir() and not any(target.parent.iterdir()):
            target.parent.rmdir()

    @contextmanager
    def locked(self, give_up: Callable[[], bool]) -> Iterator[None]:
        """Two runs in one folder take turns. The kernel frees the lock of one that is killed."""
        self.root.mkdir(parents=True, exist_ok=True)
        handle = os.open(self.root, os.O_RDONLY)
        try:
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                if give_up():
                    hint = "Wait for it, or give each run its own JOB_DATA_DIR."
                    raise FatalError(f"Another run is using {self.root}", hint=hint)
                time.sleep(0.05)
            yield
        finally:
            os.close(handle)


def _raise_unless_absent(error: OSError) -> None:
    """A folder that cannot be listed must not pass for an empty one, or its files would be deleted on the branch."""
    if not isinstance(error, FileNotFoundError):
        raise error


@contextmanager
def os_errors(title: str, hint: str) -> Iterator[None]:
    """Turn an `OSError` into the error that ends a command."""
    try:
        yield
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise FatalError(title, f"{where}{error.strerror or error}.", hint=hint) from None


_WHOLE = "What was saved is whole. Make room in JOB_DATA_DIR and TMPDIR, or check them; the next run carries on."
disk_errors = partial(os_errors, "Results could not be saved", _WHOLE)
