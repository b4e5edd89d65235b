"""Ways to ask, and ways for a server to answer that `job.simulated` has no use for."""

import asyncio
import itertools
import socket

import pytest
from aiohttp.web import Response

from job.errors import SourceError
from job.simulated.web import reply
from job.web.client import SourceSession
from job.web.transport import LISTING
from tests.support import source

HTML = {"Content-Type": "text/html"}
OK = reply(200, "<html>news</html>", HTML)


def session(client, **changes):
    return SourceSession(client, source(**{"delay_s": 0} | changes))


async def get(client, url, limits=LISTING, **changes):
    return await session(client, **changes).get(url, limits)


async def error_of(request):
    with pytest.raises(SourceError) as raised:
        await request
    return raised.value.cause, raised.value.message


def paths(web):
    return [hit.path for hit in web.hits]


def gaps(hits):
    """From the end of each reply to the next request."""
    return [later.began - earlier.ended for earlier, later in itertools.pairwise(hits)]


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def redirect(target, status=302):
    return reply(status, headers={"Location": target})


def slow(seconds):
    async def handler(request):
        await asyncio.sleep(seconds)
        return await OK(request)

    return handler


def in_turn(*handlers):
    """The last one answers from then on."""
    left = itertools.chain(handlers, itertools.repeat(handlers[-1]))
    return lambda request: next(left)(request)


def raw(data):
    """Sends just these bytes, and hangs up."""

    async def handler(request):
        request.transport.write(data)
        request.transport.close()
        return Response()

    return handler


def endless(piece, every_s=0):
    async def handler(request):
        request.transport.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while True:
            request.transport.write(piece)
            await asyncio.sleep(every_s)

    return handler
