"""Chooses the lines that a prune takes out, and saves them to a file."""

import hashlib
import os
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from job.archive import read
from job.archive.filter import Filter
from job.archive.opening import refuse_copy, with_assets
from job.config.settings import Settings
from job.errors import ConfigError, FatalError
from job.models import Revision
from job.storage import layout
from job.storage.git import Content, Git
from job.storage.places import Place, Store

MOST_IDS = 100_000  # The latest, since a pass must hold them. An older one is still known to its own source.


@dataclass
class Pruning:
    """What leaves the results, and the files that remain in its place."""

    articles: int = 0
    revisions: int = 0
    packed_bytes: int = 0
    ids: deque[str] = field(default_factory=lambda: deque(maxlen=MOST_IDS))
    changes: dict[str, Content] = field(default_factory=dict)


def save(store: Store, settings: Settings, wanted: Filter, target: Path) -> Pruning:
    """Copy the matching lines to `target`, and read them back from the disk. Raises `OSError` or `FatalError`."""
    _refuse_wrong(store, settings, target)
    pruning, written = Pruning(), hashlib.sha256()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("xb") as file, with_assets(store, settings) as place:
            for lines in _leaving(place, wanted, pruning):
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


def _refuse_wrong(store: Store, settings: Settings, target: Path) -> None:
    refuse_copy(store)
    if isinstance(store, Git) and store.paths(".github"):
        hint = "Check JOB_RESULTS_BRANCH."
        raise ConfigError(f"The branch {store.branch!r} holds code, whose history a prune would erase", hint=hint)
    managed = (layout.ARTICLES, layout.REVISIONS, layout.STATE, layout.THIS_RUN)
    if any(target.resolve().is_relative_to((settings.data_dir / name).resolve()) for name in managed):
        raise ConfigError(f"A pass could delete {target}", hint="Name a file outside JOB_DATA_DIR.")


def _sync(directory: Path) -> None:
    handle = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _leaving(place: Place, wanted: Filter, pruning: Pruning) -> Iterator[bytes]:
    """Yields each matching article's line with those of its revisions, and fills in `pruning`."""
    # The assets of days that have nothing on the branch cannot share a story with it.
    near = read.days_near(path for path in place.record_files() if not layout.is_pointer(path))
    paths = [path for path in place.record_files() if layout.day_of(path) in near and read.may_hold(path, wanted)]
    lengths, leaving, packer = Counter[str](), defaultdict[str, set[int]](set), zlib.compressobj()

    def counted() -> Iterator[layout.Record]:
        for record in read.records_in(place, paths, lambda path, _: lengths.update([path])):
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
        pruning.ids.append(story.latest.id)
        pruning.packed_bytes += len(packer.compress(lines))
        yield lines
    pruning.packed_bytes += len(packer.flush())
    for path, numbers in leaving.items():
        some_stay = len(numbers) < lengths[path]
        pruning.changes[path] = partial(_what_stays, place.store, path, numbers) if some_stay else None


def _what_stays(store: Store, path: str, leaving: Container[int]) -> bytes:
    """The lines to keep. They are read again at commit time, since a year's files do not fit in memory."""
    return b"".join(line for number, line in layout.numbered_lines(store.read(path)) if number not in leaving)
