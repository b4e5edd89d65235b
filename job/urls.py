"""Addresses: their normal form, their host and site, and the id that is made from them."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from yarl import URL

from job.text import hashed

MAX_URL_CHARS = 4096
_DEFAULT_PORTS = {"http": 80, "https": 443}
_AS_SENT = "%/:?@!$&'()*+,;=[]~"  # Re-quoting these makes some servers redirect for ever.
_HOST = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[0-9a-f:.]+\]", re.ASCII)
# Most links have no query, no session id, no dots to resolve and nothing to quote. They are spared the slow parsing.
_PLAIN = re.compile(r"(https?://[a-z0-9.:-]++)?((?:/(?![/.])[a-zA-Z0-9_%:@!$&'*+,=~.-]*+)++)")
_TRACKING = re.compile(
    r"(?:utm|mtm|pk|itm|at|ns|mc|_hs|wt)[_.].*|__twitter_impression|_ga|_gl|_hsenc|_hsmi|(?:fb|g|d|ms|y|tw|tt)clid"
    r"|[gw]braid|igshid|mkt_tok|xtor|cmp|cmpid|icid|ito|ocid|ncid|smid|smtyp|mbid|taid|ftag|maca|ref_src|guccounter"
    r"|phpsessid|jsessionid",
    re.IGNORECASE,
)
# These parameters can also select a story, so they are dropped only with a value such as `rss` or `home`.
_CHANNEL = re.compile(r"(?:ref|src|source|from|via|mod|origin|partner|traffic_source)=.*(?:rss|feed|home).*", re.I)
_CAMPAIGN = re.compile(r"utm_.*|\w*clid=.*|(?:phpsessid|jsessionid)=.*", re.I)  # These never select a story.
_SESSION_IN_PATH = re.compile(r";(?:\w*sess(?:ion)?_?id=[^/;]*|sid=[^/;]{16,})|/\((?:[a-z]\([\w-]+\))+\)(?=/)", re.I)
_SESSION = re.compile(r"(?:aspsessionid\w*|cfid|cftoken|oscsid|zenid)=.*", re.I)
# A story may be numbered by one of these names too, so they need a long token, and an address that says enough without.
_MAYBE_SESSION = re.compile(
    r"(?:[\w.]*sess(?:ion)?(?:[_-]?(?:id|key|token))?|sid|s)=(?=.*\d)(?!(?:[a-z]+-){2})[\w.%-]{16,}", re.I
)
_CLICK = re.compile(
    r"(?:\w*click(?:s|thr\w+)?|redir(?:ect(?:or)?)?|track(?:er|ing)?|out(?:bound|going)?|go(?:to)?|links?|url|away|exit"
    r"|jump|forward|clk|ck|rd|[clrt])(?:\.\w+)?",
    re.I,
)
_NO_CLICK = re.compile(
    r"shar(?:e|ing)|submit|intent|log-?[io]n|sign-?(?:in|up)|auth|sso|subscri|\w-\w+-\w+-[a-z]+\b", re.I
)
_TARGET = re.compile(
    r"(?:^|&)(?:(?:[qrul]|(?:go)?to|link|href|ur[il]|(?:target|dest(?:ination)?|redir(?:ect)?)(?:_?(?:ur[il]|to))?)=)?"
    r"(https?://[^&?]*\?.*|https?(?::|%3a)[^&]*)",
    re.I,
)


def absolute(href: str, base: str = "") -> str | None:
    """The address to request for a link, or None if it is not plain http(s). Credentials and fragment are dropped."""
    return _plain(href, base) or _parsed(href, base)


def _plain(href: str, base: str) -> str | None:
    parts = _PLAIN.fullmatch(href)
    root = parts and _root(parts[1] or base)
    return root + parts[2] if parts and root and len(root) + len(href) <= MAX_URL_CHARS else None


@lru_cache
def _root(base: str) -> str | None:
    home = _parsed("/", base)
    return home and origin(home)


@lru_cache(8)  # An item's links are asked for several times in a row.
def _parsed(href: str, base: str) -> str | None:
    try:
        parts = urlsplit(urljoin(base, href.strip()))
        if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
            return None
        name = parts.hostname if parts.hostname.isascii() else URL.build(host=parts.hostname).raw_host or ""
        name = f"[{name}]" if ":" in name else name
        port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        url = f"{parts.scheme}://{name}{port}{quote(target, _AS_SENT, errors='surrogateescape')}"
    except ValueError:
        return None
    return url if _HOST.fullmatch(name) and len(name) < 255 and len(url) <= MAX_URL_CHARS else None


def clean(href: str, base: str = "") -> str | None:
    """A link as it is stored: absolute, the publisher's own, and without tracking parameters or a session id."""
    if url := _plain(href, base):
        return url
    url = _parsed(href, base)
    return url and without_tracking(_without_session(_unwrapped(url)))


def as_listed(href: str, base: str) -> str | None:
    """A link with all that `clean` takes off."""
    url, fragment = absolute(href, base), href.strip().partition("#")[2][:MAX_URL_CHARS]
    return f"{url}#{quote(fragment, _AS_SENT, errors='replace')}" if url and fragment else url


def as_typed(url: str) -> str:
    """A source's address with the braces of `{page}` and `${SOURCE_NAME}` unquoted, for people to read."""
    return re.sub(r"%7B(page|SOURCE_\w+)%7D", r"{\1}", url)


def with_selectors(link: str) -> str:
    """The page of a listed link, with the parameters that look like tracking but might select a story."""
    return _without(_without_session(_unwrapped(link.partition("#")[0])), _CAMPAIGN.fullmatch)


def without_tracking(url: str) -> str:
    """Stored ids were made from this, so a new rule belongs in `clean`."""
    return _without(url, lambda pair: _CHANNEL.fullmatch(pair) or _TRACKING.fullmatch(pair.partition("=")[0]))


def _without(url: str, is_unwanted: Callable[[str], object]) -> str:
    page, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not is_unwanted(pair))
    return f"{page}?{kept}" if kept else page


def _without_session(url: str) -> str:
    page, mark, query = url.partition("?")
    url = _without(_SESSION_IN_PATH.sub("", page) + mark + query, _SESSION.fullmatch)
    rest = _without(url, _MAYBE_SESSION.fullmatch)
    return rest if rest != url and re.search(r"\d|\w-\w", without_tracking(rest).split("/", 3)[3]) else url


def _unwrapped(url: str) -> str:
    """Where a click counter leads. A share or login link carries an address too, but does not stand for it."""
    if "http" not in url.partition("?")[2].lower():
        return url
    parts = urlsplit(url)
    names = parts.path.strip("/").split("/") if parts.path != "/" else parts.netloc.split(".")[:1]
    # A counter's name ends the path, or only a token follows it.
    is_counter = _CLICK.fullmatch(names[-1]) or (
        re.search(r"\d", names[-1]) and len(names) > 1 and _CLICK.fullmatch(names[-2])
    )
    if is_counter and not _NO_CLICK.search(parts.path) and (found := _TARGET.search(parts.query)):
        target = absolute(found[1] if "://" in found[1] else unquote(found[1], errors="surrogateescape"))
        return _unwrapped(target) if target and len(target) < len(url) else url
    return url


def slug(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2]


def identity(url: str) -> str:
    """The id of the story at a clean address. Scheme, `www.`, quoting, a last slash and query order do not matter."""
    if not ("?" in url or "%" in url or "#" in url):  # The same id, several times sooner.
        name, slash, path = url.partition("//")[2].rstrip("/").partition("/")
        return hashed(f"{name.removeprefix('www.')}\n{slash}{path}\n")
    parts = urlsplit(url)
    path, *query = (unquote(part, "latin-1") for part in (parts.path.rstrip("/"), *parts.query.split("&")))
    return hashed("\n".join((host(url), path, *sorted(query))))


def host(url: str) -> str:
    """The unit of politeness: the name without `www.`, and the port unless it is the default."""
    return url.split("/", 3)[2].removeprefix("www.")


def origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def after_origin(url: str) -> str:
    """The path and the query."""
    return url.removeprefix(origin(url))


def site(url: str) -> str:
    """The registrable domain, which one publisher's hosts share. A bare address and its port stand alone."""
    name = urlsplit(url).hostname or ""
    if ":" in name or name.replace(".", "").isdigit():
        return host(url)
    return _public_suffixes(punycode="xn--" in name).privatesuffix(name) or host(url)


def same_site(one: str, other: str) -> bool:
    return host(one) == host(other) or site(one) == site(other)


@cache
def _public_suffixes(*, punycode: bool) -> Any:
    """Most of the time that the list takes to load goes on its punycode forms."""
    from publicsuffixlist import PublicSuffixList  # Slow to load, and most passes never ask.

    return PublicSuffixList(accept_encoded_idn=punycode)
