"""Times a process against the simulated web, and judges it by what the servers saw. Needs Linux."""

import os
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from job.simulated.web import Hit, SimulatedWeb


@dataclass
class Measured:
    wall_s: float
    first_request_s: float
    cpu_s: float
    peak_mb: float
    hits: list[Hit]
    output: str

    @property
    def span_s(self):
        return max(hit.ended for hit in self.hits) - self.hits[0].began

    @property
    def shortest_pause_s(self):
        return min(after.began - before.ended for hits in self._by_host() for before, after in pairwise(hits))

    def floor_s(self, in_flight, pause_s):
        def busy(hits):
            return sum(hit.ended - hit.began for hit in hits)

        busiest_host = max(busy(hits) + pause_s * (len(hits) - 1) for hits in self._by_host())
        return max(busy(self.hits) / in_flight, busiest_host)

    def _by_host(self):
        hosts = defaultdict(list)
        for hit in self.hits:
            hosts[hit.origin].append(hit)
        return hosts.values()


def open_web():
    """Each site has an address of its own, since Scrapy tells hosts apart by name alone."""
    return SimulatedWeb(lambda number: f"127.0.{number // 250}.{number % 250 + 1}")


def measure(web, start):
    """`start` returns a process that leads its own group and prints to a pipe."""
    web.hits, samples, over = [], [0], threading.Event()
    began, process = time.monotonic(), start()

    def sample():
        while not over.wait(0.25):
            samples.append(_memory_mb(process.pid))

    threading.Thread(target=sample).start()
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    wall_s, process.returncode = time.monotonic() - began, os.waitstatus_to_exitcode(status)
    over.set()
    assert process.returncode == 0, output
    return Measured(wall_s, web.hits[0].began - began, usage.ru_utime + usage.ru_stime, max(samples), web.hits, output)


def _memory_mb(pid):
    """The proportional set size of a process and its children."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0]) / 1024
        children = (
            child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
        )
        return own + sum(map(_memory_mb, children))
    return 0


def show(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
