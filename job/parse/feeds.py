"""RSS, Atom and JSON Feed."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from itertools import chain
from typing import Any

import feedparser
from lxml import etree

from job import urls
from job.config.access import without_named_keys
from job.errors import Cause, SourceError
from job.models import Entry, NoPage
from job.parse import fields
from job.parse.dates import read_date
from job.parse.markup import MAX_TOKENS, check_size, too_many, unreadable_as
from job.parse.titles import without_outlet
from job.parse.trailers import Item
from job.text import one_line, words

_CDATA = re.compile(r"<!\[CDATA\[[^]]*+.*?(?:]]>|\Z)", re.S)  # ".*?" alone is slow on a long text.
_GUID_LINK = re.compile(r"<(?:guid|id)\b[^<>]*>\s*(?:<!\[CDATA\[\s*)?(?:https?:|/)")
_AMPERSAND = re.compile(_CDATA.pattern + r"|&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,32};)?", re.S)
_MEDIA_WORDS = re.compile(_CDATA.pattern + r"|(</?media:)(title|description)\b(?: [^<>]*(?<!/)(?=>))?", re.S)
_CHANNEL = "(/*[local-name() = 'feed'] | /*/*[local-name() = 'channel'])"
_IS_QUIET = etree.XPath(
    f"{_CHANNEL}/*[local-name() = 'title'] and not({_CHANNEL}/text()[normalize-space()]"
    " | //*[local-name() = 'item' or local-name() = 'entry' or local-name() = 'li']"
    f" | {_CHANNEL}/*[local-name() != 'image' and local-name() != 'textInput']/*[local-name() = 'link'])"
)
# feedparser cuts an e-mail address out of a byline badly, leaving "nology" of "ann@x.technology", so hide the "@".
_BYLINE_WITH_ADDRESS = re.compile(r"<(?:author|dc:creator)>(?:\s*<!\[CDATA\[)?[^<@]{0,200}@[^<]{0,500}")
_RECORDING = re.compile(r"\.(?:mp[34]|m4[abv]|aac|og[agv]|opus|wav|flac|mov|webm)(?:$|\?)", re.I)
_TINY = re.compile(r"(?<![\w-])(?:width|height)[=:] ?[0-4]?\d(?![\d%])|display: ?none")
_NO_PICTURE = re.compile(
    r"(?<![a-z])(?:pixel|beacon|spacer|blank|1x1|track(?:er|ing)?|count(?:er)?|stats?|open)(?:[./?]|$| )"
    r"|emoji|smiley|avatar|/~(?:r|ff)/",
    re.I,
)
# feedparser joins the base address to itself at every element, which takes a quarter of its time.
feedparser.mixin.make_safe_absolute_uri = lru_cache(8)(feedparser.urls.make_safe_absolute_uri)


def read_xml_feed(markup: str, url: str, remove: str | None = None) -> tuple[str | None, Iterator[Entry]]:
    """Its name and its entries."""
    if markup.count("&") + markup.count("<![") > MAX_TOKENS:
        raise too_many(MAX_TOKENS, "character references")
    check_size(_CDATA.sub("", markup))
    headers = {"content-location": without_named_keys(url), "content-type": "application/xml; charset=utf-8"}
    with unreadable_as("the feed is too damaged to read"):
        # The sanitizer and the link resolver are slow, and only plain text is kept.
        markup = _BYLINE_WITH_ADDRESS.sub(lambda match: match[0].replace("@", "＠"), markup)
        stream = BytesIO(_AMPERSAND.sub(_mend, _MEDIA_WORDS.sub(_set_aside, markup)).encode(errors="replace"))
        feed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    guids_are_links = bool(_GUID_LINK.search(markup))  # feedparser takes even "4711" for a link.
    return fields.name(feed.feed.get("title")), _xml_entries(feed, url, remove, guids_are_links=guids_are_links)


def _xml_entries(feed: Any, url: str, remove: str | None, *, guids_are_links: bool) -> Iterator[Entry]:
    for item in feed.entries:
        files = [file.get("href") for file in sorted(item.get("enclosures", ()), key=_is_image)]
        files += [media.get("url") for media in item.get("media_content", ()) if not _is_image(media)]
        if entry := _addressed(_links(item, guids_are_links), files, item.get("id"), url):
            yield _described(entry, item, feed, url, remove)


def json_entries(feed: Any, url: str, remove: str | None) -> Iterator[Entry]:
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise SourceError(Cause.UNREADABLE, "JSON, but not a JSON Feed: it has no list of items. An API needs `json`")
    for item in _objects(feed["items"]):
        guid = item.get("id") if re.match("https?://", str(item.get("id"))) else None
        files = [file.get("url") for file in _objects(item.get("attachments"))]
        if entry := _addressed((item.get("url"), item.get("external_url"), guid), files, item.get("id"), url):
            people = item.get("authors") or item.get("author") or feed.get("authors") or feed.get("author")
            plain, markup = item.get("content_text"), item.get("content_html")
            title, modified = fields.line(item.get("title")), read_date(item.get("date_modified"))
            about = Item(entry.url, url, title or "", fields.line(feed.get("title")) or "")
            text = fields.text(fields.prose(markup, remove, about) if markup and (remove or not plain) else plain)
            yield replace(
                entry,
                title=title,
                published=read_date(item.get("date_published")) or modified,
                modified=modified,
                authors=fields.authors(person.get("name") for person in _objects(people)),
                summary=_summary_of(fields.teaser(item.get("summary"), about), text or "", title),
                text=text,
                language=fields.language(item.get("language") or feed.get("language")),
                image=fields.first_link(chain((item.get("image"), item.get("banner_image")), _pictures(markup)), url),
            )


def is_quiet(markup: str) -> bool:
    """Whether this is a whole feed with no items. One that is cut off, or whose items cannot be read, is not."""
    try:
        root = etree.fromstring(_AMPERSAND.sub(_mend, markup).encode(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return False
    return bool(_IS_QUIET(root))


def _addressed(links: Iterable[object], files: Iterable[object], guid: object, base: str) -> Entry | None:
    """An entry at the item's first usable link, or else at its media file."""
    for href, no_page in (*((link, None) for link in links), *((file, NoPage.MEDIA) for file in files)):
        if isinstance(href, str) and (url := fields.link(href, base)):
            link, file = urls.as_listed(href, base), url.partition("?")[0]
            return Entry(
                url=url,
                link=link if link != url else None,
                guid=one_line(str(guid)) if guid and urls.as_listed(str(guid), base) != link else None,
                # A recording's query counts or signs the download, and often changes.
                own_id=urls.identity(file) if no_page and _RECORDING.search(file) else None,
                no_page=no_page,
            )
    return None


def _summary_of(teaser: object, content: str, title: str | None) -> str | None:
    """A post or a search alert has only content. It stands for the summary if it is as short, or there is no title."""
    return fields.summary(teaser or (content if len(content) <= fields.MAX_SUMMARY_CHARS or not title else None))


def _pictures(markup: object) -> Iterator[str]:
    """The images in a field of HTML, apart from tracking pixels, icons and buttons."""
    tree = fields.tree_of(markup) if isinstance(markup, str) and "<img" in markup.lower() else None
    for image in () if tree is None else tree.iter("img"):
        source = image.get("data-src") or image.get("src", "")
        looks = " ".join(f"{name}={image.get(name, '')}" for name in ("width", "height", "style"))
        if not _TINY.search(looks) and not _NO_PICTURE.search(f"{source} {image.get('class', '')}"):
            yield source


def _described(entry: Entry, item: Any, feed: Any, url: str, remove: str | None) -> Entry:
    channel, origin = feed.feed, item.get("source", {})
    outlet = _outlet(origin, url)
    title = fields.line(item.get("title") or (_is_recording(item) and item.get("media_name")))
    title = title and without_outlet(title, outlet)
    about = Item(entry.url, url, title or "", fields.line(channel.get("title")) or "", _other_addresses(item, url))
    teaser = _plain(item.get("summary_detail", {}), about)
    # An aggregator may only repeat the headline and the outlet, and then list those of others.
    repeats_headline = outlet and words(teaser.partition("\n")[0]) == words(f"{title} {outlet}")
    if repeats_headline or one_line(teaser) == fields.summary(channel.get("subtitle")):
        teaser = ""
    content = max((_plain(detail, about, remove) for detail in item.get("content", ())), key=len, default="")
    # Some feeds have the whole story where the teaser belongs.
    if not content and len(teaser) > fields.MAX_SUMMARY_CHARS and not _is_cut(teaser, item["summary_detail"]):
        content = _plain(item["summary_detail"], about, remove)
    language = fields.language(item.get("language") or channel.get("language"))
    # feedparser guesses at unclear dates, so read the raw ones. `dict.get` skips a deprecated fallback.
    modified = read_date(dict.get(item, "updated"), language)
    credited = (item, origin, channel) if feed.version.startswith("atom") else (item,)
    bylines = (fields.authors(author.get("name") for author in one.get("authors", ())) for one in credited)
    return replace(
        entry,
        title=title,
        published=read_date(item.get("published"), language) or modified,
        modified=modified,
        authors=next(filter(None, bylines), ()),
        summary=_summary_of(teaser or (_is_recording(item) and item.get("media_caption")), content, title),
        text=fields.text(content),
        language=language,
        image=fields.first_link(_images(item), url),
        outlet=outlet,
    )


def _other_addresses(item: Any, base: str) -> tuple[str, ...]:
    """Its comments, and its guid, which is the story's own address where the link goes through a proxy."""
    guid = item.get("id") if urls.absolute(item.get("id", "")) else None
    return tuple(filter(None, (fields.link(href, base) for href in (item.get("comments"), guid))))


def _is_cut(teaser: str, detail: Any) -> bool:
    """The ellipsis may be in its trailer."""
    return any(text.rstrip("] ").endswith(("…", "...")) for text in (teaser, fields.plain(detail["value"][-500:])))


def _outlet(origin: Any, feed_url: str) -> str | None:
    """A feed that gives itself as the source is no aggregator."""
    home = fields.link(origin.get("href") or origin.get("link"), feed_url)
    name = fields.name(origin.get("title"))
    return None if (home and urls.host(home) == urls.host(feed_url)) or urls.absolute(name or "") else name


def _mend(match: re.Match[str]) -> str:
    """Make an ampersand valid XML: feedparser's lenient mode corrupts links that hold a bare one."""
    if match[0].startswith("<"):
        return match[0]
    text = html.unescape(match[0])
    return " " if text.isspace() else html.escape(one_line(text))


def _set_aside(match: re.Match[str]) -> str:
    """Rename a picture's title and description, which feedparser would take for the story's."""
    return f"{match[1]}{'caption' if match[2] == 'description' else 'name'}" if match[1] else match[0]


def _links(item: Any, guids_are_links: bool) -> list[object]:
    """The best first: a web page beats a PDF."""
    links = [link for link in item.get("links", ()) if link.get("rel") == "alternate"]
    links.sort(key=lambda link: "html" not in link.get("type", "") or link.get("href", "").lower().endswith(".pdf"))
    guid = item.get("id") if guids_are_links and item.get("guidislink") else None
    return [item.get("feedburner_origlink"), *(link.get("href") for link in links), guid]


def _plain(detail: Any, item: Item, remove: str | None = None) -> str:
    value: str = detail.get("value", "")
    return fields.prose(value, remove, item) if "html" in detail.get("type", "") else value


def _is_image(media: Any) -> bool:
    kind = media.get("medium") or media.get("type")
    return bool(kind.startswith("image") if kind else not _RECORDING.search(media.get("url") or media.get("href", "")))


def _is_recording(item: Any) -> bool:
    """Whether the item's media are all video or sound, whose title and description are the story's own."""
    media = item.get("media_content", ())
    return bool(media) and not any(map(_is_image, media))


def _images(item: Any) -> Iterator[object]:
    for media in filter(_is_image, (*item.get("media_content", ()), *item.get("enclosures", ()))):
        yield media.get("url") or media.get("href")
    yield from (thumbnail.get("url") for thumbnail in item.get("media_thumbnail", ()))
    for detail in (item.get("summary_detail", {}), *item.get("content", ())):
        yield from _pictures(detail.get("value"))


def _objects(value: object) -> list[dict[str, object]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
