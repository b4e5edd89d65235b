"""The JSON in a reply, round which a server may have printed warnings or comments."""

import json
import re
from typing import Any

from job.errors import Cause, SourceError
from job.parse.markup import MAX_TOKENS, too_many, written_root

_JSON = re.compile(r'\s*(?:\{|\[\s*(?:[{\[\]"]|\d+\s*[,\]]))')  # But not a log line's "[30-Dec-2026]".
_JSON_AFTER_WARNING = re.compile(
    r'<(script|code|pre|textarea)\b.*?(?:</\1(?=>)|\Z)|[>\n][ \t\ufeff]*(?P<json>\{\s*"|\[\s*\{)', re.I | re.S
)
_MOST_LINKS_IN_WARNING = 2
_MORE_JSON = re.compile(r'\s*[{}\[\],"]')


def find_json(text: str) -> int | None:
    """Where a reply's JSON begins, past any warnings that its server printed first. None if it is no JSON."""
    if _JSON.match(text):
        return len(text) - len(text.lstrip())
    # JSON in a script or a code sample, or after a page's root or its links, is part of that page.
    start = next((found.start("json") for found in _JSON_AFTER_WARNING.finditer(text, 0, 2**16) if found["json"]), 0)
    is_page = written_root(text[:start]) is not None
    return None if is_page or text.count("<a ", 0, start) > _MOST_LINKS_IN_WARNING else start or None


def load_json(text: str) -> Any:
    """A server's warning before the JSON, or a comment after it, is passed over."""
    if text.count(",") + text.count("[") + text.count("{") > MAX_TOKENS:
        raise too_many(MAX_TOKENS, "JSON values")
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, find_json(text) or len(text) - len(text.lstrip()))
    except RecursionError:
        raise SourceError(Cause.TOO_LARGE, "the JSON is nested too deeply") from None
    except ValueError as error:
        raise SourceError(Cause.UNREADABLE, f"not valid JSON ({error})") from None
    if _MORE_JSON.match(text, end):
        raise SourceError(Cause.UNREADABLE, f"not valid JSON (more data follows it, at character {end:,})")
    return value
