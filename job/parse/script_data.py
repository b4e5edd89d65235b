"""The JSON that a page's scripts carry. No script is run."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from job.parse.linked_data import Node
from job.parse.markup import MAX_TOKENS

_ASSIGNED = re.compile(r"""=\s{0,99}(?=\{\s{0,99}"|\[\s{0,99}\{)|JSON\.parse\(\s{0,99}(["'])((?:(?!\1)[^\\]|\\.)*+)""")
_UNDEFINED = re.compile(r"(?<=[:,\[])undefined(?=[,}\]])")
_ESCAPE = re.compile(r'\\.|"')
_AS_JSON = {"\\x": "\\u00", "\\'": "'", '"': '\\"'}
_MOST_VALUES = 50


def objects_in(scripts: list[HtmlElement]) -> Iterator[Node]:
    """Every object at any depth, once. There are none if the scripts are past the limit for JSON."""
    if sum((script.text or "").count(mark) for script in scripts for mark in ",[{") > MAX_TOKENS:
        return
    stack = list(islice((value for script in scripts for value in _values(script)), _MOST_VALUES))
    seen: dict[int, object] = {}
    while stack:
        if isinstance(value := stack.pop(), dict | list) and id(value) not in seen:
            seen[id(value)] = value
            stack += value.values() if isinstance(value, dict) else value
            if isinstance(value, dict):
                yield value


def json_at(text: str, start: int = 0) -> Any:
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None


def _values(script: HtmlElement) -> Iterator[object]:
    code, kind = _UNDEFINED.sub("null", script.text or "").strip(), script.get("type", "").lower()
    if "json" not in kind:
        for found in _ASSIGNED.finditer(code):
            yield json_at(_unquoted(found[2])) if found[1] else json_at(code, found.end())
    elif "ld+json" not in kind:
        yield _linked(json_at(code))


def _unquoted(literal: str) -> str:
    """JavaScript has a few more escapes than JSON."""
    escaped = _ESCAPE.sub(lambda found: _AS_JSON.get(found[0], found[0]), literal)
    return json_at(f'"{escaped}"') or ""


def _linked(state: Any) -> object:
    """Nuxt flattens its state into one list, in which a number stands for the item at that place."""
    if not isinstance(state, list) or all(isinstance(item, dict) for item in state):
        return state
    for item in state:
        if isinstance(item, list) and item and isinstance(item[0], str):
            item[0] = None  # The name of a wrapper, such as "Reactive".
        places = item.items() if isinstance(item, dict) else enumerate(item) if isinstance(item, list) else ()
        for key, place in places:
            if type(place) is int and 0 <= place < len(state):
                item[key] = state[place]
    return state
