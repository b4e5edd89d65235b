"""What the summary must say about the results: what was found missing or damaged, and what a push left out."""

from collections.abc import Iterator

from job.errors import Notice
from job.storage import layout
from job.storage.branch import Branch
from job.storage.results import Results
from job.storage.seen import KEEP_FOR
from job.text import count, first_few

_LOST = "A story that was only waiting there, and is no longer listed, is lost."


def of_restore(results: Results) -> Iterator[Notice]:
    damaged = results.restored.damaged
    if results.branch and results.branch.was_deleted:
        yield Notice(
            "The results branch was deleted",
            "It is started again from JOB_DATA_DIR. Articles that only the branch held are not in it.",
        )
    if results.unread:
        pointer, error = next(iter(results.unread.items()))
        yield Notice(
            f"{count(len(results.unread), 'release asset')} could not be read to rebuild an index",
            f"{pointer}: {error}. A story in it may be stored again, and `newspool export` still gives it once.",
        )
    if results.restored.missing and not (results.branch and results.branch.state.lost):
        yield Notice(
            "The state was missing, and was rebuilt from the recent articles",
            f"Someone deleted it from state/. {_LOST} One stored over {KEEP_FOR.days} days ago may be stored again.",
        )
    elif damaged:
        lost = f" {_LOST}" if any(path.startswith(layout.SOURCES) for path in damaged) else ""
        detail = f"It was in {first_few(sorted(damaged), 3)}.{lost}"
        yield Notice("Damaged state was rebuilt from the recent articles", detail)


def of_push(branch: Branch) -> Iterator[Notice]:
    if branch.state.lost:
        yield Notice("The sources' state was missing from its release", f"The cause: {branch.state.lost}. {_LOST}")
    if branch.uploader and branch.uploader.failure:
        yield Notice(
            "An upload to the month's release failed, so results were committed to the branch instead",
            "Nothing is lost. They stay there, and the next run tries the release with its own. "
            f"The cause: {branch.uploader.failure}.",
        )
    redactor = branch.redactor
    if redactor.paths:
        yield Notice(
            "GitHub's push protection took a value for a secret key, so it was left out",
            f"It was in {first_few(sorted(redactor.paths), 3)}. The rest was pushed. "
            "A record that lost a value says so in its note.",
        )
    if redactor.held_back:
        yield Notice(
            f"GitHub's push protection refused {count(len(redactor.held_back), 'whole file')}",
            f"The articles were pushed without {first_few(sorted(redactor.held_back), 3)}. The next pass rebuilds an "
            f"index, and goes on from any other state as it was before. {_LOST}",
        )
