"""`newspool prune`: save articles to a file, then take them out of the results branch or folder."""

from contextlib import nullcontext
from pathlib import Path

from job import clock
from job.archive import prune as pruning
from job.archive import removal
from job.archive.filter import Filter
from job.archive.opening import open_store
from job.cli import console
from job.cli.configure import configure
from job.config.settings import Settings
from job.storage import layout
from job.storage.folder import Folder, os_errors
from job.storage.git import Git
from job.text import count

_ASSETS_STAY = (
    "Release assets take no room in the repository, so they are neither saved nor deleted. "
    "An article with any version in one stays whole."
)


def prune(wanted: Filter, target: Path | None, *, confirmed: bool) -> int:
    settings = configure()
    target = target or Path(f"pruned-{clock.now():%Y%m%dT%H%M%SZ}.jsonl")
    hint = f"No article is lost. Check that {target} and JOB_DATA_DIR can be written, and that TMPDIR has room."
    with (
        os_errors("The prune was not finished", hint),
        open_store(settings, console.notify) as store,
        store.locked(give_up=lambda: True) if isinstance(store, Folder) else nullcontext(),
    ):
        _prune(store, settings, wanted, target, confirmed=confirmed)
    return 0


def _prune(store: Folder | Git, settings: Settings, wanted: Filter, target: Path, *, confirmed: bool) -> None:
    kind = "branch" if isinstance(store, Git) else "folder"
    leaving = pruning.save(store, settings, wanted, target)
    if isinstance(store, Git) and any(map(layout.is_pointer, store.files)):
        console.say(_ASSETS_STAY)
    if not leaving.articles:
        console.say(f"No article in the {kind} matches, so it is as it was.")
        return
    which = f" (all that can leave the {kind}, since no filter was given)" if wanted == Filter() else ""
    revisions = f" and {count(leaving.revisions, 'revision')}" if leaving.revisions else ""
    console.say(f"Saved {count(leaving.articles, 'article')}{revisions}{which} to {target}, and read them back.")
    if not confirmed or settings.dry_run:
        how = "without JOB_DRY_RUN" if confirmed else "with --yes"
        erasing = ", and erase its history" if isinstance(store, Git) else ""
        console.say(f"The {kind} is as it was. To remove them from it{erasing}, run this {how}.")
    elif isinstance(store, Git):
        removal.replace_branch(store, leaving, clock.now())
        console.say(f"The branch {store.branch} is now one commit without them. Keep {target}: it is their only copy.")
    else:
        removal.rewrite_folder(store, leaving, clock.now())
        console.say(f"They are no longer in {store.root}. Keep {target}: it is their only copy.")
