"""Pages that answer 200 in a story's place: "page not found", a loading placeholder or an aggregator's shell."""

import re
from itertools import islice

from lxml.html import HtmlElement

from job.parse.evidence import NOTICE_CHARS, share_in, speaks_of, without_headline
from job.parse.markup import text_of
from job.parse.titles import Names

MISSING = "the page says that the story is not there, or is still loading"
UNRELATED = "the page has the listed title, but only a notice for its text"

_NOTICE = re.compile(
    r"(?:(?:oops|sorry|error|erreur|errore|erro|fehler|ошибка|404|410)\W*)*"
    r"(?:(?:error|erreur|errore|erro|fehler|ошибка|404|410)"
    r"|(?:(?:the|this|that) )?(?:page|article|story|content|file|nothing)? ?(?:was |is |could |can)?"
    r"(?:(?:not|n.t|.t) (?:be )?(?:found|available)|no longer (?:available|exists)|unavailable|does ?n.t exist)"
    r"|nothing found|(?:\w+ ){1,2}(?:nicht gefunden|introuvable|non trouvée?|n[oã]o? encontrad[oa]|non trovat[oa]"
    r"|niet gevonden|hittades inte|ikke funnet|ikke fundet|ei löytynyt|nenalezena|bulunamadı|не найден[ао]?"
    r"|не знайден[ао]|غير موجودة)|nie znaleziono strony|ページが見つかりません|页面不存在|页面未找到"
    r"|(?:loading|redirecting)(?: (?:the )?(?:article|story|content|page))?(?:\W+please wait)?|please wait"
    r"|wird geladen|chargement(?: en cours)?|cargando|carregando|caricamento|загрузка|読み込み中|加载中)"
    r"(?:\W*(?:error\W*)?404)?\W*",
    re.I,
)
_BETWEEN_PARTS = re.compile(r" [-–—|·•»] |: ")
_PLACEHOLDER_CHARS = 80
_SHELL_CHARS = 300
_UNRELATED_SHARE = 0.2


def main_heading(tree: HtmlElement, site: Names) -> str:
    """The page's visible headlines, one a line."""
    headings = (" ".join(text_of(h1).split()) for h1 in islice(tree.iter("h1"), 5))
    return "\n".join(heading for heading in headings if heading and heading not in site)


def notice_in(text: str, listed: list[str], title: str, heading: str, tab_title: str) -> str | None:
    """Why this page is a notice, if it is one. `listed` is the headline and the summary that the listing gave.

    A site's template may echo the right title on any page, so the title alone proves nothing.
    """
    headline = listed[0]
    text = without_headline(text, title, headline).strip()
    if any(speaks_of(claim, text) for claim in listed):
        return None
    is_short = len(text) < NOTICE_CHARS
    labels = [*heading.splitlines(), *_BETWEEN_PARTS.split(tab_title)[:1], *(text.splitlines()[:2] if is_short else ())]
    is_shown = bool(heading) and (speaks_of(headline, heading) or heading == headline)
    if (is_short or not is_shown) and any(_is_notice(label) and label != headline for label in labels):
        return MISSING
    # What follows needs no words, and so holds in any language.
    if not text or not speaks_of(headline, title) or any(share_in(claim, text) > _UNRELATED_SHARE for claim in listed):
        return None
    is_contradicted = bool(heading) and share_in(headline, heading) <= _UNRELATED_SHARE
    most_chars = NOTICE_CHARS if is_contradicted else _PLACEHOLDER_CHARS if heading else _SHELL_CHARS
    return UNRELATED if len(text) < most_chars else None


def _is_notice(label: str) -> bool:
    return len(label) < 80 and bool(_NOTICE.fullmatch(label))
