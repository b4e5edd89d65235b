"""Which sitemaps of an index to read, and in which order.

Sitemaps whose names differ only in their numbers are a series. Its newest may be the one with the latest date, the
highest number or the lowest, since dates are often missing or all alike. So it is walked from each of those ends.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta

from job import urls
from job.models import NEVER, Entry
from job.text import hashed

_DAY = timedelta(days=1)
_YEAR = re.compile(r"(?<!\d)20\d\d")


def changed(children: Iterable[Entry], read: dict[str, datetime], cutoff: datetime) -> list[Entry]:
    """The sitemaps that may hold something new. A date without a time may mean the end of that day."""
    return [
        child
        for child in children
        if (
            child.published >= cutoff - _DAY and read.get(child.url) != child.published
            if child.published
            else child.url not in read
        )
    ]


def closed_on(child: Entry, entries: Sequence[Entry], index: Iterable[Entry], now: datetime) -> datetime | None:
    """For an undated sitemap of a past day or month, which will not change again, the date of its last story."""
    later = sum(_series(other) == _series(child) and _numbers(other) > _numbers(child) for other in index)
    last = max((entry.published or now for entry in entries), default=now)
    return last if _YEAR.search(_name(child)) and later > 1 and now - last > 2 * _DAY else None


def newest(children: Iterable[Entry]) -> Entry:
    return max(children, key=lambda child: (child.published or NEVER, _numbers(child)))


def walks(children: Iterable[Entry], now: datetime) -> list[list[Entry]]:
    """Lists of sitemaps. The caller reads each list in order, until a sitemap has no recent story."""
    series: dict[str, list[Entry]] = {}
    for child in children:
        series.setdefault(_series(child), []).append(child)

    def rank(name: str) -> tuple[bool, int, str]:
        hour = int((newest(series[name]).published or NEVER).timestamp() // 3600)
        # Ties fall differently in each pass, so that in an index too large for one, each series gets its turn.
        return "news" in _name(series[name][0]), hour, hashed(f"{name} {now}")

    return [walk for name in sorted(series, key=rank, reverse=True) for walk in _ends(series[name])]


def has_recent(entries: Iterable[Entry], cutoff: datetime) -> bool:
    return any(entry.published and entry.published >= cutoff for entry in entries)


def tells_changes(modified: datetime, now: datetime) -> bool:
    """Whether this date will change if a story is added. One without a time stays the same all day."""
    return modified.time() != time.min or now - modified > 2 * _DAY


def settled(read: dict[str, datetime], now: datetime) -> dict[str, datetime]:
    """The old sitemaps, which even a full read may skip. A site may add to a recent one and not update its date."""
    return {url: modified for url, modified in read.items() if now - modified > 7 * _DAY}


def _ends(series: Sequence[Entry]) -> list[list[Entry]]:
    falling = sorted(series, key=_numbers, reverse=True)
    by_date = sorted(falling, key=lambda child: child.published or NEVER, reverse=True)
    return [by_date, falling] if all(_YEAR.search(_name(c)) for c in series) else [by_date, falling, falling[::-1]]


def _series(child: Entry) -> str:
    return re.sub(r"\d+", "", child.url)


def _name(child: Entry) -> str:
    return urls.after_origin(child.url).lower()


def _numbers(child: Entry) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", _name(child))]
