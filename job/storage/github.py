"""Requests to GitHub's REST API: the token, redirects, retries, rate limits and paged lists."""

import asyncio
import json
import logging
import threading
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from job import clock, tls
from job.text import duration

if TYPE_CHECKING:
    import aiohttp

log = logging.getLogger(__name__)

TRIES = 3
PAUSE_S = 0.2
POLL_S = 0.02
LONGEST_SILENCE_S = 20
SLOWEST_BYTES_PER_S = 50_000
LONGEST_LIST_PAGES = 100
MOVED = "the repository has moved, so put its new name in JOB_RESULTS_REMOTE or JOB_RELEASES_API"
UNSTATED_WAIT_S = 60  # What GitHub asks for when a rate limit names no time. It doubles with each try.

Json = dict[str, Any]
T = TypeVar("T")


class GitHubError(Exception):
    """A request that failed. `status` is None unless the API itself answered."""

    def __init__(self, reason: str, status: int | None = None, *, temporary: bool = False) -> None:
        super().__init__(reason)
        self.status, self.temporary = status, temporary


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes
    next_page: str | None
    redirect: int | None
    """The status of the first redirect on the way."""

    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def message(self) -> str:
        """GitHub's own words. A refusal of the input has its cause under `errors`."""
        with suppress(ValueError, AttributeError, TypeError):
            said = self.json()
            causes = [e if isinstance(e, str) else e.get("message") or e.get("code") for e in said.get("errors", [])]
            return ": ".join(filter(None, [said.get("message"), *causes]))
        return ""


def rate_limit_wait_s(reply: Reply, tried: int) -> float | None:
    """How long a rate limit lasts, or None if the reply is not one."""
    if reply.status not in (403, 429):
        return None
    headers = reply.headers
    with suppress(KeyError, ValueError):
        if "Retry-After" in headers:
            return max(0, int(headers["Retry-After"]))
        if headers["X-RateLimit-Remaining"] == "0":
            now = parsedate_to_datetime(headers["Date"]) if "Date" in headers else clock.now()  # Ours may be wrong.
            return max(0, int(headers["X-RateLimit-Reset"]) - now.timestamp()) + 1
    is_limit = reply.status == 429 or "rate limit" in reply.message.lower()
    return UNSTATED_WAIT_S * 2.0 ** (tried - 1) if is_limit else None


def may_get_token(url: str, api: str) -> bool:
    """Only the API's own host may, and its twin for uploads: api.github.com has uploads.github.com."""
    target, home = urlsplit(url), urlsplit(api)
    twin = f"uploads.{home.netloc.lower().removeprefix('api.')}"
    return target.scheme == home.scheme and target.netloc.lower() in (home.netloc.lower(), twin)


class Api:
    """One repository's API. Its coroutines go through `run`, on a loop that keeps connections open between calls."""

    def __init__(self, api: str, token: str | None, permission: str = "contents") -> None:
        self.api, self.token, self._permission = api.rstrip("/"), token, permission
        self.longest_wait_s: float = 0
        """A rate limit that lasts longer than this is an error."""
        self._session: aiohttp.ClientSession | None = None
        self._loop: asyncio.AbstractEventLoop | None = None

    def run(self, work: Coroutine[Any, Any, T], give_up: Callable[[], bool]) -> T:
        if not self._loop:
            self._loop = asyncio.new_event_loop()
            threading.Thread(target=_serve, args=[self._loop], daemon=True).start()
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            while not give_up():
                if wait([future], POLL_S).done:
                    return future.result()
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise GitHubError(f"the server does not answer as GitHub's API does ({error})") from None
        finally:
            future.cancel()
        raise GitHubError("the run was stopped, or its time was up")

    def close(self) -> None:
        if self._loop:
            asyncio.run_coroutine_threadsafe(self._disconnect(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._loop = self._session = None

    async def _disconnect(self) -> None:
        if self._session:
            await self._session.close()

    async def get_all(self, path: str) -> list[Json]:
        items: list[Json] = []
        url = f"{self.api}/{path}?per_page=100"
        for _ in range(LONGEST_LIST_PAGES):
            reply = await self.request("GET", url)
            items += reply.json()
            if not reply.next_page:
                return items
            url = reply.next_page
        raise GitHubError(f"the list of {path} does not end")

    async def request(
        self, method: str, url: str, body: bytes | Json | None = None, *, file_size: int | None = None
    ) -> Reply:
        """A successful reply. With `file_size`, it asks for a file's bytes.

        A POST that fails is not repeated, since it may have taken effect.
        """
        if not may_get_token(url, self.api):
            raise GitHubError(f"the API points to another server, {urlsplit(url).netloc}, which may not have the token")
        tried, waited_s = 0, 0.0
        while True:
            tried += 1
            try:
                reply = await self._send(method, url, body, file_size)
                if (wait_s := rate_limit_wait_s(reply, tried)) is None:
                    return self._checked(reply)
            except GitHubError as error:
                if not error.temporary or method == "POST" or tried >= TRIES:
                    raise
                await asyncio.sleep(PAUSE_S * tried)
                continue
            waited_s += wait_s
            if waited_s > self.longest_wait_s or tried > TRIES:
                raise GitHubError(f"GitHub's rate limit asks for a wait of {duration(wait_s)}. {reply.message}")
            log.warning("Waiting %s for GitHub's rate limit to end.", duration(wait_s))
            await asyncio.sleep(wait_s)

    async def _send(self, method: str, url: str, body: bytes | Json | None, file_size: int | None) -> Reply:
        import aiohttp  # Slow to load, and most commands need no asset.

        first_hop_only = {"Authorization": f"Bearer {self.token}"} if self.token else {}

        async def authorize(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
            # By itself, aiohttp would take the token along on a redirect to the same host.
            request.headers.update(first_hop_only)
            first_hop_only.clear()
            return await send(request)

        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=tls.trust()),
            headers={"User-Agent": "newspool"},
            cookie_jar=aiohttp.DummyCookieJar(),
            requote_redirect_url=False,  # A file's address is signed.
        )
        data, fields = (body, None) if isinstance(body, bytes) else (None, body)
        total_s = 2 * LONGEST_SILENCE_S + (file_size or len(data or b"")) / SLOWEST_BYTES_PER_S
        target = urlsplit(url)
        try:
            async with self._session.request(
                method,
                url,
                data=data,
                json=fields,
                headers={"Accept": "application/vnd.github+json" if file_size is None else "application/octet-stream"},
                middlewares=[authorize],
                allow_redirects=file_size is not None,
                timeout=aiohttp.ClientTimeout(total_s, connect=LONGEST_SILENCE_S, sock_read=LONGEST_SILENCE_S),
                # `trust_env` would do this too, but it also sends the passwords in ~/.netrc.
                proxy=None if proxy_bypass(target.netloc) else getproxies().get(target.scheme),
            ) as response:
                next_page = str(response.links["next"]["url"]) if "next" in response.links else None
                redirect = response.history[0].status if response.history else None
                return Reply(response.status, response.headers, await response.read(), next_page, redirect)
        except TimeoutError:
            # Only a download is worth a second wait: an upload has the branch to fall back on.
            raise GitHubError(f"{target.hostname} stopped answering", temporary=file_size is not None) from None
        except aiohttp.ClientError as error:
            # The full text of a proxy's refusal has its address, password and all.
            cause = error.message if isinstance(error, aiohttp.ClientResponseError) else error
            raise GitHubError(f"the connection to {target.hostname} failed: {cause}", temporary=True) from None

    def _checked(self, reply: Reply) -> Reply:
        if 200 <= reply.status < 300:
            return reply
        if reply.redirect == 301 or reply.status in (301, 307):  # Its new address would need the token.
            raise GitHubError(MOVED)
        if reply.redirect:  # A signed address soon expires, and another try gets a new one.
            raise GitHubError(f"GitHub's file server answered {reply.status}", temporary=True)
        reason = f"GitHub answered {reply.status} {reply.message}".rstrip(". ")
        if reply.status in (401, 403, 404):  # A private repository is a 404 to those who may not see it.
            reason += (
                f". Check the repository's name, and that JOB_GIT_TOKEN has the `{self._permission}` permission there"
                if self.token
                else ". Uploads and private repositories need a token in JOB_GIT_TOKEN"
            )
        raise GitHubError(reason, reply.status, temporary=reply.status >= 500)


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):  # It winds up cancelled calls, and closes the loop.
        loop.run_forever()
