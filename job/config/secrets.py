"""`${SOURCE_NAME}` in a source's `url` and `headers`: which names it uses, and their values."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote

from job.models import Source

PREFIX = "SOURCE_"
PLACEHOLDER = re.compile(rf"(?:\$|%24)(?:\{{|%7[Bb])({PREFIX}\w+)(?:\}}|%7[Dd])", re.ASCII)
"""As it is typed, or as it is quoted in an address."""
SHORTEST_UNIQUE = 8  # A shorter value may be an ordinary word or number too.


def templates(source: Source) -> list[str]:
    """The texts that may hold a placeholder."""
    return [source.url, *(text for _, text in source.headers)]


def values(texts: Iterable[str]) -> dict[str, str]:
    """By name, the secrets that these texts use. One that is not set is empty, as it is on Actions."""
    return {name: _value(name) for text in texts for name in PLACEHOLDER.findall(text)}


def used_in(texts: Iterable[str | None], source: Source) -> list[str]:
    """The names of the source's secrets whose placeholders stand in these texts."""
    own = {name for template in templates(source) for name in PLACEHOLDER.findall(template)}
    return sorted(own and own.intersection(name for text in texts for name in PLACEHOLDER.findall(text or "")))


def problem(source: Source) -> str | None:
    """Why the source's secrets cannot be sent, if they cannot."""
    faults = [
        f"the secret {name} {'holds a line break or a control character' if value else 'is not set, or is empty'}"
        for name, value in values(templates(source)).items()
        if not (value and value.isprintable())
    ]
    return "; ".join(faults) or None


def to_hide() -> Iterable[str]:
    """Every source's secrets, plain and as they stand in an address."""
    for value in (_value(name) for name in os.environ if name.startswith(PREFIX)):
        if len(value) >= SHORTEST_UNIQUE and value.isprintable():
            yield from (quote(value, safe=""), value)


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()  # A pasted key often ends in a newline.
