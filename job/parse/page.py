"""A story's page: whether it is HTML at all, and whether it leads on to another."""

from datetime import datetime

from job import urls
from job.errors import Cause, SourceError
from job.models import Document, Entry, Page, Source
from job.parse import walls
from job.parse.article import read_article
from job.parse.markup import decode, find_root, is_binary, parse_html


def read_page(document: Document, entry: Entry, source: Source, now: datetime) -> Page:
    """Raises `SourceError` if something else stands in the story's place."""
    if walls.is_bot_check(document.body):
        raise SourceError(Cause.WALL, walls.BOT_CHECK.note)
    if is_binary(document.body) or find_root(markup := decode(document)).name != "html":
        raise SourceError(Cause.UNREADABLE if document.body.strip() else Cause.GONE, "not an HTML page")
    return read_article(parse_html(markup), urls.clean(document.url) or entry.url, entry, source, now)
