"""Opens the archive for reading, wherever the settings say that it is."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from job.config.settings import Settings
from job.errors import ConfigError, FatalError, Notice, Warn
from job.state import History
from job.storage import layout
from job.storage.branch import PUSHED_FILE, read_errors
from job.storage.folder import Folder, os_errors
from job.storage.git import open_git, with_retries
from job.storage.places import Place, Store
from job.storage.releases import AssetMissing, GiveUp, Releases, ReleasesError
from job.storage.times import believable
from job.text import count

LONGEST_GIT_COMMAND_S = 1800  # Long enough to move a gigabyte over a home line.
read_failures = partial(os_errors, "The results could not be read", "Check JOB_DATA_DIR, and that TMPDIR has room.")


@contextmanager
def open_place(settings: Settings, warn: Warn, give_up: GiveUp = lambda: False) -> Iterator[Place]:
    with open_store(settings, warn, give_up) as store, with_assets(store, settings, give_up) as place:
        yield place


@contextmanager
def open_store(settings: Settings, warn: Warn, give_up: GiveUp = lambda: False) -> Iterator[Store]:
    """The branch if there is a remote, and otherwise the results folder."""
    if remote := settings.remote:
        with read_errors(), open_git(remote, LONGEST_GIT_COMMAND_S) as git, git.abandoned_if(give_up):
            with_retries(git.fetch)
            if git.tip is None:
                raise FatalError(f"The remote has no branch {remote.branch!r}", hint="Check JOB_RESULTS_BRANCH.")
            layout.refuse_newer(git.read(layout.FORMAT_FILE))
            yield git
        return
    folder = Folder(settings.data_dir)
    if not folder.root.is_dir():
        hint = "Set JOB_RESULTS_REMOTE to the repository's git URL, or JOB_DATA_DIR to a results folder."
        raise FatalError(f"There are no results in {folder.root}", hint=hint)
    layout.refuse_newer(folder.read(layout.FORMAT_FILE))
    if _is_part_of_a_branch(folder):
        detail = "It keeps only what its own passes stored. To read all the results, set JOB_RESULTS_REMOTE."
        warn(Notice(f"{folder.root} may hold only part of the archive", detail))
    yield folder


def read_history(settings: Settings) -> History:
    """Of the results, only this one file is downloaded."""
    with read_failures(), open_store(settings, lambda notice: None) as store:
        stored = store.read(layout.HISTORY_FILE)
    try:
        return believable(layout.decode(History, stored)) if stored else History()
    except ValueError:
        raise FatalError(f"{layout.HISTORY_FILE} is damaged", hint="The next pass starts it anew.") from None


def refuse_copy(store: Store) -> None:
    """For a command that changes the results. It would change only this copy of them."""
    if isinstance(store, Folder) and store.exists(PUSHED_FILE):
        hint = f"Set JOB_RESULTS_REMOTE. If you no longer use that branch, delete {store.root / PUSHED_FILE}."
        raise ConfigError(f"The articles in {store.root} are on a results branch too", hint=hint)


def _is_part_of_a_branch(folder: Folder) -> bool:
    """A pass restores only the state. An artifact lacks the hidden file, but its history tells of other runs."""
    if folder.exists(PUSHED_FILE) and not folder.exists("README.md"):  # Only a clone has the branch's README.
        return True
    with suppress(ValueError):
        runs = layout.decode(History, folder.read(layout.HISTORY_FILE)).runs
        here = {layout.stem(path) for path in folder.paths(layout.ARTICLES, layout.RUNS)}
        return any(run.new_articles and run.run_id not in here for run in runs)
    return False


@contextmanager
def with_assets(store: Store, settings: Settings, give_up: GiveUp = lambda: False) -> Iterator[Place]:
    """Missing assets are raised when the block ends, so that one lost file does not hide the rest of the archive."""
    missing: list[str] = []

    def on_error(pointer: str, error: ReleasesError) -> None:
        if not isinstance(error, AssetMissing):
            hint = "Check JOB_RELEASES_API, and JOB_GIT_TOKEN, which a private repository needs even over ssh."
            raise FatalError("The release assets could not be read", f"{pointer}: {error}.", hint=hint) from None
        missing.append(f"{pointer}: {error}.")

    with closing(Releases(settings.releases)) as releases:
        yield Place(store, releases, give_up, on_error)
    if missing:
        hint = "Restore each under its name if you have a copy. Otherwise, delete its pointer from the results branch."
        raise FatalError(f"The archive lacks {count(len(missing), 'release asset')}", *missing, hint=hint)
