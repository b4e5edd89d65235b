"""Uploads a run's files as release assets.

The branch gets a small pointer to each, in the commit of the state that counts on it. Only a pointer makes an asset
part of the archive, so an upload whose push failed repeats nothing.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from job.deadline import Deadline, half_of
from job.storage import layout
from job.storage.folder import Folder
from job.storage.releases import GiveUp, Releases, ReleasesError, zstd

LEVEL = 9  # Higher levels save little more, and would be slow for a run that is being cancelled.
LONGEST_UPLOADS_S = 30


class Part(NamedTuple):
    """Some bytes of a file in the results folder."""

    path: str
    start: int
    end: int


class Uploader:
    """One run's uploads. An asset cannot grow, so each push sends a file's new lines as an asset of their own."""

    def __init__(self, releases: Releases, folder: Folder, deadline: Deadline, abandoned: GiveUp) -> None:
        self._releases, self._folder, self._deadline, self._abandoned = releases, folder, deadline, abandoned
        self.pointers: dict[str, bytes] = {}
        self.failure: ReleasesError | None = None
        """After one, the rest of the run goes to the branch: waiting for GitHub again would be billed."""

    def upload_records(self, parts: Iterable[Part]) -> None:
        if self.failure:
            return
        with self._trying() as give_up:
            for path, start, end in parts:
                if lines := layout.whole_lines(self._folder.read(path)[start:end]):
                    packed = zstd.compress(lines, LEVEL)
                    asset = self._releases.upload(layout.day_of(path), layout.asset_name(path, packed), packed, give_up)
                    self.pointers[layout.pointer_file(path, start, end)] = layout.encode(asset)

    def upload_file(self, month: date, name: str, content: bytes) -> bytes | None:
        """Its pointer, unless the upload failed."""
        with self._trying() as give_up:
            if not self.failure:
                return layout.encode(self._releases.upload(month, name, zstd.compress(content), give_up))
        return None

    @contextmanager
    def _trying(self) -> Iterator[GiveUp]:
        # The other half is for pushing the files instead.
        overdue = half_of(lambda: self._deadline.saving_left_s, LONGEST_UPLOADS_S)
        try:
            yield lambda: overdue() or self._abandoned()
        except ReleasesError as error:
            self.failure = None if self._abandoned() else error
