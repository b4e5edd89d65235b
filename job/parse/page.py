"""The record of a story, from its page and from what its listing said."""

from dataclasses import replace
from datetime import datetime

from lxml.html import HtmlElement

from job import urls
from job.errors import Cause, SourceError
from job.models import Article, Document, Entry, Evidence, Page, Refresh, Source
from job.parse import evidence, links, onward, removal, walls
from job.parse.body import detected_text, fuller, selected_text
from job.parse.embedded import embedded_text
from job.parse.lines import is_hidden
from job.parse.markup import base_of, decode, find_root, is_binary, parse_html, text_of, unreadable_as
from job.parse.metadata import Metadata, read_metadata
from job.parse.notices import notice_in
from job.text import hashed, holds, tokens, words

NOT_SHOWN = "the page does not show the listed headline, so it may be an error page"
OTHER_HEADLINE = "its address leads to a page with another headline, whose text this is"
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
        page = _read_article(tree, url, entry, source, now)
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
    return len(own_text or "") >= (_BRIEF_CHARS if page.evidence is Evidence.TEXT else evidence.NOTICE_CHARS)


def _read_article(tree: HtmlElement, url: str, entry: Entry, source: Source, now: datetime) -> Page:
    """This prunes the tree."""
    with unreadable_as("the page is too damaged to read"):
        meta = read_metadata(tree, base_of(tree, url), entry, now)
        if source.remove:
            meta, entry = _pruned(tree, source.remove, meta, entry)
        selected = selected_text(tree, source.body) if source.body else None
        scripts = list(tree.iter("script"))  # Detection may prune them.
        text = selected or detected_text(tree, meta, entry)
        text = selected or embedded_text(scripts, tree, text, url, meta, entry, source.remove) or text
    own_title = meta.own_title
    is_listed_story = _same_headline(entry.title, own_title)
    if wall := walls.wall_in(meta.tab_title, text, is_article=meta.is_article or is_listed_story):
        if wall is not walls.OFFER:
            raise SourceError(Cause.WALL, wall.note)
        return Page(Article.of(entry, source.id, now, wall.note, paywalled=True), evidence=Evidence.NONE)
    redirected = entry.led_to(url)
    if redirected and not is_listed_story and _led_away(entry, url, meta):
        raise SourceError(Cause.GONE, "it redirects to the home page or a section")

    teaser = walls.before_offer(text)
    paywalled = meta.paywalled or teaser is not None
    note = None
    if teaser is not None:
        text, note = teaser, "the rest of the page is for subscribers" if teaser else walls.OFFER.note
    elif not text:
        note = "no text was found on the page"
    elif source.body and not selected:
        note = "the body selector matches nothing, so the text was detected"
    if not (selected or paywalled):  # A paywalled page may hold its full text in JSON-LD, and that text is not used.
        text = fuller(text, meta.text)

    if not (selected or paywalled) and (notice := notice_in(text, entry, meta)):
        raise SourceError(Cause.GONE, notice)

    proof = evidence.weigh(
        entry, own_title, text, is_article=meta.is_article, selected=bool(selected), redirected=redirected
    )
    if proof is Evidence.AGAINST and not paywalled:
        if len(text) < evidence.NOTICE_CHARS and not selected:
            raise SourceError(Cause.GONE, note if not text and note else NOT_SHOWN)
        note = note or NOT_SHOWN
    elif not text or proof is Evidence.AGAINST:
        proof = Evidence.NONE
    wording = evidence.wording(entry, text, own_title) if proof < Evidence.TEXT else ""
    # The page at an address that is not the story's own may be another's, and must not take its headline away.
    keeps_headline = proof is Evidence.AGAINST or (entry.title and (redirected or entry.own_id))
    if keeps_headline and text and not is_listed_story and not set(words(entry.title or "")) <= set(words(own_title)):
        note = note or OTHER_HEADLINE
    page_text = text
    if not (selected and text):
        text = fuller(text, entry.text)

    stamp, summary = meta.published, entry.summary or meta.summary
    is_aside = summary and not entry.summary and evidence.share_in(summary, f"{own_title} {text}") < 0.5
    if is_aside and meta.site_name and _begins_with(summary or "", meta.site_name):  # It is about the site.
        summary = None
    article = replace(
        Article.of(entry, source.id, now, note, paywalled),
        url=entry.url if entry.has_own_query and not redirected else url,
        title=entry.title if keeps_headline else _headline(entry, meta, page_text),
        published=stamp.moment if stamp and (stamp.exact or not entry.published) else entry.published,
        authors=meta.authors,
        summary=summary,
        text=text or None,
        language=meta.language or entry.language,
        image=meta.image or entry.image,
    )
    return Page(article, meta.canonical, proof, wording, blurb=hashed(summary, 8) if summary and is_aside else "")


def _headline(entry: Entry, meta: Metadata, text: str) -> str | None:
    """The page of an untitled post is often named after its account, so its title counts only if it heads a story."""
    if entry.title or not (entry.summary and meta.title):
        return meta.title or entry.name
    is_story = meta.is_article and len(text) >= max(evidence.ARTICLE_CHARS, 2 * len(entry.text or entry.summary))
    has_more = meta.is_article or len(text) > 2 * len(entry.summary)
    is_told = has_more and evidence.tells(replace(entry, url="", title=meta.title), text)
    return meta.title if is_story or is_told else entry.name


def _begins_with(summary: str, name: str) -> bool:
    """One word may come first, such as "The" or "Read"."""
    return holds(" ".join(tokens(summary)[: len(tokens(name)) + 1]), name)


def _pruned(tree: HtmlElement, selector: str, meta: Metadata, entry: Entry) -> tuple[Metadata, Entry]:
    """Apply `remove` to the page, and to the copies of its text, which could otherwise bring those parts back."""
    if not (lines := removal.remove(tree, selector)):
        return meta, entry
    gone = removal.gone_from(tree, lines)
    meta = replace(meta, text=removal.without(meta.text, gone), word_count=None)
    return meta, replace(entry, text=removal.without(entry.text, gone))


def _same_headline(listed: str | None, shown: str) -> bool:
    wanted = set(words(listed or ""))
    return len(wanted) > 2 and len(wanted.intersection(words(shown))) > 0.6 * len(wanted)


def _led_away(entry: Entry, url: str, meta: Metadata) -> bool:
    """Many sites answer for a story that is gone with a redirect, not a 404."""
    if links.is_story(url):
        return False
    if links.is_home(url):
        return True
    was_story = links.is_story(entry.url, entry.title or "")
    return not meta.is_article and (links.is_above(url, entry.url) or (was_story and not links.may_be_story(url)))
