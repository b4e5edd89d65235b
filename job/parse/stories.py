"""Telling a story's address from a section's, a tag's or an author's, by its shape and its link's words."""

import re
from urllib.parse import unquote, urlsplit

from job.text import words

_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|pdf|mp[34]|zip|xml|rss|atom|json|css|js|ics)$")
_PAGE_SUFFIX = re.compile(r"(?:/index)?\.(?:s?html?|php|aspx?|cms|ece|jsp)$")
# Folders that hold lists of stories, or pages about the site.
_NOT_NEWS = re.compile(
    r"/(?:tags?|topics?|themes?|thema|themen|temas?|sujets?|etiquetas?|categor(?:y|ies|ias?|ie)|kategorie?|rubri(?:k|que)"
    r"|authors?|aut[eo]u?r(?:s|es|en|e)?|by|byline|staff|profiles?|contributors?|page|search|about(?:-us)?|contact(?:-?us)?"
    r"|help|legal|privacy(?:-policy)?|terms|account|log-?in|sign-?(?:in|up)|register|subscribe|subscriptions?|newsletters?"
    r"|advertise|careers|coupons?|vouchercodes|classifieds|shop|feeds?|cdn-cgi|wp-admin)/"
)
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[/-](?:[01]?\d|[a-z]{3})[/-](?:[0-3]?\d(?!\d))?|[01]\d[0-3]\d(?!\d))")
_ID = re.compile(r"\d{5,}|(?<![a-z0-9])(?=(?:[a-z]*\d){2})(?=(?:\d*[a-z]){2})[a-z0-9]{8,}")
_ID_IN_QUERY = re.compile(r"(?:^|&)(?:p|(?:article|story|news|post|item)?_?id(?:xno)?|aid|nid|sid|story|article)=\w*\d")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def is_story(url: str, label: str = "") -> bool:
    return evidence(url, label) >= 3


def may_be_story(url: str) -> bool:
    """A lower bar, for a list that gives no words to go by."""
    return evidence(url, "") >= 1


def evidence(url: str, label: str) -> int:
    parts = urlsplit(url.lower())
    path = _PAGE_SUFFIX.sub("", unquote(parts.path).rstrip("/"))
    numbered = bool(_ID_IN_QUERY.search(parts.query))
    if not (path or numbered) or _FILE.search(path):
        return 0
    date = _DATE.search(f"{path}/")
    dated = bool(date and path[date.end() :].strip("/"))
    slug = max(map(_length, path.split("/")))
    headline = _length(label)
    return (
        3 * dated
        + 2 * (numbered or bool(_ID.search(path)))
        + (slug >= 3)
        + (slug >= 4)
        + (slug >= 6)
        + (headline >= 4)
        + (headline >= 6)
        - 4 * bool(_NOT_NEWS.search(f"{path}/"))
    )


def _length(text: str) -> int:
    """In words. A script without spaces has about two characters a word."""
    return len(words(text.replace("_", " "))) + len(_UNSPACED.findall(text)) // 2
