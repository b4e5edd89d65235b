"""The first moments of a pass, which are arranged for speed because start-up is billed."""

import gc
import resource
from contextlib import suppress
from datetime import datetime

import loky

from job.archive.filter import Filter
from job.deadline import Deadline
from job.processes.pool import ParserPool

MOST_PARSERS = 4


def launch(started_at: datetime, refetch: Filter | None = None) -> int:
    deadline = Deadline()
    deadline.catch_signals()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # Every host may have a socket open.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))
    # In a container, `os.cpu_count` would count the cores of the whole host.
    # The parser processes start first, and load their libraries while this process loads its own.
    with ParserPool(min(loky.cpu_count(), MOST_PARSERS)) as parsers:
        gc.disable()
        from job.cli.scrape import scrape

        gc.freeze()  # Modules are never freed, so the garbage collector need not scan them.
        gc.enable()
        return scrape(started_at, parsers, deadline, refetch)
