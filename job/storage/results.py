"""The results as a pass uses them: a locked folder that is restored from the branch, and pushed back to it."""

import asyncio
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from job.deadline import Deadline, half_of
from job.errors import FatalError
from job.models import Remote, Source
from job.storage import layout, seen
from job.storage.assets import Uploader
from job.storage.branch import PUSHED_FILE, Branch, Snapshot, read_errors
from job.storage.folder import Folder, disk_errors
from job.storage.git import open_git
from job.storage.load import Restored, load
from job.storage.lookup import Lookup
from job.storage.places import Place
from job.storage.releases import Releases, ReleasesError
from job.storage.writer import Writer

LONGEST_GIT_COMMAND_S = 60
LONGEST_DOWNLOADS_S = 120


@dataclass(frozen=True)
class Results:
    restored: Restored
    writer: Writer
    lookup: Lookup
    branch: Branch | None
    unread: dict[str, ReleasesError]
    """The pointers whose assets were needed to rebuild an index, and could not be had."""

    @property
    def upload_failed(self) -> bool:
        return bool(self.branch and self.branch.uploader and self.branch.uploader.failure)

    @disk_errors()
    def upload(self) -> None:
        """Ahead of the last push, so that the run's record can tell where its articles went."""
        if self.branch and self.branch.uploader:
            self.branch.upload(self._snapshot(self.branch))

    async def checkpoint(self, abandon_if: Callable[[], bool]) -> None:
        """Push what is stored at this moment, while the pass goes on writing."""
        if self.branch:
            with disk_errors(), self.branch.git.abandoned_if(abandon_if):
                snapshot = self._snapshot(self.branch)
                await asyncio.to_thread(self.branch.push, snapshot, f"Checkpoint run {self.writer.run_id}")

    @disk_errors()
    def push(self, message: str) -> None:
        if self.branch:
            self.branch.push(self._snapshot(self.branch), message)

    def _snapshot(self, branch: Branch) -> Snapshot:
        with suppress(FatalError):  # On a full disk the articles still go out, and the next pass indexes them.
            self.writer.write_index()
        return branch.snapshot()


@contextmanager
def open_results(
    root: Path,
    remote: Remote | None,
    run_id: str,
    now: datetime,
    deadline: Deadline,
    *,
    dry_run: bool = False,
    sources: Iterable[Source] = (),
) -> Iterator[Results]:
    """A dry run gets a scratch copy of the folder, and no branch to push to."""
    with ExitStack() as stack:
        with read_errors(), disk_errors():
            if dry_run:
                scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="newspool-dry-")))
                root = _copy_what_a_pass_reads(Folder(root), scratch, now)
            folder, branch, archive = Folder(root), None, None
            unread: dict[str, ReleasesError] = {}
            stack.enter_context(folder.locked(lambda: deadline.saving_over))
            if remote:
                git = stack.enter_context(open_git(remote, LONGEST_GIT_COMMAND_S))
                stack.enter_context(git.abandoned_if(lambda: deadline.saving_over))
                releases = stack.enter_context(closing(Releases(remote.releases)))
                uploader = (
                    Uploader(releases, folder, deadline, git.abandoned) if releases.api and remote.uploads else None
                )
                branch = Branch(git, folder, releases, uploader)
                branch.restore()
                overdue = half_of(lambda: deadline.saving_left_s, LONGEST_DOWNLOADS_S)
                archive = Place(git, releases, overdue, unread.setdefault)
            lookup = Lookup(folder, archive)
            restored, index = load(lookup, now, sources)
        yield Results(restored, Writer(folder, index, run_id, now), lookup, None if dry_run else branch, unread)


def _copy_what_a_pass_reads(folder: Folder, target: Path, now: datetime) -> Path:
    recent = (path for path in folder.paths(layout.ARTICLES, layout.REVISIONS) if seen.is_recent(path, now))
    for path in filter(folder.exists, (PUSHED_FILE, *folder.paths(layout.STATE), *recent)):
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder.root / path, target / path)
    return target
