"""Takes articles and their revisions off the branch. Their ids stay in `state/`, so they are not fetched again."""

import hashlib
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from job.archive import read
from job.archive.filter import Filter
from job.archive.opening import with_assets
from job.config.settings import Settings
from job.errors import ConfigError, FatalError
from job.models import Revision
from job.state import History
from job.storage import layout
from job.storage.git import Content, Git, GitError
from job.storage.places import Place
from job.text import count


@dataclass
class Pruning:
    """What leaves the branch, and the files that remain in its place."""

    articles: int = 0
    revisions: int = 0
    packed_bytes: int = 0
    changes: dict[str, Content] = field(default_factory=dict)


def save(git: Git, settings: Settings, wanted: Filter, target: Path) -> Pruning:
    """Copy the matching lines to `target`, and read them back from the disk. Raises `OSError` or `FatalError`."""
    if any(path.startswith(".github/") for path in git.files):
        hint = "Check JOB_RESULTS_BRANCH."
        raise ConfigError(f"The branch {git.branch!r} holds code, whose history a prune would erase", hint=hint)
    pruning, written = Pruning(), hashlib.sha256()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("xb") as file, with_assets(git, settings) as place:
            for lines in _leaving(git, place, wanted, pruning):
                file.write(lines)
                written.update(lines)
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


def _leaving(git: Git, place: Place, wanted: Filter, pruning: Pruning) -> Iterator[bytes]:
    """Yields each matching article's line with those of its revisions, and fills in `pruning`."""
    lengths: Counter[str] = Counter()
    leaving: defaultdict[str, set[int]] = defaultdict(set)
    packer = zlib.compressobj()

    def counted() -> Iterator[read.Record]:
        for record in read.records(place, wanted, lambda path, _: lengths.update([path]), _near_the_branch(git)):
            lengths[record.path] += 1
            yield record

    for story in read.every_copy(counted(), wanted.matches):
        if any(layout.is_pointer(record.path) for record in story.records):
            continue  # Taking only its lines on the branch could leave an older version to pass for the latest.
        for record in story.records:
            leaving[record.path].add(record.number)
            pruning.revisions += isinstance(record.article, Revision)
        lines = b"".join(record.raw for record in story.records)
        pruning.articles += 1
        pruning.packed_bytes += len(packer.compress(lines))
        yield lines
    pruning.packed_bytes += len(packer.flush())
    for path, numbers in leaving.items():
        pruning.changes[path] = partial(_what_stays, git, path, numbers) if len(numbers) < lengths[path] else None


def _near_the_branch(git: Git) -> list[str]:
    """Without the assets of days that have nothing on the branch, since they cannot share a story with it."""
    paths = list(filter(layout.is_record_file, git.files))
    days = {layout.day_of(path) for path in paths if not layout.is_pointer(path)}
    near = {day + timedelta(days=offset) for day in days for offset in (-1, 0, 1)}  # Runs race across midnight.
    return [path for path in paths if layout.day_of(path) in near]


def _what_stays(git: Git, path: str, leaving: Container[int]) -> bytes:
    """The lines to keep. They are read again at commit time, since a year's files do not fit in memory."""
    lines = enumerate(layout.lines_of(path, git.content(path)), 1)
    return b"".join(line.raw for number, line in lines if number not in leaving)
