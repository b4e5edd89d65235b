"""How often a healthy source causes a concern, and how soon a bad one does. No pass is made."""

import math
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, product, repeat
from statistics import fmean

from tests.benchmarks.measure import show
from tests.health.publishers import DECLINES, SCHEDULES, Publisher, days_to_notice, false_concerns

SOURCES, DAYS = 1000, 365


def health(_, seed):
    draw = random.Random(seed)
    healthy = [Publisher.drawn(draw) for _ in range(SOURCES)]
    daily = [Publisher.drawn(draw, "daily") for _ in range(SOURCES)]
    small = [Publisher.drawn(draw, "small daily") for _ in range(SOURCES // 2)]
    with ProcessPoolExecutor() as pool:
        raised = pool.map(false_concerns, healthy, cycle(SCHEDULES), repeat(DAYS), chunksize=10)
        signs = Counter(sign.value for concerns in raised for sign, _ in concerns)
        show("False concerns for each 100 sources a month", f"{signs.total() / (SOURCES / 100) / 12:.2f}", dict(signs))
        show("Decline", *(f"{size}, {n} a day" for size, n in product(("Daily", "Small"), SCHEDULES)))
        for decline in DECLINES:
            trials = product((daily, small), SCHEDULES)
            delays = (pool.map(days_to_notice, some, repeat(n), repeat(decline), chunksize=10) for some, n in trials)
            show(decline, *(_within_three_days(list(filter(None, each))) for each in delays))


def _within_three_days(delays):
    noticed = fmean(found <= 3 for found, _ in delays)
    ended = fmean(gone <= 3 for found, gone in delays if found < math.inf)
    return f"{noticed:.1%} of {len(delays)} found, {ended:.1%} ended"
