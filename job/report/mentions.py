"""Keeps scraped text from mentioning or notifying anyone, in a chat or an issue."""

import re
from urllib.parse import quote

# Within @name, #12, GH-12, <!here>, [words](link) and &commat;. No service lets a backslash stop all of these.
_LIVE = re.compile(r"(?i)(?<=[@＠])|(?<=#)(?=\w)|(?<=\bGH-)(?=\d)|(?<=<)(?=[!@#])|(?<=\])(?=\()|(?<=&)(?=commat;)")
_LOOK_ALIKES = str.maketrans("*_~`", "∗ˍ∼ʼ")


def inert(text: str) -> str:
    return _LIVE.sub("\N{ZERO WIDTH SPACE}", text)


def inert_in_chat(text: str) -> str:
    """Some chats have no way to escape their markup."""
    return inert(text.translate(_LOOK_ALIKES))


def inert_address(url: str) -> str:
    """Even within an address, some take an @ for a mention and a bracket for its end."""
    return quote(url, safe="%/:?=&#+,;", errors="replace")
