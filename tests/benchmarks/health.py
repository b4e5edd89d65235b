"""How often a healthy source causes a concern, and how soon a bad one does. No pass is made."""

import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, repeat
from statistics import fmean

from tests.benchmarks.measure import show
from tests.health.publishers import DECLINES, SCHEDULES, Publisher, days_to_notice, false_concerns

SOURCES, DAYS = 1000, 365


def health(_, seed):
    draw = random.Random(seed)
    healthy = [Publisher.drawn(draw) for _ in range(SOURCES)]
    daily = [Publisher.drawn(draw, "daily") for _ in range(SOURCES)]
    with ProcessPoolExecutor() as pool:
        raised = pool.map(false_concerns, healthy, cycle(SCHEDULES), repeat(DAYS), chunksize=10)
        signs = Counter(sign.value for concerns in raised for sign, _ in concerns)
        show("False concerns for each 100 sources a month", f"{signs.total() / (SOURCES / 100) / 12:.2f}", dict(signs))
        show("Decline", *(f"Found, and ended, within three days at {passes} a day" for passes in SCHEDULES))
        for decline in DECLINES:
            trials = (pool.map(days_to_notice, daily, repeat(n), repeat(decline), chunksize=10) for n in SCHEDULES)
            show(decline, *(_within_three_days(list(filter(None, delays))) for delays in trials))


def _within_three_days(delays):
    found, ended = (fmean(days <= 3 for days in column) for column in zip(*delays, strict=True))
    return f"{found:.1%} and {ended:.1%} of {len(delays)}"
