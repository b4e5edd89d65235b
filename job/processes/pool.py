"""Hands documents to the parser processes. Each has a thread that feeds it, and replaces it if it dies.

The standard library's pools fail every job when one process dies, and cannot reorder jobs or stop a running one.
"""

import asyncio
import ctypes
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
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_CLOSE, _FILTER, _LISTING, _PAGE = range(4)

Request = tuple[str, tuple[object, ...], int]
"""A reader's name, its arguments with the source second, and the seconds that it may take."""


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
        _give_back_large_blocks()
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
        with self.holding(document):
            answer = await self._ask((_LISTING, -urgency), _request("listing", LISTING_LIMIT_S, document, source))
        return answer.listing() if isinstance(answer, Sitemap) else cast(Listing | Refresh, answer)

    async def left_out(self, addresses: list[str], source: Source) -> frozenset[str]:
        """The addresses that the source's filters reject."""
        request = _request("filter", FILTER_LIMIT_S + len(addresses) // 10_000, addresses, source)
        return cast(frozenset[str], await self._ask((_FILTER, 0), request))

    async def page(
        self, document: Document, entry: Entry, source: Source, now: datetime, compare: bool = False
    ) -> Page | Refresh:
        request = _request("page", PAGE_LIMIT_S, document, source, entry, now, compare)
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
        job = _Job((*rank, next(self._serial)), request)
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
                job.answer.set_result(_failure(job.request, self._process.returncode) if answer is None else answer)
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


def _request(reader: str, limit_s: int, subject: object, source: Source, *arguments: object) -> Request:
    return reader, (subject, replace(source, headers=()), *arguments), limit_s  # A header may hold a cookie.


def _failure(request: Request, exit_code: int) -> SourceError:
    """Why a process gave no answer."""
    reader, (_, source, *_), limit_s = request
    if exit_code != -signal.SIGALRM:
        error = SourceError(Cause.BUG, f"the parser process died (exit {exit_code})")
    elif reader == "filter":
        message = f"`include` or `exclude` takes more than {limit_s} s to match; avoid nested repeats like (a+)+"
        error = SourceError(Cause.MISCONFIGURED, message)
    else:
        error = SourceError(Cause.TOO_LARGE, f"takes more than {limit_s} s to parse")
    own_parser = reader != "filter" and cast(Source, source).parser
    return parsers.fault(own_parser, None, error.message) if own_parser else error


def _give_back_large_blocks() -> None:
    """Left to itself, glibc keeps freed documents of up to 32 MB in each thread's heap, which triples the memory."""
    with suppress(AttributeError):  # Other C libraries have no such function.
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**21)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 2**22)
