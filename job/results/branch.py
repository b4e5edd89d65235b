"""Keeps a results folder and the results branch in step: restore before a pass, push during and after it."""

import json
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import TypeVar

from job import urls
from job.faults import Fatal
from job.results import layout
from job.results.folder import Folder
from job.results.git import Content, Git, GitError, GitStalled, blob_id
from job.results.join import join

T = TypeVar("T")

TRIES = 3
MOST_RACES_LOST = 30
AGREED_FILE = ".pushed"


@dataclass(frozen=True)
class Snapshot:
    """What is not on the branch yet, as it stood between two writes. Live state could be ahead of its articles."""

    state: dict[str, bytes | None]
    sizes: dict[str, int]
    """Articles and runs only grow, so a size is as good as a copy."""


class Branch:
    def __init__(self, git: Git, folder: Folder) -> None:
        self.git, self._folder = git, folder
        self._name = urls.digest(f"{git.url} {git.branch}")
        self._agreed: dict[str, str | int] = {}
        """Each file's blob id or size when folder and branch last agreed. A pruned file is thus not pushed again."""

    def restore(self) -> None:
        """Bring `state/` up to date. What a used folder never pushed is kept, and joined with it."""
        persist(self.git.fetch)
        layout.refuse_newer(self._folder.read(layout.FORMAT_FILE))
        with suppress(ValueError, KeyError):
            self._agreed = json.loads(self._folder.read(AGREED_FILE))[self._name] if self.git.tip else {}
        unpushed = self.snapshot().state
        wanted = sorted((path for path in self.git.files if path.startswith("state/")), key=layout.FORMAT_FILE.__ne__)
        for path in set(self._folder.paths("state")).difference(wanted, unpushed):
            self._folder.delete(path)
        self._agreed = {path: mark for path, mark in self._agreed.items() if not path.startswith("state/")}
        for path, theirs in self.git.read(wanted):
            if path == layout.FORMAT_FILE:
                layout.refuse_newer(theirs)
            self._folder.write(path, join(path, unpushed.get(path) or theirs, theirs))
            self._agreed[path] = self.git.files[path]
        self._remember()

    def snapshot(self) -> Snapshot:
        state: dict[str, bytes | None] = {path: None for path in self._agreed if path.startswith("state/")}
        for path in self._folder.paths("state"):
            state[path] = data = self._folder.read(path)
            if blob_id(data) == self._agreed.get(path):
                del state[path]
        sizes = {path: self._folder.size(path) for top in ("articles", "runs") for path in self._folder.paths(top)}
        return Snapshot(state, {path: size for path, size in sizes.items() if size and size != self._agreed.get(path)})

    def push(self, snapshot: Snapshot, message: str) -> None:
        if not snapshot.state and not snapshot.sizes:
            return
        try:
            persist(lambda: self._land(snapshot, message))
        except GitError as error:
            raise Fatal("The results could not be pushed", f"Git said: {error}", cure=_cure(str(error))) from None
        self._agreed |= snapshot.sizes | {path: blob_id(data) for path, data in snapshot.state.items() if data}
        self._agreed = {path: mark for path, mark in self._agreed.items() if snapshot.state.get(path, True)}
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
        changes: dict[str, Content] = {path: partial(self._head, path, size) for path, size in snapshot.sizes.items()}
        changes |= snapshot.state
        tip = self.git.files
        touched = {layout.FORMAT_FILE, *snapshot.state}
        for path, theirs in self.git.read(p for p in touched if p in tip and tip[p] != self._agreed.get(p)):
            if path == layout.FORMAT_FILE:
                layout.refuse_newer(theirs)
            changes[path] = join(path, snapshot.state.get(path) or theirs, theirs)
        if "README.md" not in tip:
            changes["README.md"] = files(__package__).joinpath("branch-readme.md").read_bytes()
        return changes

    def _head(self, path: str, size: int) -> bytes:
        lines = self._folder.read(path)[:size]
        return lines[: lines.rfind(b"\n") + 1]

    def _remember(self) -> None:
        with suppress(OSError):  # Without it, files are pushed once more, which harms nothing.
            self._folder.write(AGREED_FILE, json.dumps({self._name: self._agreed}).encode())


def unreadable(error: GitError) -> Fatal:
    return Fatal(
        "The results branch could not be read",
        f"Git said: {error}",
        cure="Check JOB_RESULTS_REMOTE and JOB_GIT_TOKEN. Nothing was fetched or changed.",
    )


def persist(action: Callable[[], T]) -> T:
    for tried in range(1, TRIES):
        try:
            return action()
        except GitStalled:
            raise
        except GitError:
            time.sleep(0.2 * tried)
    return action()


def _cure(reason: str) -> str:
    if any(sign in reason.lower() for sign in ("protected", "rule", "declined")):
        cure = "Exempt the results branch from branch protection and rulesets, or set JOB_RESULTS_BRANCH to a free one."
    elif any(sign in reason.lower() for sign in ("403", "401", "denied", "authentication", "username")):
        cure = "Give the job `permissions: contents: write`, and pass its token in JOB_GIT_TOKEN."
    else:
        cure = "Check JOB_RESULTS_REMOTE, and that the remote is up."
    return f"{cure} The next run fetches again what is still listed; all of this run's results are in JOB_DATA_DIR."
