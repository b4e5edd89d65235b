"""What stands round a story: asides, teasers and other stories, and the updates of a live blog that resemble them."""

import re
from collections import defaultdict
from itertools import groupby, takewhile

from lxml.html import HtmlElement

from job.parse.lines import LABEL_CHARS, Line, Reader, is_hidden, name_of
from job.parse.markup import HEADINGS

_COMMENTS = re.compile(r"\b(?:comments?|commentlist|disqus)\b")
_CLOCK = re.compile(r"\W*\d{1,2}[:.h]\d\d(?![.,]?\d|.{0,9}\d{4})")
_STORY_NAMES = frozenset({"article", "post", "story", "entry", "hentry"})
_TEASER_CHARS = 700
_PARAGRAPH_COST = 250
_LEAD_IN_CHARS = 60
_STORY_CHARS = 200
_RUN_CHARS = 1_500
_LIST_ITEMS = 4


def without_asides(page: Reader, frames: set[HtmlElement]) -> list[Line]:
    """A name can mislead, as in "sidebar-layout", so an element that holds most of the prose stays."""
    lines, asides = page.lines, page.asides
    wordy = [aside for aside in asides if any(line.prose for line in asides[aside])]
    comments = {line for a in wordy if a not in frames and _COMMENTS.search(name_of(a)) for line in asides[a]}
    total = sum(line.prose for line in lines if line not in comments)

    def is_wrapper(aside: HtmlElement) -> bool:
        held = sum(line.prose for line in asides[aside] if line not in comments)
        share = 0.9 if is_hidden(aside) else 0.2 if aside in frames else 0.6
        return held > total * share or (held > _RUN_CHARS and _continues_article(aside))

    unwanted = {line for aside in asides.keys() - filter(is_wrapper, wordy) for line in asides[aside]}
    return [line for line in lines if line not in unwanted]


def _continues_article(aside: HtmlElement) -> bool:
    """An advert's box that was never closed holds the rest of the story."""
    return aside.tag == "div" and bool(aside.xpath("ancestor::article and count(p) >= 5")) and not is_hidden(aside)


def teasers(lines: list[Line], frames: set[HtmlElement]) -> set[HtmlElement]:
    """The small boxes that have a linked headline, and a sentence or two about it."""
    sizes: defaultdict[HtmlElement, int] = defaultdict(int)
    for line in lines:
        size = len(line.text) + (_PARAGRAPH_COST if line.prose and line.block.tag == "p" else 0)
        for holder in line.holders:
            sizes[holder] += size

    def is_small(box: HtmlElement) -> bool:
        return sizes[box] <= _TEASER_CHARS and box.tag != "blockquote" and box not in frames

    found: set[HtmlElement] = set()
    for line in lines:
        if _is_linked_headline(line) and line.block.tag not in ("p", "tr") and not line.is_in(found):
            found.update(takewhile(is_small, line.holders[1:5]))
    return found


def _is_linked_headline(line: Line) -> bool:
    return line.is_link and len(line.text) > LABEL_CHARS


def link_lists(lines: list[Line]) -> set[Line]:
    """The lines of each list in which at least half of the items are links, and the line that announces it."""
    found: set[Line] = set()
    before = None
    for holder, group in groupby(lines, Line.listed_in):
        run = list(group)
        if holder is not None and 2 * sum(line.is_pointer for line in run) >= _items_in(run):
            found.update(line for line in run if line.is_pointer or not line.prose)
            if before and _announces(before):
                found.add(before)
        before = None if holder is not None else run[-1]
    return found


def _items_in(run: list[Line]) -> int:
    return len({next((one for one in line.holders if one.tag in ("li", "dt", "dd", "tr")), None) for line in run})


def _announces(line: Line) -> bool:
    if line.is_sentence and line.block.tag not in HEADINGS:
        return len(line.text) < _LEAD_IN_CHARS and line.text.endswith((":", "："))
    return not line.prose


def other_stories(lines: list[Line], headlines: list[HtmlElement]) -> set[HtmlElement]:
    """The stories that follow on the page, once the headline's own story is seen to have text."""
    for headline in headlines[:5]:
        own = next(filter(_is_story, headline.iterancestors()), None)
        inside = [line for line in lines if own in line.path]
        if own is not None and sum(line.prose for line in inside) >= _STORY_CHARS:
            related = {*own.iter(str(own.tag)), *own.iterancestors()}
            others = filter(_is_story, set(own.getroottree().iter(str(own.tag))) - related)
            headed = {other for other in others if next(other.iter(*HEADINGS), None) is not None}
            return headed.union(_nested_stories(own, inside, headline))
    return set()


def _nested_stories(own: HtmlElement, lines: list[Line], headline: HtmlElement) -> list[HtmlElement]:
    """Stories that begin inside this one, under their own headlines, after it has had some paragraphs."""
    alike = {inner for inner in own.iterdescendants(str(own.tag)) if _is_story(inner) and _marks(inner) == _marks(own)}
    alike -= set(headline.iterancestors())
    openers: dict[HtmlElement, Line] = {}
    paragraphs: list[Line] = []
    for line in lines if alike else []:
        story = next((holder for holder in line.holders if holder in alike), None)
        if story is not None and (line.prose or line.block.tag in HEADINGS):
            openers.setdefault(story, line)
        elif line.prose and line.block.tag == "p" and not openers:
            paragraphs.append(line)
    if len(paragraphs) < 2 or sum(line.prose for line in paragraphs) < _STORY_CHARS:
        return []
    subheaded = [story for story, opener in openers.items() if opener.block.tag in HEADINGS]
    headlined = [story for story in openers if story.find(".//h1") is not None]
    # A long run of them under subheadings is the story itself, as in "The ten best walks".
    return headlined if len(subheaded) >= _LIST_ITEMS else headlined + subheaded


def _marks(story: HtmlElement) -> frozenset[str]:
    """An "entry" within a "post" is its body, but a "post" within a "post" is another one."""
    return frozenset() if story.tag == "article" else _STORY_NAMES.intersection(story.get("class", "").split())


def _is_story(element: HtmlElement) -> bool:
    """It is marked as one, or it is one of several like elements that each have a headline."""
    name = element.get("class", "")
    if element.tag == "article" or not _STORY_NAMES.isdisjoint(name.split()):
        return True
    neighbours = (element.getprevious(), element.getnext())
    twins = [other for other in neighbours if other is not None and other.get("class") == name]
    return element.tag == "div" and bool(twins) and all(one.find(".//h1") is not None for one in (element, twins[0]))


def updates_in(lines: list[Line], *, is_live: bool) -> set[HtmlElement]:
    """The posts of a live blog: like elements side by side, each with prose and a time of day.

    On a page that calls itself live, any time or any `article` will do.
    """
    runs: defaultdict[object, set[HtmlElement]] = defaultdict(set)
    for line in lines:
        if (not line.prose and _CLOCK.match(line.text)) or (is_live and _is_in_post(line)):
            for post in line.holders:
                runs[post.getparent(), post.tag].add(post)
    posts = {post for run in runs.values() if len(run) >= (2 if is_live else 3) for post in run}
    if not posts:
        return posts
    posts &= {holder for line in lines if line.prose for holder in line.holders}
    if not is_live:  # A list of the latest news has times too, but its headlines are links.
        posts -= {holder for line in filter(_is_linked_headline, lines) for holder in line.holders}
    return posts


def _is_in_post(line: Line) -> bool:
    is_timed = line.block.find(".//time") is not None
    return is_timed or (bool(line.prose) and any(holder.tag == "article" for holder in line.holders))
