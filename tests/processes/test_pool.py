import asyncio
import os
import signal

import pytest

from job import clock
from job.errors import Cause, SourceError
from job.models import Document, Entry
from job.processes.pool import ParserPool
from tests.support import source

URL = "https://a.example/story"
SOURCE = source(URL)


def read(parsers, body):
    return parsers.page(Document(url=URL, body=body), Entry(url=URL), SOURCE, clock.now())


class Signals(bytes):
    """A page that sends a signal to the process that receives it."""

    def __reduce__(self):
        return signal.raise_signal, (int(self),)


async def test_a_process_that_dies_or_overruns_costs_one_page_and_is_replaced():
    with ParserPool() as parsers:
        bodies = (Signals(b"%d" % signal.SIGKILL), Signals(b"%d" % signal.SIGALRM), b"<title>Still here</title>")
        died, overran, page = await asyncio.gather(*(read(parsers, b) for b in bodies), return_exceptions=True)
        last = parsers._feeders[0]._process.pid
    assert (died.cause.transient, died.message) == (True, "the parser process died (exit -9)")
    assert (overran.cause, overran.message) == (Cause.TOO_LARGE, "takes more than 20 s to parse")
    assert page.article.title == "Still here"
    with pytest.raises(ProcessLookupError):
        os.kill(last, 0)


async def test_a_readers_fault_comes_back_as_it_was_raised(parsers):
    with pytest.raises(SourceError) as raised:
        await parsers.listing(Document(url=URL, body=b"[" * 100_000), SOURCE)
    assert not raised.value.cause.transient


async def test_fetching_waits_while_too_much_is_unparsed():
    parsers = ParserPool()
    with parsers.holding(Document(url=URL, body=bytes(33_000_000))):
        room = asyncio.create_task(parsers.room())
        await asyncio.sleep(0)
        assert not room.done()
    await room
