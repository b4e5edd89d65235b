"""`newspool prune`: save articles to a file, then replace the results branch by one commit without them."""

from pathlib import Path

from job import clock
from job.archive import prune as pruning
from job.archive.filter import Filter
from job.archive.opening import open_branch
from job.cli import console
from job.cli.configure import configure
from job.errors import ConfigError, FatalError
from job.storage import layout
from job.text import count

_ASSETS_STAY = (
    "Release assets take no room in the repository, so they are neither saved nor deleted. "
    "An article with any version in one stays whole."
)


def prune(wanted: Filter, target: Path | None, *, confirmed: bool) -> int:
    settings, now = configure(), clock.now()
    if not settings.remote:
        raise ConfigError("There is no results branch to prune", hint="Set JOB_RESULTS_REMOTE to the repository's URL.")
    target = target or Path(f"pruned-{now:%Y%m%dT%H%M%SZ}.jsonl")
    try:
        with open_branch(settings.remote) as git:
            leaving = pruning.save(git, settings, wanted, target)
            if any(map(layout.is_pointer, git.files)):
                console.say(_ASSETS_STAY)
            if not leaving.articles:
                console.say("No article on the branch matches, so the branch is as it was.")
                return 0
            which = " (all that can leave the branch, since no filter was given)" if wanted == Filter() else ""
            revisions = f" and {count(leaving.revisions, 'revision')}" if leaving.revisions else ""
            console.say(
                f"Saved {count(leaving.articles, 'article')}{revisions}{which} to {target}, and read them back."
            )
            if not confirmed or settings.dry_run:
                how = "without JOB_DRY_RUN" if confirmed else "with --yes"
                console.say(f"The branch is as it was. To remove them from it, and erase its history, run this {how}.")
                return 0
            pruning.replace_branch(git, leaving, now)
    except OSError as error:
        hint = f"No article is lost. Check that {target} can be written, and that TMPDIR has room."
        raise FatalError("The prune was not finished", f"{error.strerror or error}.", hint=hint) from None
    console.say(f"The branch {git.branch} is now one commit without them. Keep {target}: it is their only copy.")
    return 0
