"""The dates and zones that only dateparser knows. It is slow to load, so import this module when it is needed."""

import re
from datetime import datetime
from functools import cache
from importlib import import_module

from dateparser.data.languages_info import language_order
from dateparser.date import DateDataParser
from dateparser.timezones import timezone_info_list

_MONTHS = "january february march april may june july august september october november december"


def zone_offset(name: str) -> int:
    """Seconds east of UTC. Raises `ValueError` unless the name has one meaning."""
    offsets = {seconds for group in timezone_info_list for zone, seconds in group["timezones"] if zone == name}
    if len(offsets) != 1:
        raise ValueError(name)
    return int(offsets.pop())


def parse(text: str, language: str | None) -> datetime:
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
    codes = (code for code in language_order if len(code) == 2 or code == "fil")
    words = {code: import_module(f"dateparser.data.date_translation_data.{code}").info for code in codes}
    months = list(enumerate(_MONTHS.split(), 1))
    return {
        code: {(name.lower(), number) for number, month in months for name in info[month] if not name.isdigit()}
        for code, info in words.items()
    }


@cache
def _parser(language: str) -> DateDataParser:
    return DateDataParser([language], settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
