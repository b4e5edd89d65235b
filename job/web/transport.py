"""One HTTP request, with its errors put into plain words. It knows nothing of politeness."""

import asyncio
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import IO
from urllib.parse import unquote

import aiohttp
from multidict import CIMultiDict
from yarl import URL

from job import tls
from job.errors import Cause, SourceError
from job.web.body import GZIP_MAGIC, unpack
from job.web.guard import PublicResolver, refuse_private
from job.web.response import Response

_HTML = ("text/html", "application/xhtml+xml")
_FEEDS = ("application/rss+xml", "application/atom+xml", "application/feed+json", "application/xml", "text/xml")
_NOT_HTML = re.compile(r"(image|audio|video|font)/|application/(?!xhtml|xml|octet-stream|[\w.+-]*json)")


@dataclass(frozen=True)
class BodyLimits:
    """The size and type of body that a request accepts."""

    max_bytes: int
    media_types: tuple[str, ...] = ()
    html_only: bool = False
    cut_at_limit: bool = False

    @property
    def accept(self) -> str:
        """Any other type will do, since servers mislabel what they have, and a strict one would answer 406."""
        return ", ".join((*self.media_types, "*/*;q=0.8"))

    def check(self, size: int) -> None:
        if size > self.max_bytes and not self.cut_at_limit:
            raise SourceError(Cause.TOO_LARGE, f"larger than the limit of {self.max_bytes / 1e6:g} MB")


PAGE = BodyLimits(10_000_000, _HTML, html_only=True)
LISTING = BodyLimits(50_000_000, _FEEDS + _HTML)
ROBOTS = BodyLimits(500 * 1024, ("text/plain",), cut_at_limit=True)
_ERROR_PAGE = BodyLimits(65_536, cut_at_limit=True)


class Transport:
    """It must be entered, in the event loop, before it can send."""

    def __init__(self, user_agent: str, *, allow_private: bool, proxy: str | None) -> None:
        self.user_agent, self._allow_private, self._proxy = user_agent, allow_private, proxy

    async def __aenter__(self) -> None:
        self._dns = aiohttp.DefaultResolver()
        # Behind a proxy the only name looked up here is the proxy's own, which may well be private.
        resolver = self._dns if self._allow_private or self._proxy else PublicResolver(self._dns)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=resolver, ttl_dns_cache=600, ssl=tls.trust()),
            headers={"User-Agent": self.user_agent},
            proxy=_login_as_given(URL(self._proxy)) if self._proxy else None,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            read_bufsize=16_384,  # Or each request in flight could hold half a megabyte that is not in its spool.
            middlewares=[_no_hidden_retry],
            max_line_size=65_536,
            max_field_size=65_536,
            max_headers=256,
        )

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()
        await self._dns.close()

    def check(self, url: str) -> None:
        if not self._allow_private:
            refuse_private(url)

    async def send(self, url: str, headers: Mapping[str, str], limits: BodyLimits, spool: IO[bytes]) -> Response:
        """The reply without its body, which goes to `spool` as it came. `with_body` puts the two together."""
        self.check(url)
        headers = CIMultiDict(headers)
        headers.setdefault("Accept", limits.accept)
        try:
            async with self._session.get(URL(url, encoded=True), headers=headers, allow_redirects=False) as reply:
                if self._proxy and url.startswith("http:") and reply.status in (401, 407):
                    # Some proxies say 401 to a wrong password. That must not count as the site's refusal.
                    raise SourceError(Cause.UNREACHABLE, f"the proxy answered HTTP {reply.status}")
                encoding = reply.headers.get("Content-Encoding", "").strip().lower()
                await _download(reply, limits, spool)
                return Response(reply.status, reply.headers, reply.cookies, reply.charset, encoding)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explain(error) from None


async def with_body(response: Response, spool: IO[bytes], limits: BodyLimits) -> Response:
    limits = _ERROR_PAGE if response.status >= 300 else limits
    spool.seek(0)
    body = spool.read()
    if response.encoding or body.startswith(GZIP_MAGIC):
        body = await asyncio.to_thread(unpack, body, response.encoding, limits.max_bytes)
        limits.check(len(body))
    return replace(response, body=body)


def _login_as_given(proxy: URL) -> URL:
    """aiohttp sends a login as Latin-1, which garbles ä and cannot spell €. This way it sends the bytes of the URL."""
    user, password = (part and unquote(part, "latin-1") for part in (proxy.raw_user, proxy.raw_password))
    return proxy.with_user(user).with_password(password)


async def _no_hidden_retry(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp would resend a dropped request at once, without the host's pause."""
    try:
        return await send(request)
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _explain(error) from None


async def _download(reply: aiohttp.ClientResponse, limits: BodyLimits, spool: IO[bytes]) -> None:
    if reply.status == 503 and "Retry-After" not in reply.headers:
        limits = _ERROR_PAGE  # It may be a bot check.
    elif reply.status >= 300:
        return
    if limits.html_only and _NOT_HTML.match(reply.content_type):
        raise SourceError(Cause.UNREADABLE, f"not HTML but {reply.content_type[:60]}")
    limits.check(reply.content_length or 0)
    while spool.tell() <= limits.max_bytes and (chunk := await reply.content.readany()):
        try:
            spool.write(chunk)
            spool.flush()
        except OSError as error:
            raise SourceError(Cause.BROKEN, f"the reply could not be kept in TMPDIR: {error.strerror}") from None
        del chunk  # A slow sender would keep it in memory.
        await asyncio.sleep(0)  # A fast sender must not starve the other requests.
    limits.check(spool.tell())


def _explain(error: Exception) -> SourceError:
    """Describe the error without aiohttp's own text, which can quote the proxy's URL and password."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            reason = getattr(error.certificate_error, "verify_message", "it cannot be verified")
            return SourceError(Cause.CERTIFICATE, f"the TLS certificate is not valid: {reason}")
        case aiohttp.ClientSSLError():
            return SourceError(Cause.CERTIFICATE, "the TLS handshake failed")
        case aiohttp.ClientProxyConnectionError():
            return SourceError(Cause.UNREACHABLE, "cannot connect to the proxy")
        case aiohttp.ClientHttpProxyError():
            return SourceError(Cause.UNREACHABLE, f"the proxy answered HTTP {error.status}")
        case aiohttp.ClientConnectorDNSError():
            return SourceError(Cause.UNREACHABLE, "the host name was not found")
        case aiohttp.ClientConnectorError():
            reason = f" ({os.strerror(error.errno).lower()})" if error.errno else ""
            return SourceError(Cause.UNREACHABLE, f"cannot connect{reason}")
        case aiohttp.ClientPayloadError():
            return SourceError(Cause.BROKEN, "the reply was cut off")
        case aiohttp.ClientResponseError():
            return SourceError(Cause.BROKEN, "the reply is not valid HTTP")
        case ValueError():
            return SourceError(Cause.UNREADABLE, "not an address that can be requested")
    return SourceError(Cause.BROKEN, "the connection was dropped")
