"""Where record files are read from: a folder or the results branch, and the release assets that either points to."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from job.storage import layout
from job.storage.folder import Folder
from job.storage.git import Git
from job.storage.releases import Releases, ReleasesError

FILES_PER_REQUEST = 100

Store = Folder | Git
"""Both have `paths`, `exists`, `read`, `read_all`, and a `stamp` that changes whenever a record file does."""


@dataclass(frozen=True)
class Place:
    """Reads a pointer as the lines of its asset. One that cannot be had goes to `on_error`, and is skipped."""

    store: Store
    releases: Releases
    give_up: Callable[[], bool]
    on_error: Callable[[str, ReleasesError], object]

    def record_files(self) -> list[str]:
        return list(filter(layout.is_record_file, self.store.paths(layout.ARTICLES, layout.REVISIONS, layout.ASSETS)))

    def read(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Each of these files with its content, one at a time and in the order given."""
        for start in range(0, len(paths), FILES_PER_REQUEST):
            for path, data in self.store.read_all(paths[start : start + FILES_PER_REQUEST]):
                try:
                    yield path, self.releases.read(data, self.give_up) if layout.is_pointer(path) else data
                except ReleasesError as error:
                    self.on_error(path, error)
