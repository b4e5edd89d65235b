"""The `newspool` command in a process of its own, with its clock put forward.

Loading libraries would take most of the soak's time. So each process is forked from one that has loaded them, and it
parses in a thread instead of starting parser processes.
"""

import asyncio
import math
import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from job import clock
from job.__main__ import main
from job.cli import launch
from job.delivery import draft, service
from job.errors import SourceError
from job.processes import child
from job.processes.pool import ParserPool
from job.storage import bundle

_real_now = clock.now
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        "job.cli.scrape",
        "job.cli.export",
        "job.cli.send",
        "job.cli.sync",
        "tests.soak.process",
        "tests.soak.world",
        "tests.support",
    ]
)


def put_forward(hours):
    clock.now = lambda: _real_now() + timedelta(hours=hours)


class Command:
    def __init__(self, runner, hours, *arguments):
        self._folder = runner.folder
        settings = {f"JOB_{name.upper()}": str(value) for name, value in runner.settings.items()}
        self._cpu_s = _forks.RawValue("d")
        self.process = _forks.Process(target=_run, args=(self._folder, settings, hours, arguments, self._cpu_s))
        self.process.start()

    def wait(self):
        """The exit code, the standard output and the standard error."""
        self.process.join(timeout=120)
        self.process.kill()
        return self.process.exitcode, *(self._printed(name) for name in ("stdout", "stderr"))

    def _printed(self, name):
        path = self._folder / name  # A kill may come before it is made, or in the middle of a character.
        return path.read_text(errors="replace") if path.exists() else ""

    @property
    def cpu_s(self):
        return self._cpu_s.value


class _ThreadParser(ParserPool):
    def __init__(self, _):
        super().__init__(processes=0)
        self._thread = ThreadPoolExecutor(1)

    async def _ask(self, _, request):
        answer = await asyncio.wrap_future(self._thread.submit(child.answer, *request[:2]))
        if isinstance(answer, SourceError):
            raise answer
        return answer


def _run(folder, settings, hours, arguments, cpu_s):
    for name in ("stdout", "stderr"):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT), getattr(sys, name).fileno())
    for name in [name for name in os.environ if name.startswith(("JOB_", "GITHUB_"))]:
        del os.environ[name]
    os.environ.update(settings)
    tempfile.tempdir, sys.argv, launch.ParserPool = str(folder), ["newspool", *arguments], _ThreadParser
    put_forward(hours)
    bundle.MOST_PLAIN_BYTES //= 5  # The soak has few sources, and must bundle their state all the same.
    draft.FIVE_MINUTES_OF_WORDS = service.MOST_MESSAGES = math.inf  # A digest must name all that it counts as sent.
    code = main()
    cpu_s.value = sum(os.times()[:4])
    sys.exit(code)
