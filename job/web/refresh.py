"""A page that only refreshes to another address is a redirect, which shows once the page has been parsed."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from job.errors import Cause, SourceError
from job.models import Document, Refresh

T = TypeVar("T")
MOST_REFRESHES = 3


async def follow_refreshes(
    document: Document, get: Callable[[str], Awaitable[Document]], parse: Callable[[Document], Awaitable[T | Refresh]]
) -> tuple[Document, T]:
    """The document at the end of the refreshes, and what `parse` made of it."""
    left = MOST_REFRESHES
    while isinstance(parsed := await parse(document), Refresh):
        if not left:
            raise SourceError(Cause.UNREADABLE, f"more than {MOST_REFRESHES} refresh pages in a row")
        left -= 1
        # A later pass asks the refresh page again, and these validators say nothing about that page.
        document = replace(await get(parsed.url), etag=None, last_modified=None, moved=False)
    return document, parsed
