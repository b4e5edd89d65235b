"""Takes pruned lines out of the results. Their ids go into `state/`, so they do not come back."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from job.archive.prune import Pruning
from job.errors import FatalError
from job.state import History, Index
from job.storage import layout
from job.storage.folder import Folder
from job.storage.git import Content, Git, GitError
from job.storage.places import Store
from job.text import count


def replace_branch(git: Git, pruning: Pruning, now: datetime) -> None:
    """The only force-push. Its lease fails if a run has pushed since the articles were read."""
    changes = _state_after(git, pruning, now) | pruning.changes
    leased, commit = git.tip, git.commit(changes, f"Prune {count(pruning.articles, 'article')}", parentless=True)
    try:
        git.push(commit, replace_tip=True)
    except GitError as error:
        if git.has_landed(commit):
            return
        hint = "Allow force-pushes to the results branch." if git.tip == leased else "A run has pushed: prune again."
        # The push may have landed before another run moved the branch. The saved file is then the only copy.
        hint += " Keep the saved file."
        raise FatalError("The branch was not replaced", f"Git said: {error}", hint=hint) from None


def rewrite_folder(folder: Folder, pruning: Pruning, now: datetime) -> None:
    """Articles go before their revisions, so that after a kill no older version passes for the latest."""
    copies: dict[str, Content] = dict.fromkeys(folder.paths(layout.THIS_RUN))
    records = dict(sorted(pruning.changes.items(), key=lambda change: layout.is_revision_file(change[0])))
    for path, content in (_state_after(folder, pruning, now) | copies | records).items():
        if content is None:
            folder.delete(path)
        else:
            folder.write(path, content() if callable(content) else content)


def _state_after(store: Store, pruning: Pruning, now: datetime) -> dict[str, Content]:
    changes: dict[str, Content] = {layout.pruned_file(now): layout.encode(Index(0, {}, pruned=tuple(pruning.ids)))}
    with suppress(ValueError):
        history = layout.decode(History, store.read(layout.HISTORY_FILE))
        left = max(0, history.archive_bytes_now - pruning.packed_bytes)
        changes[layout.HISTORY_FILE] = layout.encode(replace(history, archive_bytes=left, counted_to=now))
    return changes
