"""Walls: bot checks, consent pages and subscription offers. The main process imports this, so it stays light."""

import re
from itertools import islice
from typing import NamedTuple

_HTML = re.compile(rb"<(?:!doctype html|html|head|body|title)\b", re.I)
_CONTENT = re.compile(rb"<(?:rss|feed|rdf:rdf|urlset)\b|\A\W{0,9}[{\[]|datepublished|published_time|rss\+xml", re.I)
_CHECK_TITLE = re.compile(
    rb"<title[^<>]{0,99}>\s{0,99}(?:just a moment|attention required! \| cloudflare|access denied|one moment, please"
    rb"|pardon our interruption|checking your browser|access to this page has been denied|(?:human|bot) verification"
    rb"|verif(?:y|ying) (?:that )?you are (?:a )?human|(?:\w+ )?security checkpoint|client challenge|robot check"
    rb"|(?:\w+ - )?are you a (?:robot|human)|ddos-guard|making sure you.{1,6}re not a bot)\W{0,9}</title",
    re.I,
)
_CHECK_SCRIPT = re.compile(
    rb"_cf_chl_opt|captcha-delivery\.com|px-captcha|incapsula incident|gokuprops|/sgcaptcha/|sucuri_cloudproxy_js"
    rb"|anubis_challenge|>\s{0,99}enable javascript and cookies to continue",
    re.I,
)
_MOST_CHECK_BYTES = 200_000


def is_bot_check(body: bytes) -> bool:
    """Ordinary pages load the same vendors' scripts, so one counts only on a page with little else."""
    head = body[:_MOST_CHECK_BYTES]
    if not _HTML.search(head, 0, 4096):
        return False
    content = len(list(islice(re.finditer(rb"<[ap][\s>]", head), 30)))
    looks_like_one = (content < 30 and _CHECK_TITLE.search(head)) or (
        content < 8 and body == head and _CHECK_SCRIPT.search(head)
    )
    return bool(looks_like_one) and not _CONTENT.search(head)


class Wall(NamedTuple):
    note: str
    title: re.Pattern[str]
    speech: re.Pattern[str]
    """Phrases that the wall says to the reader. They are matched against lower-case text, which is quicker."""


def _wall(what: str, title: str, speech: str) -> Wall:
    return Wall(f"{what} stands in its place", re.compile(title, re.I), re.compile(rf"\b(?:{speech})"))


BOT_CHECK = _wall(
    "a bot check",
    r"captcha|security check|verification required",
    r"(?:verify|confirm|prove) (?:that )?you(?: are|.re) (?:a human|human|not a (?:ro)?bot)|checking your browser"
    r"|unusual (?:traffic|activity) from your|complete the (?:captcha|security check)"
    r"|(?:please|you need to) (?:enable|turn on) (?:javascript|js)\b",
)
CONSENT = _wall(
    "a consent page",
    r"before you continue.*|bevor sie .*|avant d.accéder .*|your privacy(?: choices)?|(?:\w+ )*privacy gate"
    r"|(?:cookie |privacy )?consent|(?:cookie|privacy) (?:settings|notice|wall)|we value your privacy",
    r"(?:we|(?:this|our) (?:web)?site)(?: and our [\w ]{0,20}partners)? (?:uses?|stores?) [\w /]{0,30}cookies"
    r"|we and our [\w ]{0,20}partners|we (?:value|care about) your privacy|(?:accept|reject) all(?: cookies|\W*$| or )"
    r"|(?:withdraw|change|manage) your (?:consent|cookie|privacy)|wir und unsere [\w ]{0,20}partner"
    r"|(?:wir (?:verwenden|nutzen)|(?:verwenden|nutzen) wir|nous utilisons|utilizamos|usamos|utilizziamo"
    r"|w(?:ij|e) gebruiken|vi (?:bruker|bruger|använder)|używamy) [\w ]{0,30}cookie|mit werbung (?:und tracking|lesen)"
    r"|nos partenaires (?:et nous|utilisons)|nosotros y nuestros socios|noi e i nostri partner",
)
OFFER = _wall(
    "a login or subscription offer",
    r"(?:log|sign) ?(?:in|up)(?: to .*)?|subscribe(?: now| today| to .*)?|subscription required|register"
    r"|anmeld(?:en|ung)|connexion|abonnez-vous|iniciar sesión|suscríbete",
    r"(?:^|(?<=[.!?] )|please )(?:subscribe|(?:sign|log) ?(?:in|up)|register|become a|create (?:an?|your))"
    r"[\w ,]{0,40} (?:to (?:continue|keep reading|unlock|read (?:th|on|more))|(?:unlimited|full) (?:\w+ )?access)"
    r"|to (?:continue|keep) reading[\w ]{0,20},? (?:please|subscribe|log|sign|register|you)"
    r"|already (?:an? (?:\w+ )?(?:subscriber|member)|have an account|subscribed|registered)\?"
    r"|this (?:\w+ )?(?:article|story|content|post) is (?:only |available |reserved |exclusive(?:ly)? )*(?:for|to)"
    r" (?:\w+ )?(?:subscribers|members)"
    r"|you(?: have|.ve) (?:reached|read|used) [\w ]{0,30}(?:free (?:articles|stories)|limit)"
    r"|(?:sie sind |schon |bereits )+(?:\w+-)?abonnent(?:in)?\?|jetzt (?:abonnieren und )?weiterlesen|weiterlesen mit "
    r"|(?:article|suite|contenu) (?:est )?réservée? aux abonnés|déjà abonnée? ?\?|il vous reste [\d.,]+ ?% de"
    r"|suscríbete para (?:seguir|continuar)|ya eres suscriptor|abbonati per (?:continuare|leggere)|sei già abbonato"
    r"|já é assinante|allerede abonnent\?|redan prenumerant\?|al abonnee\?|この記事は(?:有料)?会員限定",
)
_QUOTED = re.compile(r'["“„«][^"“”„«»]{0,400}["“”»]')
_MOST_SPEECH_CHARS = 1_000
_MOST_OFFER_CHARS = 1_500


def wall_in(title: str, text: str, *, is_article: bool) -> Wall | None:
    """The wall that this page shows, if any. A page that calls itself an article needs stronger evidence."""
    titles = [] if is_article else re.split(r" [-–—|·] ", title.rstrip(".…"))
    for wall in (BOT_CHECK, CONSENT, OFFER):
        if any(map(wall.title.fullmatch, titles)):
            return wall
        if wall is OFFER and is_article:
            continue  # Its teaser is worth keeping.
        if _fills(wall, text, 0.5 if is_article else 0.25):
            return wall
    return None


def _fills(wall: Wall, text: str, share: float) -> bool:
    """Whether its lines are more than that share of the text. The search is slow, so it ends once they cannot be."""
    lines = text.splitlines()
    possible = sum(map(len, lines))
    for line in lines:
        possible -= 0 if _speaks(wall, line) else len(line)
        if possible <= len(text) * share:
            return False
    return bool(lines)


def before_offer(text: str) -> str | None:
    """What precedes a subscription offer that ends the text, or None if there is no such offer."""
    lines = text.splitlines()
    start, left = None, _MOST_OFFER_CHARS
    for number in reversed(range(len(lines))):
        if (left := left - len(lines[number])) < 0:
            break
        if _speaks(OFFER, lines[number]):
            start = number
    if start is None:
        return None
    # Short lines with no closing punctuation just before the offer are its slogans, so drop them too.
    while start and len(lines[start - 1]) < 60 and lines[start - 1][-1].isalnum():
        start -= 1
    return "\n".join(lines[:start])


def has_offer(text: str) -> bool:
    return any(_speaks(OFFER, line) for line in text.splitlines())


def _speaks(wall: Wall, line: str) -> bool:
    if len(line) > _MOST_SPEECH_CHARS:
        return False
    own_words = _QUOTED.sub("", line).replace("İ", "i").lower()  # lower() turns İ into two characters.
    return bool(wall.speech.search(own_words))
