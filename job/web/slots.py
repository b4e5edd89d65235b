"""The two bounds: one request at a time per host, and a fixed number in flight over all hosts."""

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


@dataclass(frozen=True)
class Claim:
    host: Host
    goes_first: bool = False


class Slots:
    """A semaphore that gives each free slot to the waiting host with the most work left."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: dict[asyncio.Future[None], Claim] = {}
        self._pausing: set[Host] = set()

    @asynccontextmanager
    async def take(self, claim: Claim) -> AsyncIterator[None]:
        if self._free:
            self._free -= 1
        else:
            await self._wait(claim)
        try:
            yield
        finally:
            self._pausing = {host for host in (*self._pausing, claim.host) if host.wait_s}
            self._release()

    async def _wait(self, claim: Claim) -> None:
        granted = asyncio.get_running_loop().create_future()
        self._waiting[granted] = claim
        try:
            await granted
        except asyncio.CancelledError:
            self._waiting.pop(granted, None)
            if not granted.cancelled():
                self._release()
            raise

    def _release(self) -> None:
        while self._waiting:
            chosen = self._choose()
            del self._waiting[chosen]
            if not chosen.cancelled():
                chosen.set_result(None)
                return
        self._free += 1

    def _choose(self) -> asyncio.Future[None]:
        """Sources that the last pass missed go first. Among the rest, the host with the most work left wins."""
        everyone = {waiter: claim.host for waiter, claim in self._waiting.items()}
        hosts = {waiter: claim.host for waiter, claim in self._waiting.items() if claim.goes_first} or everyone
        busiest = max(hosts, key=lambda waiter: hosts[waiter].work_left_s)
        if straggler := self._straggler(hosts[busiest]):
            # Pick the request that should finish as the straggler's pause ends, so that the slot is free for it then.
            return min(hosts, key=lambda waiter: abs(hosts[waiter].response_s - straggler.wait_s))
        return busiest

    def _straggler(self, busiest: Host) -> Host | None:
        """A pausing host with so much work left that it decides when the pass ends, and that needs a slot soon."""
        behind = (host for host in self._pausing if host.work_left_s > STRAGGLER_RATIO * busiest.work_left_s)
        return next((host for host in behind if host.wait_s < busiest.response_s), None)
