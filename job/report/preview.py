"""What `newspool check` shows of a source."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from job.models import Article, Entry, ListingKind
from job.text import count, shorten

HEADLINES = 5
OPENING_CHARS = 400


def listing_lines(
    kind: ListingKind, url: str, listed: int, kept: Sequence[Entry], recent: Sequence[Entry]
) -> Iterator[str]:
    yield f"{kind.value} at {url}"
    yield (
        f"{count(listed, 'article')} listed, of which a pass would take {len(recent):,}"
        + (f"; the filters drop {dropped:,}" if (dropped := listed - len(kept)) else "")
        + (f"; {old:,} are older than JOB_MAX_AGE_DAYS" if (old := len(kept) - len(recent)) else "")
        + "."
    )
    for entry in (recent or kept)[:HEADLINES]:
        yield from ("", f"  {shorten(entry.name or '(no title)', 110)}", f"  {_date(entry.published)}, {entry.url}")


def article_lines(article: Article) -> Iterator[str]:
    text = article.text or ""
    shown = {
        "Title": article.title,
        "Published": _date(article.published),
        "Authors": ", ".join(article.authors),
        "Outlet": article.outlet,
        "Language": article.language,
        "Tags": ", ".join(article.tags),
        "Paywalled": article.paywalled and "yes",
        "Note": article.note,
        "Text": text and f"{shorten(text, OPENING_CHARS)} ({count(len(text), 'character')})",
    }
    yield from (f"  {name}: {value}" for name, value in shown.items() if value)


def _date(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else "no date"
