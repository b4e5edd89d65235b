"""A parser process: pickled requests on standard input, pickled answers on standard output."""

import gc
import os
import pickle
import resource
import signal
from collections.abc import Callable
from contextlib import suppress

from job.errors import Cause, SourceError
from job.models import Document
from job.parse.listing import left_out
from job.processes.own_parser import read_listing, read_page

MEMORY_LIMIT = 3 * 2**30
LARGE_BYTES = 1_000_000
READERS: dict[str, Callable[..., object]] = {"listing": read_listing, "page": read_page, "filter": left_out}


def answer(reader: str, arguments: tuple[object, ...]) -> object:
    try:
        return READERS[reader](*arguments)
    except SourceError as error:
        return error
    except MemoryError:
        return SourceError(Cause.TOO_LARGE, "needs too much memory to parse")
    except Exception as error:
        return SourceError(Cause.BUG, f"the parser failed: {error!r:.200}")


def serve() -> None:
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    gc.freeze()
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Code that prints must not garble the answers, nor may `input()` take a request.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    result: object = "ready"
    with suppress(EOFError):
        while True:
            pickle.dump(result, answers)
            answers.flush()
            reader, arguments, limit_s = pickle.load(requests)
            signal.alarm(limit_s)  # Unhandled on purpose: it ends the process even inside C code.
            result = answer(reader, arguments)
            signal.alarm(0)
            if isinstance(arguments[0], Document) and len(arguments[0].body) > LARGE_BYTES:
                gc.collect()  # An lxml parser holds its whole input, in a cycle too small to set off a collection.


if __name__ == "__main__":
    serve()
