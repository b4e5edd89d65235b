"""One HTTP request, and its trouble put into an operator's words. It knows nothing of politeness."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.cookies import SimpleCookie

import aiohttp
from yarl import URL

from job.faults import Cause, Fault
from job.parse.walls import is_bot_check
from job.web.body import too_large
from job.web.guard import PublicResolver, refuse_private

REDIRECTS = (301, 302, 303, 307, 308)
LONGEST_HOLD_S = 7 * 24 * 3600
_ERROR_PAGE_BYTES = 65_536
_NOT_HTML = re.compile(r"(image|audio|video|font)/|application/(?!xhtml|xml|octet-stream)")


@dataclass(frozen=True)
class Wanted:
    """What kind of body a request is for."""

    limit: int
    html_only: bool = False
    cut_at_limit: bool = False


PAGE = Wanted(10_000_000, html_only=True)
LISTING = Wanted(50_000_000)
ROBOTS = Wanted(500 * 1024, cut_at_limit=True)


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    cookies: SimpleCookie
    charset: str | None
    body: bytes

    @property
    def encoding(self) -> str:
        return self.headers.get("Content-Encoding", "").strip().lower()

    @property
    def retry_after_s(self) -> float | None:
        given = self.headers.get("Retry-After", "").strip()
        if self.status not in (429, 503):
            return None
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", given):
            return min(float(given), LONGEST_HOLD_S)
        with suppress(ValueError, OverflowError):
            until = parsedate_to_datetime(given)
            seconds = (until.replace(tzinfo=until.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
            return min(max(seconds, 0), LONGEST_HOLD_S)
        return None

    @property
    def fault(self) -> Fault | None:
        if self.headers.get("cf-mitigated") == "challenge" or (self.status == 503 and is_bot_check(self.body)):
            return Fault(Cause.WALL, f"a bot check (HTTP {self.status})")
        if self.status < 300 or self.status == 304 or (self.status in REDIRECTS and "Location" in self.headers):
            return None
        message = f"HTTP {self.status}"
        with suppress(ValueError):
            message += f" {HTTPStatus(self.status).phrase}"
        if self.status == 429:
            return Fault(Cause.RATE_LIMITED, message)
        if self.status >= 500 or self.status in (407, 408, 421, 425):
            return Fault(Cause.BROKEN, message)
        return Fault(Cause.REFUSED if self.status in (401, 402, 403, 451) else Cause.GONE, message)


class Transport:
    def __init__(self, session: aiohttp.ClientSession, allow_private: bool) -> None:
        self._session, self._allow_private = session, allow_private

    def check(self, url: str) -> None:
        if not self._allow_private:
            refuse_private(url)

    async def send(self, url: str, headers: dict[str, str], wanted: Wanted) -> Response:
        self.check(url)
        try:
            async with self._session.get(URL(url, encoded=True), headers=headers, allow_redirects=False) as reply:
                body = await _read(reply, wanted)
                return Response(reply.status, reply.headers, reply.cookies, reply.charset, body)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explain(error) from None


@asynccontextmanager
async def open_transport(*, user_agent: str, allow_private: bool, proxy: str | None) -> AsyncIterator[Transport]:
    dns = aiohttp.DefaultResolver()
    # Behind a proxy the only name looked up here is the proxy's own, which may well be private.
    resolver = dns if allow_private or proxy else PublicResolver(dns)
    try:
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=resolver, ttl_dns_cache=600),
            headers={"User-Agent": user_agent},
            proxy=proxy,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            middlewares=[_no_hidden_retry],
            max_line_size=65_536,
            max_field_size=65_536,
            max_headers=256,
        ) as session:
            yield Transport(session, allow_private)
    finally:
        await dns.close()


async def _no_hidden_retry(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp would resend a dropped request at once, without the host's pause."""
    try:
        return await send(request)
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _explain(error) from None


async def _read(reply: aiohttp.ClientResponse, wanted: Wanted) -> bytes:
    if reply.status == 503:
        wanted = Wanted(_ERROR_PAGE_BYTES, cut_at_limit=True)
    elif reply.status >= 300:
        return b""
    if wanted.html_only and _NOT_HTML.match(reply.content_type):
        raise Fault(Cause.UNREADABLE, f"not HTML but {reply.content_type[:60]}")
    if (reply.content_length or 0) > wanted.limit and not wanted.cut_at_limit:
        raise too_large(wanted.limit)
    chunks, size = [], 0
    async for chunk in reply.content.iter_any():
        chunks.append(chunk)
        size += len(chunk)
        if size > wanted.limit:
            if wanted.cut_at_limit:
                break
            raise too_large(wanted.limit)
        await asyncio.sleep(0)  # A fast sender must not starve the other requests.
    return b"".join(chunks)


def _explain(error: Exception) -> Fault:
    """Never aiohttp's own text, which can quote the proxy's URL."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            reason = getattr(error.certificate_error, "verify_message", "it cannot be verified")
            return Fault(Cause.CERTIFICATE, f"the TLS certificate is not valid: {reason}")
        case aiohttp.ClientSSLError():
            return Fault(Cause.CERTIFICATE, "the TLS handshake failed")
        case aiohttp.ClientProxyConnectionError():
            return Fault(Cause.UNREACHABLE, "cannot connect to the proxy")
        case aiohttp.ClientHttpProxyError():
            return Fault(Cause.UNREACHABLE, f"the proxy answered HTTP {error.status}")
        case aiohttp.ClientConnectorDNSError():
            return Fault(Cause.UNREACHABLE, "the host name was not found")
        case aiohttp.ClientConnectorError():
            return Fault(Cause.UNREACHABLE, f"cannot connect ({os.strerror(error.errno or 0).lower()})")
        case aiohttp.ClientPayloadError():
            return Fault(Cause.BROKEN, "the reply was cut off")
        case aiohttp.ClientResponseError():
            return Fault(Cause.BROKEN, "the reply is not valid HTTP")
        case ValueError():
            return Fault(Cause.UNREADABLE, "not an address that can be requested")
    return Fault(Cause.BROKEN, "the connection was dropped")
