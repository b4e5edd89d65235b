"""Pages that answer 200 in a story's place: "page not found", a loading placeholder or an aggregator's shell."""

import re

from job.models import Entry
from job.parse.evidence import NOTICE_CHARS, share_in, speaks_of, without_headline
from job.parse.metadata import Metadata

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


def notice_in(text: str, entry: Entry, meta: Metadata) -> str | None:
    """Why this page is a notice, if it is one. A site's template may echo the right title on any page."""
    headline, title, heading, tab_title = entry.title or "", meta.own_title, meta.heading, meta.tab_title
    listed = [headline, entry.summary or ""]
    text = without_headline(text, title, headline).strip()
    if any(speaks_of(claim, text) for claim in listed):
        return None
    is_short = len(text) < NOTICE_CHARS
    labels = [*heading.splitlines(), *_BETWEEN_PARTS.split(tab_title)[:1], *(text.splitlines()[:2] if is_short else ())]
    is_shown = bool(heading) and (speaks_of(headline, heading) or heading == headline)
    says_so = any(_NOTICE.fullmatch(label) for label in labels if len(label) < 80 and label != headline)
    if says_so and (is_short or not is_shown):
        return MISSING
    # What follows needs no words, and so holds in any language.
    if not text or not speaks_of(headline, title) or any(share_in(claim, text) > _UNRELATED_SHARE for claim in listed):
        return None
    is_contradicted = bool(heading) and share_in(headline, heading) <= _UNRELATED_SHARE
    most_chars = NOTICE_CHARS if is_contradicted else _PLACEHOLDER_CHARS if heading else _SHELL_CHARS
    return UNRELATED if len(text) < most_chars else None
