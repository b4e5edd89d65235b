"""A story's page: whether it is HTML at all, and whether it leads on to another."""

from dataclasses import replace
from datetime import datetime

from job import urls
from job.errors import Cause, SourceError
from job.models import Document, Entry, Evidence, Page, Refresh, Source
from job.parse import onward, walls
from job.parse.article import read_article
from job.parse.evidence import NOTICE_CHARS
from job.parse.lines import is_hidden
from job.parse.markup import decode, find_root, is_binary, parse_html, text_of

_BRIEF_CHARS = 250


def refuse_unreadable(document: Document) -> None:
    """What is no story to any reader, even the user's own."""
    if walls.is_bot_check(document.body):
        raise SourceError(Cause.WALL, walls.BOT_CHECK.note)
    if is_binary(document.body) or not document.body.strip():
        raise SourceError(Cause.UNREADABLE if document.body.strip() else Cause.GONE, "not an HTML page")


def read_page(document: Document, entry: Entry, source: Source, now: datetime) -> Page | Refresh:
    """Raises `SourceError` if something else stands in the story's place."""
    refuse_unreadable(document)
    if find_root(markup := decode(document)).name != "html":
        raise SourceError(Cause.UNREADABLE, "not an HTML page")
    tree, url = parse_html(markup), urls.clean(document.url) or entry.url
    refresh, page_links = onward.refresh_in(tree, document.url), onward.page_links(tree, url)
    try:
        page = read_article(tree, url, entry, source, now)
    except SourceError as error:
        if refresh and error.cause is not Cause.WALL:
            return refresh
        raise
    return refresh if refresh and not _is_whole(page, entry) else replace(page, page_links=page_links)


def all_words(document: Document) -> str:
    markup = decode(document)
    if find_root(markup).name != "html":
        return markup
    tree = parse_html(markup)
    for element in tree.xpath("//body//*[@hidden or @class or @style]"):
        if is_hidden(element) or "hidden" in element.attrib:  # That is where a paywall puts the rest of a story.
            element.drop_tree()
    return text_of(tree)


def _is_whole(page: Page, entry: Entry) -> bool:
    own_text = page.article.text if page.article.text != entry.text else None
    return len(own_text or "") >= (_BRIEF_CHARS if page.evidence is Evidence.TEXT else NOTICE_CHARS)
