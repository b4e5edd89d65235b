"""Plain text: cleaning and hashing what was scraped, and wording numbers."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cache

# Control characters, lone surrogates, and the marks that reorder or hide text. Joiners stay: some scripts need them.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""The scripts that put no space between words, such as Thai, Japanese and Chinese, as a character class."""
PAIRED = f"{UNSPACED}\uac00-\ud7a3"
"""The scripts that are compared by pairs of characters. Korean is one, since its words carry their particles."""
LETTER = r"[\w\u0900-\u0963\u0966-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e]"
"""`\\w`, and the Indic and Thai vowel signs that it lacks."""
_NO_LANGUAGE = ("und", "mul", "mis", "zxx")  # The codes for unknown, several, uncoded and none.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_TOKEN = re.compile(rf"[^\W{UNSPACED}]+|[{UNSPACED}]")


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_UNPRINTABLE.sub("", line).split())


def paragraphs(text: str) -> str:
    """One paragraph a line."""
    return "\n".join(filter(None, map(one_line, text.splitlines())))


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def opening(text: str, limit: int = 100) -> str:
    """Like `shorten`, but it ends with a whole word where the script has spaces."""
    cut = text.rfind(" ", limit // 2, limit)
    return f"{text[:cut].rstrip(',;:')}…" if len(text) > limit and cut > 0 else shorten(text, limit)


def words(text: str) -> list[str]:
    return re.findall(f"{LETTER}+", text.casefold())


def tokens(text: str) -> list[str]:
    """Like `words`, but a script without spaces gives single characters."""
    return _TOKEN.findall(text.casefold())


def holds(text: str, phrase: str) -> bool:
    """Whether a text has a phrase's words in a row, whatever their capitals and punctuation."""
    wanted = " ".join(tokens(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(tokens(text))} "


def composed(text: str) -> str:
    """With each accent joined to its letter. macOS may save them apart, which looks the same and compares unequal."""
    return unicodedata.normalize("NFC", text)


def distinct_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Each tag once, as it was first spelled."""
    spellings: dict[str, str] = {}
    for tag in filter(None, map(composed, map(one_line, tags))):
        spellings.setdefault(tag.casefold(), tag)
    return tuple(spellings.values())


def hashed(text: str, chars: int = 16) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:chars]


def direction(text: str) -> str:
    """By most of its letters. A browser goes by the first, and an Arabic headline may begin with a Latin name."""
    return "rtl" if 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text)) else "ltr"


def isolated(text: str) -> str:
    """With invisible marks, so that right-to-left text neither turns its line round nor swaps with its neighbours."""
    if not _RIGHT_TO_LEFT.search(text):
        return text
    start = "\N{RIGHT-TO-LEFT ISOLATE}" if direction(text) == "rtl" else "\N{LEFT-TO-RIGHT ISOLATE}"
    return f"\N{LEFT-TO-RIGHT MARK}{start}{text}\N{POP DIRECTIONAL ISOLATE}"


@cache
def language_code(code: str) -> str | None:
    """The registered form of a language code, such as "de" for "ger"."""
    import langcodes  # Slow to load, and the main process needs it only if a source names a language.

    is_real = code not in _NO_LANGUAGE and langcodes.tag_is_valid(code)
    return (code if len(code) == 2 else langcodes.Language.get(code).language) if is_real else None


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], most: int = 6) -> str:
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 1])} and {len(names) - most + 1:,} more"


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 120:
        return f"{minutes} min {rest} s".removeprefix("0 min ").removesuffix(" 0 s")
    hours = round(minutes / 60)
    return f"{hours} hours" if hours < 48 else f"{round(hours / 24)} days"


def timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def when(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %H:%M} UTC"


def size(number: float) -> str:
    unit, scale = ("GB", 1e9) if number >= 1e9 else ("MB", 1e6) if number >= 1e6 else ("kB", 1e3)
    return f"{number / scale:.{1 if number < 10 * scale else 0}f} {unit}"
