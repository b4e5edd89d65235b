"""Stops a real pass at a chosen write."""

import errno
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from job.storage.folder import Folder


@dataclass
class Fault:
    """Write number `at` fails. After a kill, all later ones fail too, so the disk stays as a dead process left it."""

    at: int
    killed: bool = True
    torn: float | None = None
    """The share of its line that the append still writes. If this is set, only appends are counted."""
    struck: bool = False

    @contextmanager
    def armed(self):
        with pytest.MonkeyPatch.context() as patch:
            for name in ("write", "append", "delete"):
                patch.setattr(Folder, name, self._guard(name, getattr(Folder, name)))
            yield

    def _guard(self, name, real):
        def guarded(folder, path, *data):
            if not self.struck and (self.torn is None or name == "append"):
                self.at -= 1
                if self.at == 0:
                    self.struck = True
                    if self.torn:
                        real(folder, path, data[0][: int(len(data[0]) * self.torn)])
                    raise OSError(errno.EIO, "The write failed")
            if self.struck and self.killed:
                raise OSError(errno.EIO, "The process is dead")
            real(folder, path, *data)

        return guarded


def sweep(trial, **kind):
    """Give `trial` a fault at each write in turn. Returns how many writes there were to fail."""
    writes = 0
    while True:
        trial(fault := Fault(writes + 1, **kind))
        if not fault.struck:
            return writes
        writes += 1
