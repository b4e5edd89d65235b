"""The state at the branch's tip, of which `state/sources/` may be bundled in one release asset.

Git keeps every version of a file, and a hundred sources rewrite megabytes of state in each pass. So when articles go
to releases, a large change goes there too: each push uploads a new bundle, and deletes the one before once it has
landed. The pointer is one file on the branch, so runs that race take turns at it just as they do at plain files.
"""

import json
import secrets
from collections.abc import Collection, Iterator
from contextlib import suppress

from job import clock
from job.errors import FatalError
from job.storage import layout
from job.storage.assets import Uploader
from job.storage.git import Git, GitError, blob_id
from job.storage.releases import Asset, AssetMissing, Releases, ReleasesError

MOST_PLAIN_BYTES = 100_000
"""A push that rewrites less than this does not start a bundle, so a short source list keeps all its state in git."""
LONGEST_DOWNLOAD_S = 60
LONGEST_TIDYING_S = 5

Changes = dict[str, bytes | None]


class StateAtTip:
    """`look` comes first whenever the tip may have moved."""

    def __init__(self, git: Git, releases: Releases, uploader: Uploader | None) -> None:
        self._git, self._releases, self._uploader = git, releases, uploader
        self._bundled: dict[str, bytes] = {}
        self._bundles: dict[str | None, dict[str, bytes]] = {}
        """By their pointers' blob ids."""
        self._undeleted: set[bytes] = set()
        """The pointers of the bundles that this run has downloaded or uploaded."""
        self.lost: AssetMissing | None = None

    def look(self) -> dict[str, str]:
        """Download the tip's bundle, which may take a fetch of a later tip. Gives the blob id of each state file."""
        while self._pointer_id and self._pointer_id not in self._bundles:
            self._download()
        self._bundled = self._bundles.get(self._pointer_id, {})
        bundled = {path: blob_id(data) for path, data in self._bundled.items()}
        return {path: self._git.files[path] for path in self._git.paths(layout.STATE)} | bundled

    def read(self, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
        yield from self._git.read_all(path for path in paths if path not in self._bundled)
        yield from ((path, self._bundled[path]) for path in paths if path in self._bundled)

    def stage(self, changes: Changes) -> Changes:
        """Upload a bundle if one is due, and give what the commit must hold. If that fails, git takes the files."""
        sources = {path: data for path, data in changes.items() if _is_source(path)}
        is_large = sum(len(data or b"") for data in sources.values()) > MOST_PLAIN_BYTES
        if self._uploader and (self._pointer_id or is_large):
            if not sources:
                return changes
            plain = dict(self._git.read_all(filter(_is_source, self._git.files)))
            if pointer := self._upload(self._uploader, {**plain, **self._bundled, **sources}):
                deleted: Changes = dict.fromkeys([*plain, *sources])
                return changes | deleted | {layout.BUNDLE_POINTER: pointer}
        return {**self._bundled, **changes, layout.BUNDLE_POINTER: None} if self._pointer_id else changes

    def tidy(self) -> None:
        """After a push has landed, delete the bundles that it replaced. One that stays behind does no harm.

        A copy of the branch shares its bundle, which is left for the last of them to delete.
        """
        replaced = [pointer for pointer in self._undeleted if blob_id(pointer) != self._pointer_id]
        if not replaced:
            return
        with suppress(GitError, ReleasesError), self._git.within(LONGEST_TIDYING_S):
            in_use = self._git.on_any_branch(layout.BUNDLE_POINTER)
            for pointer in replaced:
                self._undeleted.remove(pointer)
                if blob_id(pointer) not in in_use:
                    self._releases.delete(layout.decode(Asset, pointer), self._git.abandoned)

    @property
    def _pointer_id(self) -> str | None:
        return self._git.files.get(layout.BUNDLE_POINTER)

    def _upload(self, uploader: Uploader, changed: Changes) -> bytes | None:
        files = {path: data for path, data in changed.items() if data is not None}
        content = json.dumps({path: data.decode(errors="surrogateescape") for path, data in files.items()}).encode()
        name = f"state_{secrets.token_hex(8)}.json.zst"  # No other run can have it, so it is safe to delete.
        if pointer := uploader.upload_file(clock.now().date(), name, content):
            self._bundles = {self._pointer_id: self._bundled, blob_id(pointer): files}
            self._undeleted.add(pointer)
        return pointer

    def _download(self) -> None:
        pointer = self._git.read(layout.BUNDLE_POINTER)
        try:
            with self._git.within(LONGEST_DOWNLOAD_S):
                texts = json.loads(self._releases.read(pointer, self._git.abandoned))
        except AssetMissing as error:
            self._git.fetch()  # Another run may just have replaced it.
            if self._pointer_id == blob_id(pointer):
                self.lost = error
            self._bundles[blob_id(pointer)] = self._bundled  # What this run knew before is better than nothing.
            return
        except ReleasesError as error:
            hint = "Check JOB_RELEASES_API and JOB_GIT_TOKEN, and that GitHub is up."
            raise FatalError("The sources' state could not be downloaded", f"{error}.", hint=hint) from None
        self._undeleted.add(pointer)
        files = {path: texts[path].encode(errors="surrogateescape") for path in filter(_is_source, texts)}
        self._bundles[blob_id(pointer)] = files


def _is_source(path: str) -> bool:
    return path.startswith(layout.SOURCES) and "/../" not in path
