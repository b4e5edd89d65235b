"""The two bounds: one request at a time per host, and a fixed number in flight over all hosts."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

FAR_BEHIND = 2  # Times the work of any host that waits. An unread listing counts as much work, so it holds this off.


@dataclass(eq=False)
class Host:
    """Whoever holds `turn` may wait out the pause, take a slot and make one request."""

    response_s: float
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    delay_s: float = 0
    expected: int = 0
    """Requests that sources mean to make."""
    faults_in_a_row: int = 0
    _replied_at: float = -math.inf
    _held_until: float = -math.inf
    _replies: int = 0

    @property
    def wait_s(self) -> float:
        return max(0, max(self._replied_at + self.delay_s, self._held_until) - time.monotonic())

    @property
    def pace_s(self) -> float:
        """From one request to the next."""
        return self.response_s + self.delay_s

    @property
    def work_left_s(self) -> float:
        return self.expected * self.pace_s

    def slow_to(self, delay_s: float) -> None:
        """The gentlest pace that any source or robots.txt asks for holds for all."""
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
    """A semaphore that hands out each free slot by the work that hosts have left at that moment."""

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
        everyone = {waiter: claim.host for waiter, claim in self._waiting.items()}
        hosts = {waiter: claim.host for waiter, claim in self._waiting.items() if claim.goes_first} or everyone
        best = max(hosts, key=lambda waiter: hosts[waiter].work_left_s)
        # A host that is far behind ends the pass, and each time it finds no slot after its pause, it ends it later.
        # No slot is kept idle for it, but this one goes to the request that should give it back just in time.
        for due in self._pausing:
            if due.work_left_s > FAR_BEHIND * hosts[best].work_left_s and due.wait_s < hosts[best].response_s:
                return min(hosts, key=lambda waiter: abs(hosts[waiter].response_s - due.wait_s))
        return best
