"""A source's address, as people type it and feed readers export it, and the id that is made from it."""

import re

from job import urls
from job.config import access
from job.text import hashed

_FEED_SCHEME = re.compile(r"(?i)^feed(?::/*|/)(?=https?://)|^feed(s?):(?!\d+(?:/|$))/*")
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+-]*:(?!\d+(/|$))")
_LOGIN = re.compile(r"(?i)https?://[^/?#]*@|(?!mailto:)[^\s/@]+@[\w.:-]+/")
# One that more parameters follow is a part of the query.
_SECOND_ADDRESS = re.compile(r"(?i)[\s,;]((feed|https?)://|www\.)(?![^?]*&[\w.-]+=)|^[^?]*\s[\w-]+(\.[\w-]+)+/")
_BEGINS_AS_ADDRESS = re.compile(r"(?i)https?:|//|localhost|[\w-]+(\.\w|:\d)")


class NoAddressError(ValueError):
    """The text is something else, such as a newsletter or a saved search."""


def web_address(given: str) -> str:
    """Raises `ValueError`."""
    # A feed: address that names no other scheme stands for an http one.
    given = _FEED_SCHEME.sub(lambda found: "" if found[1] is None else f"http{found[1]}://", given)
    has_scheme = _SCHEME.match(given)
    full = given if has_scheme else f"https://{given.removeprefix('//')}"
    if _LOGIN.match(given.removeprefix("//")):
        raise ValueError("holds a user name or password, which would be committed with the results")
    if _SECOND_ADDRESS.search(given) and _BEGINS_AS_ADDRESS.match(given):  # A saved search may quote addresses.
        raise ValueError("holds more than one address")
    access.check_url(full)
    url = urls.absolute(full)
    # Without a scheme, only a dot or a port tells a host from a word, and an @ makes it somebody's address.
    if url and (has_scheme or (re.search(r"\.\w|:|localhost", urls.host(url)) and not re.match("[^/?]*@", given))):
        return url
    raise NoAddressError("is not an http or https address")


def default_id(url: str) -> str:
    """Readable as far as any key, and with a hash so that it never depends on what else is in the list."""
    return _id(access.before_keys(url), url)


def former_id(url: str) -> str:
    """The default id in stored results from before keys were left out of it."""
    return _id(url, url)


def _id(shown: str, url: str) -> str:
    slug = "-".join(re.findall(r"[a-z0-9]+", shown.partition("://")[2].lower().removeprefix("www.")))
    return f"{slug[:40].rstrip('-')}-{hashed(url, 6)}"
