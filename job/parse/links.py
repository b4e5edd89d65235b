"""Telling a story's address from a section's, a tag's or an author's, by its shape and its link's words."""

import re
from urllib.parse import unquote, urlsplit

_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|pdf|mp[34]|zip|xml|rss|atom|json|css|js|ics)$")
_PAGE_SUFFIX = re.compile(r"(?:/index)?\.(?:s?html?|php|aspx?|cms|ece|jsp)$")
_LISTS = (
    r"tags?|topics?|themes?|thema|themen|temas?|sujets?|etiquetas?|categor(?:y|ies|ias?|ie)|kategorie?|sections?"
    r"|rubri(?:k|que)|authors?|aut[eo]u?r(?:s|es|en|e)?|by|byline|staff|profiles?|contributors?|people|shows|page"
)
_HOUSEKEEPING = (
    r"search|about(?:-us)?|contact(?:-?us)?|help|privacy(?:-policy)?|terms(?:-of-\w+|-and-conditions)?|account"
    r"|log-?in|sign-?(?:in|up)|register|subscribe|subscriptions?|advertise|careers|coupons?|vouchercodes|classifieds"
    r"|sponsored|shop|feeds?|cdn-cgi|wp-admin"
)
_NO_STORY = re.compile(rf"/(?:(?:{_LISTS})(?:/[^/]*)?$|(?:{_HOUSEKEEPING})(?:/|$))")
_STEP = rf"/(?!(?:{_LISTS}|{_HOUSEKEEPING})\b)"
_FOLDER, _WORD = rf"(?:{_STEP}[a-z0-9_-]++(?=/.))", "[a-z0-9]++[_-]"
# A shortcut for the usual story: it ends in an id or in several words, and no step of its path counts against it.
_USUAL_STORY = re.compile(
    rf"https?://[^/]++(?:{_FOLDER}++{_STEP}(?:{_WORD}[a-z0-9]|[a-z]*+\d{{5}})|{_STEP}(?:{_WORD}{_WORD}[a-z0-9]|\d{{5}}))"
    r"[a-z0-9_-]*+(?:/|\.s?html?)?"
)
_STORY_FOLDER = re.compile(r"/(?:articles?|artikel|articulo|story|stories|posts?)/.")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[/-](?:[01]?\d|[a-z]{3})[/-](?:[0-3]?\d(?!\d))?|[01]\d[0-3]\d(?!\d))")
_ARCHIVE = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}$")
_ID = re.compile(r"\d{5}|(?<![a-z0-9])(?=(?:[a-z]*\d){2})(?=(?:\d*[a-z]){2})[a-z0-9]{8}")
_ID_IN_QUERY = re.compile(r"(?:^|&)(?:p|(?:article|story|news|post|item|[ans])?_?id(?:xno)?|story|article)=[a-z]*\d")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def is_story(url: str, label: str = "", prominence: int = 0) -> bool:
    """Whether a link leads to a story. `prominence` is a score, above or below 0, for its place in the page."""
    return _evidence(url, label) + prominence >= 3


def may_be_story(url: str) -> bool:
    """A looser test than `is_story`, for an address with no link text. It rules out only sections and the like."""
    if _USUAL_STORY.fullmatch(url.lower()):
        return True
    evidence = _evidence(url)
    folder, _, slug = _path(url).rpartition("/")
    return evidence > 0 or (evidence == 0 and bool(folder) and length(slug) > 1)


def is_dated_or_numbered(url: str) -> bool:
    """Whether an address has a date or an id, and so will never be another story's."""
    return bool(_DATE.search(_path(url)) or _ID.search(_path(url))) or _is_numbered(url)


def is_above(one: str, other: str) -> bool:
    """Whether `one` is a folder that holds `other`."""
    return _path(other).removesuffix("/amp").startswith(f"{_path(one)}/")


def is_home(url: str) -> bool:
    return not _path(url) and not _is_numbered(url)


def _evidence(url: str, label: str = "") -> int:
    path, numbered = _path(url), _is_numbered(url)
    if not numbered and (not path or _FILE.search(path) or _ARCHIVE.search(path)):
        return -9
    date = _DATE.search(path)
    slug, headline = max(map(length, path.split("/"))), length(label)
    clues = (
        (3, date and path[date.end() :].strip("/")),
        (2, numbered or _ID.search(path)),
        (1, _STORY_FOLDER.search(path) or re.search(r"/\d{1,4}$", path)),
        *((1, slug >= least) for least in (3, 4, 6)),
        *((1, headline >= least) for least in (4, 6)),
        (-4, _NO_STORY.search(path)),
    )
    return sum(weight for weight, present in clues if present)


def _path(url: str) -> str:
    return _PAGE_SUFFIX.sub("", unquote(urlsplit(url).path).lower()).rstrip("/")


def _is_numbered(url: str) -> bool:
    return bool(_ID_IN_QUERY.search(url.partition("?")[2].lower()))


def length(text: str) -> int:
    """The number of words. A script without spaces has about two characters a word."""
    return len(re.findall(r"[^\s!-/:-@\[-`{-~]+", text)) + len(_UNSPACED.findall(text)) // 2
