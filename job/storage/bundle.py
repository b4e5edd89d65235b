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
from typing import NamedTuple

from job import clock
from job.errors import FatalError
from job.storage import assets, layout
from job.storage.git import Git, GitError, blob_id
from job.storage.releases import Asset, AssetMissing, Releases, ReleasesError

MOST_PLAIN_BYTES = 100_000
"""A push that rewrites less than this does not start a bundle, so a short source list keeps all its state in git."""
LONGEST_DOWNLOAD_S = 60
LONGEST_TIDYING_S = 5

Changes = dict[str, bytes | None]


class Bundle(NamedTuple):
    pointer_id: str | None
    files: dict[str, bytes]


_NONE = Bundle(None, {})


class StateAtTip:
    """`look` comes first whenever the tip may have moved."""

    def __init__(self, git: Git, releases: Releases | None, uploader: assets.Uploader | None) -> None:
        self._git, self._releases, self._uploader = git, releases, uploader
        self._at_tip = self._uploaded = _NONE
        self._undeleted: set[bytes] = set()
        """The pointers of the bundles that this run has downloaded or uploaded."""
        self.lost: AssetMissing | None = None

    def look(self) -> dict[str, str]:
        """Download the tip's bundle, which may take a fetch of a later tip. Gives the blob id of each state file."""
        while self._at_tip.pointer_id != self._pointer_id:
            known = (bundle for bundle in (_NONE, self._uploaded) if bundle.pointer_id == self._pointer_id)
            self._at_tip = next(known, None) or self._download()
        bundled = {path: blob_id(data) for path, data in self._at_tip.files.items()}
        return {path: blob for path, blob in self._git.files.items() if path.startswith(f"{layout.STATE}/")} | bundled

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        bundled, paths = self._at_tip.files, list(paths)
        yield from self._git.read(path for path in paths if path not in bundled)
        yield from ((path, bundled[path]) for path in paths if path in bundled)

    def stage(self, changes: Changes) -> Changes:
        """Upload a bundle if one is due, and give what the commit must hold. If that fails, git takes the files."""
        sources = {path: data for path, data in changes.items() if _is_source(path)}
        is_large = sum(len(data or b"") for data in sources.values()) > MOST_PLAIN_BYTES
        if self._uploader and (self._pointer_id or is_large):
            if not sources:
                return changes
            plain = dict(self._git.read(filter(_is_source, self._git.files)))
            if pointer := self._upload(self._uploader, {**plain, **self._at_tip.files, **sources}):
                deleted: Changes = dict.fromkeys([*plain, *sources])
                return changes | deleted | {layout.BUNDLE_POINTER: pointer}
        return {**self._at_tip.files, **changes, layout.BUNDLE_POINTER: None} if self._pointer_id else changes

    def tidy(self) -> None:
        """After a push has landed, delete the bundles that it replaced. One that stays behind does no harm.

        A copy of the branch shares its bundle, which is left for the last of them to delete.
        """
        replaced = [pointer for pointer in self._undeleted if blob_id(pointer) != self._pointer_id]
        if not replaced or not self._releases:
            return
        with suppress(GitError, ReleasesError), self._git.abandoned_if(_after(LONGEST_TIDYING_S)):
            in_use = self._git.on_any_branch(layout.BUNDLE_POINTER)
            for pointer in replaced:
                self._undeleted.remove(pointer)
                if blob_id(pointer) not in in_use:
                    self._releases.delete(layout.decode(Asset, pointer), self._git.abandoned)

    @property
    def _pointer_id(self) -> str | None:
        return self._git.files.get(layout.BUNDLE_POINTER)

    def _upload(self, uploader: assets.Uploader, changed: Changes) -> bytes | None:
        files = {path: data for path, data in changed.items() if data is not None}
        content = json.dumps({path: data.decode(errors="surrogateescape") for path, data in files.items()}).encode()
        name = f"state_{secrets.token_hex(8)}.json.zst"  # No other run can have it, so it is safe to delete.
        if pointer := uploader.upload_file(clock.now().date(), name, content, self._git.abandoned):
            self._uploaded = Bundle(blob_id(pointer), files)
            self._undeleted.add(pointer)
        return pointer

    def _download(self) -> Bundle:
        pointer = self._git.content(layout.BUNDLE_POINTER)
        try:
            with self._git.abandoned_if(_after(LONGEST_DOWNLOAD_S)):
                texts = json.loads(assets.download(self._releases, pointer, self._git.abandoned))
        except AssetMissing as error:
            self._git.fetch()  # Another run may just have replaced it.
            if self._pointer_id == blob_id(pointer):
                self.lost = error
            return Bundle(blob_id(pointer), self._at_tip.files)  # What this run knew before is better than nothing.
        except ReleasesError as error:
            hint = "Check JOB_RELEASES_API and JOB_GIT_TOKEN, and that GitHub is up."
            raise FatalError("The sources' state could not be downloaded", f"{error}.", hint=hint) from None
        self._undeleted.add(pointer)
        files = {path: texts[path].encode(errors="surrogateescape") for path in filter(_is_source, texts)}
        return Bundle(blob_id(pointer), files)


def _after(seconds: float) -> Callable[[], bool]:
    until = time.monotonic() + seconds
    return lambda: time.monotonic() > until


def _is_source(path: str) -> bool:
    return path.startswith(layout.SOURCES) and "/../" not in path
