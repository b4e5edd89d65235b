"""A sitemap as it leaves the parser process. As objects, 50,000 entries would take longer to pickle than to parse."""

from dataclasses import dataclass
from datetime import UTC, datetime

from job.models import Entry, Listing, ListingKind

Row = tuple[str, str, float | None, float | None, dict[str, str | None] | None]
"""An entry's `url` and `id`, its `published` and `modified` as Unix times, and any other fields by name."""


@dataclass(frozen=True)
class Sitemap:
    kind: ListingKind
    rows: tuple[Row, ...]

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(map(_entry, self.rows))

    def listing(self) -> Listing:
        if self.kind is ListingKind.SITEMAP_INDEX:
            return Listing(kind=self.kind, sitemaps=self.entries)
        return Listing(kind=self.kind, entries=self.entries)


def _entry(row: Row) -> Entry:
    """Made as pickle makes it, since `__init__` would slowly set each field that the class has a default for."""
    url, story_id, published, modified, others = row
    entry = object.__new__(Entry)
    values = entry.__dict__
    values["url"], values["id"] = url, story_id
    values["published"] = values["modified"] = published and datetime.fromtimestamp(published, UTC)
    if modified != published:
        values["modified"] = modified and datetime.fromtimestamp(modified, UTC)
    if others:
        values.update(others)
    return entry
