"""What a server's answer means."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.cookies import SimpleCookie

from multidict import MultiMapping

from job import clock, urls
from job.errors import Cause, SourceError
from job.models import Document
from job.parse.walls import is_bot_check
from job.state import LONGEST_HOLD_S
from job.web.body import ENCODINGS

_CAUSES = {402: Cause.PAYWALL, 410: Cause.WITHDRAWN, 429: Cause.RATE_LIMITED}
_CAUSES |= dict.fromkeys((401, 403, 451), Cause.REFUSED) | dict.fromkeys((407, 408, 421, 425), Cause.BROKEN)
_FIREWALL_HEADERS = ("cf-mitigated", "x-amzn-waf-action")  # Cloudflare, and AWS WAF, whose status is 202 or 405.
# aiohttp's `links` misses rel="next last", and would bypass the hiding of secrets in headers.
_NEXT_LINK = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel\s*=\s*["']?(?:\w+ )*next\b""", re.IGNORECASE)
_LAST_TAG = re.compile(rb"</(html|body|rss|feed|rdf:RDF|urlset|sitemapindex)>", re.IGNORECASE)


@dataclass(frozen=True)
class Response:
    status: int
    headers: MultiMapping[str]
    cookies: SimpleCookie
    charset: str | None
    encoding: str
    body: bytes = b""
    """Unpacked."""

    @property
    def location(self) -> str | None:
        return self.headers.get("Location") if self.status in (301, 302, 303, 307, 308) else None

    @property
    def retry_after_s(self) -> float | None:
        given = self.headers.get("Retry-After", "").strip()
        if self.status not in (429, 503):
            return None
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", given):
            return min(float(given), LONGEST_HOLD_S)
        with suppress(ValueError, OverflowError):
            until = parsedate_to_datetime(given)
            seconds = (until.replace(tzinfo=until.tzinfo or UTC) - clock.now()).total_seconds()
            return min(max(seconds, 0), LONGEST_HOLD_S)
        return None

    @property
    def is_wall(self) -> bool:
        named = any(self.headers.get(name, "").lower() in ("challenge", "captcha") for name in _FIREWALL_HEADERS)
        return named or (self.status == 503 and is_bot_check(self.body))

    @property
    def error(self) -> SourceError | None:
        if self.status < 300 or self.status == 304 or self.location is not None:
            return None
        message = f"HTTP {self.status}"
        with suppress(ValueError):
            message += f" {HTTPStatus(self.status).phrase}"
        return SourceError(_CAUSES.get(self.status, Cause.BROKEN if self.status >= 500 else Cause.GONE), message)

    def document(self, url: str, *, moved: bool) -> Document:
        next_link = _NEXT_LINK.search(", ".join(self.headers.getall("Link", ())))
        return Document(
            url=url,
            body=self.body,
            charset=self.charset,
            etag=self._validator("ETag"),
            last_modified=self._validator("Last-Modified"),
            not_modified=self.status == 304,
            moved=moved,
            next_url=urls.absolute(next_link[1], url) if next_link else None,
            maybe_cut=not self._is_whole(),
        )

    def _validator(self, name: str) -> str | None:
        return value if re.fullmatch(r"[ -~]{1,512}", value := self.headers.get(name, "")) else None

    def _is_whole(self) -> bool:
        """A body that ends when the connection does can be cut without an error, so look at how it ends."""
        has_length = "Content-Length" in self.headers or "Transfer-Encoding" in self.headers
        if has_length or (self.body and self.encoding in ENCODINGS):
            return True
        start, end = self.body[:64].lstrip(), self.body[-4096:].rstrip()
        return end.endswith(b"}") if start.startswith(b"{") else bool(_LAST_TAG.search(end))
