"""Checks on the keys that may carry a credential, `url` and `headers`. No message repeats one."""

import re
from collections import Counter

from job.config.secrets import PLACEHOLDER
from job.errors import Notice

_NEAR_PLACEHOLDER = re.compile(r"\$\{|\$SOURCE_|\{\s*SOURCE_")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_RESERVED = ("host", "content-length", "transfer-encoding", "range", "if-none-match", "if-modified-since")
_LITERAL_KEY = re.compile(
    r"(?<=[?&;])(?P<name>(?:(?:x|api|app|access|auth|client|consumer|feed|private|rss|service|subscription|user)[-_]?)*"
    r"(?:key|token|secret|password|auth|secret_?key)|appid)="
    r"(?![a-z]{,11}(?:[&#']|$))[^&#'\s${]{6,}(?=[&#'\s]|$)",  # A short word, as in key=politics, is a choice.
    re.IGNORECASE,
)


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
    advice = "It is committed with the results. Write ${SOURCE_NAME} there, and set SOURCE_NAME as a secret."
    return [Notice(f"{place}: `{key['name']}` in the url looks like a key", advice) for key in keys]


def without_keys(text: str) -> str:
    """An address, or its repr, without its login or any literal key."""
    return _LITERAL_KEY.sub(r"\g<name>=…", re.sub(r"(^'|//)[^/]*@", r"\1…@", text))
