"""The story of a page that shows none, from the JSON that its scripts would have drawn it from. No script is run."""

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote

from lxml.html import HtmlElement

from job import urls
from job.models import Entry
from job.parse import fields, walls
from job.parse.body import is_cut
from job.parse.evidence import NOTICE_CHARS
from job.parse.lines import name_of, names_aside
from job.parse.linked_data import Node, json_at
from job.parse.markup import MAX_ELEMENTS, MAX_TOKENS, text_of
from job.parse.metadata import Metadata
from job.text import tokens

_TITLE = re.compile(r"(?:article|story|post)?_?(?:tit\w{2,4}|headlines?|heading)|name", re.I)
_ADDRESS = re.compile(r"(?:canonical|full|website)?_?(?:slug|ur[il]|path|href|link)|permalink", re.I)
_BODY = re.compile(
    r"(?:article|story|post|main|full|rich|plain|inner|rendered)?"
    r"(?:_?(?:body|contents?|text|html|blocks|paragraphs)){1,3}_?(?:elements|rendered|raw|json)?",
    re.I,
)
_BLOCK_LISTS = ("elements", "components", "modules", "sections")
_WITHIN = re.compile(r"children|items|nodes|value|data|model|attributes|fields|prop\w*s|root|document|json|rendered")
_KIND = re.compile(r"_{0,2}(?:node|block)?_?type(?:name)?|blockname|component|tag(?:name)?|kind", re.I)
_LINE = re.compile(r"p|h\d|li|block|.*(?:paragraph|head|item|quote).*", re.I)
_NOT_WORDS = re.compile(r"image|photo|video|embed|teaser", re.I)
_LOCK = re.compile(
    r"(?:is|has)?_?(?:paywall(?:ed)?|premium|locked|paid|(?:subscriber|member)s?_?only)=true"
    r"|(?:is)?_?(?:accessiblefor)?free=false|(?:access\w*|visibility|\w*tier)=(?:locked|subscri|member)"
    r"|\w+=(?:only_)?(?:paid|premium)(?:_only)?$|paywall\w*\.(?:active|enabled|show\w*)=true",
    re.I,
)
_NOT_PATH = re.compile(r"^(?:https?:)?//[^/]*|(?:\.[a-z]{3,5})?(?:[?#].*)?$")
_ASSIGNED = re.compile(r"""=\s{0,99}(?=\{\s{0,99}"|\[\s{0,99}\{)|JSON\.parse\(\s{0,99}(["'])((?:(?!\1)[^\\]|\\.)*+)""")
_UNDEFINED = re.compile(r"(?<=[:,\[])undefined(?=[,}\]])")
_ESCAPE = re.compile(r'\\.|"')
_AS_JSON = {"\\x": "\\u00", "\\'": "'", '"': '\\"'}
_MOST_VALUES = 50
_MOST_CLAIMS = 50
_LEAST_BYTES = 100
_OPENING_TOKENS = 10
_OPENING_CHARS = 5_000
_MOST_WORK = 5_000_000
_BLOCK_WORK = 25


def embedded_text(
    scripts: list[HtmlElement],
    tree: HtmlElement,
    shown: str,
    url: str,
    meta: Metadata,
    entry: Entry,
    remove: str | None,
) -> str | None:
    """None if the page has `shown` a text, holds its story back, or leaves in doubt which story is its own."""
    if meta.paywalled or len(shown[:NOTICE_CHARS].encode()) >= NOTICE_CHARS:
        return None
    titles = [tokens(one) for one in (meta.title, entry.title, meta.first_heading) if one and one not in meta.site]
    ranks: list[list[Node]] = [[], [], [], []]
    path, nodes = _path(url), list(_objects_in(scripts))
    for node in nodes if len(nodes) <= MAX_ELEMENTS else ():
        ranks[_rank(node, titles, path)].append(node)
    own = [ranks[3], ranks[2] if ranks[3] else ranks[2] + ranks[1]]
    claims = [*own[0], *own[1]]
    if not 0 < len(claims) <= _MOST_CLAIMS or any(map(_is_locked, _with_parents(claims, nodes))) or _shows_offer(tree):
        return None
    try:
        drawing = _Drawing(claims)
        sure, likely = ([fields.text(fields.prose(drawing.of(n), remove)) or "" for n in group] for group in own)
    except RecursionError:
        return None
    text = max(sure if any(sure) else likely, key=len, default="")
    is_disputed = not any(sure) and not all(_opens_in(other, text) for other in likely)
    is_excerpt = len(text.encode()) < _LEAST_BYTES or (len(text) < NOTICE_CHARS and is_cut(text))
    # A page that shows a part of its story is holding back the rest, in whatever language it says so.
    parts = (line for line in shown.splitlines() if len(said := tokens(line)) >= _OPENING_TOKENS and said not in titles)
    is_withheld = any(_opens_in(part, text) for part in parts)
    return None if is_disputed or is_excerpt or is_withheld or len(text) <= len(meta.text or "") else text


def _objects_in(scripts: list[HtmlElement]) -> Iterator[Node]:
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


def _rank(node: Node, titles: list[list[str]], path: str) -> int:
    """How surely it is this page's story, from 0 to 3. A headline alone may be that of yesterday's briefing."""
    is_titled = any(tokens(fields.line(title) or "") in titles for title in _strings(node, _TITLE))
    addresses = [address for address in map(_path, _strings(node, _ADDRESS)) if address]
    slug = path.rpartition("/")[2]
    is_wordy = len(tokens(slug.replace("_", "-"))) > 1
    if str(node.get("id")) == slug or any(f"/{path}".endswith(f"/{address}") for address in addresses):
        return 3 if is_titled else 2 if is_wordy or slug.isdecimal() else 0
    if not is_titled:
        return 0
    return 2 if not addresses or any(address in path for address in addresses) else 0 if is_wordy else 1


def _path(address: str) -> str:
    return unquote(_NOT_PATH.sub("", address[: urls.MAX_URL_CHARS])).strip("/")


def _strings(node: Node, keys: re.Pattern[str]) -> list[str]:
    """A value may be wrapped, as in `"title": {"rendered": "…"}`."""
    values = (value for key, value in node.items() if keys.fullmatch(key))
    unwrapped = (
        inner for value in values for inner in (islice(value.values(), 3) if isinstance(value, dict) else [value])
    )
    return [value for value in unwrapped if isinstance(value, str)]


def _with_parents(claims: list[Node], nodes: list[Node]) -> list[Node]:
    """A lock may stand beside the story. The other stories there are left out, since theirs do not count."""
    own = set(map(id, claims))
    parents = (node for node in nodes if not own.isdisjoint(map(id, node.values())))
    return [*claims, *({key: value for key, value in node.items() if "paywall" in key.lower()} for node in parents)]


def _is_locked(node: Node) -> bool:
    inner = [(key, pair) for key, value in node.items() if isinstance(value, dict) for pair in value.items()]
    pairs = [*node.items(), *(pair for _, pair in inner), *((f"{outer}.{key}", value) for outer, (key, value) in inner)]
    return any(_LOCK.match(f"{key[:40]}={value}") for key, value in pairs if isinstance(value, bool | str))


def _shows_offer(tree: HtmlElement) -> bool:
    """Anywhere on the page, since an offer is often in a box that is no part of the text."""
    boxes = (box for box in tree.iter("div", "section", "aside", "p") if "paywall" in name_of(box))
    return any(map(text_of, islice(boxes, _MOST_CLAIMS))) or walls.has_offer(text_of(tree))


def _holds_blocks(key: str, value: object) -> bool:
    """Under these names, plain strings are only labels."""
    return key in _BLOCK_LISTS and not isinstance(value[0] if isinstance(value, list) and value else value, str)


def _opens_in(part: str, text: str) -> bool:
    return " ".join(tokens(part[:200])[:_OPENING_TOKENS]) in " ".join(tokens(text[:_OPENING_CHARS]))


class _Drawing:
    """Turns a story's fields into HTML. Raises `RecursionError` if they are too deep or too many, or form a ring."""

    def __init__(self, own: list[Node]) -> None:
        self._own = set(map(id, own))
        self._work = 0

    def of(self, value: object, *, inline: bool = False) -> str:
        self._work += _BLOCK_WORK + (len(value) if isinstance(value, str | dict) else 0)
        if self._work > _MOST_WORK:
            raise RecursionError
        if isinstance(value, list):
            return "".join([self.of(item, inline=inline) for item in value])
        if isinstance(value, dict):
            return self._block(value, inline=inline)
        if not isinstance(value, str):
            return ""
        if value.startswith(('{"', "[{")):
            return self.of(json_at(value))
        markup = value if fields.has_markup(value) else html.escape(fields.unescape(value)).replace("\n", "<br>")
        return markup if inline else f"<div>{markup}</div>"

    def _block(self, node: Node, *, inline: bool) -> str:
        is_own = id(node) in self._own
        kind = "story" if is_own else next(iter(_strings(node, _KIND)), "")[:100]
        headings = [] if is_own or inline else _strings(node, _TITLE)
        if names_aside(kind) or _NOT_WORDS.search(kind) or (headings and _strings(node, _ADDRESS)):
            return ""  # A picture, a promotion or another story.
        is_line = bool(_LINE.fullmatch(kind)) if kind else not inline and "children" in node
        parts = [
            self.of(value, inline=inline or (is_line and key in ("children", "content")))
            for key, value in node.items()
            if _BODY.fullmatch(key) or (_WITHIN.fullmatch(key) and not is_own) or _holds_blocks(key, value)
        ]
        markup = max(parts, key=len, default="")  # Several fields are mostly one text in several formats.
        if markup and headings and "name" not in node:
            markup = self.of(headings[0]) + markup
        return f"<div>{markup}</div>" if is_line else markup
