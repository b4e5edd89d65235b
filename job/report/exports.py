"""Articles as a spreadsheet's rows, as lines of JSON, or as a digest to read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime
from itertools import groupby

from job.models import Article, Revision
from job.report.markdown import escape, link
from job.text import timestamp

COLUMNS = tuple(field.name for field in fields(Article))
VERSION_COLUMNS = (*(field.name for field in fields(Revision) if field.name != "tags"), "tags")
MOST_CELL_CHARS = 32_000  # Excel breaks a row whose cell passes 32,767 UTF-16 units.
CUT_MARK = " [cut: the whole text is in the jsonl export]"
_TAGS_KEY = re.compile(r'"tags"\s*:')  # Inside a value, the quotes would be escaped.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def row(article: Article, columns: Iterable[str] = COLUMNS) -> list[str]:
    return [_cell(getattr(article, name, None)) for name in columns]


def json_line(stored: bytes) -> str:
    """The line as it was stored, with empty `tags` if it is from before records had them."""
    line = stored.decode(errors="replace")
    return line if _TAGS_KEY.search(line) else line.rstrip().removesuffix("}") + ',"tags":[]}\n'


def digest(articles: Iterable[Article]) -> Iterator[str]:
    yield "# News digest\n"
    for day, of_day in groupby(articles, key=lambda article: article.fetched_at.date()):
        yield f"\n## {day:%A} {day.day} {day:%B %Y}\n\n"
        for article in of_day:
            yield f"- {link(article.title or article.url, article.url, 300)} · {escape(article.source)}\n"


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case datetime():
            return timestamp(value)
    text = "; ".join(value) if isinstance(value, tuple) else str(value)
    if len(units := text.encode("utf-16-le", "replace")) > 2 * MOST_CELL_CHARS:
        text = units[: 2 * MOST_CELL_CHARS].decode("utf-16-le", "ignore") + CUT_MARK
    return f"'{text}" if _FORMULA.match(text) else text
