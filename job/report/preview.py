"""What `newspool check` shows of a source."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime

from job.models import Article, Entry, Listing, Source
from job.text import count, shorten

HEADLINES = 5
OPENING_CHARS = 400


def listing_lines(listing: Listing, url: str, kept: Sequence[Entry], recent: Sequence[Entry]) -> Iterator[str]:
    yield f"{listing.kind.value} at {url}"
    yield (
        f"{count(len(listing.entries), 'article')} listed, of which a pass would take {len(recent):,}"
        + (f"; the filters drop {dropped:,}" if (dropped := len(listing.entries) - len(kept)) else "")
        + (f"; {old:,} are older than JOB_MAX_AGE_DAYS" if (old := len(kept) - len(recent)) else "")
        + "."
    )
    for entry in (recent or kept)[:HEADLINES]:
        yield from ("", f"  {shorten(entry.title or '(no title)', 110)}", f"  {_date(entry.published)}, {entry.url}")


def article_lines(article: Article) -> Iterator[str]:
    text = article.text or ""
    shown = {
        "Title": article.title,
        "Published": _date(article.published),
        "Authors": ", ".join(article.authors),
        "Language": article.language,
        "Paywalled": article.paywalled and "yes",
        "Note": article.note,
        "Text": text and f"{shorten(text, OPENING_CHARS)} ({count(len(text), 'character')})",
    }
    yield from (f"  {name}: {value}" for name, value in shown.items() if value)


def entry_lines(source: Source) -> Iterator[str]:
    """A JSON string or list is a TOML one too."""
    keys = {name: getattr(source, name) for name in ("url", "id", "name", "links", "body", "include", "exclude")}
    yield "[[source]]"
    yield from (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in keys.items() if value)


def _date(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else "no date"
