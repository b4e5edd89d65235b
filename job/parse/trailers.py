"""The trailer that a feed appends to an item's words: a footer, a "read more" link or a forum's credit.

It is known by its links and where they lead, so in any language. When in doubt, the words stay.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from job import urls
from job.parse import links
from job.parse.markup import text_of
from job.text import holds, paragraphs

MOST_LINKS = 12
MOST_OWN_WORDS = 10
"""Outside its links, as in "The post … appeared first on …"."""
LABEL_WORDS, LONG_LABEL_WORDS = 4, 8
# Noncharacters, which stand in the text for a link's start, its address's end, its end, and a line break.
_OPEN, _LABEL, _CLOSE, _BREAK = "\ufdd0\ufdd1\ufdd2\ufdd3"
_LINK = re.compile(f"{_OPEN}(\\d+){_LABEL}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_MARKS = re.compile(f"{_OPEN}\\d+{_LABEL}|[{_OPEN}-{_BREAK}]")
_STOP = r"[.!?。！？।؟…][\"'”’»」)\]]*"
_ENDS_SENTENCE = re.compile(rf"(?<!\.\.)(?!…){_STOP}\s*\Z")
_NEXT_SENTENCE = re.compile(rf"{_STOP}\s+\w")
_START = re.compile(rf"\A|\n|{_BREAK}|{_STOP}\s*(?={_OPEN})")
_OWN_WORDS = re.compile(r"[#@]|https?://|www\.")  # A post's hashtags, mentions and addresses.


class Link(NamedTuple):
    url: str
    label: str


@dataclass(frozen=True)
class Item:
    """What the trailer may link to, and quote."""

    url: str
    feed_url: str
    title: str = ""
    feed_title: str = ""

    def is_at(self, link: Link) -> bool:
        return urls.identity(link.url) == urls.identity(self.url)

    def is_near(self, link: Link) -> bool:
        return urls.host(link.url) in (urls.host(self.url), urls.host(self.feed_url))

    def is_quoted_by(self, link: Link) -> bool:
        return holds(link.label, self.title)

    def is_label(self, link: Link, most_words: int) -> bool:
        """Whether the link says little but the headline, and is no sentence."""
        length = links.length(link.label) - links.length(self.title) * self.is_quoted_by(link)
        is_sentence = length > 2 and _ENDS_SENTENCE.search(link.label)
        return length <= most_words and not is_sentence and not _OWN_WORDS.match(link.label.strip())


def without_trailer(tree: HtmlElement, item: Item) -> str:
    """The text of an item's HTML. This changes the tree."""
    text, hrefs = _marked(tree)
    while (start := _trailer_start(text, hrefs, item)) is not None:
        text = text[:start].rstrip(f" \n{_BREAK}")
    return paragraphs(_MARKS.sub("", text.replace(_BREAK, "\n")))


def _marked(tree: HtmlElement) -> tuple[str, list[str]]:
    """The text with marks round its last links, and their addresses."""
    if _MARKS.search(tree.text_content()):
        return _MARKS.sub("", text_of(tree)), []
    hrefs = []
    for number, anchor in enumerate(islice(reversed(tree.xpath("//a[@href][normalize-space()]")), MOST_LINKS)):
        hrefs.append(anchor.get("href"))
        anchor.text, anchor.tail = f"{_OPEN}{number}{_LABEL}{anchor.text or ''}", f"{_CLOSE}{anchor.tail or ''}"
    for line_break in list(tree.iter("br")):
        line_break.tag, line_break.text = "span", _BREAK
    return text_of(tree), hrefs


def _trailer_start(text: str, hrefs: Sequence[str], item: Item) -> int | None:
    """The longest trailer in the last paragraph. It begins with a line, or with a link after a sentence."""
    for found in _START.finditer(text, max(text.rfind("\n"), len(text) - 1_000, 0)):
        before, end = _MARKS.sub("", text[: found.end()]).strip(), text[found.end() :]
        shown = [Link(urls.clean(hrefs[int(n)], item.url) or "", label) for n, label in _LINK.findall(end)]
        if shown and all(link.url for link in shown) and _is_trailer(end, shown, item, before):
            return found.end()
    return None


def _is_trailer(end: str, shown: Sequence[Link], item: Item, before: str) -> bool:
    own = _LINK.sub("_", end).replace(_BREAK, " ")
    own_words, to_story = links.length(own), [link for link in shown if item.is_at(link)]
    most_words = LONG_LABEL_WORDS if before and to_story else LABEL_WORDS
    if (
        own_words > MOST_OWN_WORDS
        or _NEXT_SENTENCE.search(own)
        or not all(item.is_label(link, most_words) for link in shown)
    ):
        return False
    if not own_words:  # One link after a colon or another link is the last of a list.
        follows_sentence = not before or re.search(rf"{_STOP}\Z", before)
        return bool(to_story or (follows_sentence and all(map(item.is_near, shown))))
    if not to_story:
        return False
    is_credit = len(shown) >= max(3, own_words) and own.rstrip().endswith("_")
    names_site = holds(_MARKS.sub(" ", end), item.feed_title) or any(links.is_home(link.url) for link in shown)
    quotes_headline = any(map(item.is_quoted_by, to_story))
    return is_credit or names_site + quotes_headline + bool(before) > 1
