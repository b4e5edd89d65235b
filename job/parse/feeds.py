"""RSS, Atom and JSON Feed."""

import json
import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import feedparser

from job.faults import Cause, Fault
from job.models import Entry
from job.parse import fields
from job.parse.dates import read_date
from job.parse.markup import check_size, strip_tags

MAX_FEED_ELEMENTS = 300_000


def xml_entries(markup: str, url: str) -> Iterator[Entry]:
    check_size(markup, MAX_FEED_ELEMENTS)
    headers = {"content-location": url, "content-type": "application/xml; charset=utf-8"}
    try:
        feed = feedparser.parse(
            BytesIO(markup.encode(errors="replace")),
            response_headers=headers,
            sanitize_html=False,  # Both are slow, and only plain text is kept.
            resolve_relative_uris=False,
        )
    except Exception as error:  # Its lenient parser fails in many ways on what it cannot mend.
        raise Fault(Cause.UNREADABLE, "the feed is too damaged to read") from error
    for item in feed.entries:
        if link := _link(item, url):
            content = max(map(_plain, item.get("content", ())), key=len, default="")
            yield Entry(
                url=link,
                title=fields.line(item.get("title")),
                published=read_date(item.get("published")) or read_date(dict.get(item, "updated")),
                authors=fields.authors(author.get("name") for author in item.get("authors", ())),
                summary=fields.summary(_plain(item.get("summary_detail", {}))),
                text=fields.text(content),
                language=fields.language(item.get("language") or feed.feed.get("language")),
                image=fields.link(next(_images(item), None), url),
            )


def _link(item: Any, base: str) -> str | None:
    links = (link.get("href") for link in item.get("links", ()) if link.get("rel") == "alternate")
    guid = item.get("id") if item.get("guidislink") else None
    return fields.link(item.get("feedburner_origlink") or next(links, None) or guid, base)


def _plain(detail: Any) -> str:
    value: str = detail.get("value", "")
    return strip_tags(value) if "html" in detail.get("type", "") else value


def _images(item: Any) -> Iterator[object]:
    for media in (*item.get("media_content", ()), *item.get("enclosures", ())):
        if re.match("image|$", media.get("medium") or media.get("type") or ""):
            yield media.get("url") or media.get("href")
    yield from (thumbnail.get("url") for thumbnail in item.get("media_thumbnail", ()))


def json_entries(text: str, url: str) -> Iterator[Entry]:
    try:
        feed = json.loads(text, strict=False)
    except RecursionError:
        raise Fault(Cause.TOO_LARGE, "the JSON is nested too deeply") from None
    except ValueError as error:
        raise Fault(Cause.UNREADABLE, f"not valid JSON ({error})") from None
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise Fault(Cause.UNREADABLE, "JSON, but not a JSON Feed: it has no list of items")
    for item in _objects(feed["items"]):
        guid = item.get("id") if re.match("https?://", str(item.get("id"))) else None
        if link := fields.link(item.get("url") or item.get("external_url") or guid, url):
            markup = item.get("content_html")
            people = item.get("authors") or item.get("author") or feed.get("authors") or feed.get("author")
            yield Entry(
                url=link,
                title=fields.line(item.get("title")),
                published=read_date(item.get("date_published")) or read_date(item.get("date_modified")),
                authors=fields.authors(person.get("name") for person in _objects(people)),
                summary=fields.summary(item.get("summary")),
                text=fields.text(item.get("content_text") or (isinstance(markup, str) and strip_tags(markup))),
                language=fields.language(item.get("language") or feed.get("language")),
                image=fields.link(item.get("image") or item.get("banner_image"), url),
            )


def _objects(value: object) -> list[dict[str, object]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
