"""The two bounds: one request at a time per host, and a fixed number in flight over all hosts.

A slot is taken last, after the host's turn and its pause, so that none is held by a request that only waits.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

STRAGGLER_RATIO = 2


@dataclass(eq=False)
class Host:
    """Whoever holds `turn` may wait out the pause, take a slot and make one request."""

    response_s: float
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    delay_s: float = 0
    expected: int = 0
    """How many more requests the sources plan to make to this host."""
    failures_in_a_row: int = 0
    _replied_at: float = -math.inf
    _held_until: float = -math.inf
    _replies: int = 0

    @property
    def wait_s(self) -> float:
        return max(0, max(self._replied_at + self.delay_s, self._held_until) - time.monotonic())

    @property
    def pace_s(self) -> float:
        """The expected time from the start of one request to the start of the next."""
        return self.response_s + self.delay_s

    @property
    def work_left_s(self) -> float:
        return self.expected * self.pace_s

    def slow_to(self, delay_s: float) -> None:
        """The longest delay that any source or robots.txt asks for applies to every source on this host."""
        self.delay_s = max(self.delay_s, delay_s)

    def hold(self, seconds: float) -> None:
        self._held_until = max(self._held_until, time.monotonic() + seconds)

    def replied(self, after_s: float) -> None:
        self._replied_at = time.monotonic()
        self._replies += 1
        self.response_s += (after_s - self.response_s) / (self._replies + 1)


class Slots:
    """A semaphore that gives each free slot to the waiting host with the most work left."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: dict[asyncio.Future[None], tuple[Host, bool]] = {}
        self._pausing: set[Host] = set()

    @asynccontextmanager
    async def take(self, host: Host, *, goes_first: bool = False) -> AsyncIterator[None]:
        granted = asyncio.get_running_loop().create_future()
        self._waiting[granted] = host, goes_first
        try:
            self._grant()
            await granted
            yield
        finally:
            if not self._waiting.pop(granted, None):  # It was given a slot, even if it was cancelled before using it.
                self._free += 1
                self._pausing = {one for one in (*self._pausing, host) if one.wait_s}
                self._grant()

    def _grant(self) -> None:
        while self._free and self._waiting:
            chosen = self._choose()
            del self._waiting[chosen]
            self._free -= 1
            if not chosen.cancelled():
                chosen.set_result(None)

    def _choose(self) -> asyncio.Future[None]:
        """Sources that the last pass missed go first. Among the rest, the host with the most work left wins."""
        missed = {waiter: host for waiter, (host, goes_first) in self._waiting.items() if goes_first}
        hosts = missed or {waiter: host for waiter, (host, _) in self._waiting.items()}
        busiest = max(hosts, key=lambda waiter: hosts[waiter].work_left_s)
        far_behind_s, response_s = STRAGGLER_RATIO * hosts[busiest].work_left_s, hosts[busiest].response_s
        for straggler in self._pausing:
            # This host decides when the pass ends, so lend the slot to a request that should end as its pause does.
            if straggler.work_left_s > far_behind_s and (wait_s := straggler.wait_s) < response_s:
                return min(hosts, key=lambda waiter: abs(hosts[waiter].response_s - wait_s))
        return busiest
