"""Where record files are read from: a folder or the results branch, and the release assets that either points to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from job.storage import assets, layout
from job.storage.folder import Folder
from job.storage.git import Git
from job.storage.releases import Releases, ReleasesError

FILES_PER_REQUEST = 100


class Place(Protocol):
    def paths(self) -> Iterable[str]:
        """The names of its files, as `storage.layout` gives them. Listing them downloads none."""

    def read(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Each of these files with its content, one at a time and in the order given."""


@dataclass(frozen=True)
class InFolder:
    folder: Folder

    def paths(self) -> Iterable[str]:
        return self.folder.paths(layout.ARTICLES, layout.REVISIONS, layout.ASSETS)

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


@dataclass(frozen=True)
class WithAssets:
    """Reads a pointer as the lines of its asset. One that cannot be had goes to `on_error`, and is skipped."""

    place: Place
    releases: Releases | None
    give_up: Callable[[], bool]
    on_error: Callable[[str, ReleasesError], object]

    def paths(self) -> Iterable[str]:
        return self.place.paths()

    def read(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        for path, content in self.place.read(paths):
            try:
                lines = assets.download(self.releases, content, self.give_up) if layout.is_pointer(path) else content
            except ReleasesError as error:
                self.on_error(path, error)
            else:
                yield path, lines
