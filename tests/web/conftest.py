from contextlib import AsyncExitStack
from functools import partial
from unittest.mock import Mock

import aiohttp
import aioresponses.core
import pytest

from job.config.settings import Settings
from job.crawl.connect import connect
from tests.support import QUICK


@pytest.fixture
async def new_client():
    """Each client is a pass of its own. It takes settings."""
    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(connect(Settings(**QUICK | settings)))


@pytest.fixture
async def client(new_client):
    return await new_client()


@pytest.fixture
def site(web):
    return web.add()


@pytest.fixture
def mocked(monkeypatch):
    """aioresponses 0.7.9 predates aiohttp 3.14, whose responses need a writer and whose readers pause a protocol."""
    response = partial(aiohttp.ClientResponse, stream_writer=Mock(output_size=0))
    monkeypatch.setattr(aioresponses.core, "ClientResponse", response)
    monkeypatch.setattr(aioresponses.core, "stream_reader_factory", lambda loop: aiohttp.StreamReader(Mock(), 2**16))
    with aioresponses.aioresponses() as responses:
        yield responses
