"""Keeps record files as release assets. The branch gets a small pointer to each, in the commit of the state that
counts on it. Only a pointer makes an asset part of the archive, so an upload whose push failed repeats nothing.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import date
from typing import NamedTuple

from job.deadline import half_of
from job.models import ReleasesApi
from job.storage import layout
from job.storage.folder import Folder
from job.storage.releases import Asset, AssetMissing, Releases, ReleasesError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LEVEL = 9  # Higher levels save little more, and would be slow for a run that is being cancelled.
LONGEST_UPLOADS_S = 30


class Part(NamedTuple):
    """Some bytes of a file in the results folder."""

    path: str
    start: int
    end: int


class Uploader:
    """One run's uploads. An asset cannot grow, so each push sends a file's new lines as an asset of their own."""

    def __init__(self, releases: Releases, folder: Folder, time_left_s: Callable[[], float]) -> None:
        self._releases, self._folder, self._time_left_s = releases, folder, time_left_s
        self.pointers: dict[str, bytes] = {}
        self.failure: ReleasesError | None = None
        """After one, the rest of the run goes to the branch: waiting for GitHub again would be billed."""

    def upload_records(self, parts: Iterable[Part], abandoned: Callable[[], bool]) -> None:
        if self.failure:
            return
        with self._trying(abandoned) as give_up:
            for path, start, end in parts:
                if lines := layout.whole_lines(self._folder.read(path)[start:end]):
                    packed = zstd.compress(lines, LEVEL)
                    asset = self._releases.upload(layout.day_of(path), layout.asset_name(path, packed), packed, give_up)
                    self.pointers[layout.pointer_file(path, start, end)] = layout.encode(asset)

    def upload_file(self, month: date, name: str, content: bytes, abandoned: Callable[[], bool]) -> bytes | None:
        """Its pointer, unless the upload failed."""
        with self._trying(abandoned) as give_up:
            if not self.failure:
                return layout.encode(self._releases.upload(month, name, zstd.compress(content), give_up))
        return None

    @contextmanager
    def _trying(self, abandoned: Callable[[], bool]) -> Iterator[Callable[[], bool]]:
        overdue = half_of(self._time_left_s, LONGEST_UPLOADS_S)  # The other half is for pushing the files instead.
        try:
            yield lambda: overdue() or abandoned()
        except ReleasesError as error:
            self.failure = None if abandoned() else error


def open_releases(api: ReleasesApi | None) -> AbstractContextManager[Releases | None]:
    return Releases(api.url, api.token) if api else nullcontext()


def download(releases: Releases | None, pointer: bytes, give_up: Callable[[], bool]) -> bytes:
    try:
        asset = layout.decode(Asset, pointer)
    except ValueError:
        raise AssetMissing("the pointer is damaged") from None
    if releases is None:
        raise ReleasesError(f"{asset.name} is a release asset, and JOB_RELEASES_API is not set")
    return zstd.decompress(releases.download(asset, give_up))
