"""Serves made-up newspapers on loopback, one port each, and keeps a log of what was asked."""

import asyncio
import math
import random
import threading
import time
import zlib
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from aiohttp import web

from job.simulated.papers import API, LISTINGS, Paper

T = TypeVar("T")
Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


@dataclass
class Hit:
    origin: str
    path: str
    began: float
    ended: float = math.inf
    status: int | None = None


@dataclass
class Site:
    paper: Paper
    response_s: float = 0
    """The mean. Each reply takes from half to one and a half times as long."""
    overrides: dict[str, Handler] = field(default_factory=dict)
    """By path, or by folder, as in `/stories/*`."""

    def url(self, path: str = "/feed.xml") -> str:
        return self.paper.origin + path

    async def answer(self, request: web.BaseRequest) -> web.StreamResponse:
        path, paper = request.path, self.paper
        await asyncio.sleep(self.response_s * random.Random(f"{paper.number}{path}").uniform(0.5, 1.5))
        if handler := self.overrides.get(path) or self.overrides.get(path.rpartition("/")[0] + "/*"):
            return await handler(request)
        if path == "/robots.txt":
            return web.Response(text="User-agent: *\nDisallow: /drafts/\n")
        if path in LISTINGS or path == API:
            text = paper.listing(path)
            headers = {"ETag": f'"{zlib.crc32(text.encode())}"'}
            if request.headers.get("If-None-Match") == headers["ETag"]:
                return web.Response(status=304, headers=headers)
            return web.Response(text=text, content_type=LISTINGS.get(path, "application/json"), headers=headers)
        story = next((story for story in reversed(paper.stories) if story.path == path), None)
        return web.Response(text=paper.page(story), content_type="text/html") if story else web.Response(status=404)


def reply(status: int = 200, body: bytes | str = b"", headers: dict[str, str] | None = None) -> Handler:
    async def handler(_: web.BaseRequest) -> web.Response:
        return web.Response(status=status, body=body.encode() if isinstance(body, str) else body, headers=headers)

    return handler


async def hang(_: web.BaseRequest) -> web.StreamResponse:
    await asyncio.Event().wait()
    raise AssertionError


class SimulatedWeb:
    """Runs in a thread of its own, so that whoever starts it may block."""

    def __init__(self, address_of: Callable[[int], str] = lambda _: "127.0.0.1") -> None:
        self._address_of = address_of
        self.sites: list[Site] = []
        self.hits: list[Hit] = []
        self._runners: list[web.ServerRunner] = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._call(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def add(self, stories: int = 0, response_s: float = 0, *, window: int = 30, page_bytes: int = 0) -> Site:
        site = Site(Paper(len(self.sites), window, page_bytes), response_s)
        site.paper.origin = self._call(self._listen(site))
        site.paper.publish(stories)
        self.sites.append(site)
        return site

    def add_newsstand(self, count: int, response_s: float, draw: random.Random, page_bytes: int = 0) -> list[Site]:
        """Sites with this mean response time: most are quicker, and a few take several times as long."""
        slowness = [draw.lognormvariate(0, 0.75) for _ in range(count)]
        return [self.add(0, response_s * count * each / sum(slowness), page_bytes=page_bytes) for each in slowness]

    def break_news(self, total: int, draw: random.Random) -> None:
        """Publish exactly this many stories: none on some sites, many on a few, and never more than a listing shows."""
        room = {n: site.paper.window - 1 for n, site in enumerate(self.sites)}
        appetite = {n: draw.expovariate(1) for n in room}
        for _ in range(total):
            (n,) = draw.choices(list(room), [appetite[n] * bool(left) for n, left in room.items()])
            room[n] -= 1
        for n, site in enumerate(self.sites):
            site.paper.publish(site.paper.window - 1 - room[n])

    def _call(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self, site: Site) -> str:
        async def handle(request: web.BaseRequest) -> web.StreamResponse:
            hit = Hit(site.paper.origin, request.path, time.monotonic())
            self.hits.append(hit)
            try:
                response = await site.answer(request)
                hit.status = response.status
                return response
            finally:
                hit.ended = time.monotonic()

        runner = web.ServerRunner(web.Server(handle, handler_cancellation=True, access_log=None), shutdown_timeout=0.01)
        self._runners.append(runner)
        await runner.setup()
        await web.TCPSite(runner, self._address_of(site.paper.number), 0).start()
        return "http://{}:{}".format(*runner.addresses[0])

    async def _close(self) -> None:
        await asyncio.gather(*(runner.cleanup() for runner in self._runners))
