"""Fetching politely: turns, pauses, robots.txt, redirects, retries and `Retry-After`."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from tempfile import SpooledTemporaryFile
from typing import IO

from aiohttp import CookieJar
from yarl import URL

from job import clock, urls
from job.config.settings import Settings
from job.errors import Cause, SourceError
from job.models import Document, Source
from job.outcomes import Load
from job.state import HostState, RobotsFile
from job.text import duration, when
from job.web import robots
from job.web.credentials import Credentials
from job.web.response import Response
from job.web.slots import Host, Slots
from job.web.transport import ROBOTS, BodyLimits, Transport, with_body

MAX_REDIRECTS = 10
LONGEST_SLEEP_S = 60  # A longer Retry-After is left for a later pass, since waiting is billed.
FAILURES_BEFORE_NO_RETRIES = 9
REST_AFTER_429S_S = 15 * 60
SPOOL_BYTES = 4_000_000  # For all requests in flight. A reply that outgrows its share waits on disk for the parsers.
_ABOUT_THE_FILE = (Cause.BROKEN, Cause.SLOW, Cause.WALL)  # Any other fault of a robots.txt is its host's.
log = logging.getLogger(__name__)


class Client:
    """What the sources of one pass share. `room` waits until there is memory for another reply."""

    def __init__(
        self,
        settings: Settings,
        known: Mapping[str, HostState],
        on_learned: Callable[[HostState], object],
        usual_response_s: Callable[[str], float],
        room: Callable[[], Awaitable[None]],
    ) -> None:
        proxy = settings.proxy.get_secret_value() if settings.proxy else None
        self.transport = Transport(settings.user_agent, allow_private=settings.allow_private_hosts, proxy=proxy)
        self.slots, self.spool_bytes = Slots(settings.max_in_flight), SPOOL_BYTES // max(settings.max_in_flight, 8)
        self.request_timeout_s, self.retries = settings.request_timeout_s, settings.retries
        self.known, self.on_learned, self.usual_response_s = dict(known), on_learned, usual_response_s
        self.room, self.unpacking = room, asyncio.Lock()
        self.hosts: dict[str, Host] = {}
        self.rules: dict[str, robots.Rules | SourceError] = {}
        self.rules_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def host(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts[name] = Host(self.usual_response_s(name))
        return self.hosts[name]

    def state(self, name: str) -> HostState:
        return self.known.get(name) or HostState(host=name)

    def learn(self, state: HostState) -> None:
        self.known[state.host] = state
        self.on_learned(state)

    def hold(self, name: str, seconds: float) -> None:
        """Keep every source away from a host, in later passes too."""
        state, until = self.state(name), clock.now() + timedelta(seconds=seconds)
        self.host(name).hold(seconds)
        self.learn(replace(state, held_until=max(state.held_until, until)))


class SourceSession:
    """One source's use of the client. Only its own requests and pauses count against its timeout."""

    def __init__(self, client: Client, source: Source) -> None:
        self._client, self._source = client, source
        self.credentials = Credentials(source)
        self.loads: defaultdict[str, Load] = defaultdict(Load)
        self._left_s = source.timeout_s
        self._expected: Counter[str] = Counter()
        self.goes_first = self.is_out_of_time = False
        self.sent = 0
        """Requests so far, not counting those for robots.txt."""

    def expect(self, requests: Mapping[str, int]) -> None:
        """Say how many requests are still to come for each host, so that free slots can go to the busiest."""
        for name, count in self._expected.items():
            self._client.host(name).expected -= count
        self._expected = Counter(requests)
        for name, count in self._expected.items():
            self._client.host(name).expected += count
            self._client.host(name).slow_to(self._source.delay_s)

    def pace_s(self, url: str) -> float:
        return self._client.host(urls.host(url)).pace_s

    async def get(
        self,
        url: str,
        limits: BodyLimits,
        headers: dict[str, str] | None = None,
        retry: bool = True,
        *,
        skips_robots: bool = False,
    ) -> Document:
        """Raises `SourceError`. Every hop and every retry waits its host's turn."""
        self.credentials.require()
        jar, cookies, permanent = CookieJar(unsafe=True), dict[str, str](), True
        for hops in range(MAX_REDIRECTS + 1):
            if limits is not ROBOTS:
                await self._obey_robots(url, delay_only=skips_robots)
            response = await self._send_with_retries(url, (headers or {}) | cookies, limits, retry)
            if response.status == 304 and not headers:
                raise SourceError(Cause.BROKEN, "HTTP 304 Not Modified, though no copy is held")
            if response.location is None:
                return response.document(url, moved=hops > 0 and permanent)
            if (target := urls.absolute(response.location, url)) is None:
                raise SourceError(Cause.UNREADABLE, "redirects to something that is not an http or https address")
            jar.update_cookies(response.cookies, URL(url, encoded=True))  # Some sites redirect until theirs comes back.
            url, cookies = target, _cookie_header(jar, target)
            permanent &= response.status in (301, 308)
        raise SourceError(Cause.UNREADABLE, f"more than {MAX_REDIRECTS} redirects")

    async def rules(self, url: str) -> robots.Rules:
        """The robots.txt that governs this address, fetched by the first source that needs it."""
        client, origin = self._client, urls.origin(url)
        client.transport.check(url)
        async with client.rules_locks[origin]:
            if origin not in client.rules:
                client.rules[origin] = await self._load_rules(origin)
        if isinstance(rules := client.rules[origin], SourceError):
            raise SourceError(rules.cause, rules.message)
        return rules

    async def _obey_robots(self, url: str, *, delay_only: bool) -> None:
        try:
            rules = await self.rules(url)
        except SourceError as error:
            if not delay_only or error.cause not in _ABOUT_THE_FILE:
                raise
        else:
            if not delay_only and not rules.allows(self.credentials.address(url)):
                raise SourceError(Cause.ROBOTS, "robots.txt forbids it")

    async def _load_rules(self, origin: str) -> robots.Rules | SourceError:
        client, name, now = self._client, urls.host(origin), clock.now()
        kept = client.state(name).robots.get(origin)
        if kept is None or now - kept.fetched_at >= robots.KEEP_FOR:
            try:
                kept = RobotsFile(robots.robots_text((await self.get(f"{origin}/robots.txt", ROBOTS)).body), now)
            except SourceError as error:
                if error.cause is Cause.OUT_OF_TIME:
                    raise  # Not remembered, since the next source may have time to fetch it.
                if error.cause.transient or error.cause in (Cause.PRIVATE, Cause.WALL):
                    about_file = error.cause in _ABOUT_THE_FILE
                    return SourceError(error.cause, f"robots.txt: {error}") if about_file else error
                kept = RobotsFile("", now)  # A missing or refused robots.txt forbids nothing.
            client.learn(replace(client.state(name), robots=client.state(name).robots | {origin: kept}))
        rules = await asyncio.to_thread(robots.Rules, kept.text, client.transport.user_agent)
        client.host(name).slow_to(rules.delay_s)
        return rules

    async def _send_with_retries(self, url: str, headers: dict[str, str], limits: BodyLimits, retry: bool) -> Response:
        name, tries = urls.host(url), 0
        host, retries = self._client.host(name), self._client.retries if retry else 0
        host.slow_to(self._source.delay_s)
        while True:
            async with host.turn:
                await self._pause(name)
                try:
                    response = await self._request(url, headers, limits)
                except SourceError as error:
                    host.failures_in_a_row = host.failures_in_a_row + 1 if error.cause.retryable else 0
                    tries, keeps_failing = tries + 1, host.failures_in_a_row > FAILURES_BEFORE_NO_RETRIES
                    if keeps_failing and error.cause is Cause.RATE_LIMITED:
                        self._client.hold(name, REST_AFTER_429S_S)
                    if keeps_failing or tries > retries or not error.cause.retryable:
                        raise
                    host.hold(min(host.delay_s * 2**tries, LONGEST_SLEEP_S))
                    if host.wait_s >= self._left_s:
                        raise
                else:
                    host.failures_in_a_row = 0
                    return response

    async def _request(self, url: str, headers: dict[str, str], limits: BodyLimits) -> Response:
        client, name = self._client, urls.host(url)
        spool = SpooledTemporaryFile(client.spool_bytes)  # noqa: SIM115
        try:
            response = await self._download(url, headers, limits, spool)
            if spool.tell():
                async with client.unpacking:
                    await client.room()
                    response = await with_body(response, spool, limits)
        finally:
            with suppress(OSError):  # On a full disk, closing repeats the write that failed.
                spool.close()
        response = self.credentials.hide(response)
        if (seconds := response.retry_after_s) is not None:
            client.hold(name, seconds)
        error = response.error
        # For robots.txt a refusal or an outage counts as such. But a bot check is not an empty or missing file.
        status_decides = limits is ROBOTS and error is not None and error.cause is not Cause.GONE
        if response.is_wall and not status_decides:
            raise SourceError(Cause.WALL, f"a bot check (HTTP {response.status})")
        if error:
            raise self.credentials.explain(error, url)
        return response

    async def _download(self, url: str, headers: dict[str, str], limits: BodyLimits, spool: IO[bytes]) -> Response:
        client, name = self._client, urls.host(url)
        host = client.host(name)
        sent = (url, headers) if limits is ROBOTS else self.credentials.add_to(url, headers)
        async with client.slots.take(host, goes_first=self.goes_first):
            began, own_time_ends_first = time.monotonic(), self._left_s < client.request_timeout_s
            answer = "no reply"
            try:
                async with asyncio.timeout(min(self._left_s, client.request_timeout_s)):
                    response = await client.transport.send(*sent, limits, spool)
                answer = f"HTTP {response.status}"
                return response
            except SourceError as error:
                raise self.credentials.explain(error, url) from None
            except TimeoutError:
                if own_time_ends_first:
                    raise self._out_of_time() from None
                raise SourceError(Cause.SLOW, f"no complete reply in {duration(client.request_timeout_s)}") from None
            finally:
                took_s = time.monotonic() - began
                self._count(name, took_s, for_robots=limits is ROBOTS)
                log.debug("%s: GET %s: %s in %.2f s", self._source.id, url, answer, took_s)

    def _count(self, name: str, took_s: float, *, for_robots: bool) -> None:
        host = self._client.host(name)
        host.replied(took_s)
        self.loads[name] += Load(1, took_s)
        self._left_s -= took_s
        self.sent += not for_robots
        if not for_robots and self._expected[name]:
            self._expected[name] -= 1
            host.expected -= 1

    async def _pause(self, name: str) -> None:
        host, held_until = self._client.host(name), self._client.state(name).held_until
        held_s = (held_until - clock.now()).total_seconds()
        if held_s > 0 and held_s >= min(LONGEST_SLEEP_S, self._left_s):
            message = f"the host asked for a rest (429 or Retry-After) until {when(held_until)}"
            raise SourceError(Cause.RATE_LIMITED, message)
        host.hold(held_s)
        if (wait_s := host.wait_s) >= self._left_s:
            raise self._out_of_time(f", at {duration(host.delay_s)} between requests" if wait_s else "")
        while host.wait_s:  # A Crawl-delay may arrive meanwhile.
            nap_s = min(host.wait_s, LONGEST_SLEEP_S)
            await asyncio.sleep(nap_s)
            self._left_s -= nap_s
            self.loads[name] += Load(pause_s=nap_s)
            if self._left_s <= 0:
                raise self._out_of_time()

    def _out_of_time(self, detail: str = "") -> SourceError:
        self.is_out_of_time = True
        return SourceError(Cause.OUT_OF_TIME, f"the source's {duration(self._source.timeout_s)} ran out{detail}")


def _cookie_header(jar: CookieJar, url: str) -> dict[str, str]:
    """Each cookie goes back as it was set. The jar would add quotes, and the server might not know it again."""
    as_set = {cookie.value: cookie.coded_value for cookie in jar}
    pairs = [f"{name}={as_set[cookie.value]}" for name, cookie in jar.filter_cookies(URL(url, encoded=True)).items()]
    return {"Cookie": "; ".join(pairs)} if pairs else {}
