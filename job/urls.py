"""Addresses: their normal form, their host and site, and the id that is made from them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from yarl import URL

MAX_URL_CHARS = 4096
_DEFAULT_PORTS = {"http": 80, "https": 443}
_AS_SENT = "%/:?@!$&'()*+,;=[]~"  # Re-quoting these makes some servers redirect for ever.
_HOST = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[0-9a-f:.]+\]", re.ASCII)
_TRACKING = re.compile(
    r"(?:utm|mtm|pk|itm|at|ns|mc|_hs|wt)[_.].*|__twitter_impression|_ga|_gl|_hsenc|_hsmi|(?:fb|g|d|ms|y|tw|tt)clid"
    r"|[gw]braid|igshid|mkt_tok|xtor|cmp|cmpid|icid|ito|ocid|ncid|smid|smtyp|mbid|taid|ftag|maca|ref_src|guccounter"
    r"|phpsessid|jsessionid",
    re.IGNORECASE,
)
# These parameters can also select a story, so they are dropped only with a value such as `rss` or `home`.
_CHANNEL = re.compile(r"(?:ref|src|source|from|via|mod|origin|partner|traffic_source)=.*(?:rss|feed|home).*", re.I)


def absolute(href: str, base: str = "") -> str | None:
    """The address to request for a link, or None if it is not plain http(s). Credentials and fragment are dropped."""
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
    """A link as it is stored: absolute, and without tracking parameters."""
    url = absolute(href, base)
    if url is None:
        return None
    page, _, query = url.partition("?")
    pairs = (pair for pair in query.split("&") if pair and not _CHANNEL.fullmatch(pair))
    kept = "&".join(pair for pair in pairs if not _TRACKING.fullmatch(pair.partition("=")[0]))
    return f"{page}?{kept}" if kept else page


def identity(url: str) -> str:
    """The id of the story at a clean address. Scheme, `www.`, quoting, a last slash and query order do not matter."""
    parts = urlsplit(url)
    path, *query = (unquote(part, "latin-1") for part in (parts.path.rstrip("/"), *parts.query.split("&")))
    return digest("\n".join((host(url), path, *sorted(query))))


def digest(text: str, chars: int = 16) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:chars]


def host(url: str) -> str:
    """The unit of politeness: the name without `www.`, and the port unless it is the default."""
    return url.split("/", 3)[2].removeprefix("www.")


def count_hosts(addresses: Iterable[str]) -> Counter[str]:
    return Counter(map(host, addresses))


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
    return _public_suffixes().privatesuffix(name) or host(url)


def same_site(one: str, other: str) -> bool:
    return host(one) == host(other) or site(one) == site(other)


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # Slow to load, and most passes never ask.

    return PublicSuffixList()
