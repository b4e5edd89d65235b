"""Keeps a results folder and the results branch in step: restore before a pass, push during and after it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files

from job.errors import FatalError
from job.storage import layout
from job.storage.assets import Part, Uploader
from job.storage.bundle import StateAtTip
from job.storage.folder import Folder
from job.storage.git import Content, Git, GitError, blob_id, with_retries
from job.storage.landing import land, push_errors
from job.storage.merge import merge
from job.storage.redaction import Redactor
from job.storage.releases import Releases
from job.text import hashed

PUSHED_FILE = ".pushed"


@dataclass(frozen=True)
class Snapshot:
    """What is not on the branch yet. It is taken between two writes, so its state is never ahead of its articles."""

    state: dict[str, bytes | None]
    sizes: dict[str, int]
    """Article and run files only grow, so their sizes say which bytes belong to the snapshot."""


@dataclass
class _Pushed:
    """How much of each file has reached the branch. It keeps pruned articles from being pushed again."""

    remote: str
    blobs: dict[str, str] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)


class Branch:
    def __init__(self, git: Git, folder: Folder, releases: Releases, uploader: Uploader | None) -> None:
        self.git, self._folder, self.uploader = git, folder, uploader
        self.state = StateAtTip(git, releases, uploader)
        self._pushed = _Pushed(hashed(f"{git.url} {git.branch}"))
        self.redactor = Redactor()
        self._sent: dict[str, str] = {}
        """The blob id of each state file as this run pushed it, which is not the folder's if a value was left out."""
        self.is_new = self.was_deleted = False

    def restore(self) -> None:
        """Copy the branch's `state/` into the folder, merging it with any state that an earlier run did not push."""
        layout.refuse_newer(self._folder.read(layout.FORMAT_FILE))
        with_retries(self.git.fetch)
        blobs = self.state.look()
        state = dict(self.state.read(blobs))
        layout.refuse_newer(state.get(layout.FORMAT_FILE, b""))
        self.is_new = self.git.tip is None
        with suppress(ValueError):
            remembered = layout.decode(_Pushed, self._folder.read(PUSHED_FILE))
            if remembered.remote == self._pushed.remote:
                self.was_deleted = self.is_new and bool(remembered.blobs)
                self._pushed = self._pushed if self.is_new else remembered
        unpushed = self.snapshot().state
        for path in set(self._folder.paths(layout.STATE)).difference(state, unpushed):
            if not self.state.lost:  # Otherwise the folder may have the last copy.
                self._folder.delete(path)
        for path, theirs in state.items():
            self._folder.write(path, merge(path, unpushed.get(path) or theirs, theirs))
        self._pushed.blobs = blobs
        self._remember()

    def snapshot(self) -> Snapshot:
        pushed = self._pushed
        state: dict[str, bytes | None] = dict.fromkeys(pushed.blobs)
        for path in self._folder.paths(layout.STATE):
            state[path] = data = self._folder.read(path)
            if blob_id(data) == pushed.blobs.get(path):
                del state[path]
        growing = self._folder.paths(layout.ARTICLES, layout.REVISIONS, layout.RUNS)
        sizes = {path: self._folder.size(path) for path in growing}
        return Snapshot(state, {path: size for path, size in sizes.items() if size > pushed.sizes.get(path, 0)})

    def upload(self, snapshot: Snapshot) -> None:
        """Send new records to release assets, if that is their place. A file that began on the branch ends there."""
        if self.uploader:
            records = (part for part in self._unsent(snapshot) if layout.is_record_file(part.path))
            self.uploader.upload_records(part for part in records if part.path not in self.git.files)

    def push(self, snapshot: Snapshot, message: str) -> None:
        if not snapshot.state and not snapshot.sizes:
            return
        self.upload(snapshot)
        outlook = "The next run fetches again what is still listed; all of this run's results are in JOB_DATA_DIR."
        with push_errors("The results", outlook):
            land(self.git, lambda: self._changes(snapshot), message, self.redactor.learn)
        self._pushed.sizes |= snapshot.sizes
        for path, data in snapshot.state.items():
            if data is None:
                self._pushed.blobs.pop(path, None)
            else:
                self._pushed.blobs[path] = blob_id(data)
                self._sent[path] = blob_id(self.redactor.document(path, data))
        self._remember()
        self.state.tidy()

    def _changes(self, snapshot: Snapshot) -> dict[str, Content]:
        state, tip, known = dict(snapshot.state), self.state.look(), self._pushed.blobs | self._sent
        touched = {layout.FORMAT_FILE, *state}
        for path, theirs in self.state.read([p for p in touched if p in tip and tip[p] != known.get(p)]):
            if path == layout.FORMAT_FILE:
                layout.refuse_newer(theirs)
            state[path] = merge(path, state.get(path) or theirs, theirs)
        documents = self.state.stage(state) | self._pointers
        changes: dict[str, Content] = {part.path: partial(self._grown, *part) for part in self._unsent(snapshot)}
        changes |= {path: data and self.redactor.document(path, data) for path, data in documents.items()}
        for path in self.redactor.held_back & changes.keys():
            del changes[path]
            if path.startswith(layout.SEEN):  # The next run would trust a stale index, but rebuilds a lost one.
                changes[path] = None
        if "README.md" not in self.git.files:
            changes["README.md"] = files(__package__).joinpath("branch-readme.md").read_bytes()
        return changes

    @property
    def _pointers(self) -> dict[str, bytes]:
        return self.uploader.pointers if self.uploader else {}

    def _unsent(self, snapshot: Snapshot) -> list[Part]:
        """The end of each file that is neither on the branch nor in an asset."""
        pushed, uploaded = self._pushed.sizes, layout.uploaded_sizes([*self.git.files, *self._pointers])
        sent = {path: max(pushed.get(path, 0), uploaded.get(path, 0)) for path in snapshot.sizes}
        return [Part(path, sent[path], size) for path, size in snapshot.sizes.items() if size > sent[path]]

    def _grown(self, path: str, pushed: int, size: int) -> bytes:
        """The branch's copy of a file plus our unpushed lines, so that no line is lost and no pruned one returns."""
        ours = self._folder.read(path)[:size]
        if path.startswith(f"{layout.RUNS}/"):  # A run file is written once.
            return self.redactor.document(path, ours)
        pushed = ours.rfind(b"\n", 0, pushed) + 1  # In a clone of the branch, a file lacks its uploaded start.
        ours = ours[:pushed] + self.redactor.records(path, layout.whole_lines(ours[pushed:]))
        if self.git.files.get(path) in (blob_id(ours[:pushed]), blob_id(ours)):
            return ours
        theirs = self.git.read(path)
        known = set(theirs.splitlines(keepends=True))
        return theirs + b"".join(line for line in ours[pushed:].splitlines(keepends=True) if line not in known)

    def _remember(self) -> None:
        with suppress(OSError):  # Without this record, the next run pushes the files again and loses nothing.
            self._folder.write(PUSHED_FILE, layout.encode(self._pushed))


@contextmanager
def read_errors() -> Iterator[None]:
    try:
        yield
    except GitError as error:
        hint = "Check JOB_RESULTS_REMOTE and JOB_GIT_TOKEN, and that TMPDIR has room. Nothing was fetched or changed."
        raise FatalError("The results branch could not be read", f"Git said: {error}", hint=hint) from None
