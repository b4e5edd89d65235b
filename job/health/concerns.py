"""From a source's history to the signs that it is going bad.

One comparison finds most of them. A day is poor if it gives far less than is usual for the source. Three or more poor
days in a row are a concern once they rest on too many stories to be chance. So a busy source is judged in three days,
and a rare one takes longer. `tests/health/publishers.py` is the simulation on which the constants were chosen.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import fmean, median_low

from job.health.readings import DAY_S, MOST_DATES, by_day
from job.state import Concern, Reading, Sign, SourceHistory

SHORTEST_HISTORY_S = 6.5 * DAY_S  # A week, though its first run may have begun late.
SHORTEST_SPELL = 3
SHORTEST_PAST = 4
STANDARD_ERRORS = 4.5
NEXT_TO_NONE, FEWEST_WITHOUT_ANY = 0.02, 6
HOLIDAYS = 2  # As at Christmas.
NEW_NORMAL_AFTER = timedelta(days=90)
STALE_AFTER_DAYS, STALE_AFTER_GAPS = 90, 5
SILENT_AFTER_DAYS, SILENT_AFTER_GAPS = 14, 8
BACKLOG_DAYS = 14
SHORTEST_BACKLOG = 5
OF_TEXTS = (Sign.NO_TEXT, Sign.SHORT_TEXT)

Days = Sequence[Reading]
Figures = tuple[float, float]
"""What a source gives now, and what is usual for it."""


def _arcsine(share: float, size: int) -> float:
    """Anscombe's transform, which does not take three out of three for a certainty."""
    return 2 * math.asin(math.sqrt((share * size + 3 / 8) / (size + 3 / 4)))


@dataclass(frozen=True)
class Measure:
    """An amount for each day, or for each story. Unless it is stabilised in another way, it is a share."""

    amount: Callable[[Reading], int]
    per: Callable[[Reading], int]
    stabilised: Callable[[float, int], float] = _arcsine
    """Puts the mean of so many days or stories on a scale where chance moves each by about 1."""
    poor_below: float = 1 / 2
    """As a share of what is usual."""
    excuses: Callable[[Days, Days, float], bool] = lambda _past, _spell, _usual: False

    def of(self, days: Days) -> float:
        return sum(map(self.amount, days)) / max(self.size(days), 1)

    def size(self, days: Days) -> int:
        return sum(map(self.per, days))


def _may_be_days_off(past: Days, spell: Days, usual: float) -> bool:
    """Whether holidays or the source's habits explain so few stories. No calendar is needed to know its weekend.

    A spell must outlast the holidays by three days for each day a week on which the source usually gives as few.
    """
    stories = fmean(day.stories for day in spell)
    quiet_days_a_week = 7 * fmean(day.stories <= stories for day in past)
    return len(spell) < HOLIDAYS + 3 * quiet_days_a_week or stories >= usual / (5 if len(spell) < 7 else 3)


MEASURES = {
    Sign.NO_TEXT: Measure(lambda day: min(day.texts, day.wanted), lambda day: day.wanted, poor_below=2 / 3),
    Sign.SHORT_TEXT: Measure(lambda day: day.chars * day.texts, lambda day: day.texts, lambda x, _: math.log1p(x)),
    Sign.MISDATED: Measure(lambda day: day.stories - day.too_old, lambda day: day.stories, poor_below=3 / 4),
    Sign.FEWER: Measure(lambda day: day.stories, lambda _: 1, lambda x, _: 2 * x**0.5, excuses=_may_be_days_off),
}


def concerns(history: SourceHistory, *, wants_text: bool = True) -> tuple[Concern, ...]:
    """The concerns at the latest reading, worst first. `history` still has those of the pass before."""
    now, edited_at = history.checked_at, history.edited_at
    # An edit changes what a source lists. It must not make a fault in its texts the norm.
    before = {one.sign: one for one in history.concerns if one.sign in OF_TEXTS or one.since >= edited_at}
    days = _days(history.readings)
    since_edit = _days([one for one in history.readings if one.at >= edited_at.timestamp()])
    found = {
        Sign.STALE: _stale(history.dates, now.date()),
        Sign.BACKLOG: _backlog([day.waiting for day in days], before.get(Sign.BACKLOG)),
    }
    for sign, measure in MEASURES.items():
        own = since_edit if sign not in OF_TEXTS else days if wants_text else []
        stands = sign in before and now - before[sign].since < NEW_NORMAL_AFTER
        found[sign] = _lasting(own, measure, before[sign]) if stands else _fall(own, measure)
    if found[Sign.MISDATED]:  # That is why its newest story looks old.
        found[Sign.STALE] = None
    if not (found[Sign.FEWER] or found[Sign.STALE]):
        found[Sign.FEWER] = _silence(since_edit, history.dates, now.date())
    return tuple(_concern(sign, figures, before.get(sign), now) for sign in Sign if (figures := found[sign]))


def is_borne_out(concern: Concern, readings: Sequence[Reading]) -> bool:
    """Whether the latest pass shows it too. One that has just been mended takes a day or two to end."""
    if measure := MEASURES.get(concern.sign):
        return bool(measure.size(readings[-1:])) and measure.of(readings[-1:]) < measure.poor_below * concern.usual
    return concern.sign is Sign.STALE or any(last.waiting < now.waiting for last, now in pairwise(readings[-2:]))


def _days(readings: Sequence[Reading]) -> Days:
    """None until there is a week of them."""
    return by_day(readings) if readings and readings[-1].at - readings[0].at >= SHORTEST_HISTORY_S else []


def _fall(days: Days, measure: Measure) -> Figures | None:
    if measure.stabilised is _arcsine and measure.of(days) < NEXT_TO_NONE:  # Such a share is a fault, however usual.
        return (measure.of(days), 1) if measure.size(days) >= FEWEST_WITHOUT_ANY else None
    for length in range(SHORTEST_SPELL, len(days) - SHORTEST_PAST + 1):
        past, spell = days[:-length], days[-length:]
        usual, value, telling = _usual(past, measure), measure.of(spell), list(filter(measure.per, spell))
        if not usual or any(measure.of([day]) >= measure.poor_below * usual for day in telling):
            break
        if len(telling) >= SHORTEST_SPELL:
            then, now = measure.size(past), measure.size(spell)
            errors = (measure.stabilised(usual, then) - measure.stabilised(value, now)) / math.sqrt(1 / then + 1 / now)
            if errors > STANDARD_ERRORS and not measure.excuses(past, spell, usual):
                return value, usual
    return None


def _usual(days: Days, measure: Measure) -> float:
    """Its median week, so that weekends count but do not decide. A burst cannot lift it past most of its days."""
    weeks = (days[max(end - 7, 0) : end] for end in range(len(days), 0, -7))
    values = sorted(measure.of([day]) for day in days if measure.per(day))
    if not values:
        return 0
    return min(median_low(measure.of(week) for week in weeks if measure.size(week)), values[len(values) * 3 // 4])


def _lasting(days: Days, measure: Measure, concern: Concern) -> Figures | None:
    """A concern lasts while the last two days, taken together, are poor. Days without stories change nothing."""
    if not days:
        return None
    value = measure.of(days[-2:]) if measure.size(days[-2:]) else concern.value
    return (value, concern.usual) if value < measure.poor_below * concern.usual else None


def _stale(dates: Sequence[date], today: date) -> Figures | None:
    age, gap = (today - dates[-1]).days if dates else 0, _long_gap(dates)
    return (age, gap) if age > max(STALE_AFTER_DAYS, STALE_AFTER_GAPS * gap) else None


def _silence(days: Days, dates: Sequence[date], today: date) -> Figures | None:
    """A month has too few of a rare source's stories to show that they have stopped, but their dates can."""
    if not days or len(dates) < MOST_DATES or any(day.stories for day in days[-SILENT_AFTER_DAYS:]):
        return None
    is_overdue = (today - dates[-1]).days > max(SILENT_AFTER_DAYS, SILENT_AFTER_GAPS * _long_gap(dates))
    return (0, (len(dates) - 1) / (dates[-1] - dates[0]).days) if is_overdue else None


def _long_gap(dates: Sequence[date]) -> int:
    """The second longest wait for a story, in days. The longest may begin at a pinned post."""
    gaps = sorted((later - earlier).days for earlier, later in pairwise(dates))
    return gaps[-2:][0] if gaps else 0


def _backlog(waiting: Sequence[int], before: Concern | None) -> Figures | None:
    """It begins with a new high on each of three days.

    It ends after three days without growth, or when the list is no longer than it was a week ago.
    """
    if len(waiting) <= SHORTEST_SPELL:
        return None
    earlier, recent = waiting[-BACKLOG_DAYS:-SHORTEST_SPELL], waiting[-SHORTEST_SPELL:]
    if before:
        shrinks = all(high >= low for high, low in pairwise([earlier[-1], *recent]))
        return None if shrinks or recent[-1] <= waiting[-8:][0] else (recent[-1], before.usual)
    climbs = all(low < high for low, high in pairwise([max(earlier), *recent]))
    return (recent[-1], earlier[-1]) if climbs and recent[-1] >= SHORTEST_BACKLOG else None


def _concern(sign: Sign, figures: Figures, before: Concern | None, now: datetime) -> Concern:
    value, usual = (round(figure, 2) for figure in figures)
    return replace(before, value=value, usual=usual) if before else Concern(sign, now, value, usual)
