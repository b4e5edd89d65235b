"""A story that runs over several pages. `rel=next` often means the next story, so it is never enough alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from job import urls
from job.models import Article, Evidence, Page
from job.text import words

MOST_PAGES = 10
_PAGE = "(?:page|seite|pagina)"
_FIRST_PAGE = re.compile(rf"\b{_PAGE}\W1(?!\d)")
_SEQUEL = re.compile(rf"-(?!{_PAGE}-)([a-z]{{3,}})-\d+\b")


def second_number(story_url: str, links: Sequence[str]) -> int:
    """The number in the second page's address, given the first page's links. Some sites count from 0."""
    return 1 if not _FIRST_PAGE.search(story_url) and next_page(story_url, links, 1) else 2


def next_page(story_url: str, links: Sequence[str], number: int) -> str | None:
    """The link that is the story's own address plus this number, and at most one word such as `page`."""
    own = _parts(_FIRST_PAGE.sub("", story_url))
    for link in links:
        added = _parts(link) - own
        adds_the_number = added[str(number)] == 1 and sum(not part.isalpha() for part in added.elements()) == 1
        if any(word in added for word in _SEQUEL.findall(link)):  # `/a-trial-day-2` is another story.
            continue
        if urls.host(link) == urls.host(story_url) and own <= _parts(link) and adds_the_number and added.total() <= 2:
            return link
    return None


def continues(story: Article, later: Page) -> bool:
    """A later page repeats the headline and the date. `/a-story-2` may well be another story with the same name."""
    if later.article.text == story.text and not later.article.paywalled:
        return False  # The numbers turn something else, such as the comments.
    days = {one.published.date() for one in (story, later.article) if one.published}
    same_title = set(words(story.title or "")) <= set(words(later.article.title or ""))
    return later.evidence is not Evidence.AGAINST and same_title and len(days) < 2


def joined(page: Page, later: Page) -> Page:
    """What each page repeats, such as the lead, is kept once."""
    lines = (page.article.text or "").splitlines()
    known = set(lines)
    added = [line for line in (later.article.text or "").splitlines() if line not in known]
    text = "\n".join((*lines, *added))
    article = replace(page.article, text=text, paywalled=later.article.paywalled)
    if later.article.paywalled:
        article = replace(article, note=later.article.note)
    return replace(page, article=article, all_words=f"{page.all_words}\n{later.all_words}", page_links=later.page_links)


def cut_short(page: Page, why: str) -> Page:
    return replace(page, article=replace(page.article, note=f"only the first part of the story: {why}"))


def _parts(url: str) -> Counter[str]:
    return Counter(re.findall(r"[a-z]+|\d+", urls.after_origin(url).lower()))
