"""When a run must end: at its budget, or soon after a signal."""

import math
import signal
import time
from types import FrameType

# Actions kills a cancelled step after 10 s. Saving stops well before that, to leave time for the summary.
SIGNAL_GRACE_S = 4.0
MOST_KEPT_BACK_S = 30.0
LEAST_TIME_TO_SAVE_S = 3.0


class Deadline:
    """Two deadlines that any thread may poll: one for crawling, and a later one for saving."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self._crawl_by = self._save_by = self._killed_at = math.inf

    def catch_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)

    def set_budget(self, budget_s: float, spent_s: float) -> None:
        self._save_by = time.monotonic() + budget_s - spent_s
        self._crawl_by = self._save_by - min(budget_s / 4, MOST_KEPT_BACK_S)
        self.allow_saving()

    def allow_saving(self) -> None:
        """Overrunning the budget by seconds is better than losing the pass."""
        self._save_by = max(self._save_by, time.monotonic() + LEAST_TIME_TO_SAVE_S)

    @property
    def crawl_left_s(self) -> float:
        return self._crawl_by - time.monotonic()

    @property
    def crawl_over(self) -> bool:
        return self.signal is not None or time.monotonic() >= self._crawl_by

    @property
    def saving_over(self) -> bool:
        return time.monotonic() >= min(self._save_by, self._killed_at)

    def _on_signal(self, number: int, _: FrameType | None) -> None:
        if self.signal is None:
            self.signal, self._killed_at = number, time.monotonic() + SIGNAL_GRACE_S
