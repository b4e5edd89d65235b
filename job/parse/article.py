"""The record of a story, from its page and from what its listing said."""

from dataclasses import replace
from datetime import datetime

import trafilatura
from lxml.html import HtmlElement

from job import urls
from job.models import Article, Entry, Reply, Source
from job.parse import fields, stories, walls
from job.parse.body import detected_text, fuller, selected_text
from job.parse.dates import read_stamp
from job.parse.markup import base_of, decode, find_root, is_binary, parse_html, unreadable_as
from job.parse.metadata import Metadata, read_metadata
from job.text import words


def read_article(reply: Reply, entry: Entry, source: Source, now: datetime) -> Article:
    def as_listed(note: str) -> Article:
        return Article.of(entry, source.id, now, note=note, paywalled=note == walls.OFFER.note)

    if walls.is_bot_check(reply.body):
        return as_listed(walls.BOT_CHECK.note)
    if is_binary(reply.body) or find_root(markup := decode(reply)).name != "html":
        return as_listed("not an HTML page")
    url = urls.clean(reply.url) or entry.url
    tree = parse_html(markup)
    tab_title = fields.line(tree.findtext(".//title")) or ""
    page = read_metadata(tree, base_of(tree, url))
    is_listed_story = _same_headline(entry.title, page.title or tab_title)

    with unreadable_as("the page is too damaged to read"):
        page = _completed(page, tree, entry, now)
        selected = selected_text(tree, source.body) if source.body else None
        text = selected or detected_text(tree)
    if wall := walls.wall_in(tab_title, text, is_article=page.is_article or is_listed_story):
        return as_listed(wall.note)
    if not is_listed_story and _led_away(entry, url, page):
        return as_listed("it redirects to the home page or a section")

    teaser = walls.before_offer(text)
    paywalled = page.paywalled or teaser is not None
    note = None
    if teaser is not None:
        text, note = teaser, "the rest of the page is for subscribers" if teaser else walls.OFFER.note
    elif not text:
        note = "no text was found on the page"
    elif source.body and not selected:
        note = "the body selector matches nothing, so the text was detected"
    if not (selected and text):
        # What a publisher keeps behind its paywall is not taken from its JSON-LD either.
        text = fuller(text if paywalled else fuller(text, page.text), entry.text)

    canonical = page.canonical if page.canonical and stories.plausible_canonical(page.canonical, url) else url
    stamp = page.published
    return Article(
        id=urls.identity(canonical),
        source=source.id,
        url=url,
        title=page.title or entry.title,
        published=stamp.moment if stamp and (stamp.exact or not entry.published) else entry.published,
        authors=page.authors or entry.authors,
        summary=entry.summary or page.summary,
        text=text or None,
        language=page.language or entry.language,
        image=page.image or entry.image,
        paywalled=paywalled,
        fetched_at=now.replace(microsecond=0),
        note=note,
    )


def _completed(page: Metadata, tree: HtmlElement, entry: Entry, now: datetime) -> Metadata:
    """trafilatura's search is slow and less sure, so it only fills the gaps that page and listing both leave."""
    if (page.title or entry.title) and (page.published or entry.published) and (page.authors or entry.authors):
        return page
    dates = {"original_date": True, "extensive_search": False, "max_date": f"{now:%Y-%m-%d}T23:59:59"}
    found = trafilatura.extract_metadata(tree, date_config=dates)
    return replace(
        page,
        title=page.title or entry.title or fields.line(found.title),
        published=page.published or read_stamp(found.date),
        authors=page.authors or entry.authors or fields.authors((found.author or "").split(";")),
    )


def _same_headline(listed: str | None, shown: str) -> bool:
    wanted = set(words(listed or ""))
    return len(wanted) > 2 and len(wanted.intersection(words(shown))) > 0.6 * len(wanted)


def _led_away(entry: Entry, url: str, page: Metadata) -> bool:
    """Many sites answer for a story that is gone with a redirect, not a 404."""
    if urls.identity(url) == entry.id or stories.is_story(url):
        return False
    if stories.is_home(url):
        return True
    was_story = stories.is_story(entry.url, entry.title or "")
    return not page.is_article and (stories.is_above(url, entry.url) or (was_story and not stories.may_be_story(url)))
