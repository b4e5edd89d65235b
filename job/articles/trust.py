"""A listing that has shown that it carries whole stories spares their pages, apart from a check now and then."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from job import urls
from job.models import Entry, Evidence, Page, Source
from job.state import Stored, Trust, Waiting
from job.text import tokens

PAGES_TO_EARN = 4
PAGES_TO_EARN_AGAIN = 10
CHECK_AFTER_STORIES = 20
CHECK_AFTER = timedelta(days=1)
KEEP_UNPROVEN_FOR = timedelta(days=3)
MOST_MISSING_SHARE = 0.05
MOST_MISSING_LAST_WORDS = 8
_RUN_WORDS = 12  # Shorter runs of words recur within a story.
# A text that is shorter than any that agreed may be a teaser, and a longer one may have met the feed's limit.
_SHORTER, _LONGER = 0.9, 1.25


def of(source: Source, trust: Trust | None) -> Trust | None:
    """An edit of the source may change what its pages give."""
    return trust if trust and trust.fingerprint == source.fingerprint and not _needs_pages(source) else None


def is_earned(trust: Trust | None) -> bool:
    return trust is not None and trust.agreed >= PAGES_TO_EARN


def spared(trust: Trust | None, items: Sequence[Waiting], now: datetime) -> tuple[list[Waiting], Waiting | None]:
    """The stories whose pages need no fetching, and the check if one is due: the longest, which a limit cuts first."""
    if not trust or not is_earned(trust):
        return [], None
    usual = [item for item in items if _is_usual(item.entry, trust)]
    is_due = len(trust.unchecked) + len(usual) > CHECK_AFTER_STORIES or now - trust.checked_at >= CHECK_AFTER
    check = max(usual, key=lambda item: len(item.entry.text or ""), default=None) if is_due else None
    return [item for item in usual if item is not check], check


def after_page(trust: Trust | None, entry: Entry, page: Page, source: Source, now: datetime) -> Trust | None:
    """The trust after a page whose standing lines are removed. One that may not be the whole story decides nothing."""
    article = page.article
    if _needs_pages(source) or not entry.text or not article.text:
        return trust
    if (
        article.note
        or article.paywalled
        or page.evidence < Evidence.TITLE
        or not urls.same_site(entry.url, article.url)
    ):
        return trust
    trust = trust or Trust(fingerprint=source.fingerprint)
    if not carries_whole(entry, article.text):
        return Trust(fingerprint=source.fingerprint, agreed=PAGES_TO_EARN - PAGES_TO_EARN_AGAIN)
    return replace(
        trust,
        agreed=min(trust.agreed + 1, PAGES_TO_EARN),
        shortest=min(trust.shortest or len(entry.text), len(entry.text)),
        longest=max(trust.longest, len(entry.text)),
        language=article.language if not trust.longest or article.language == trust.language else None,
        checked_at=now.replace(microsecond=0),
        unchecked=(),
        unproven=tuple(
            stored
            for stored in in_doubt(trust)
            if stored.text_chars > len(entry.text) and now - stored.fetched_at < KEEP_UNPROVEN_FOR
        ),
    )


def in_doubt(trust: Trust | None) -> tuple[Stored, ...]:
    """The stories to fetch after all if the listing proves to cut."""
    return (*trust.unproven, *trust.unchecked) if trust else ()


def carries_whole(entry: Entry, page_text: str) -> bool:
    """Whether the entry has nearly all of the page's text, and above all its end."""
    listed = {run for part in (entry.title, entry.summary, entry.text) for run in _runs(tokens(part or ""))}
    on_page = tokens(page_text)
    starts = [start for start, run in enumerate(_runs(on_page)) if run in listed]
    found = {place for start in starts for place in range(start, start + _RUN_WORDS)}
    reaches_the_end = len(on_page) - max(found, default=0) <= MOST_MISSING_LAST_WORDS
    return bool(found) and reaches_the_end and len(found) >= (1 - MOST_MISSING_SHARE) * len(on_page)


def _needs_pages(source: Source) -> bool:
    """Selectors and parsers work on pages, and the listing's text would bring back what they leave out."""
    return bool(source.always_fetch or source.parser or source.body or source.remove)


def _runs(words: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + _RUN_WORDS]) for start in range(len(words) - _RUN_WORDS + 1)]


def _is_usual(entry: Entry, trust: Trust) -> bool:
    text = entry.text or ""
    trails_off = text.rstrip("])").endswith(("…", "...", "→"))
    is_usual_length = _SHORTER * trust.shortest <= len(text) <= _LONGER * trust.longest
    return is_usual_length and not trails_off and bool(entry.title and entry.published) and not entry.no_page
