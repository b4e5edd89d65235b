"""The reply of a JSON API, turned into a listing by the source's JMESPath expression."""

from dataclasses import replace

from job.errors import Cause, SourceError
from job.models import Listing, ListingKind
from job.parse import records
from job.parse.json_reply import load_json


def api_listing(text: str, url: str, expression: str, remove: str | None) -> Listing:
    import jmespath  # Only a source with an API pays for the import.

    reply = load_json(text)
    try:
        items = jmespath.search(expression, reply)
    except (ValueError, TypeError) as error:
        raise SourceError(Cause.MISCONFIGURED, f"`json` fails on the reply: {error}") from None
    if items is None and reply:  # A reply of another shape, such as an error message, must not pass for no news.
        raise SourceError(Cause.MISCONFIGURED, f"`json` matches nothing in the reply, {records.described(reply)}")
    if not isinstance(items, list | None):
        raise SourceError(Cause.MISCONFIGURED, f"`json` must give a list of objects, not {records.described(items)}")
    listing = records.listing_of(items or [], ListingKind.API, url, "`json`", Cause.MISCONFIGURED, remove)
    return replace(listing, is_quiet=items == [])
