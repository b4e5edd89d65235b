"""JSON Feed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from job.errors import Cause, SourceError
from job.models import Entry
from job.parse import fields
from job.parse.dates import read_date
from job.parse.feed_items import addressed, pictures, summary_of
from job.parse.trailers import Item


def json_entries(feed: Any, url: str, remove: str | None) -> Iterator[Entry]:
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise SourceError(Cause.UNREADABLE, "JSON, but not a JSON Feed: it has no list of items. An API needs `json`")
    for item in _objects(feed["items"]):
        guid = item.get("id") if re.match("https?://", str(item.get("id"))) else None
        files = [file.get("url") for file in _objects(item.get("attachments"))]
        if entry := addressed((item.get("url"), item.get("external_url"), guid), files, item.get("id"), url):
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
                summary=summary_of(fields.teaser(item.get("summary"), about), text or "", title),
                text=text,
                language=fields.language(item.get("language") or feed.get("language")),
                image=fields.first_link(chain((item.get("image"), item.get("banner_image")), pictures(markup)), url),
            )


def _objects(value: object) -> list[dict[str, object]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]
