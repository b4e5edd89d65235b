"""Keeps a results folder and the results branch in step: restore before a pass, push during and after it."""

import random
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files

from job import urls
from job.faults import Fatal
from job.results import layout
from job.results.folder import Folder
from job.results.git import Content, Git, GitError, GitStalled, blob_id, persist
from job.results.join import join

MOST_RACES_LOST = 30
AGREED_FILE = ".pushed"
_CURES = {
    r"protected|\brules?\b|declined": (
        "Exempt the results branch from branch protection and rulesets, or set JOB_RESULTS_BRANCH to a free one."
    ),
    r"\b40[13]\b|denied|authentication|username": (
        "Give the job `permissions: contents: write`, and pass its token in JOB_GIT_TOKEN."
    ),
    r"no space left|TMPDIR": "Make room in TMPDIR.",
}


@dataclass(frozen=True)
class Snapshot:
    """What is not on the branch yet, as it stood between two writes. Live state could be ahead of its articles."""

    state: dict[str, bytes | None]
    sizes: dict[str, int]
    """Articles and runs only grow, so a size is as good as a copy."""


@dataclass
class _Agreed:
    """The folder's files as they were when the branch last had them, so that what is pruned is not pushed again."""

    remote: str
    blobs: dict[str, str] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)


class Branch:
    def __init__(self, git: Git, folder: Folder) -> None:
        self.git, self._folder = git, folder
        self._agreed = _Agreed(urls.digest(f"{git.url} {git.branch}"))

    def restore(self) -> None:
        """Bring `state/` up to date. What a used folder never pushed is kept, and joined with it."""
        layout.refuse_newer(self._folder.read(layout.FORMAT_FILE))
        persist(self.git.fetch)
        state = dict(self.git.read(path for path in self.git.files if path.startswith("state/")))
        layout.refuse_newer(state.get(layout.FORMAT_FILE, b""))
        with suppress(ValueError):
            remembered = layout.decode(_Agreed, self._folder.read(AGREED_FILE))
            if self.git.tip and remembered.remote == self._agreed.remote:
                self._agreed = remembered
        unpushed = self.snapshot().state
        for path in set(self._folder.paths("state")).difference(state, unpushed):
            self._folder.delete(path)
        for path, theirs in state.items():
            self._folder.write(path, join(path, unpushed.get(path) or theirs, theirs))
        self._agreed.blobs = {path: self.git.files[path] for path in state}
        self._remember()

    def snapshot(self) -> Snapshot:
        agreed = self._agreed
        state: dict[str, bytes | None] = dict.fromkeys(agreed.blobs)
        for path in self._folder.paths("state"):
            state[path] = data = self._folder.read(path)
            if blob_id(data) == agreed.blobs.get(path):
                del state[path]
        sizes = {path: self._folder.size(path) for top in ("articles", "runs") for path in self._folder.paths(top)}
        return Snapshot(state, {path: size for path, size in sizes.items() if size > agreed.sizes.get(path, 0)})

    def push(self, snapshot: Snapshot, message: str) -> None:
        if not snapshot.state and not snapshot.sizes:
            return
        try:
            persist(lambda: self._land(snapshot, message))
        except GitError as error:
            raise _unpushed(error) from None
        self._agreed.sizes |= snapshot.sizes
        for path, data in snapshot.state.items():
            if data is None:
                self._agreed.blobs.pop(path, None)
            else:
                self._agreed.blobs[path] = blob_id(data)
        self._remember()

    def _land(self, snapshot: Snapshot, message: str) -> None:
        for race in range(MOST_RACES_LOST):
            parent, commit = self.git.tip, self.git.commit(self._changes(snapshot), message)
            try:
                return self.git.push(commit)
            except GitStalled:
                raise
            except GitError as refusal:
                time.sleep(random.uniform(0, min(0.1 * race, 1)))
                with suppress(GitError):
                    self.git.fetch()
                if self.git.tip == commit:  # Only the answer was lost.
                    return None
                if self.git.tip == parent:
                    raise refusal
        raise GitError("other runs kept moving the branch")

    def _changes(self, snapshot: Snapshot) -> dict[str, Content]:
        changes: dict[str, Content] = {path: partial(self._grown, path, size) for path, size in snapshot.sizes.items()}
        changes |= snapshot.state
        tip = self.git.files
        touched = {layout.FORMAT_FILE, *snapshot.state}
        for path, theirs in self.git.read(p for p in touched if p in tip and tip[p] != self._agreed.blobs.get(p)):
            if path == layout.FORMAT_FILE:
                layout.refuse_newer(theirs)
            changes[path] = join(path, snapshot.state.get(path) or theirs, theirs)
        if "README.md" not in tip:
            changes["README.md"] = files(__package__).joinpath("branch-readme.md").read_bytes()
        return changes

    def _grown(self, path: str, size: int) -> bytes:
        """The tip's file and then our new lines: a push never takes a line away, nor brings back a pruned one."""
        ours, pushed = self._folder.read(path)[:size], self._agreed.sizes.get(path, 0)
        ours = ours[: ours.rfind(b"\n") + 1]
        if self.git.files.get(path) in (blob_id(ours[:pushed]), blob_id(ours)):
            return ours
        theirs = self.git.content(path)
        known = set(theirs.splitlines(keepends=True))
        return theirs + b"".join(line for line in ours[pushed:].splitlines(keepends=True) if line not in known)

    def _remember(self) -> None:
        with suppress(OSError):  # Without it, files are offered once more, which loses nothing.
            self._folder.write(AGREED_FILE, layout.encode(self._agreed))


def unreadable(error: GitError) -> Fatal:
    cure = "Check JOB_RESULTS_REMOTE and JOB_GIT_TOKEN, and that TMPDIR has room. Nothing was fetched or changed."
    return Fatal("The results branch could not be read", f"Git said: {error}", cure=cure)


def _unpushed(error: GitError) -> Fatal:
    cures = (cure for signs, cure in _CURES.items() if re.search(signs, str(error), re.IGNORECASE))
    cure = next(cures, "Check JOB_RESULTS_REMOTE, and that the remote is up.")
    comfort = "The next run fetches again what is still listed; all of this run's results are in JOB_DATA_DIR."
    return Fatal("The results could not be pushed", f"Git said: {error}", cure=f"{cure} {comfort}")
