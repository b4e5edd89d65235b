"""The state at the branch's tip, of which `state/sources/` may be bundled in one release asset.

Git keeps every version of a file, and a hundred sources rewrite megabytes of state in each pass. So when articles go
to releases, a large change goes there too: each push uploads a new bundle, and deletes the one before once it has
landed. The pointer is one file on the branch, so runs that race take turns at it just as they do at plain files.
"""

import json
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from job import clock
from job.errors import FatalError
from job.storage import assets, layout
from job.storage.git import Git, blob_id
from job.storage.releases import Asset, AssetMissing, Releases, ReleasesError

MOST_PLAIN_BYTES = 100_000
"""A push that rewrites less than this does not start a bundle, so a short source list keeps all its state in git."""
LONGEST_DOWNLOAD_S = 60
LONGEST_TIDYING_S = 2

Changes = dict[str, bytes | None]


class StateAtTip:
    def __init__(self, git: Git, releases: Releases | None, uploader: assets.Uploader | None) -> None:
        self._git, self._releases, self._uploader = git, releases, uploader
        self._latest: tuple[str, dict[str, bytes]] = "", {}
        """The blob id of the pointer, and the files, of the bundle that was last read or made."""
        self._pointers: set[bytes] = set()
        """Of all the bundles that were read or made, until they are deleted."""
        self.lost: AssetMissing | None = None

    def files(self) -> dict[str, str]:
        """The blob id of each state file. This may fetch a later tip."""
        bundled = {path: blob_id(data) for path, data in self._bundled().items()}
        return {path: blob for path, blob in self._git.files.items() if path.startswith("state/")} | bundled

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        bundled, paths = self._bundled(), list(paths)
        yield from self._git.read(path for path in paths if path not in bundled)
        yield from ((path, bundled[path]) for path in paths if path in bundled)

    def as_committed(self, changes: Changes) -> Changes:
        """What a commit must hold to make these changes. If no bundle can be uploaded, the files go back into git."""
        sources = {path: data for path, data in changes.items() if _is_source(path)}
        bundled, has_pointer = self._bundled(), layout.BUNDLE_POINTER in self._git.files
        is_large = sum(len(data or b"") for data in sources.values()) > MOST_PLAIN_BYTES
        if self._uploader and (has_pointer or is_large):
            if not sources:
                return changes
            plain = dict(self._git.read(filter(_is_source, self._git.files)))
            if pointer := self._upload(self._uploader, {**plain, **bundled, **sources}):
                return changes | dict.fromkeys([*plain, *sources]) | {layout.BUNDLE_POINTER: pointer}
        return {**bundled, **changes, layout.BUNDLE_POINTER: None} if has_pointer else changes

    def tidy(self) -> None:
        """After a push has landed, delete the bundles that it replaced. One that stays behind does no harm."""
        current, give_up = self._git.files.get(layout.BUNDLE_POINTER), self._after(LONGEST_TIDYING_S)
        for pointer in [pointer for pointer in self._pointers if blob_id(pointer) != current]:
            self._pointers.remove(pointer)
            with suppress(ReleasesError):
                if self._releases:
                    self._releases.delete(layout.decode(Asset, pointer), give_up)

    def _upload(self, uploader: assets.Uploader, changed: Changes) -> bytes | None:
        files = {path: data for path, data in changed.items() if data is not None}
        content = json.dumps({path: data.decode(errors="surrogateescape") for path, data in files.items()}).encode()
        name = f"state_{secrets.token_hex(8)}.json.zst"  # No other run can have it, so it is safe to delete.
        if pointer := uploader.upload_file(clock.now().date(), name, content, self._git.abandoned):
            self._latest = blob_id(pointer), files
            self._pointers.add(pointer)
        return pointer

    def _bundled(self) -> dict[str, bytes]:
        while (blob := self._git.files.get(layout.BUNDLE_POINTER)) and blob != self._latest[0]:
            pointer = self._git.content(layout.BUNDLE_POINTER)
            try:
                texts = json.loads(assets.download(self._releases, pointer, self._after(LONGEST_DOWNLOAD_S)))
            except AssetMissing as error:
                self._git.fetch()  # Another run may just have replaced it.
                if self._git.files.get(layout.BUNDLE_POINTER) == blob:
                    self._latest, self.lost = (blob, {}), error
            except ReleasesError as error:
                hint = "Check JOB_RELEASES_API and JOB_GIT_TOKEN, and that GitHub is up."
                raise FatalError("The sources' state could not be downloaded", f"{error}.", hint=hint) from None
            else:
                files = {path: texts[path].encode(errors="surrogateescape") for path in filter(_is_source, texts)}
                self._latest = blob, files
                self._pointers.add(pointer)
        return self._latest[1] if blob else {}

    def _after(self, seconds: float) -> Callable[[], bool]:
        until = time.monotonic() + seconds
        return lambda: time.monotonic() > until or self._git.abandoned()


def _is_source(path: str) -> bool:
    return path.startswith(layout.SOURCES) and "/../" not in path
