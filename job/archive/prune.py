"""Taking articles out of the results branch. Their ids stay in `state/`, so they are not fetched again."""

import hashlib
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from job.archive import read
from job.archive.filter import Filter
from job.errors import ConfigError, FatalError
from job.state import History
from job.storage import layout
from job.storage.git import Content, Git, GitError
from job.text import count


@dataclass
class Pruning:
    """What leaves the branch, and the files that remain in its place."""

    articles: int = 0
    packed_bytes: int = 0
    changes: dict[str, Content] = field(default_factory=dict)


def save(git: Git, wanted: Filter, target: Path) -> Pruning:
    """Copy the matching lines to `target`, and read them back from the disk. Raises `OSError` or `FatalError`."""
    if any(path.startswith(".github/") for path in git.files):
        hint = "Check JOB_RESULTS_BRANCH."
        raise ConfigError(f"The branch {git.branch!r} holds code, whose history a prune would erase", hint=hint)
    pruning, written = Pruning(), hashlib.sha256()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("xb") as file:
            for path, content in read.files_on_branch(git, wanted):
                leaving, staying = _split(path, content, wanted)
                if leaving:
                    file.write(leaving)
                    written.update(leaving)
                    pruning.articles += leaving.count(b"\n")
                    pruning.packed_bytes += len(zlib.compress(leaving))
                    pruning.changes[path] = partial(_what_stays, git, path, wanted) if staying else None
            file.flush()
            os.fsync(file.fileno())
        if pruning.articles and not target.exists():
            draft.rename(target)
            _sync(target.parent)
    finally:
        draft.unlink(missing_ok=True)
    if pruning.articles:
        with target.open("rb") as file:
            if hashlib.file_digest(file, "sha256").digest() != written.digest():
                raise FatalError(f"{target} does not hold these articles", hint="Name a new file. Nothing was deleted.")
    return pruning


def replace_branch(git: Git, pruning: Pruning, now: datetime) -> None:
    """The only force-push. Its lease fails if a run has pushed since the articles were read."""
    changes = dict(pruning.changes)
    with suppress(ValueError):
        history = layout.decode(History, git.content(layout.HISTORY_FILE))
        left = max(0, history.archive_bytes_now - pruning.packed_bytes)
        changes[layout.HISTORY_FILE] = layout.encode(replace(history, archive_bytes=left, counted_to=now))
    leased, commit = git.tip, git.commit(changes, f"Prune {count(pruning.articles, 'article')}", parentless=True)
    try:
        git.push(commit, replace_tip=True)
    except GitError as error:
        with suppress(GitError):
            git.fetch()
        if git.tip == commit:  # The push landed, though git reported an error.
            return
        hint = "Allow force-pushes to the results branch." if git.tip == leased else "A run has pushed: prune again."
        # The push may have landed before another run moved the branch. The saved file is then the only copy.
        raise FatalError(
            "The branch was not replaced", f"Git said: {error}", hint=f"{hint} Keep the saved file."
        ) from None


def _sync(directory: Path) -> None:
    handle = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _split(path: str, content: bytes, wanted: Filter) -> tuple[bytes, bytes]:
    leaving: list[bytes] = []
    staying: list[bytes] = []
    for line in layout.lines_of(path, content):
        (leaving if line.article and wanted.matches(line.article) else staying).append(line.raw)
    return b"".join(leaving), b"".join(staying)


def _what_stays(git: Git, path: str, wanted: Filter) -> bytes:
    """The lines to keep. They are read again at commit time, since a year's files do not fit in memory."""
    return _split(path, git.content(path), wanted)[1]
