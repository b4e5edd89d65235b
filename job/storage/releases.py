"""The assets of one GitHub release a month.

This has met only a stand-in for GitHub. GitHub does not document these, which its users report or which are assumed:
a second release for a tag gets a 422, though a close race can make two; a deleted tag leaves a draft; an asset's
digest may be null; a full release and an empty repository answer 422; and a download's redirect needs no token.
"""

import asyncio
import hashlib
import re
import sys
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar
from urllib.parse import quote

from job.models import ReleasesApi
from job.storage import layout
from job.storage.github import PAUSE_S, TRIES, Api, GitHubError, Json, Reply
from job.text import one_line

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

MOST_ASSETS = 1000  # GitHub's limit for one release.
MOST_PARTS = 100
UPLOAD_WAIT_S = 10  # Minutes are billed, and the branch can take the file instead.
DOWNLOAD_WAIT_S = 3700  # The main rate limit starts afresh every hour.
IMMUTABLE = (
    "an immutable release takes no assets. Turn off `Enable release immutability` in the settings of the repository "
    "or its organization, and uploads will work from next month"
)
NO_COMMIT = (
    "A release needs a commit to tag. If the repository was empty, the results are its first commit, and the next run "
    "can upload. If this recurs, commit a README to its default branch, and check that no rule forbids the tag"
)
NOTES = """\
News articles that newspool collected in {month:%Y-%m}. This is data, not a version of the software.

Each `.jsonl.zst` asset is JSON Lines, compressed with zstd. Read them with `newspool export`, or get the files with \
`gh release download {tag}`.

Do not delete or rename this release, its tag or its assets: they are the only copy of these articles. \
A `state_` asset is what the next run needs.
"""
_NOT_KEPT = re.compile("[^A-Za-z0-9]")

T = TypeVar("T")
GiveUp = Callable[[], bool]


@dataclass(frozen=True)
class Asset:
    """Where a file is, in terms that outlast a renaming of the repository."""

    tag: str
    name: str
    size: int
    sha256: str


class ReleasesError(Exception):
    """One line that gives the cause."""


class AssetMissing(ReleasesError):
    """The repository can be read, but the asset is gone or has other bytes."""


class Releases(Api):
    """Takes one call at a time, from any thread. A call ends with an error as soon as its `give_up` returns true."""

    def __init__(self, api: ReleasesApi | None) -> None:
        super().__init__(api.url if api else "", api.token if api else None)
        self._releases: dict[str, Json] = {}
        self._ids: dict[tuple[str, str, int], int] = {}
        """The whole assets seen so far, by tag, name and size."""

    def upload(self, month: date, name: str, data: bytes, give_up: GiveUp) -> Asset:
        """Stores `data` once, however often it is called. A name must always stand for the same bytes."""
        return self._run(self._upload(month, name, data), give_up, UPLOAD_WAIT_S, f"{name} could not be uploaded")

    def download(self, asset: Asset, give_up: GiveUp) -> bytes:
        return self._run(self._download(asset), give_up, DOWNLOAD_WAIT_S, f"{asset.name} could not be downloaded")

    def read(self, pointer: bytes, give_up: GiveUp) -> bytes:
        """The unpacked file that this points to."""
        try:
            asset = layout.decode(Asset, pointer)
        except ValueError:
            raise AssetMissing("the pointer is damaged") from None
        if not self.api:
            raise ReleasesError(f"{asset.name} is a release asset, and JOB_RELEASES_API is not set")
        return zstd.decompress(self.download(asset, give_up))

    def delete(self, asset: Asset, give_up: GiveUp) -> None:
        """Only an asset that this client has uploaded or downloaded."""
        if number := self._ids.pop((asset.tag, asset.name, asset.size), None):
            self._run(self._if_found("DELETE", f"assets/{number}"), give_up, 0, f"{asset.name} could not be deleted")

    def _run(self, work: Coroutine[Any, Any, T], give_up: GiveUp, wait_s: float, failure: str) -> T:
        self.longest_wait_s = wait_s
        try:
            return self.run(work, give_up)
        except GitHubError as error:
            reason = IMMUTABLE if error.status == 422 and "immutable" in str(error) else str(error)
        if self.token:
            reason = reason.replace(self.token, "***")
        raise ReleasesError(one_line(f"{failure}: {reason}"))

    async def _upload(self, month: date, name: str, data: bytes) -> Asset:
        for part in range(1, MOST_PARTS + 1):
            tag = f"articles-{month:%Y-%m}" + (f"-part-{part}" if part > 1 else "")
            if stored := await self._put(await self._find_or_create(tag, month), name, data):
                self._remember(tag, [stored])
                return Asset(tag, stored["name"], len(data), _sha256(data))
        raise GitHubError("all of the month's releases are full")

    async def _put(self, release: Json, name: str, data: bytes) -> Json | None:
        """The stored asset, or None if the release has no room for it."""
        if release.get("immutable"):
            raise GitHubError(IMMUTABLE)
        url = f"{release['upload_url'].partition('{')[0]}?name={quote(name, safe='')}"
        for tried in range(TRIES):
            if _has_no_room(release, name):
                return None
            await asyncio.sleep(PAUSE_S * tried)
            try:
                stored = (await self.request("POST", url, data)).json()
                if await self._holds(stored, data):
                    return dict(stored)
                failure = GitHubError("it arrived damaged")
            except GitHubError as error:
                if not error.temporary and error.status != 422:
                    raise
                # The list tells a lost reply, a taken name, a broken upload and a full release apart.
                stored, failure = _named(await self._list_assets(release), name), error
                if stored and stored["state"] == "uploaded":
                    if await self._holds(stored, data):
                        return dict(stored)
                    raise GitHubError("an asset with other bytes has that name") from None
            if stored:
                await self._if_found("DELETE", f"assets/{stored['id']}")
        if _has_no_room(release, name):
            return None
        raise failure

    async def _holds(self, stored: Json, data: bytes) -> bool:
        if stored["state"] != "uploaded" or stored["size"] != len(data):
            return False
        if digest := stored.get("digest"):
            return bool(digest == f"sha256:{_sha256(data)}")
        return await self._read(stored["id"], len(data)) == data

    async def _download(self, asset: Asset) -> bytes:
        await self._find(asset.tag)
        key = asset.tag, asset.name, asset.size
        data = await self._read(self._ids.get(key), asset.size)
        if data is not None and _sha256(data) == asset.sha256:
            return data
        # Before it counts as missing, the full list must agree. That proves that the repository can be read, and it
        # shows what a tag hides: a twin release that a race made, or a draft that was left when its tag was deleted.
        self._ids.pop(key, None)
        for release in await self.get_all("releases"):
            if release["tag_name"] == asset.tag:
                await self._list_assets(release)
        data = await self._read(self._ids[key], asset.size) if key in self._ids else b""
        if data is None:
            raise GitHubError("GitHub lists it, but did not send it")
        if _sha256(data) != asset.sha256:
            raise AssetMissing(f"the asset {asset.name} is missing from the release {asset.tag}, or has been changed")
        return data

    async def _read(self, number: int | None, size: int) -> bytes | None:
        reply = await self._if_found("GET", f"assets/{number}", size) if number else None
        return reply.body if reply else None

    async def _if_found(self, method: str, path: str, file_size: int | None = None) -> Reply | None:
        try:
            return await self.request(method, f"{self.api}/releases/{path}", file_size=file_size)
        except GitHubError as error:
            if error.status != 404:
                raise
        return None

    async def _list_assets(self, release: Json) -> list[Json]:
        release["assets"] = assets = await self.get_all(f"releases/{release['id']}/assets")
        self._remember(release["tag_name"], assets)
        return assets

    def _remember(self, tag: str, assets: list[Json]) -> None:
        self._ids |= {(tag, a["name"], a["size"]): a["id"] for a in assets if a["state"] == "uploaded"}

    async def _find(self, tag: str) -> Json | None:
        if tag not in self._releases and (reply := await self._if_found("GET", f"tags/{tag}")):
            release = reply.json()
            self._remember(tag, release["assets"])
            # GitHub says much more of each asset, which a long export should not have to hold.
            self._releases[tag] = release | {"assets": [{"name": asset["name"]} for asset in release["assets"]]}
        return self._releases.get(tag)

    async def _find_or_create(self, tag: str, month: date) -> Json:
        # The tag goes on the default branch. On the results branch it would keep alive what a prune drops, and
        # GITHUB_TOKEN may not tag a commit whose workflows differ from the default branch's.
        notes = NOTES.format(month=month, tag=tag)
        fields = {"tag_name": tag, "name": tag, "body": notes, "prerelease": True, "make_latest": "false"}
        tried = 0
        while (release := await self._find(tag)) is None:
            tried += 1
            try:
                self._releases[tag] = (await self.request("POST", f"{self.api}/releases", fields)).json()
            except GitHubError as error:  # Another run may have been first, or only the reply was lost.
                if tried == TRIES and error.status == 422:
                    raise GitHubError(f"{error}. {NO_COMMIT}", error.status) from None
                if tried == TRIES or not (error.temporary or error.status == 422):
                    raise
                await asyncio.sleep(PAUSE_S * tried)
        return release


def _named(assets: list[Json], name: str) -> Json | None:
    """GitHub rewrites the other characters of a name, by rules that it does not give."""
    wanted = _NOT_KEPT.sub("", name)
    return next((asset for asset in assets if _NOT_KEPT.sub("", asset["name"]) == wanted), None)


def _has_no_room(release: Json, name: str) -> bool:
    return len(release["assets"]) >= MOST_ASSETS and not _named(release["assets"], name)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
