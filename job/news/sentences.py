"""Where sentences end, in any script."""

from collections.abc import Iterator

import regex

_CLOSERS = """["'”’»)」』]*"""
# A dot after one of these seldom ends a sentence: "Dr.", "U.S.", "v.", the German "15.", or a first word.
_ABBREVIATION = r"\b(?:\p{Lu}\p{Ll}{0,2}|\p{Ll}|\d\d?)|^\w+"
_END = rf"(?:\.(?<!(?:{_ABBREVIATION})\.)(?! \d)|[!?؟।…]\]?){_CLOSERS} (?!\p{{Ll}})|[。！？]{_CLOSERS}|\n"
_AFTER_SENTENCE = regex.compile(rf"(?:{_END})\K")
_WHOLE = regex.compile(rf"(?r)(?:(?<!\.)\.|[!?؟।。！？]){_CLOSERS}$")


def sentences(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, _AFTER_SENTENCE.splititer(text)))


def is_whole(sentence: str) -> bool:
    """Many feeds cut a summary off, with three dots or with no sign at all."""
    return bool(_WHOLE.match(sentence))
