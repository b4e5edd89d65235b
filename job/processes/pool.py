"""Hands documents to the parser processes. Each has a thread that feeds it, and replaces it if it dies.

The standard library's pools fail every job when one process dies, and cannot reorder jobs or stop a running one.
"""

import asyncio
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from queue import PriorityQueue
from typing import Any, Self, cast

from job.config import parsers, secrets
from job.errors import Cause, SourceError
from job.models import Document, Entry, Listing, Page, Refresh, Source
from job.parse.rows import Sitemap

PAGE_LIMIT_S = 20
LISTING_LIMIT_S = 60
FILTER_LIMIT_S = 3
MOST_BACKLOG_BYTES = 32_000_000
_CLOSE, _FILTER, _LISTING, _PAGE = range(4)

Request = tuple[str, tuple[object, ...], int]
"""A reader's name, its arguments, and the seconds that it may take."""


@dataclass(order=True)
class _Job:
    rank: tuple[float, ...]
    request: Request | None = field(default=None, compare=False)
    answer: Future[Any] = field(default_factory=Future, compare=False)


class ParserPool:
    """Entering starts the processes without waiting for them, so their imports overlap with the main process's."""

    def __init__(self, processes: int = 1) -> None:
        self._processes = processes
        self._jobs: PriorityQueue[_Job] = PriorityQueue()
        self._serial = itertools.count()
        self._feeders: list[_Feeder] = []
        self._backlog_bytes = 0
        self._shrunk = asyncio.Event()

    def __enter__(self) -> Self:
        self._feeders = [_Feeder(self._jobs) for _ in range(self._processes)]
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for feeder in self._feeders:
            self._jobs.put(_Job((_CLOSE,)))
            feeder.kill()
        while self._feeders:
            self._feeders.pop().join()

    async def listing(self, document: Document, source: Source, urgency: float = 0) -> Listing | Refresh:
        """Listings are parsed before pages, since they lead to more requests. Higher urgency goes first."""
        with self.holding(document), _blaming_own_parser(source):
            request = ("listing", (document, source), LISTING_LIMIT_S)
            answer = await self._ask((_LISTING, -urgency), request)
        return answer.listing() if isinstance(answer, Sitemap) else cast(Listing | Refresh, answer)

    async def left_out(self, addresses: list[str], source: Source) -> frozenset[str]:
        """The addresses that the source's filters reject."""
        limit_s = FILTER_LIMIT_S + len(addresses) // 10_000
        try:
            return cast(frozenset[str], await self._ask((_FILTER, 0), ("filter", (addresses, source), limit_s)))
        except SourceError as error:
            if error.cause is not Cause.TOO_LARGE:
                raise
            message = f"`include` or `exclude` takes more than {limit_s} s to match; avoid nested repeats like (a+)+"
            raise SourceError(Cause.MISCONFIGURED, message) from None

    async def page(
        self, document: Document, entry: Entry, source: Source, now: datetime, compare: bool = False
    ) -> Page | Refresh:
        request = ("page", (document, entry, source, now, compare), PAGE_LIMIT_S)
        with _blaming_own_parser(source):
            return cast(Page | Refresh, await self._ask((_PAGE, 0), request))

    @contextmanager
    def holding(self, document: Document) -> Iterator[None]:
        """Count this document as waiting to be parsed until the block ends."""
        self._backlog_bytes += len(document.body)
        try:
            yield
        finally:
            self._backlog_bytes -= len(document.body)
            self._shrunk.set()

    async def room(self) -> None:
        """Wait while fetching has run too far ahead of parsing."""
        while self._backlog_bytes > MOST_BACKLOG_BYTES:
            self._shrunk.clear()
            await self._shrunk.wait()

    async def _ask(self, rank: tuple[float, ...], request: Request) -> object:
        reader, arguments, limit_s = request
        # A header may hold a cookie that was typed into the list.
        arguments = tuple(replace(each, headers=()) if isinstance(each, Source) else each for each in arguments)
        job = _Job((*rank, next(self._serial)), (reader, arguments, limit_s))
        self._jobs.put(job)
        try:
            answer = await asyncio.wrap_future(job.answer)
        except asyncio.CancelledError:
            if not job.answer.cancel():  # It has begun, and would keep a core busy during the last push.
                for feeder in self._feeders:
                    feeder.abort(job)
            raise
        if isinstance(answer, SourceError):
            raise answer
        return answer


class _Feeder(threading.Thread):
    def __init__(self, jobs: PriorityQueue[_Job]) -> None:
        super().__init__(daemon=True)
        self._jobs, self._lock, self._killed = jobs, threading.Lock(), False
        self._process = _spawn()
        self._job: _Job | None = None
        self.start()

    def abort(self, job: _Job) -> None:
        with self._lock:
            if self._job is job:
                self._process.kill()
                self._process.wait()

    def kill(self) -> None:
        with self._lock:
            self._killed = True
            self._process.kill()

    def run(self) -> None:
        self._exchange(None)
        while (job := self._jobs.get()).request:
            if job.answer.set_running_or_notify_cancel():
                self._restart_if_dead()
                self._job = job
                answer = self._exchange(job.request)
                with self._lock:
                    self._job = None
                if answer is None:
                    answer = _exit_error(self._process.returncode, job.request[2])
                job.answer.set_result(answer)
                del job, answer  # Or the last page would stay in memory.
        self._reap()

    def _exchange(self, request: Request | None) -> object:
        """The process's next answer, or None if it has died."""
        assert self._process.stdin
        assert self._process.stdout
        try:
            if request:
                pickle.dump(request, self._process.stdin)
                self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._reap()
            return None

    def _restart_if_dead(self) -> None:
        with self._lock, suppress(OSError):
            if self._killed or self._process.poll() is None:
                return
            self._reap()
            self._process = _spawn()
        self._exchange(None)

    def _reap(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def _spawn() -> subprocess.Popen[bytes]:
    # Parsers read untrusted input, so they do not get the variables that hold secrets.
    secret = ("JOB_", "GITHUB_", secrets.PREFIX)
    kept = {name: value for name, value in os.environ.items() if not name.upper().startswith(secret)}
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "job.processes.child"],
        env=kept | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    # Parsers get a lower CPU priority, so that they do not delay the main process's requests.
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + 10)
    return process


class _Ended(SourceError):
    """The process gave no answer."""


@contextmanager
def _blaming_own_parser(source: Source) -> Iterator[None]:
    try:
        yield
    except _Ended as error:
        if source.parser:
            raise parsers.fault(source.parser, None, error.message) from None
        raise


def _exit_error(code: int, limit_s: int) -> SourceError:
    if code == -signal.SIGALRM:
        return _Ended(Cause.TOO_LARGE, f"takes more than {limit_s} s to parse")
    return _Ended(Cause.BUG, f"the parser process died (exit {code})")
