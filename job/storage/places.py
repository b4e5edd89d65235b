"""Where record files are read from: a folder or the results branch, and the release assets that either points to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from job.storage import assets, layout
from job.storage.folder import Folder
from job.storage.git import Git
from job.storage.releases import Releases, ReleasesError

FILES_PER_REQUEST = 100


def content_of(store: Folder | Git, path: str) -> bytes:
    """One file, or nothing if it is not there."""
    return store.content(path) if isinstance(store, Git) else store.read(path)


@dataclass(frozen=True)
class Place:
    """Reads a pointer as the lines of its asset. One that cannot be had goes to `on_error`, and is skipped."""

    store: Folder | Git
    releases: Releases | None
    give_up: Callable[[], bool]
    on_error: Callable[[str, ReleasesError], object]

    def paths(self) -> Iterable[str]:
        """The names of its files, as `storage.layout` gives them. Listing them downloads none."""
        if isinstance(self.store, Git):
            return self.store.files
        return self.store.paths(layout.ARTICLES, layout.REVISIONS, layout.ASSETS)

    def under(self, folder: str) -> list[str]:
        if isinstance(self.store, Git):
            prefix = folder.removesuffix("/") + "/"
            return [path for path in self.store.files if path.startswith(prefix)]
        return self.store.paths(folder)

    def stamp(self, path: str) -> str:
        """It changes whenever a record file does."""
        return self.store.files[path][:12] if isinstance(self.store, Git) else str(self.store.size(path))

    def read(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Each of these files with its content, one at a time and in the order given."""
        for path, content in self._as_stored(paths):
            try:
                lines = assets.download(self.releases, content, self.give_up) if layout.is_pointer(path) else content
            except ReleasesError as error:
                self.on_error(path, error)
            else:
                yield path, lines

    def _as_stored(self, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        if isinstance(self.store, Git):
            for start in range(0, len(paths), FILES_PER_REQUEST):
                yield from self.store.read(paths[start : start + FILES_PER_REQUEST])
        else:
            yield from ((path, self.store.read(path)) for path in paths)
