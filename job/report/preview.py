"""What `newspool check` shows of a source."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from job import urls
from job.models import Article, Entry, ListingKind, Source
from job.text import count, shorten

HEADLINES = 5
OPENING_CHARS = 400
# The console would drop or change these: odd and repeated spaces, unseen marks, and the start of a workflow command.
_UNSAFE_TO_PRINT = re.compile(r"[^\S ]|(?<= ) |[\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ufeff]|(?<=##)\[")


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


def entry_lines(source: Source) -> Iterator[str]:
    """Every key that the user wrote, as TOML."""
    keys = {"url": urls.as_typed(source.url), "id": source.id}
    others = dict(source.written) | {"tags": list(source.tags), "headers": dict(source.headers)}
    yield "[[source]]"
    for name, value in (keys | others | keys).items():
        if value or name in dict(source.written):
            yield f"{name} = {_toml(value)}"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(name)} = {_toml(item)}" for name, item in value.items()) + " }"
    # Any other JSON value is a TOML one too.
    return _UNSAFE_TO_PRINT.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _date(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else "no date"
