"""Finds the lines that GitHub's push protection has refused.

Of a large push it may name only a blob. That file is then offered again in pieces, until GitHub names a single line.
"""

import math
import re
from collections.abc import Iterable, Iterator

from job.storage.git import Git, GitError, GitStalled, blob_id
from job.storage.redaction import Refused

MOST_PIECES = 32
_LOCATION = re.compile(r"\bpath: +(\S+):(\d+)")


def refused_lines(git: Git, commit: str, changed: Iterable[str], refusal: str) -> Iterator[Refused]:
    if "secret" not in refusal.lower():
        return
    locations, blobs = _LOCATION.findall(refusal), git.files_of(commit)
    for path in sorted(blobs.keys() & changed):
        if numbers := {int(number) for named, number in locations if named == path}:
            lines = enumerate(git.lines(commit, path), 1)
            yield from (Refused(path, [line]) for number, line in lines if number in numbers)
        elif _is_named(path, blobs[path], refusal):
            all_lines = git.lines(commit, path)
            yield from (Refused(path, piece) for piece in _narrowed(git, all_lines, b"\n".join([*all_lines, b""])))


def _narrowed(git: Git, lines: list[bytes], whole: bytes) -> list[list[bytes]]:
    """The smallest runs of these lines that GitHub refuses.

    The `whole` file goes with its pieces, so that a key which spans two of them cannot slip through.
    """
    if len(lines) < 2:
        return [lines]
    size = math.ceil(len(lines) / MOST_PIECES)
    pieces = {f"pieces/{start}.txt": lines[start : start + size] for start in range(0, len(lines), size)}
    files = {path: b"\n".join([*piece, b""]) for path, piece in pieces.items()}
    try:
        git.offer(git.commit(files | {"whole.txt": whole}, "Find the line that push protection refuses"))
    except GitStalled:
        raise
    except GitError as refusal:
        if named := [path for path, data in files.items() if _is_named(path, blob_id(data), str(refusal))]:
            return [smallest for path in named for smallest in _narrowed(git, pieces[path], whole)]
    return [lines]


def _is_named(path: str, blob: str, refusal: str) -> bool:
    return path in refusal or blob in refusal
