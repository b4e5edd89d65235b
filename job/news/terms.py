"""One word or phrase, and the form of text in which it is looked for.

FTS5's tokenizers are not used: they cannot keep capitals apart, allow for a hyphen or look inside Japanese.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from unicodedata import normalize

import regex

from job.models import Article
from job.text import UNSPACED

# Korean has spaces, but joins its particles to the word before.
_INLINE = rf"[{UNSPACED}\p{{Han}}\p{{Hangul}}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_INLINE}]"
_GAP = r"[^\p{L}\p{N}\p{M}\n]"
_LONGEST_GAP = 8  # Without a limit, a page of signs would take quadratic time.
_ANY_LETTERS = f"{_LETTER}{{0,60}}"  # Limited for the same reason.
_PIECE = regex.compile(rf"(?V1){_LETTER}+|{_INLINE}+|[\p{{S}}#&@%--`]|^\.(?=\p{{L}})")
_IS_LETTER = regex.compile(f"(?V1){_LETTER}")
_LETTERS_BEFORE, _LETTERS_AFTER = (regex.compile(f"(?V1{way}){_LETTER}{{1,60}}") for way in ("r", ""))
# The short words that are written as one with the next, in their order: "and", "that" or "when", "in" or "to", "the".
_ARABIC_PREFIXES = "[وف]?(?:[بك]?(?:ال)?|لل?)"
_HEBREW_CONJUNCTIONS = "ו?(?:ש|כש|מש|לכש)?"
_HEBREW_PREFIXES = f"{_HEBREW_CONJUNCTIONS}(?:[בכל]|מ?ה?)"

_ASCII = bytes(range(128))
# Accents, Hebrew and Arabic vowel marks, and invisible marks. Japanese and Indic marks make another letter, and stay.
_MARKS = (
    "\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u061c\u0640\u064b-\u065f\u0670\xad\u200d-\u200f\ufe0e\ufe0f"
)
_PLAIN = {
    **dict(zip("øØłŁđĐðÐħĦıς", "oOlLdDdDhHiσ", strict=True)),
    **dict(zip("ßẞæÆœŒ", ("ss", "SS", "ae", "AE", "oe", "OE"), strict=True)),
    **dict.fromkeys("\u2010\u200c", "-"),  # Persian writes the second where English has a hyphen.
    # Arabic and Persian write kaf, yeh, heh, alef and the digits in several ways. A hamza goes with the marks.
    **dict.fromkeys("\u06a9\u06aa", "\u0643"),
    **dict.fromkeys("\u06cc\u0649", "\u064a"),
    **dict.fromkeys("\u0629\u06c1\u06c3\u06d5", "\u0647"),
    "\u0671": "\u0627",
    **{chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)},
}
_VARIANT = re.compile(f"[{_MARKS}{''.join(_PLAIN)}]")
_NOT_A_LETTER = re.compile("[ʼʻ´™℠]")  # Unicode takes these for letters, or spells them out as such.
# Any sign parts words as well as another, and text that is left all ASCII is searched several times faster.
_PUNCTUATION = regex.compile(r"(?V1)[\p{P}--\p{ASCII}]")


def fold(text: str) -> str:
    """Without accents or variant forms, but with its capitals."""
    if text.isascii():
        return text
    beyond_ascii = text.encode(errors="ignore").translate(None, _ASCII).decode()
    if len(beyond_ascii) > min(len(text) // 4, 1_000):
        return _folded(text)
    for character in set(beyond_ascii):  # In a Latin script there are only a few, and this is much quicker.
        text = text.replace(character, _folded_character(character))
    return normalize("NFC", text)


def unfolded(text: str, place: int) -> int:
    """Where a place in the folded text is in `text`. Folding changes the length, and unevenly."""
    return bisect_left(range(len(text)), place, key=lambda end: len(fold(text[:end])))


def _folded(text: str) -> str:
    apart = normalize("NFKD", _NOT_A_LETTER.sub("'", text))
    plain = _VARIANT.sub(lambda variant: _PLAIN.get(variant[0], ""), apart)
    return normalize("NFC", _PUNCTUATION.sub("'", plain))


_folded_character = cache(_folded)


class Text:
    """Folded once, for any number of terms."""

    def __init__(self, text: str) -> None:
        self.folded = fold(text)
        self.bare = self.folded.casefold().replace("-", "").replace(".", "")

    @staticmethod
    @lru_cache(maxsize=1)  # Several queries look at one article in turn.
    def of(article: Article) -> "Text":
        return Text("\n".join(filter(None, (article.title, article.summary, article.text))))


class Term:
    """Whole words, in a row and on one line. A `*` allows a word any beginning or ending."""

    def __init__(self, typed: str, *, ignore_capitals: bool = False) -> None:
        self.typed = typed
        words = fold(typed).strip()
        is_open_at_start, is_open_at_end = words.startswith("*"), words.endswith("*")
        words = words.strip("* ")
        pieces = list(_PIECE.finditer(words))
        capitals = [not ignore_capitals and _in_capitals(piece) for piece in pieces]
        self.is_empty, self.needs_capitals = not pieces, any(capitals)
        parts, stems = list[str](), [""]
        for place, piece in enumerate(pieces):
            prefixes, stem = ("", piece[0]) if is_open_at_start and not place else _prefixes_and_stem(piece)
            stems.append(stem)
            letters = list(_spelling(stem, capitals[place]))
            if place:
                parts += _gap(pieces[place - 1], piece, capitals[place - 1] and capitals[place]), prefixes
            elif _IS_LETTER.match(stem) and not is_open_at_start:
                # After the first letter, so that the engine can skip ahead to that.
                letters.insert(1, f"(?<=(?<!{_LETTER}){prefixes}.)")
            parts += letters
        if pieces and _IS_LETTER.match(pieces[-1][0]) and not is_open_at_end:
            parts.append(f"(?!{_LETTER})")
        self._clue = Text(max(stems, key=len)).bare
        self._pattern = regex.compile("(?V1)" + ("".join(parts) or regex.escape(fold(typed))))

    def find(self, text: Text) -> regex.Match[str] | None:
        """The match is in `text.folded`. Most texts lack even the term's letters, which is far quicker to see."""
        return self._pattern.search(text.folded) if self._clue in text.bare else None

    def as_written(self, line: str) -> str | None:
        """The whole words that it finds, such as "Ukrainian" for `ukrain*`."""
        if not (match := self.find(Text(line))):
            return None
        start, end = (unfolded(line, place) for place in match.span())
        before, after = _LETTERS_BEFORE.match(line, 0, start + 1), _LETTERS_AFTER.match(line, end - 1)
        start, end = before.start() if before else start, after.end() if after else end
        has_last_dot = line[end - 2 : end + 1 : 2] == ".."  # As "U.S." has.
        return line[start : end + has_last_dot]


def _in_capitals(piece: regex.Match[str]) -> bool:
    """Such as WHO, the U of U.S., or X on its own, but not the L of L'Oréal or the A of "A Star Is Born"."""
    before, after = piece.string[: piece.start()], piece.string[piece.end() :]
    word = before.rpartition(" ")[2] + piece[0] + after.partition(" ")[0]
    return next((text for text in (piece[0], word) if len(text) > 1), piece.string).isupper()


def _prefixes_and_stem(piece: regex.Match[str]) -> tuple[str, str]:
    """What may stand before a word's letters. A typed article counts as that, since a preposition can swallow it."""
    word, before = piece[0], piece.string[: piece.start()]
    if before.endswith(" *"):
        return _ANY_LETTERS, word
    if before[-1:].strip() or len(piece.string) == 1:  # It is the rest of a word, or only a letter.
        return "", word
    if regex.match("ال..", word):
        swallowed = "لل?" if word.startswith("الل") else "لل"  # Three of this letter are written as two.
        return f"(?:{_ARABIC_PREFIXES}ال|[وف]?{swallowed})-?", word[2:]
    if regex.match("ה...", word):
        return f"(?:{_HEBREW_PREFIXES}ה|{_HEBREW_CONJUNCTIONS}[בכל])-?", word[1:]
    if regex.match(r"\p{Hebrew}", word):
        doubled = "ו?" if word.startswith("ו") else ""  # A first vav is written twice behind a prefix.
        return f"{_HEBREW_PREFIXES}{doubled}-?", word
    return f"{_ARABIC_PREFIXES}-?" if regex.match(r"\p{Arabic}", word) else "", word


def _spelling(piece: str, in_capitals: bool) -> Iterator[str]:
    """The text may have a hyphen within the word, as in e-mail, or dots between capitals, as in U.S."""
    for place, letter in enumerate(piece):
        if place and not piece[place - 1 : place + 1].isdigit():
            yield "[-.]?" if in_capitals else "-?"
        cases = {letter} if in_capitals else {letter, letter.lower(), letter.upper()}
        yield f"[{regex.escape(''.join(sorted(cases)))}]"


def _gap(left: regex.Match[str], right: regex.Match[str], in_capitals: bool) -> str:
    """What may stand between two pieces. The text may lack what `_spelling` lets it add, or a space beside a sign."""
    typed, neighbours = left.string[left.end() : right.start()], left[0][-1] + right[0][0]
    if not typed:
        return "[ -]?"
    is_joint = (typed == "-" or (typed == "." and in_capitals)) and not neighbours.isdigit()
    may_close = is_joint or not all(map(_IS_LETTER.match, neighbours))
    ending = f"{_ANY_LETTERS}+" if typed.startswith("* ") else ""  # The + gives no letter back.
    return f"{ending}{_GAP}{{{int(not may_close)},{_LONGEST_GAP}}}"
