"""Made-up publishers with real-looking rhythms, and what passes over them would put in their histories."""

import math
import random
from bisect import bisect
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from statistics import geometric_mean

from job.health import readings
from job.health.concerns import concerns
from job.state import Reading, Sign, SourceHistory

START = datetime(2026, 1, 1, tzinfo=UTC)
HOLIDAYS = {(1, 1), (4, 3), (4, 6), (5, 1), (5, 25), (8, 31), (11, 26), (12, 25), (12, 26)}
SCHEDULES = {1: (6,), 7: (1, 5, 8, 11, 15, 18, 21)}
"""The hours of the passes, by their number a day."""
KINDS = {"daily": 50, "weekdays": 20, "irregular": 15, "weekly": 10, "rare": 5}
STORIES_A_DAY = {"daily": (5, 150), "small daily": (2, 5), "weekdays": (1, 25), "irregular": (0.1, 5)}
DECLINES = {
    "Teasers": Sign.SHORT_TEXT,
    "Every page refused or paywalled": Sign.NO_TEXT,
    "94% fewer stories": Sign.FEWER,
    "No stories": Sign.FEWER,
    "Four in five misdated": Sign.MISDATED,
    "Half of its stories left waiting": Sign.BACKLOG,
}
MAX_ARTICLES, LISTED, MISSED_PASSES, BAD_DAYS, BURSTS = 50, 20, 0.02, 0.005, 0.02


@dataclass(frozen=True)
class Publisher:
    kind: str
    stories_a_day: float
    at_weekends: float
    on_holidays: float
    zone: int
    chars: float
    briefs: float
    paywalled: float
    evergreens_a_day: float
    wants_text: bool
    seed: float

    @classmethod
    def drawn(cls, draw, kind=None):
        kind = kind or draw.choices(list(KINDS), list(KINDS.values()))[0]
        least, most = STORIES_A_DAY.get(kind, (1 / 90, 1 / 20))
        at_weekends = {"daily": draw.uniform(0.25, 1), "weekdays": 0}.get(kind, 1)
        return cls(
            kind=kind,
            stories_a_day=least * (most / least) ** draw.random(),
            at_weekends=at_weekends,
            on_holidays=0 if draw.random() < 0.1 else at_weekends,
            zone=draw.randint(-8, 10),
            chars=draw.choice([300, 1500, 3000, 4000, 8000]),
            briefs=draw.choice([0, 0.1, 0.3]),
            paywalled=draw.choice([0, 0, 0, 0.05, 0.3, 0.6]),
            evergreens_a_day=draw.choice([0, 0, 0, 0.1]) * (kind == "daily") * least,
            wants_text=draw.random() < 0.9,
            seed=draw.random(),
        )

    def times(self, days, draw, calm):
        """When its stories appear, in hours from the start. The first are from long before.

        No burst comes between the two days in `calm`, since it would undo a fall that is to be measured.
        """
        times, burst, weekday = [], [], draw.randrange(5)
        for number in range(-30 if self.stories_a_day > 1 else -400, days):
            day = START.date() + timedelta(days=number)
            burst = burst[1:] or ([draw.uniform(2, 6)] * draw.randint(1, 4) if draw.random() < BURSTS else [])
            burst = [] if calm[0] - 1 <= number <= calm[1] else burst
            level = self._level(day) * draw.gammavariate(25, 1 / 25) * (burst[0] if burst else 1)
            count = poisson(self.stories_a_day * level, draw)
            if self.kind == "weekly":
                count = day.weekday() == weekday and level and draw.random() < 0.92
            times += (24 * number + draw.triangular(5, 23, 13) - self.zone for _ in range(int(count)))
        return sorted(times)

    def _level(self, day: date):
        return self.on_holidays if (day.month, day.day) in HOLIDAYS else self.at_weekends if day.weekday() > 4 else 1

    def text(self, draw):
        """A story's length, or 0 if it is behind the paywall."""
        chars = self.chars * draw.lognormvariate(0, 0.6) * (0.15 if draw.random() < self.briefs else 1)
        return 0 if draw.random() < self.paywalled else chars


def poisson(mean, draw):
    count, left = 0, mean - draw.expovariate(1)
    while left > 0:
        count, left = count + 1, left - draw.expovariate(1)
    return count


def follow(publisher, passes_a_day, days, decline=None, during=(math.inf, math.inf)):
    """Yields each pass's scheduled day, as a fraction, and the history after it. `during` is in such days."""
    draw = random.Random(publisher.seed)
    times, history, waiting = publisher.times(days, draw, during), SourceHistory(), 0
    taken = max(0, bisect(times, 0) - LISTED)
    bad_days = {day: draw.choice([403, 503]) for day in range(days) if draw.random() < BAD_DAYS}
    for day in (day + hour / 24 for day in range(days) for hour in SCHEDULES[passes_a_day]):
        fault = decline if during[0] < day <= during[1] else None
        if not decline and draw.random() < MISSED_PASSES:
            continue
        hour = 24 * day + min(draw.expovariate(3), 2)
        new, taken = times[taken : bisect(times, hour)], bisect(times, hour)
        new = [one for one in new if draw.random() < {"94% fewer stories": 0.06, "No stories": 0}.get(fault, 1)]
        fresh = [one for one in new if fault != "Four in five misdated" or draw.random() < 0.2]
        too_old = len(new) - len(fresh) + poisson(publisher.evergreens_a_day / passes_a_day, draw)
        fetched = min(waiting + len(fresh), max(MAX_ARTICLES, round(8 * publisher.stories_a_day)))
        if fault == "Half of its stories left waiting":
            fetched = len(fresh) // 2
        elif bad_days.get(int(day)) == 503:
            fetched = 0
        waiting += len(fresh) - fetched
        stored = fetched * publisher.wants_text
        refused = fault == "Every page refused or paywalled" or bad_days.get(int(day)) == 403
        lengths = [] if refused else list(filter(None, (publisher.text(draw) for _ in range(stored))))
        lengths = [one * 0.08 for one in lengths] if fault == "Teasers" else lengths
        now = START + timedelta(hours=hour)
        chars = round(geometric_mean(lengths)) if lengths else 0
        reading = Reading(int(now.timestamp()), len(fresh) + too_old, too_old, stored, len(lengths), chars, waiting)
        dates = [(START + timedelta(hours=one)).date() for one in fresh]
        history = readings.extended(replace(history, checked_at=now), [reading], dates)
        history = replace(history, concerns=concerns(history, wants_text=publisher.wants_text))
        yield day, history


def false_concerns(publisher, passes_a_day, days):
    """Each concern that is raised about a publisher that stays healthy."""
    raised = (one for _, history in follow(publisher, passes_a_day, days) for one in history.concerns)
    return {(one.sign, one.since) for one in raised}


def days_to_notice(publisher, passes_a_day, decline):
    """The days from the last healthy pass to the concern, and from the last bad pass to its end. Infinite if never.

    It gives None for a publisher that had a day without stories before, since that one does not publish daily.
    """
    draw = random.Random(publisher.seed + 1)
    began = draw.randint(9, 45) + draw.choice(SCHEDULES[passes_a_day]) / 24
    ended, publisher = began + 7, replace(publisher, wants_text=True)
    signs = {}
    for day, history in follow(publisher, passes_a_day, int(ended) + 6, decline, (began, ended)):
        if day == began and not all(one.stories for one in readings.by_day(history.readings)[-28:]):
            return None
        signs[day] = DECLINES[decline] in {one.sign for one in history.concerns}
    found = min((day for day, shown in signs.items() if shown and day > began), default=math.inf)
    gone = min((day for day, shown in signs.items() if not shown and day > ended), default=math.inf)
    return round(found - began, 3), round(gone - ended, 3)
