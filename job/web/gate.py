"""The two bounds: one request at a time per host, and a fixed number in flight over all hosts."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

Rank = Callable[[], tuple[bool, float]]


@dataclass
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


class Slots:
    """A semaphore that gives each free slot to the waiter whose rank is highest at that moment."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: dict[asyncio.Future[None], Rank] = {}

    @asynccontextmanager
    async def take(self, rank: Rank) -> AsyncIterator[None]:
        if self._free:
            self._free -= 1
        else:
            await self._wait(rank)
        try:
            yield
        finally:
            self._release()

    async def _wait(self, rank: Rank) -> None:
        granted = asyncio.get_running_loop().create_future()
        self._waiting[granted] = rank
        try:
            await granted
        except asyncio.CancelledError:
            self._waiting.pop(granted, None)
            if not granted.cancelled():
                self._release()
            raise

    def _release(self) -> None:
        while self._waiting:
            best = max(self._waiting, key=lambda waiter: self._waiting[waiter]())
            del self._waiting[best]
            if not best.cancelled():
                best.set_result(None)
                return
        self._free += 1
