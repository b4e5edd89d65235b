"""Keeps a source's history small: a reading for each recent pass, and one for each day before that."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import groupby

from job.state import Reading, SourceHistory

DAY_S = 24 * 3600
KEEP_DAYS = 35
KEEP_PASSES_FOR_DAYS = 3
"""So the last three days can end at any pass. If they ended at midnight, a concern could take four to appear."""
SHORTEST_DAY_S, LONGEST_DAY_S = 22 * 3600, 28 * 3600  # GitHub often starts a run late.
MOST_DATES = 10


def extended(history: SourceHistory, readings: Iterable[Reading], dates: Iterable[date]) -> SourceHistory:
    now = history.checked_at
    return replace(
        history,
        readings=tuple(_compact([*history.readings, *readings], now).values()),
        dates=tuple(sorted({day for day in (*history.dates, *dates) if day <= now.date()})[-MOST_DATES:]),
    )


def merged(one: SourceHistory, other: SourceHistory) -> SourceHistory:
    """It has the passes of both runs, and those that they share once. A story that both found counts twice."""
    older, newer = sorted((one, other), key=lambda history: history.checked_at)
    both = (*_compact(older.readings, newer.checked_at).items(), *_compact(newer.readings, newer.checked_at).items())
    readings = dict(sorted(both, key=lambda item: (item[1].stories, item[1]))).values()
    alerted = {(each.sign, each.since) for each in older.concerns if each.alerted}
    concerns = tuple(replace(c, alerted=True) if (c.sign, c.since) in alerted else c for c in newer.concerns)
    dates = older.dates if older.edited_at == newer.edited_at else ()
    return extended(replace(newer, readings=(), concerns=concerns), readings, dates)


def by_day(readings: Sequence[Reading]) -> list[Reading]:
    """Whole days, of which the last ends at the latest pass, however many passes a day has.

    The first reading only marks a start, since it holds all that the listing showed by then.
    """
    days, end = [], len(readings) - 1
    for start in reversed(range(end)):
        if (seconds := readings[end].at - readings[start].at) >= SHORTEST_DAY_S:
            day = total(readings[start + 1 : end + 1])
            days.append(_per_day(day, seconds / DAY_S) if seconds > LONGEST_DAY_S else day)
            end = start
    return days[::-1]


def total(readings: Sequence[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    _, stories, too_old, wanted, texts, _, _ = map(sum, zip(*readings, strict=True))
    chars = math.exp(sum(one.texts / texts * math.log(one.chars) for one in readings if one.texts and one.chars > 0))
    return Reading(readings[-1].at, stories, too_old, wanted, texts, round(chars) if texts else 0, readings[-1].waiting)


def _per_day(reading: Reading, days: float) -> Reading:
    return reading._replace(stories=round(reading.stories / days), too_old=round(reading.too_old / days))


def _compact(readings: Iterable[Reading], now: datetime) -> dict[int, Reading]:
    """In order, by the time of their pass or the start of their day. One that no pass can have made is dropped."""
    latest = int(now.timestamp())
    recent = (one for one in readings if latest - KEEP_DAYS * DAY_S <= one.at <= latest)
    possible = sorted(one for one in recent if min(one) >= 0 and one.too_old <= one.stories)

    def slot(reading: Reading) -> int:
        day = reading.at // DAY_S
        return day * DAY_S if latest // DAY_S - day > KEEP_PASSES_FOR_DAYS else reading.at

    return {start: total(list(group)) for start, group in groupby(possible, slot)}
