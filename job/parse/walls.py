"""Walls: bot checks, consent pages and subscription offers. The main process imports this, so it stays light."""

import re

_HTML = re.compile(rb"<(?:!doctype html|html|head|body|title)\b", re.I)
_FEED = re.compile(rb"<(?:rss|feed|rdf:rdf|urlset|sitemapindex)\b|\A\W{0,9}[{\[]", re.I)
_CHECK_TITLE = re.compile(
    rb"<title[^<>]{0,99}>\s{0,99}(?:just a moment|attention required! \| cloudflare|access denied|are you a (?:robot|human)"
    rb"|pardon our interruption|checking your browser|access to this page has been denied|one moment, please"
    rb"|(?:human|bot) verification|verif(?:y|ying) (?:that )?you are (?:a )?human|security checkpoint|client challenge"
    rb"|ddos-guard|robot check|making sure you.{1,6}re not a bot)\W{0,9}</title",
    re.I,
)
_CHECK_SCRIPT = re.compile(
    rb"_cf_chl_opt|captcha-delivery\.com|px-captcha|_incapsula_resource\?[^s]|awswafintegration|/sgcaptcha/"
    rb"|sucuri_cloudproxy_js|anubis_challenge|enable javascript and cookies to continue",
    re.I,
)
_MOST_CHECK_BYTES = 100_000


def is_bot_check(body: bytes) -> bool:
    """Ordinary pages load the same vendors' scripts, so those count only on a page with next to no links."""
    head = body[:_MOST_CHECK_BYTES]
    if not _HTML.search(head) or _FEED.search(head, 0, 1000) or b"datePublished" in head:
        return False
    is_bare = len(re.findall(rb"<[ap][\s>]", head)) < 10
    return is_bare and bool(_CHECK_TITLE.search(head) or (body == head and _CHECK_SCRIPT.search(head)))


CONSENT = "a consent page stands in front of it"
OFFER = "a login or subscription offer stands in front of it"


def wall(title: str, text: str) -> str | None:
    if re.match("before you continue", title, re.I):
        return CONSENT
    return None
