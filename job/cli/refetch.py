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
from job.storage import layout
from job.storage.folder import os_errors
from job.text import count, first_few


def choose(run: Run, wanted: Filter, sources: list[Source], deadline: Deadline) -> Refetch:
    """All or nothing: a refetch of only the days that were read in time would look like a whole one."""
    run.refetching = True
    damaged, warn = list[str](), run.warnings.append
    hint = "Check JOB_DATA_DIR, and that TMPDIR has room. Nothing was fetched."
    try:
        with (
            os_errors("The archive could not be read", hint),
            open_place(run.settings, warn, give_up=lambda: deadline.crawl_over) as place,
        ):
            lines = read.records(place, wanted, lambda path, number: damaged.append(f"{path}, line {number}"))
            chosen = plan(read.each_once(_until(deadline, lines), wanted.matches), wanted, sources, clock.now(), warn)
    except FatalError:
        if not deadline.crawl_over:
            raise
        run.stopped_by = "signal" if deadline.signal else "budget"
        hint = "Nothing was fetched. Refetch again, with a later --since or a longer JOB_TIME_BUDGET_S."
        raise FatalError("The run ended before the archive was read", hint=hint) from None
    if damaged:
        warn(Notice(f"Left out {count(len(damaged), 'damaged line')}", f"See {first_few(damaged, 3)}."))
    return chosen


def _until(deadline: Deadline, lines: Iterable[layout.Record]) -> Iterator[layout.Record]:
    for line in lines:
        if deadline.crawl_over:
            raise TimeoutError
        yield line
