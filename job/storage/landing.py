"""Lands a commit in spite of races and of GitHub's push protection, or says why it could not.

Of a large push, GitHub may name only a blob. That file is then offered again in pieces, until it names a single line.
Each such push goes to a spare branch and holds the refused file too, so none is accepted.
"""

import math
import random
import re
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from job.errors import FatalError
from job.storage.git import Content, Git, GitError, GitStalled, blob_id, with_retries
from job.storage.redaction import Refused

MOST_RACES_LOST = 30
MOST_PIECES = 32
_HINTS = {
    r"push protection|contain secrets": (
        "GitHub found a key that newspool could not leave out. Allow it at GitHub's link, or `exclude` its story."
    ),
    r"protected|\brules?\b|declined": (
        "Exempt the results branch from branch protection and rulesets, or set JOB_RESULTS_BRANCH to a free one."
    ),
    r"\b40[13]\b|denied|authentication|username": (
        "Give the job `permissions: contents: write`, and pass its token in JOB_GIT_TOKEN."
    ),
    r"no space left|TMPDIR": "Make room in TMPDIR.",
}
_LOCATION = re.compile(r"\bpath: +(\S+):(\d+)")


def land(
    git: Git,
    draft: Callable[[], Mapping[str, Content]],
    message: str,
    leave_out: Callable[[Iterable[Refused]], bool] = lambda refused: False,
) -> None:
    """Push the changes that `draft` makes to the tip, if any. `leave_out` says if the next draft will hold less."""

    def race() -> None:
        races = 0
        while changes := draft():
            # Each try is a new commit on the tip, so none that is refused becomes part of the history.
            parent, commit = git.tip, git.commit(changes, message)
            try:
                git.push(commit)
                return
            except GitStalled:
                raise
            except GitError as refusal:
                if leave_out(_refused_lines(git, commit, changes, str(refusal))):
                    continue
                time.sleep(random.uniform(0, min(0.1 * races, 1)))
                if git.has_landed(commit):
                    return
                if git.tip == parent:
                    raise
            races += 1
            if races == MOST_RACES_LOST:
                raise GitError("other runs kept moving the branch")

    with_retries(race)


@contextmanager
def push_errors(what: str, outlook: str = "") -> Iterator[None]:
    try:
        yield
    except GitError as error:
        hints = (hint for pattern, hint in _HINTS.items() if re.search(pattern, str(error), re.IGNORECASE))
        hint = next(hints, "Check JOB_RESULTS_REMOTE, and that the remote is up.")
        # The summary cuts a long line short, and GitHub's links come last.
        said = textwrap.wrap(f"Git said: {error}", 500, break_on_hyphens=False)
        raise FatalError(f"{what} could not be pushed", *said, hint=f"{hint} {outlook}".strip()) from None


def _refused_lines(git: Git, commit: str, changed: Iterable[str], refusal: str) -> Iterator[Refused]:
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
