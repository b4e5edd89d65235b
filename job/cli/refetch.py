"""`newspool refetch`: find the stored articles that its pass is to fetch again."""

from collections.abc import Iterable, Iterator

from job import clock
from job.archive import read
from job.archive.filter import Filter
from job.archive.opening import open_place
from job.archive.refetch import plan
from job.deadline import Deadline
from job.errors import FatalError, Notice
from job.models import Source
from job.outcomes import Run
from job.run.stages import Refetch
from job.storage.redaction import CUT_URL
from job.text import count, first_few


def choose(run: Run, wanted: Filter, sources: list[Source], deadline: Deadline) -> Refetch:
    """All or nothing: a refetch of only the days that were read in time would look like a whole one."""
    run.refetching = True
    damaged: list[str] = []
    cut: list[str] = []
    try:
        with open_place(run.settings, run.warnings.append, give_up=lambda: deadline.crawl_over) as place:
            lines = read.records(place, wanted, lambda path, number: damaged.append(f"{path}, line {number}"))
            found = read.each_once(_until(deadline, lines), wanted.matches)
            planned = plan(_with_whole_address(found, cut), wanted, sources, clock.now())
    except (FatalError, OSError) as error:
        if deadline.crawl_over:
            run.stopped_by = "signal" if deadline.signal else "budget"
            hint = "Nothing was fetched. Refetch again, with a later --since or a longer JOB_TIME_BUDGET_S."
            raise FatalError("The run ended before the archive was read", hint=hint) from None
        if isinstance(error, OSError):
            hint = "Check JOB_DATA_DIR, and that TMPDIR has room. Nothing was fetched."
            raise FatalError("The archive could not be read", f"{error}.", hint=hint) from None
        raise
    run.warnings += planned.notices
    if damaged:
        run.warnings.append(Notice(f"Left out {count(len(damaged), 'damaged line')}", f"See {first_few(damaged, 3)}."))
    if cut:
        detail = f"Push protection took part of the address for a key. See {first_few(cut, 3)}."
        run.warnings.append(Notice(f"Left out {count(len(cut), 'article')} without a whole address", detail))
    return planned.stories


def _with_whole_address(found: Iterable[read.StoredArticle], cut: list[str]) -> Iterator[read.StoredArticle]:
    for stored in found:
        if CUT_URL in (stored.latest.note or ""):
            cut.append(stored.latest.id)
        else:
            yield stored


def _until(deadline: Deadline, lines: Iterable[read.Record]) -> Iterator[read.Record]:
    for line in lines:
        if deadline.crawl_over:
            raise TimeoutError
        yield line
