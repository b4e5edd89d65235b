"""Whether a page that was fetched again may replace the stored record. A revision never makes a record worse."""

from job.models import Evidence, Page, Reason, Source
from job.parse.evidence import ARTICLE_CHARS, NOTICE_CHARS
from job.receipts import Receipt
from job.state import OpenStory

# How much of its length a text must keep. A teaser loses the story's end, and a correction seldom does.
LEAST_WITH_ITS_END, LEAST_WITHOUT = 2 / 3, 0.9


def is_change(story: OpenStory, after: Receipt) -> bool:
    before = story.receipt
    assert before
    if story.reason is not Reason.EDIT:
        return before.version != after.version
    return (
        bool(story.stamp)
        and before.version != after.version
        and (before.title, before.text) != (after.title, after.text)
    )


def is_worse(story: OpenStory, page: Page, source: Source) -> bool:
    """Whether the page has become a teaser, a wall, an expiry notice or another story."""
    before, article = story.receipt, page.article
    if not before or not before.text or Receipt.of(article).text == before.text:
        return False
    if not article.text or page.evidence is Evidence.AGAINST:
        return True
    kept = before.passages_in(article.text)
    if not article.paywalled and _is_read_better(story, before, page, kept, source):
        return False
    least = LEAST_WITH_ITS_END if kept.intersection(before.passages[-1:]) else LEAST_WITHOUT
    return len(article.text) < least * before.chars or not (kept or _is_the_story(story, before, page))


def _is_read_better(story: OpenStory, before: Receipt, page: Page, kept: set[str], source: Source) -> bool:
    """Whether the stored text was the wrong one, so that its length does not matter."""
    chars, is_selected = len(page.article.text or ""), bool(source.body or source.remove or source.parser)
    if before.wording and not kept and page.evidence is Evidence.TEXT:
        return is_selected or story.reason is Reason.RETRY or chars >= NOTICE_CHARS
    # If the page still shows what the text has lost, it is the selector that has changed, and not the page.
    lost = set(before.passages) - kept
    is_plausible = page.evidence >= Evidence.TITLE and (is_selected or chars >= ARTICLE_CHARS)
    return bool(lost) and is_plausible and 2 * len(lost & before.passages_in(page.shown)) >= len(lost)


def _is_the_story(story: OpenStory, before: Receipt, page: Page) -> bool:
    """For a text that has no passage of the stored one."""
    if before.wording and len(page.article.text or "") > 2 * before.chars:
        return True  # A stored notice may have brought its own title, which the story's page does not show.
    if story.reason is Reason.RETRY or not before.passages:
        return page.evidence >= Evidence.ARTICLE
    is_later_story = story.reason is Reason.REFETCH and page.article.published != story.entry.published
    return page.evidence is Evidence.TEXT and not is_later_story
