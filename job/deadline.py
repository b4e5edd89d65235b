"""When a run must end: at its budget, or soon after a signal."""

import math
import signal
import time
from collections.abc import Callable
from types import FrameType

# Actions kills a cancelled step after 10 s. Saving stops well before that, to leave time for the summary.
SIGNAL_GRACE_S = 4.0
MOST_KEPT_BACK_S = 30.0
LEAST_TIME_TO_SAVE_S = 3.0
# A push that is given up is uploaded as an artifact instead, which would begin the next minute anyway.
CAP_GRACE_S = 60.0


def reserve_s(budget_s: float, push_s: float | None) -> float:
    """The time kept back to save and push: enough for two tries at the slowest push, and more in a long run."""
    if push_s is None:
        return min(budget_s / 4, MOST_KEPT_BACK_S)
    needed = max(LEAST_TIME_TO_SAVE_S + 2 * push_s, min(budget_s / 16, MOST_KEPT_BACK_S))
    return min(needed, budget_s / 2)


def half_of(time_left_s: Callable[[], float], at_most_s: float) -> Callable[[], bool]:
    """A test of whether, from now on, half of the time or `at_most_s` has been used. A signal can shorten the time."""
    began = time.monotonic()
    return lambda: time.monotonic() - began > min(time_left_s(), at_most_s)


class Deadline:
    """Two deadlines that any thread may poll: one for crawling, and a later one for saving."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self.push_s: float | None = None
        """This run's slowest push so far."""
        self.earlier_push_s: float | None = None
        """The slowest of recent runs."""
        self._began = 0.0
        self._budget_s = self._save_by = self._killed_at = math.inf

    def catch_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)

    def set_budget(self, budget_s: float, spent_s: float) -> None:
        self._began, self._budget_s = time.monotonic() - spent_s, budget_s
        self._save_by = self._began + budget_s
        self.allow_saving()

    def cap(self, budget_s: float) -> None:
        """Aim to end sooner, but let a slow push finish."""
        self._budget_s = min(self._budget_s, budget_s)
        self._save_by = min(self._save_by, self._began + budget_s + CAP_GRACE_S)
        self.allow_saving()

    def allow_saving(self) -> None:
        """Overrunning the budget by seconds is better than losing the pass."""
        self._save_by = max(self._save_by, time.monotonic() + LEAST_TIME_TO_SAVE_S)

    @property
    def crawl_left_s(self) -> float:
        slowest = max((s for s in (self.push_s, self.earlier_push_s) if s is not None), default=None)
        return self._began + self._budget_s - reserve_s(self._budget_s, slowest) - time.monotonic()

    @property
    def crawl_over(self) -> bool:
        return self.signal is not None or self.crawl_left_s <= 0

    @property
    def saving_left_s(self) -> float:
        return min(self._save_by, self._killed_at) - time.monotonic()

    @property
    def saving_over(self) -> bool:
        return self.saving_left_s <= 0

    @property
    def grace_over(self) -> bool:
        """Whether a signal has come, and the seconds that it leaves are up."""
        return time.monotonic() > self._killed_at

    def _on_signal(self, number: int, _: FrameType | None) -> None:
        if self.signal is None:
            self.signal, self._killed_at = number, time.monotonic() + SIGNAL_GRACE_S
