"""Which of a page's lines are its story: the place with the most prose, and the places that continue it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile

from lxml.html import HtmlElement

from job.parse.furniture import link_lists, other_stories, teasers, updates_in, without_asides
from job.parse.lines import NEAR_LEVELS, Line, Reader, name_of
from job.parse.markup import HEADINGS
from job.text import tokens

_PARAGRAPHS = HEADINGS | {"p", "li", "ul", "ol", "blockquote", "pre", "dt", "dd", "dl", "td", "tr", "tbody", "table"}
_LEAD = re.compile(r"\b(?:lead|lede|standfirst|intro|chapo|vorspann|entradilla|ingress|perex)\b")
_NAME = re.compile(r"[^\s\d]+")
_OPENING_TOKENS = 10
_LEAD_CHARS = 30
_PARAGRAPH_CHARS = 150
_ARTICLE_CHARS = 500
_VOUCHED_WEIGHT = 3
_HALF_WEIGHT_CHARS = 3_000
_WHOLE_PARAGRAPHS = 3
_LEAD_IN_LINES = 2


def story_lines(tree: HtmlElement, quotes: Sequence[str], *, is_live: bool) -> list[Line]:
    """`quotes` are texts that may begin as the story does, such as its description."""
    headlines = list(tree.iter("h1"))
    frames = {outer for headline in headlines for outer in headline.iterancestors()}
    page = without_asides(Reader(tree), frames)
    updates = updates_in(page, is_live=is_live)
    links = link_lists(page)
    for line in page:
        if line.block.tag in ("li", "dt", "dd") and line not in links:
            line.is_link = False  # A list of words keeps the odd item that is a link.
    foreign = teasers(page, frames) | (set() if is_live or updates else other_stories(page, headlines))
    page = [line for line in page if not line.is_link and (line.is_in(updates) or not line.is_in(foreign))]
    if not any(line.prose for line in page):
        return []

    if 2 * sum(line.prose for line in page if line.headlines_above) > sum(line.prose for line in page):
        page = [line for line in page if line.headlines_above]  # Only tickers and banners precede the headline.
    openings = _openings(page, quotes)
    box = _box(page, openings, updates, set() if is_live else frames)
    before = list(takewhile(lambda line: box not in line.path, page))
    body = [line for line in page if box in line.path]
    body = body if updates else _trimmed(_without_labels(body, openings) + _list_after(box, page), links)
    return _once([*_lead(before, openings), *body])


def _openings(page: list[Line], quotes: Sequence[str]) -> set[Line]:
    starts = [start for quote in quotes if len(start := _start(quote)) > 4]
    return {line for line in page if starts and len(line.text) > _LEAD_CHARS and _start(line.text) in starts}


def _start(text: str) -> list[str]:
    return tokens(text[:120])[:_OPENING_TOKENS]


def _box(page: list[Line], openings: set[Line], updates: set[HtmlElement], frames: set[HtmlElement]) -> HtmlElement:
    """Start where the prose is densest, and step outwards for as long as that gains more story than clutter."""
    homes: Counter[HtmlElement] = Counter()
    loose: Counter[HtmlElement] = Counter()
    for line in page:
        if line.prose:
            homes[_home(line)] += line.prose
        else:
            loose[line.block] += len(line.text)
    # A lead stands alone, but a quoted line with others beside it is the start of the story.
    vouched = {_home(line) for line in openings if homes[_home(line)] >= 2 * line.prose > 0}
    vouched |= set(filter(_is_marked_body, homes))
    box = core = _core(homes, vouched)

    shape = _shape(core)
    parts = [home for home in homes if home in vouched or _shape(home) == shape]
    prose, kin, live, clutter = map(_totals, (homes, Counter(parts), Counter(updates), loose))
    frames = frames if _needs_frame(core, page) else set()
    is_whole = core in frames
    for outer in core.iterancestors():
        gain = prose[outer] - prose[box] - (clutter[outer] - clutter[box])
        continues = kin[outer] > kin[box] or (homes[outer] > _PARAGRAPH_CHARS and box.getparent() is outer)
        if live[outer] > live[box] or (gain > 0 if continues else gain > prose[box] / 2 and not is_whole):
            box = outer
        if outer.tag in ("article", "main") and prose[outer] > _ARTICLE_CHARS and live[outer] == len(updates):
            break
        is_whole |= outer in frames
    return box


def _core(homes: Counter[HtmlElement], vouched: set[HtmlElement]) -> HtmlElement:
    """The story comes before comments and small print, so prose counts for less the more has gone before it."""
    weights, passed = {}, 0
    for home, prose in homes.items():
        weights[home] = prose * (_VOUCHED_WEIGHT if home in vouched else 1) / (_HALF_WEIGHT_CHARS + passed)
        passed += prose
    return max(weights, key=weights.__getitem__)


def _needs_frame(core: HtmlElement, page: list[Line]) -> bool:
    """Where no `article` bounds the story, the elements that hold a headline and some paragraphs do."""
    paragraphs = (_home(line) is core for line in page if line.prose and line.block.tag != "li")
    return not core.xpath("ancestor-or-self::article") and sum(paragraphs) >= _WHOLE_PARAGRAPHS


def _is_marked_body(home: HtmlElement) -> bool:
    return any(element.get("itemprop") == "articleBody" for element in (home, *islice(home.iterancestors(), 3)))


def _home(line: Line) -> HtmlElement:
    """The element that holds this line and its neighbours."""
    return next((holder for holder in line.holders if holder.tag not in _PARAGRAPHS), line.block)


def _shape(element: HtmlElement) -> list[tuple[object, list[str]]]:
    """The parts of a text that adverts have split have one name, or else are nested alike."""
    path = [element] if element.get("class") else [element, *islice(element.iterancestors(), NEAR_LEVELS)]
    return [(part.tag, _NAME.findall(part.get("class", ""))[:1]) for part in path]


def _totals(amounts: Counter[HtmlElement]) -> Counter[HtmlElement]:
    """For each element, the sum of the amounts within it."""
    totals: Counter[HtmlElement] = Counter()
    while amounts:  # A level at a time, so that siblings climb together.
        totals.update(amounts)
        parents: Counter[HtmlElement] = Counter()
        for element, amount in amounts.items():
            if (parent := element.getparent()) is not None:
                parents[parent] += amount
        amounts = parents
    return totals


def _lead(before: list[Line], openings: set[Line]) -> list[Line]:
    """The standfirst, which many pages put between the headline and the body."""
    near = [line for line in before if len(line.text) > _LEAD_CHARS and line.headlines_above][-4:]
    return [line for line in near if line in openings or _is_named_lead(line) or _is_plain_lead(line)]


def _is_named_lead(line: Line) -> bool:
    return any(_LEAD.search(name_of(holder)) for holder in line.holders[: 2 if line.prose else 1])


def _is_plain_lead(line: Line) -> bool:
    return line.block.tag == "p" and line.prose > 100 and line.is_sentence


def _without_labels(lines: list[Line], openings: set[Line]) -> list[Line]:
    """Where a story is written in paragraphs, the loose text between them belongs to pictures and widgets."""
    tagged = [line for line in lines if line.block.tag in _PARAGRAPHS]
    if sum(line.prose for line in tagged) <= 0.8 * sum(line.prose for line in lines):
        return lines
    items = (line for line in lines if any(holder.tag in ("li", "dd") for holder in line.holders[:2]))
    kept = {*tagged, *items, *openings, *filter(_is_named_lead, lines[:3])}
    homes = {_home(line) for line in tagged if line.prose}
    return [line for line in lines if line in kept or line.prose > (0 if line.block in homes else 200)]


def _list_after(box: HtmlElement, page: list[Line]) -> list[Line]:
    """A list has too little prose to draw the box round it, so it may stand just outside."""
    if (after := box.getnext()) is None or not box.xpath("ancestor::article"):
        return []
    is_alike = _shape(after) == _shape(box) or after.tag in _PARAGRAPHS
    return [line for line in page if is_alike and not line.prose and after in line.path]


def _trimmed(lines: list[Line], links: set[Line]) -> list[Line]:
    """Drop the datelines, headings and labels at either end, but not a list that closes the story."""
    first = next(n for n, line in enumerate(lines) if line.prose or line.is_sentence or _is_named_lead(line))
    last = max((n for n, line in enumerate(lines) if line.prose and line not in links), default=len(lines) - 1)
    home, layout = _home(lines[last]), {None, *lines[first].block.iterancestors("table")}
    lines = lines[: last + 1] + [line for line in lines[last + 1 :] if line not in links]
    for n in range(last + 1, len(lines)):
        if n - last <= _LEAD_IN_LINES + 1 and lines[n].listed_in() not in layout:
            last = n
    rest = list(takewhile(lambda line: _home(line) is home or line.block.tag == "tr", lines[last + 1 :]))
    if sum(line.block.tag not in HEADINGS for line in rest) <= 3:
        rest = list(takewhile(lambda line: line.is_sentence and line.block.tag not in HEADINGS, rest))
    return lines[first : last + 1] + rest


def _once(lines: list[Line]) -> list[Line]:
    """Pages repeat a lead for another size of screen, and a label such as "Advertisement" at every gap."""
    counts = Counter(line.text for line in lines)
    labels = {line.text for line in lines if counts[line.text] > 1 and _is_label(line)}
    leads = {line.text: _home(line) for line in reversed(lines[:3]) if line.prose}
    lines = [line for line in lines if line.text not in labels]
    return [line for line in lines if line.text not in leads or leads[line.text] is _home(line)]


def _is_label(line: Line) -> bool:
    return len(line.text) < 16 and not line.is_sentence and line.block.tag in ("p", "div")
