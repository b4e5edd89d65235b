"""Opening the results for a pass: lock the folder, restore it from the branch, and load the store."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from job.models import Remote
from job.results import seen
from job.results.branch import AGREED_FILE, Branch, unreadable
from job.results.folder import Folder, disk_trouble
from job.results.git import GitError, open_git
from job.results.store import Store

LONGEST_GIT_COMMAND_S = 60


@contextmanager
def open_results(
    root: Path,
    remote: Remote | None,
    run_id: str,
    now: datetime,
    *,
    dry_run: bool = False,
    give_up: Callable[[], bool] = lambda: False,
) -> Iterator[tuple[Store, Branch | None]]:
    """Yields the store, and the branch to push it to. A dry run gets a scratch copy, and no branch."""
    with ExitStack() as stack:
        try:
            if dry_run:
                scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="newspool-dry-")))
                _copy_what_a_pass_reads(Folder(root), scratch, now)
                root = scratch
            folder, branch = Folder(root), None
            stack.enter_context(folder.locked(give_up))
            store = Store(folder, run_id, now)
            if remote:
                git = stack.enter_context(open_git(remote, lambda s: s > LONGEST_GIT_COMMAND_S or give_up()))
                branch = Branch(git, folder)
                branch.restore()
                store.load(git.files, git.read)
            else:
                store.load()
        except GitError as error:
            raise unreadable(error) from None
        except OSError as error:
            raise disk_trouble(error) from None
        yield store, None if dry_run else branch


def _copy_what_a_pass_reads(folder: Folder, target: Path, now: datetime) -> None:
    recent = (path for path in folder.paths("articles") if seen.is_recent(path, now))
    for path in (AGREED_FILE, *folder.paths("state"), *recent):
        if (folder.root / path).exists():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder.root / path, target / path)
