"""Whether a page is the story that was listed, judged by its headline and without a list of words for any language."""

import re
from functools import lru_cache

from job import urls
from job.models import Entry, Evidence
from job.text import LETTER, PAIRED, hashed, words

ARTICLE_CHARS = 1_000
NOTICE_CHARS = 600
_FEWEST_TERMS = 3
_STEM_CHARS = 5
_PAIRS = re.compile(rf"(?=([{PAIRED}]{{2}}))")
_WORD = re.compile(rf"(?:(?![_{PAIRED}]){LETTER}){{3,}}")
# What an error page changes in each reply: an address, a time, or the id of the request.
# A figure, or a short code in capitals, may be news.
_VOLATILE = re.compile(
    r"(?<![a-z](?=\D))(?:"  # None begins in the middle of a word, and it is quicker to say so once.
    r"(?<!\S)\S*(?<!\w)/\S{3,}"
    r"|(?:\b[\d./-]{8,10}(?:T|,? ))?\d\d?:\d\d:\d\d[\w.]*"
    r"|(?i:\b(?:id|ref\w*|request|trace)\W{1,4})[\w.-]{0,40}\d[\w.-]*"
    r"|(?<![\w.-])(?=[\w.-]{0,40}\d)(?=[\w.-]{0,40}[a-z]|[\w.-]{16})[\w.-]{8,})",
    re.ASCII,
)


def weigh(entry: Entry, title: str, text: str, *, is_article: bool, selected: bool, redirected: bool) -> Evidence:
    """`title` and `text` are the page's own, and `selected` says that a `body` selector chose the text."""
    if tells(entry, text, title):
        return Evidence.TEXT
    listed, text = entry.title or "", without_headline(text, title, entry.title)
    is_long = len(text) >= ARTICLE_CHARS and not selected
    if listed and (words(listed) == words(title) or speaks_of(listed, title) or speaks_of(title, listed)):
        return Evidence.ARTICLE if is_long else Evidence.TITLE
    if is_long and is_article and speaks_of(title, text) and not (redirected and is_headline(listed)):
        return Evidence.ARTICLE
    return Evidence.AGAINST if is_headline(listed) and not is_article else Evidence.NONE


def tells(entry: Entry, text: str, title: str = "") -> bool:
    """Whether a text tells the story that the entry's headline or address names, and does not merely quote them."""
    slug = urls.slug(entry.url)
    text = without_headline(text.replace(slug, "") if is_headline(slug) else text, title, entry.title)
    return speaks_of(entry.title or "", text) or speaks_of(slug, text)


def wording(entry: Entry, text: str, title: str = "") -> str:
    """A hash that is the same for every copy of one error page, even if each quotes the headline that it hides."""
    headlines = f"{title} {entry.title}"  # A code that a headline names is part of the news, not a request's id.
    text = without_headline(text, title, entry.title)
    lasting = words(_VOLATILE.sub(lambda found: found[0] if found[0].rstrip(".") in headlines else " ", text))
    return hashed(" ".join(lasting), 10) if lasting else ""


def without_headline(text: str, *headlines: str | None) -> str:
    """A quotation may differ in capitals and punctuation. One that has lost its first capital is part of a sentence."""
    for headline in filter(None, headlines):
        found, folded = re.findall(f"{LETTER}+", headline), _folded(text)
        may_be_quoted = found and all(_folded(word) in folded for word in found)  # Compiling a pattern is slow.
        if may_be_quoted and (" " in headline or is_headline(headline)):
            quotation = r"\W{1,4}".join(found)
            text = re.sub(f"{quotation[0]}(?i:{quotation[1:]})", "", text)
    return text


def _folded(text: str) -> str:
    """To a pattern that ignores case, the Turkish forms of "i" are all one letter."""
    return text.replace("İ", "i").replace("\N{LATIN SMALL LETTER DOTLESS I}", "i").casefold()


def is_headline(line: str) -> bool:
    """A link such as "Read more" says too little to judge a page by."""
    return len(_terms(line)) >= _FEWEST_TERMS


def speaks_of(headline: str, text: str) -> bool:
    """Whether a text has most of a headline's terms."""
    return is_headline(headline) and share_in(headline, text) > 0.5


def share_in(headline: str, text: str) -> float:
    """The share of a headline's terms that a text has. Long terms count for more."""
    terms, folded = _terms(headline), text.casefold()
    return sum(len(term) ** 2 for term in terms if term in folded) / (sum(len(term) ** 2 for term in terms) or 1)


@lru_cache(maxsize=16)  # A page is asked about the same few lines many times.
def _terms(line: str) -> frozenset[str]:
    """The stems of its words, or pairs of characters in a script without spaces."""
    folded = line.casefold()
    return frozenset([word[:_STEM_CHARS] for word in _WORD.findall(folded)] + _PAIRS.findall(folded))
