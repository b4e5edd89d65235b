"""The names in a byline, without the jobs, addresses and dates that stand beside them."""

import re

from job.text import UNSPACED

_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[^\s,;(<]*[@＠][^\s,;)>]+")
_ASIDE = re.compile(r" ?[(（<\[]([^()（）<>\[\]]*)[)）>\]]")
_LEAD = re.compile(
    r"^(?:(?:(?:written|posted|story|words|reporting|analysis) )?by|von|par|por|door|av|af|oleh)[:\s]+"
    r"|^(?:autor(?:in)?|автор|\w{0,6}?[记記]者)[:：\s]+|^(?:text|authors?|作者|撰文|文|글) ?[:：/／] ?",
    re.I,
)
_JOB = (
    r"(?:reporter|correspond[ae]nt|editor|writer|columnist|contributor|journalist|photographer|producer|analyst|critic"
    r"|redakteur|korrespondent|corresponsal|redactor|periodista|корреспондент|обозреватель)(?:s|e|a|in)?"
)
_IS_JOB = re.compile(rf"(?:[\w&'’.-]+ ){{0,4}}{_JOB}(?:[ -](?:at|in|for|of|en)[ -].*)?|.*\bbureau chief|staff", re.I)
_JOB_CLAUSE = re.compile(rf", \w+ (?:and|&) \w+ {_JOB}\b", re.I)  # Its "and" joins no names.
_RANK = r"(?:senior|staff|chief|special|contributing)"
_JOB_AFTER = re.compile(rf"(?<=\S) (?:(?:{_RANK} )+{_JOB}|기자|특파원|[记記]者)$", re.I)
_BETWEEN_NAMES = re.compile(r"[;|、，；،؛／｜•]| (?:and|und|et|og|och|и|và|و|및|&|/|[-–—·]) ", re.I)
# These also stand inside one name, as in "Ortega y Gasset".
_MAYBE_BETWEEN = re.compile(r" (?:y|e|i|a|en|ve|ja|és|și|dan|та|і|και|with) |(?<!\d)/")
_SUFFIX = re.compile(r"(?:jr|sr|ii|iii|ph\.?d|m\.?d|(?-i:[MR][A-Z]{1,2}))\.?", re.I)  # Also degrees, such as MSN.
_NO_NAME = re.compile(r"[\W\d]*|.*\b(?:20\d\d|\d\d?:\d\d)\b.*|admin|unknown|.* (?:inc|ltd|llc|gmbh)\.?", re.I)
_OUTLET = re.compile(r"[A-Z]{2,}|\w+\.[a-z]{2,}")
_COMPACT = re.compile(rf"[{UNSPACED}가-힣]{{2,}}")
_COMPACT_LIST = re.compile(r"[\u3400-\u9fff가-힣]{3}(?:[ ·・][\u3400-\u9fff가-힣]{3})+")


def names_in(byline: str) -> list[str]:
    text = _JOB_CLAUSE.sub("", _ADDRESS.sub("", byline))
    # An aside is the name only where nothing else is, as in RSS's "ann@example.org (Ann Lee)".
    bare = _ASIDE.sub("", text)
    text = bare if re.search(r"\w", bare) else _ASIDE.sub(r"\1;", text)
    parts = [_between_commas(part) for part in _BETWEEN_NAMES.split(_LEAD.sub("", text.strip()))]
    names = []
    for pieces in parts:
        match pieces:
            case [name, outlet] if _is_whole_name(name) and _OUTLET.fullmatch(outlet):
                names += _side_by_side(name)
            case [family, given] if not _is_whole_name(family) or (len(parts) == 1 and not _is_whole_name(given)):
                names.append(f"{family}, {given}")
            case _:
                names += [name for piece in pieces for name in _side_by_side(piece)]
    return names


def _between_commas(text: str) -> list[str]:
    parts: list[str] = []
    for part in (_JOB_AFTER.sub("", piece.strip(' "()')) for piece in text.split(",")):
        if parts and _SUFFIX.fullmatch(part):
            parts[-1] += f", {part}"
        elif not (_NO_NAME.fullmatch(part) or _IS_JOB.fullmatch(part)):
            parts.append(part)
    return parts


def _side_by_side(text: str) -> list[str]:
    if _COMPACT_LIST.fullmatch(text):
        return re.split("[ ·・]", text)
    parts = [part.strip() for part in _MAYBE_BETWEEN.split(text)]
    return parts if all(map(_is_whole_name, parts)) else [text]


def _is_whole_name(text: str) -> bool:
    return " " in text or bool(_COMPACT.fullmatch(text))
