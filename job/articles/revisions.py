"""Whether a page that was fetched again may replace the stored record. A revision never makes a record worse."""

from job.models import Evidence, Page, Reason, Source
from job.parse.evidence import ARTICLE_CHARS, NOTICE_CHARS
from job.receipts import Receipt, selectors_hash, text_hash
from job.state import OpenStory

# How much of its length a text must keep. A teaser loses the story's end, and a correction seldom does.
LEAST_WITH_ITS_END, LEAST_WITHOUT = 2 / 3, 0.9
LEAST_BEHIND_A_PAYWALL = 2  # The offer's own words may make up for what is lost.


def is_change(story: OpenStory, after: Receipt) -> bool:
    before = story.receipt
    assert before
    is_edited = bool(story.stamp) and (before.title, before.text) != (after.title, after.text)
    return before.version != after.version and (is_edited or story.reason is not Reason.EDIT)


def is_worse(story: OpenStory, page: Page, source: Source) -> bool:
    """Whether the page has become a teaser, a wall, an expiry notice or another story."""
    before, article = story.receipt, page.article
    if not before or not before.text or text_hash(article.text) == before.text:
        return False
    if not article.text or page.evidence is Evidence.AGAINST:
        return True
    kept, chars = before.passages_in(article.text), len(article.text)
    if not article.paywalled and _is_read_better(story, before, page, kept, source):
        return False
    has_its_end = not kept.isdisjoint(before.passages[-1:])
    least = LEAST_WITH_ITS_END if has_its_end else LEAST_BEHIND_A_PAYWALL if article.paywalled else LEAST_WITHOUT
    return chars < least * before.chars or not _is_the_story(story, before, page, kept)


def _is_read_better(story: OpenStory, before: Receipt, page: Page, kept: set[str], source: Source) -> bool:
    """Whether the stored text was the wrong one, so that its length does not matter."""
    chars = len(page.article.text or "")
    if page.evidence < Evidence.TITLE:
        return False
    if before.wording and not kept and page.evidence is Evidence.TEXT:  # It was a notice.
        return bool(source.body or source.parser) or story.reason is Reason.RETRY or chars >= NOTICE_CHARS / 2
    if before.selectors not in ("", selectors_hash(source)) and chars >= NOTICE_CHARS and kept:
        return True
    # If the page still shows what the text has lost, it is the selector that has changed, and not the page.
    lost = set(before.passages) - kept
    is_selected = bool(source.body or source.remove or source.parser)
    is_plausible = is_selected or chars >= ARTICLE_CHARS or (not kept and page.evidence is Evidence.TEXT)
    return bool(lost) and is_plausible and 2 * len(lost & before.passages_in(page.all_words)) >= len(lost)


def _is_the_story(story: OpenStory, before: Receipt, page: Page, kept: set[str]) -> bool:
    is_provisional = story.reason is Reason.RETRY or not before.passages
    outgrows_notice = before.wording and len(page.article.text or "") > 2 * before.chars
    if outgrows_notice and (is_provisional or page.evidence is not Evidence.TITLE):
        return True  # A stored notice may have brought its own title, which the story's page does not show.
    if story.reason is Reason.REFETCH and before.passages and page.article.published != story.entry.published:
        return 2 * len(kept) >= len(before.passages)  # Otherwise a later story has its address.
    return bool(kept) or page.evidence >= (Evidence.ARTICLE if is_provisional else Evidence.TEXT)
