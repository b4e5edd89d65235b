"""Reads a few stored records during a pass, which has only the state at hand, and downloads no more than it must."""

import re
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain, filterfalse
from typing import NamedTuple

from job.models import Article
from job.storage import layout
from job.storage.folder import Folder
from job.storage.git import Git, GitError
from job.storage.places import Place

_ID = re.compile(r'"([0-9a-f]{16})"')


def ids_in(index: bytes) -> set[str]:
    """Every id that an index names, far quicker than by decoding it. Not all of them have a record in its file."""
    return set(_ID.findall(index.decode(errors="replace")))


class Filed(NamedTuple):
    record: Article
    day: date
    """Of its file."""


@dataclass(frozen=True)
class Lookup:
    folder: Folder
    archive: Place | None

    @contextmanager
    def until(self, is_late: Callable[[], bool]) -> Iterator["Lookup"]:
        """One that gives up its downloads when this holds."""
        if self.archive and isinstance(self.archive.store, Git):
            with self.archive.store.abandoned_if(is_late):
                yield replace(self, archive=replace(self.archive, give_up=is_late))
        else:
            yield self

    def record_files(self) -> list[str]:
        on_disk = filter(layout.is_record_file, self.folder.paths(layout.ARTICLES, layout.REVISIONS))
        return sorted({*on_disk, *(self.archive.record_files() if self.archive else ())})

    def is_on_disk(self, path: str) -> bool:
        return not layout.is_pointer(path) and self.folder.exists(path)

    def records_in(self, is_wanted: Callable[[str], bool]) -> Iterator[Filed]:
        """The records in the files with such names. It ends early if a download fails, which must not stop a pass."""
        paths = list(filter(is_wanted, self.record_files()))
        here = self.folder.read_all(filter(self.is_on_disk, paths))
        there = self.archive.read(list(filterfalse(self.is_on_disk, paths))) if self.archive else ()
        with suppress(GitError):
            for path, content in chain(here, there):
                yield from (Filed(line.article, layout.day_of(path)) for line in layout.records_of(path, content))

    def versions(self, ids: Set[str]) -> Iterator[Filed]:
        """The articles and revisions with these ids, as far as the seen index still names their files."""
        indexes = self.folder.read_all(self.folder.paths(layout.SEEN))
        naming = {path for path, index in indexes if not ids.isdisjoint(ids_in(index))}
        return (one for one in self.records_in(lambda path: layout.index_file(path) in naming) if one.record.id in ids)
