import asyncio
import os
import signal
import sys
from pathlib import Path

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


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_process_keeps_no_large_listing_that_it_has_read():
    sitemap = Document(url=URL, body=b"<urlset>%b</urlset>" % (b"<url><x>%b</x></url>" % (b"y" * 100_000) * 100))
    with ParserPool() as parsers:
        statm, pages = Path(f"/proc/{parsers._feeders[0]._process.pid}/statm"), []
        for _ in range(12):
            asyncio.run(parsers.listing(sitemap, SOURCE))
            pages.append(int(statm.read_text().split()[1]))
    assert (pages[-1] - pages[0]) * os.sysconf("SC_PAGE_SIZE") < 3 * len(sitemap.body)
