"""Markdown helpers. Text from a site is escaped, so that it cannot add links or markup."""

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import quote

from job.text import isolated, one_line, opening

_SPECIAL = re.compile(
    r"[\\`*\[\]|~$!#&@]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|^[-+=:]|(?<=\d)[.)](?= |$)", re.I
)


def escape(text: str, limit: int = 600) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", opening(one_line(text), limit))
    return isolated(escaped.replace("<", "&lt;").replace(">", "&gt;"))


def is_web_address(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def link(text: str, url: str, limit: int = 200, finish: Callable[[str], str] = str) -> str:
    label, target = finish(escape(text, limit)), quote(url, safe="%/:?=&@+,;~", errors="replace")
    return f"[{label}]({target.replace('&', '&amp;')})" if is_web_address(url) else label


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A heading that ends in a colon makes its column right-aligned."""
    rule = ["--:" if name.endswith(":") else ":--" for name in header]
    lines = ([name.removesuffix(":") for name in header], rule, *rows)
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
