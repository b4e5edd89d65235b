"""RSS, Atom and JSON Feed."""

import html
import json
import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import feedparser

from job.errors import Cause, SourceError
from job.models import Entry
from job.parse import fields
from job.parse.dates import read_date
from job.parse.markup import check_size, too_many, unreadable_as
from job.text import one_line

MAX_TOKENS = 1_000_000
_CDATA = re.compile(r"<!\[CDATA\[.*?(?:]]>|\Z)", re.S)
_GUID_LINK = re.compile(r"<(?:guid|id)\b[^<>]*>\s*(?:<!\[CDATA\[\s*)?(?:https?:|/)")
_AMPERSAND = re.compile(_CDATA.pattern + r"|&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,32};)?", re.S)


def xml_entries(markup: str, url: str) -> Iterator[Entry]:
    if markup.count("&") + markup.count("<![") > MAX_TOKENS:
        raise too_many(MAX_TOKENS, "character references")
    check_size(_CDATA.sub("", markup))
    headers = {"content-location": url, "content-type": "application/xml; charset=utf-8"}
    with unreadable_as("the feed is too damaged to read"):
        # The sanitizer and the link resolver are slow, and only plain text is kept.
        stream = BytesIO(_AMPERSAND.sub(_mend, markup).encode(errors="replace"))
        feed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    guids_are_links = bool(_GUID_LINK.search(markup))  # feedparser takes even "4711" for a link.
    for item in feed.entries:
        if link := _link(item, url, guids_are_links):
            teaser = _plain(item.get("summary_detail", {}))
            content = max(map(_plain, item.get("content", ())), key=len, default="")
            # Some feeds have the whole story where the teaser belongs.
            is_whole = len(teaser) > fields.MAX_SUMMARY_CHARS and not teaser.rstrip("]").endswith(("…", "..."))
            yield Entry(
                url=link,
                title=fields.line(item.get("title")),
                # feedparser guesses at unclear dates, so read the raw ones. `dict.get` skips a deprecated fallback.
                published=read_date(item.get("published")) or read_date(dict.get(item, "updated")),
                modified=read_date(dict.get(item, "updated")),
                authors=fields.authors(author.get("name") for author in item.get("authors", ())),
                summary=fields.summary(teaser),
                text=fields.text(content or (teaser if is_whole else None)),
                language=fields.language(item.get("language") or feed.feed.get("language")),
                image=fields.link(next(_images(item), None), url),
            )


def _mend(match: re.Match[str]) -> str:
    """Make an ampersand valid XML: feedparser's lenient mode corrupts links that hold a bare one."""
    return match[0] if match[0].startswith("<") else html.escape(one_line(html.unescape(match[0])) or " ")


def _link(item: Any, base: str, guids_are_links: bool) -> str | None:
    links = (link.get("href") for link in item.get("links", ()) if link.get("rel") == "alternate")
    guid = item.get("id") if guids_are_links and item.get("guidislink") else None
    return fields.link(item.get("feedburner_origlink") or next(links, None) or guid, base)


def _plain(detail: Any) -> str:
    value: str = detail.get("value", "")
    return fields.plain(value) if "html" in detail.get("type", "") else value


def _images(item: Any) -> Iterator[object]:
    for media in (*item.get("media_content", ()), *item.get("enclosures", ())):
        if re.match("image|$", media.get("medium") or media.get("type") or ""):
            yield media.get("url") or media.get("href")
    yield from (thumbnail.get("url") for thumbnail in item.get("media_thumbnail", ()))


def json_entries(text: str, url: str) -> Iterator[Entry]:
    if text.count(",") + text.count("[") + text.count("{") > MAX_TOKENS:
        raise too_many(MAX_TOKENS, "JSON values")
    try:
        feed = json.loads(text, strict=False)
    except RecursionError:
        raise SourceError(Cause.TOO_LARGE, "the JSON is nested too deeply") from None
    except ValueError as error:
        raise SourceError(Cause.UNREADABLE, f"not valid JSON ({error})") from None
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise SourceError(Cause.UNREADABLE, "JSON, but not a JSON Feed: it has no list of items")
    for item in _objects(feed["items"]):
        guid = item.get("id") if re.match("https?://", str(item.get("id"))) else None
        if link := fields.link(item.get("url") or item.get("external_url") or guid, url):
            people = item.get("authors") or item.get("author") or feed.get("authors") or feed.get("author")
            yield Entry(
                url=link,
                title=fields.line(item.get("title")),
                published=read_date(item.get("date_published")) or read_date(item.get("date_modified")),
                modified=read_date(item.get("date_modified")),
                authors=fields.authors(person.get("name") for person in _objects(people)),
                summary=fields.summary(item.get("summary")),
                text=fields.text(item.get("content_text") or fields.plain(item.get("content_html"))),
                language=fields.language(item.get("language") or feed.get("language")),
                image=fields.link(item.get("image") or item.get("banner_image"), url),
            )


def _objects(value: object) -> list[dict[str, object]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
