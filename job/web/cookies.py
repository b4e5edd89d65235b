"""The Cookie header."""

from aiohttp import CookieJar
from yarl import URL


def header(jar: CookieJar, url: str) -> dict[str, str]:
    """Each cookie goes back as it was set. The jar would add quotes, and the server might not know it again."""
    as_set = {cookie.value: cookie.coded_value for cookie in jar}
    pairs = [f"{name}={as_set[cookie.value]}" for name, cookie in jar.filter_cookies(URL(url, encoded=True)).items()]
    return {"Cookie": "; ".join(pairs)} if pairs else {}


def join(*headers: str) -> str:
    """Of two cookies with one name, the later is kept."""
    pairs = (pair.strip() for header in headers for pair in header.split(";"))
    return "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())
