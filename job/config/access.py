"""Checks on the keys that may carry a credential, `url` and `headers`. No message repeats one."""

import re
from collections import Counter
from urllib.parse import unquote

from job import urls
from job.config.secrets import PLACEHOLDER, spellings
from job.errors import Notice

_NEAR_PLACEHOLDER = re.compile(r"\$\{|\$SOURCE_|\{\s*SOURCE_")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_RESERVED = ("host", "content-length", "transfer-encoding", "range", "if-none-match", "if-modified-since")
_LITERAL_KEY = re.compile(
    r"(?<=[?&;])(?!key=(?-i:[a-z]{,11})(?:[&#']|$))"  # A short word, as in key=politics, is a choice.
    r"(?P<name>(?:(?:x|api|app|access|auth|client|consumer|feed|private|rss|service|subscription|user)[-_]?)*"
    r"(?:key|auth|(?:secret|pass)_?key)|[\w-]*(?:token|secret|passw(?:or)?d)|appid|pass|pwd?|sig|signature)="
    r"(?P<key>[^&#'\s${]{6,})(?=[&#'\s]|$)",
    re.IGNORECASE,
)
# A stretch of a path or a query, without the plain words that it begins with.
_PART = re.compile(r"(?:[a-z]+[-_])*((?:[\w+~-]|%(?:2[BbFf]|3[Dd]))+)", re.ASCII)
_NO_PART = re.compile(rf"//[^/\s]*|{PLACEHOLDER.pattern}|%(?!2[BbFf]|3[Dd])\w\w", re.ASCII)
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z])|\d(?=[A-Za-z])")
_LONG_NUMBER = re.compile(r"(?i)\d{20}|[\da-f]{8}(-[\da-f]{4}){3}|(?=\d*[a-f])[\da-f]{16}")


def check_placeholders(text: str) -> None:
    if _NEAR_PLACEHOLDER.search(PLACEHOLDER.sub("", text)):
        raise ValueError("must write a secret as ${SOURCE_NAME}: only names that start with SOURCE_ are read")


def check_url(url: str) -> None:
    check_placeholders(url)
    if re.match(r"\w+://[^/?#]*\$\{", url):
        raise ValueError("has a secret in its host, but one may stand only in the path or the query")


def check_headers(headers: dict[str, str]) -> dict[str, str]:
    times = Counter(map(str.lower, headers))
    for name, text in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError("has a name with a space, a colon or another character that HTTP does not allow")
        if name.lower() in _RESERVED:
            raise ValueError(f"cannot set {name}, which newspool manages")
        if times[name.lower()] > 1:
            raise ValueError(f"has {name} twice")
        if not text.isprintable():
            raise ValueError(f"has a line break or a control character in {name}")
        check_placeholders(text)
    return headers


def key_warnings(url: str, place: str) -> list[Notice]:
    keys = _LITERAL_KEY.finditer(url)
    advice = "Whoever can read the list has it. Write ${SOURCE_NAME} there, and set SOURCE_NAME as a secret."
    return [Notice(f"{place}: `{key['name']}` in the url looks like a key", advice) for key in keys]


def keys_in(text: str) -> list[str]:
    """What may be a key in an address, by its parameter's name or by its own looks. The longest comes first."""
    named = [found["key"] for found in _LITERAL_KEY.finditer(text)]
    unnamed = filter(_is_random, _PART.findall(_NO_PART.sub(" ", text)))
    return sorted({*named, *unnamed}, key=lambda key: (-len(key), key))


def _is_random(part: str) -> bool:
    """Words and dates come in long runs of one kind of character, and a key keeps changing between kinds."""
    plain = re.sub("%..", "-", part)
    changes = len(_CHANGE_OF_KIND.findall(plain))
    is_jumbled = len(plain) >= 12 and changes >= max(4, len(plain) / 4)
    has_inner_digits = any(re.search(r"\d\D+\d", run) for run in re.findall(r"[^\W_]{12,}", plain))
    return is_jumbled or has_inner_digits or bool(_LONG_NUMBER.search(plain))


def before_keys(url: str) -> str:
    origin, rest = urls.origin(url), urls.after_origin(url)
    return origin + rest[: min((rest.find(key) for key in keys_in(url)), default=None)]


def without_named_keys(url: str) -> str:
    """A base for links, since one that is only a fragment takes over its listing's query."""
    return _LITERAL_KEY.sub("", url)


def without_keys(text: str) -> str:
    """An address, or its repr, without its login or any key."""
    return hide_keys(re.sub(r"(^'(?!mailto:)|//)[^/]*@", r"\1…@", text), text)


def hide_keys(text: str, url: str) -> str:
    """A message about an address, without that address's keys."""
    for key in keys_in(url):
        text = _replaced(text, key, "…")
    return text


def with_stand_ins(address: str, url: str) -> str:
    """For the state, which is committed. `with_keys` takes it back, since no other brace is left unquoted there."""
    for number, key in enumerate(keys_in(url)):
        address = _replaced(address, key, f"{{{number}}}")
    return address


def _replaced(text: str, key: str, stand_in: str) -> str:
    return re.sub(spellings(unquote(key)), stand_in, text.replace(key, stand_in))


def with_keys(address: str, url: str) -> str:
    for number, key in enumerate(keys_in(url)):
        address = address.replace(f"{{{number}}}", key)
    return address
