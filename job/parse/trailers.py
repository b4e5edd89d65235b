"""The trailer that a feed appends to an item's words: a footer, a "read more" link or a forum's credit.

It is known by its links and where they lead, so in any language. When in doubt, the words stay.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from job import urls
from job.parse import links
from job.parse.markup import HEADINGS, text_of
from job.text import holds, paragraphs, words

MOST_LINKS = 8
MOST_CHARS = 1_000
MOST_STARTS = 8
MOST_OWN_WORDS = 10
"""Outside its links, as in "The post … appeared first on …"."""
FEW_WORDS, LABEL_WORDS = 3, 8
# Noncharacters, which stand in the text for a link's start, its number's end, its end, and a line break.
_OPEN, _LABEL, _CLOSE, _BREAK = "\ufdd0\ufdd1\ufdd2\ufdd3"
_LINK = re.compile(f"{_OPEN}(\\d+){_LABEL}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_MARKS = re.compile(f"{_OPEN}\\d+{_LABEL}|[{_OPEN}-{_BREAK}]")
_STOP = r"[.!?。！？।؟…][\"'”’»」)\]]*+"
_ENDS_SENTENCE = re.compile(r"(?<!\.)[.!?。！？।؟]\s*\Z")
_NEXT_SENTENCE = re.compile(rf"{_STOP}\s+\w")
_START = re.compile(rf"\A|\n|{_BREAK}|(?<!\[){_STOP}(?=[\s{_OPEN}])|(?<!\[)(?=\[?{_OPEN})")
_ABBREVIATION = re.compile(r"\b(?:[A-Z]\w?|\d+)\.\Z")
_POINTS_ON = re.compile(r"[→›»>⟶]|…|\.\.\.|^\s*\[")
_OWN_WORDS = re.compile(r"\s*(?:[#@]|https?://|www\.)")  # A post's hashtags, mentions and addresses.
# A link in a list, a heading or a footnote's mark, or to a place in the item itself, is part of its words.
_ANCHORS = etree.XPath(
    "//a[normalize-space() and normalize-space(@href) and not(starts-with(@href, '#'))]"
    f"[not({' | '.join(f'ancestor::{tag}' for tag in ('li', 'sup', *sorted(HEADINGS)))})]"
)


class Item(NamedTuple):
    """What the trailer may link to, and quote."""

    url: str
    feed_url: str
    title: str = ""
    feed_title: str = ""
    other_urls: tuple[str, ...] = ()


class Link(NamedTuple):
    to_item: bool
    quotes_headline: bool
    names_site: bool
    is_thread: bool
    """It is one word, such as "Comments", and leads to a numbered page of the same site."""
    is_button: bool
    """A class, an arrow or an ellipsis sets it off from the words before it."""
    length: int
    """In words, without the headline. A sentence or a hashtag counts as long."""


def without_trailer(tree: HtmlElement, item: Item) -> str:
    """The text of an item's HTML. This changes the tree."""
    if _MARKS.search(tree.text_content()):
        return _MARKS.sub("", text_of(tree))
    anchors = _ANCHORS(tree)[-MOST_LINKS:]
    labels, text = [anchor.text_content()[:MOST_CHARS] for anchor in anchors], _marked(tree, anchors)
    link_at = cache(lambda number: _link(anchors[number], labels[number], item))  # Few are ever asked for.
    while (start := _trailer_start(text, link_at, item)) is not None:
        text = text[:start].rstrip(f" \n{_BREAK}")
    return paragraphs(_MARKS.sub("", text.replace(_BREAK, "\n")))


def _link(anchor: HtmlElement, label: str, item: Item) -> Link:
    if not (url := urls.clean(anchor.get("href", ""), item.url)):
        return Link(False, False, False, False, False, MOST_CHARS)
    to_item = urls.identity(url) in map(urls.identity, (item.url, *item.other_urls))
    quotes_headline = to_item and holds(label, item.title)
    length = _length(label) - _length(item.title) * quotes_headline
    is_prose = not quotes_headline and (_OWN_WORDS.match(label) or (length > 2 and _ENDS_SENTENCE.search(label)))
    is_near = urls.host(url) in (urls.host(item.url), urls.host(item.feed_url))
    is_one_word = sum(not word.isdigit() for word in words(label)) == 1 and length <= FEW_WORDS + 1
    return Link(
        to_item=to_item,
        quotes_headline=quotes_headline,
        names_site=links.is_home(url) or links.is_above(url, item.url) or holds(label, item.feed_title),
        is_thread=is_near and is_one_word and not is_prose and bool(re.search(r"\d", urls.after_origin(url))),
        is_button=bool(anchor.get("class") or _POINTS_ON.search(label)),
        length=MOST_CHARS if is_prose else length,
    )


def _marked(tree: HtmlElement, anchors: Sequence[HtmlElement]) -> str:
    """The marks are elements of their own, since lxml refuses to set a text that holds a control character."""

    def mark(text: str) -> HtmlElement:
        span = tree.makeelement("span")
        span.text = text
        return span

    for number, anchor in enumerate(anchors):
        anchor.addprevious(mark(f"{_OPEN}{number}{_LABEL}"))
        anchor.append(mark(_CLOSE))
    for line_break in list(tree.iter("br")):
        line_break.tag, line_break.text = "span", _BREAK
    return text_of(tree)


def _trailer_start(text: str, link_at: Callable[[int], Link], item: Item) -> int | None:
    """The longest trailer in the last paragraph."""
    starts = _START.finditer(text, max(text.rfind("\n"), len(text) - MOST_CHARS, 0))
    for start in [match.end() for match in starts][-MOST_STARTS:]:
        end = text[start:]
        shown = [link_at(int(number)) for number, _ in _LINK.findall(end)]
        between = _LINK.sub("\0", end).replace(_BREAK, " ").split("\0")
        if shown and _is_trailer(shown, between, text[max(start - 20, 0) : start], item):
            return start
    return None


def _is_trailer(shown: Sequence[Link], between: Sequence[str], before: str, item: Item) -> bool:
    """`between` has the words before, between and after the links."""
    own, before, lengths = " _ ".join(between), before.rstrip(" "), list(map(_length, between))
    has_own_line = before[-1:] in ("", "\n", _BREAK)
    follows_sentence = bool(re.search(rf"{_STOP}\Z", before)) and not _ABBREVIATION.search(before)
    if not any(lengths):
        stands_apart = has_own_line or (follows_sentence and not _ENDS_SENTENCE.search(own))
        most_words = LABEL_WORDS if before else FEW_WORDS  # A teaser may be all one link.
        return all(_is_label(link, most_words, stands_apart=stands_apart) for link in shown)
    if not (has_own_line or follows_sentence) or sum(lengths) > MOST_OWN_WORDS or _NEXT_SENTENCE.search(own):
        return False
    names_site = holds(own, item.feed_title) or any(link.names_site and not link.quotes_headline for link in shown)
    is_pointer = bool(before) and _is_pointer(shown, lengths)
    return _is_credit(shown, lengths) or (
        names_site and (_is_footer(shown, lengths, is_alone=not before) or is_pointer)
    )


def _is_label(link: Link, most_words: int, *, stands_apart: bool) -> bool:
    """As in "[Read more]" and "[Comments]"."""
    if link.to_item:
        return link.length <= most_words and (stands_apart or link.is_button)
    return link.is_thread and stands_apart


def _is_footer(shown: Sequence[Link], lengths: Sequence[int], *, is_alone: bool) -> bool:
    """As in "The post [Tram line opens] appeared first on [The Argus]"."""
    names_story = shown[0].quotes_headline or (shown[0].to_item and len(shown) > 1 and shown[-1].names_site)
    is_teaser = is_alone and not lengths[0]  # It may begin with its linked headline.
    return names_story and not is_teaser and lengths[0] <= FEW_WORDS <= sum(lengths)


def _is_pointer(shown: Sequence[Link], lengths: Sequence[int]) -> bool:
    """As in "Source: [The Argus]" and "[Read more] at The Argus"."""
    is_brief = len(shown) == 1 and sum(lengths) <= FEW_WORDS + 1
    return is_brief and shown[0].to_item and (shown[0].names_site or not lengths[0])


def _is_credit(shown: Sequence[Link], lengths: Sequence[int]) -> bool:
    """As in "submitted by [ann] [link] [comments]"."""
    ends_in_three_links = len(shown) > 2 and not any(lengths[-3:])
    return ends_in_three_links and sum(lengths) <= len(shown) and any(link.to_item for link in shown[-2:])


def _length(text: str) -> int:
    return links.length(" ".join(words(text)))
