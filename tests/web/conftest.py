from contextlib import AsyncExitStack
from functools import partial
from unittest.mock import Mock

import aiohttp
import aioresponses.core
import pytest

from job import clock
from job.config.settings import Settings
from job.deadline import Deadline
from job.processes.pool import ParserPool
from job.run.context import Context
from job.storage.results import open_results
from tests.support import QUICK


@pytest.fixture
async def new_client(tmp_path_factory):
    """Each client is a pass of its own. It takes settings."""

    async def make(**settings):
        folder = tmp_path_factory.mktemp("results")
        results = stack.enter_context(open_results(folder, None, "run", clock.now(), Deadline()))
        client = Context(Settings(**QUICK | settings), results, ParserPool(), Deadline(), lambda _: None).client
        await stack.enter_async_context(client.transport)
        return client

    async with AsyncExitStack() as stack:
        yield make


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
