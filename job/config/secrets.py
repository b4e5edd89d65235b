"""`${SOURCE_NAME}` in a source's `url` and `headers`: which names it uses, and their values."""

import os
import re
from collections.abc import Iterable
from html.entities import html5
from urllib.parse import quote

from job.models import Article, Source

PREFIX = "SOURCE_"
PLACEHOLDER = re.compile(rf"(?:\$|%24)(?:\{{|%7[Bb])({PREFIX}\w+)(?:\}}|%7[Dd])", re.ASCII)
"""As it is typed, or as it is quoted in an address."""
SHORTEST_UNIQUE = 8  # A shorter value may be an ordinary word or number too.
_WORDS = re.compile(r"[^\W\d_]+([ -][^\W\d_]+)*")


def templates(source: Source) -> list[str]:
    """The texts that may hold a placeholder."""
    return [source.url, *(text for _, text in source.headers)]


def values(texts: Iterable[str]) -> dict[str, str]:
    """By name, the secrets that these texts use. One that is not set is empty, as it is on Actions."""
    return {name: _value(name) for text in texts for name in PLACEHOLDER.findall(text)}


def hidden_in(article: Article, source: Source) -> list[str]:
    """The source's secrets that may have taken the place of the article's own words. Links often carry a real key."""
    if not (own := values(templates(source))):
        return []
    in_words = values(filter(None, (article.title, article.summary, article.text, article.outlet, *article.authors)))
    in_links = values(filter(None, (article.url, article.image)))
    return sorted(name for name in own if name in in_words or (name in in_links and _WORDS.fullmatch(own[name])))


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


def spellings(value: str) -> str:
    """A pattern for a value as a server may send it back. Each character may be escaped in its own way."""
    return "".join(char if char.isascii() and char.isalnum() else _spellings_of(char) for char in value)


def _spellings_of(char: str) -> str:
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in char.encode())  # Twice, in an address inside an address.
    json = "".join(rf"\\{{1,2}}u{unit}" for unit in char.encode("utf-16-be").hex(" ", 2).split())
    names = (name[:-1] for name, meaning in html5.items() if meaning == char and name.endswith(";"))
    html = rf"(?:&|\\u0026)(?:amp;)?(?:{'|'.join((f'#0*{ord(char)}', f'#x0*{ord(char):x}', *names))});"
    plain = "[+ ]" if char in "+ " else rf"\\{{0,3}}{re.escape(char)}"
    return f"(?:(?i:{percent}|{json}|{html})|{plain})"


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()  # A pasted key often ends in a newline.
