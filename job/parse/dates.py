"""Dates as publishers write them. An incomplete or ambiguous date is read as None.

dateparser knows the most languages and zones, but is slow to load, so it is imported only when all else fails.
"""

import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from dateutil import parser

_YEARS = range(1995, 2100)  # Any other is a placeholder, such as the Unix epoch.
_MOVED_PLACEHOLDERS = (2000, 2001, 2069, 2070)  # dateutil gives the years 0, 1, 69 and 70 a century.
_MONTHS = "january february march april may june july august september october november december"
_HOURS_EAST = {
    "UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2,
    "EET": 2, "EEST": 3, "MSK": 3, "WAT": 1, "SAST": 2, "EAT": 3, "PKT": 5, "WIB": 7, "HKT": 8, "SGT": 8,
    "JST": 9, "KST": 9, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3, "HST": -10,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8,
}  # fmt: skip
# A weekday adds nothing and is often in another language. In "GMT+2", dateutil would turn the sign round.
_NOISE = re.compile(r"^[^\W\d]+\.?,|(?:GMT|UTC) ?(?=[+-]\d)|\(.*\)$")
# Each of these names several zones, and dateparser would pick one.
_AMBIGUOUS_ZONE = re.compile(r"\b(?:IST|AST|ADT|GST|AMT|AMST|ECT|SST|LMT|ACT|WST)\b(?! ?[+-]\d)")
_AS_IN_RSS = re.compile(r"\d\d? [A-Z][a-z]{2} 20\d\d \d\d:\d\d:\d\d (?:GMT|(?!-0000)[+-]\d{4})")
_YEAR = re.compile(r"(?<![\d+-])(?:19|20)\d\d(?!\d)|-20\d\d |[^\D0-9]{4}")
_WORD = re.compile(r"[^\W\dA-Z]|[A-Z]{3}")


class Stamp(NamedTuple):
    moment: datetime
    exact: bool
    """Whether the date had a time and a zone. If not, it is taken as UTC and may be hours out."""


def read_stamp(value: object, language: str | None = None) -> Stamp | None:
    moment, exact = _read(value, language)
    return Stamp(moment, exact) if moment else None


def read_date(value: object, language: str | None = None) -> datetime | None:
    return _read(value, language)[0] if value else None


def _read(value: object, language: str | None) -> tuple[datetime | None, bool]:
    if not isinstance(value, str) or len(text := value.strip()) > 80:
        return None, False
    try:
        given = _parse(text, language)
        moment = given.astimezone(UTC) if given.tzinfo else datetime.combine(given, given.time(), UTC)
    except (ValueError, ArithmeticError):
        return None, False
    if moment.microsecond:
        moment -= timedelta(0, 0, moment.microsecond)  # Like `combine`, this is much quicker than `replace`.
    return moment if moment.year in _YEARS else None, given.tzinfo is not None


def _parse(text: str, language: str | None) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = _NOISE.sub("", text).strip()
    try:
        return _parse_english(text)
    except ValueError:
        if not (_YEAR.search(text) and _WORD.search(text)) or _AMBIGUOUS_ZONE.search(text):
            raise
    return _parse_foreign(text, language)


def _parse_english(text: str) -> datetime:
    if _AS_IN_RSS.fullmatch(text):  # This is the usual format, and dateutil reads it much more slowly.
        return parsedate_to_datetime(text)
    # dateutil fills in what is missing and picks an order, so ask twice with opposite assumptions.
    dotted, year_first = bool(re.match(r"\d\d?\.\d\d?\.\d{4}", text)), bool(re.match(r"\d{4}", text))
    one, other = (
        parser.parse(text, default=default, dayfirst=dotted or (day_first and not year_first), tzinfos=_offset)
        for default, day_first in ((datetime.min, False), (datetime.min.replace(4, 3, 2), True))  # noqa: DTZ901
    )
    if one != other or (one.year in _MOVED_PLACEHOLDERS and str(one.year) not in text):
        raise ValueError(text)
    return one


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name is None or seconds is not None:
        return seconds
    if name in _HOURS_EAST:
        return _HOURS_EAST[name] * 3600
    if _AMBIGUOUS_ZONE.match(name):
        raise ValueError(name)
    from dateparser.timezones import timezone_info_list

    offsets = {east for group in timezone_info_list for zone, east in group["timezones"] if zone == name}
    if len(offsets) != 1:
        raise ValueError(name)
    return int(offsets.pop())


def _parse_foreign(text: str, language: str | None) -> datetime:
    """Raises `ValueError` unless the text names its month, and every language with that name reads it alike.

    "Listopad" is November in Polish and October in Croatian, so there the document's language decides.
    """
    lowered = text.lower()
    readings: dict[str, datetime] = {}
    for code, months in sorted(_month_names().items(), key=lambda item: item[0] != language):
        named = {number for name, number in months if _holds(lowered, name)}
        if named and (reading := _parser(code).get_date_data(text).date_obj) and reading.month in named:
            readings[reading.isoformat()] = reading
            if code == language:
                break
    if len(readings) != 1:
        raise ValueError(text)
    return readings.popitem()[1]


def _holds(text: str, month: str) -> bool:
    return month in text and bool(re.search(rf"(?<![a-zа-я]){re.escape(month)}(?![a-zа-я])", text))


@cache
def _month_names() -> dict[str, set[tuple[str, int]]]:
    """Trying every language would take dateparser seconds, so it is given only those whose month is in the text."""
    from dateparser.data.languages_info import language_order

    codes = (code for code in language_order if len(code) == 2 or code == "fil")
    words = {code: import_module(f"dateparser.data.date_translation_data.{code}").info for code in codes}
    months = list(enumerate(_MONTHS.split(), 1))
    return {
        code: {(name.lower(), number) for number, month in months for name in info[month] if not name.isdigit()}
        for code, info in words.items()
    }


@cache
def _parser(language: str) -> Any:
    from dateparser.date import DateDataParser

    return DateDataParser([language], settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
