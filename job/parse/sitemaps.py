"""Sitemaps and their indexes. One may hold a site's whole archive, so each step here is taken 50,000 times.

They are read with patterns. A tree would take several times as long, and an XML parser would stop at a stray tag.
"""

import re
from collections.abc import Iterator
from functools import cache

from job import urls
from job.config.access import without_named_keys
from job.parse import fields
from job.parse.dates import read_date
from job.parse.links import may_be_story
from job.parse.markup import MAX_DEPTH, check_size, too_deep
from job.parse.rows import Row

MAX_SITEMAP_ELEMENTS = 1_000_000
_CHUNK = 2**16
_ADDRESS_LINE = re.compile(r"^[ \t]*(https?://.*\S)", re.I | re.M)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_TOO_DEEP = re.compile(rf"<(?:\w[^>]{{0,999}}+(?<!/)>[^<]*+<){{{MAX_DEPTH}}}")  # That many start tags in a row.


def _element(name: str, content: str) -> re.Pattern[str]:
    """With any prefix, since sitemaps often leave out or misspell their namespaces."""
    return re.compile(rf"<(?!/)(?:{name}|\w++:{name})(?:>|\s[^<>]*+(?<!/)>){content}", re.I | re.A)


# Most records begin with their address and date, which then need no search.
_RECORD = _element("(?:url|sitemap)", r"(?:\s*+<loc>([^<]*+)</loc>(?:\s*+<lastmod>([^<]*+)</lastmod>)?)?")
# A value must reach the next tag, or it may have been cut off.
_LOC, _LASTMOD, _DATE, _LANGUAGE = (
    _element(name, "([^<]*+)<") for name in ("loc", "lastmod", "publication_date", "language")
)
_IMAGE, _NEWS, _TITLE = (
    _element(name, rf"((?:[^<]++|<(?!/(?:\w++:)?{name}\b(?!:)))*+)") for name in ("image", "news", "title")
)


def sitemap_rows(markup: str, url: str, *, index: bool) -> Iterator[Row]:
    base, unix_time, language = without_named_keys(url), cache(_unix_time), cache(fields.language)
    for chunk in _chunks(markup):
        lowered, parts = chunk.lower(), _RECORD.split(chunk)
        locs, lastmods, rests = parts[1::3], parts[2::3], parts[3::3]
        is_shallow = all(locs) and max(map(len, parts[::3])) < len("<a>") * MAX_DEPTH
        if not is_shallow and _TOO_DEEP.search(chunk):
            raise too_deep()
        has_images, has_news = "image>" in lowered, "news>" in lowered
        for loc, lastmod, rest in zip(locs, lastmods, rests, strict=True):
            others: dict[str, str | None] = {}
            published = None
            if has_images and (image := _text(_IMAGE, rest)):
                others["image"] = fields.link(fields.unescape(_text(_LOC, image)), url)
                rest = _IMAGE.sub("", rest)  # A picture has a `loc` too.
            if has_news and (news := _text(_NEWS, rest)):
                others["title"] = fields.line(_text(_TITLE, news))
                others["language"] = language(_text(_LANGUAGE, news))
                published = unix_time(_text(_DATE, news))
            href = fields.unescape(loc or _text(_LOC, rest)).strip()
            link = href and urls.clean(href, base)
            if link and (index or published or others.get("title") or may_be_story(link)):
                if not link.endswith(href):
                    others["link"] = urls.as_listed(href, url)
                modified = unix_time(lastmod or _text(_LASTMOD, rest))
                yield link, urls.identity(link), published or modified, modified, others or None


def is_text_sitemap(text: str) -> bool:
    """Whether most lines are addresses. An error message may quote one."""
    lines = [line for line in map(str.strip, text[:_CHUNK].splitlines()) if line and not line.startswith("#")]
    return 2 * sum(bool(_ADDRESS_LINE.match(line)) for line in lines) > len(lines)


def text_sitemap_rows(text: str) -> Iterator[Row]:
    for href in _ADDRESS_LINE.findall(text.replace("\r", "\n")):
        if (link := urls.clean(href)) and may_be_story(link):
            yield link, urls.identity(link), None, None, {"link": urls.as_listed(href, "")} if href != link else None


def _chunks(markup: str) -> Iterator[str]:
    """Runs of whole records. Each record ends where the next begins, since it may lack its end tag."""
    check_size(markup, MAX_SITEMAP_ELEMENTS)
    markup = _COMMENT.sub("", markup)
    if "[" in markup:
        markup = markup.replace("<![CDATA[", "").replace("]]>", "")
    start = 0
    while start < len(markup):
        end = found.start() if (found := _RECORD.search(markup, start + _CHUNK)) else len(markup)
        yield markup[start:end]
        start = end


def _text(element: re.Pattern[str], markup: str) -> str:
    return found[1] if (found := element.search(markup)) else ""


def _unix_time(text: str) -> float | None:
    return date.timestamp() if (date := read_date(text)) else None
