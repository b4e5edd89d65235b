"""What the items of every feed format have in common: their address, their summary and their pictures."""

import re
from collections.abc import Iterable, Iterator

from job import urls
from job.models import Entry, NoPage
from job.parse import fields
from job.text import one_line

RECORDING = re.compile(r"\.(?:mp[34]|m4[abv]|aac|og[agv]|opus|wav|flac|mov|webm)(?:$|\?)", re.I)
_TINY = re.compile(r"(?<![\w-])(?:width|height)[=:] ?[0-4]?\d(?![\d%])|display: ?none")
_NO_PICTURE = re.compile(
    r"(?<![a-z])(?:pixel|beacon|spacer|blank|1x1|track(?:er|ing)?|count(?:er)?|stats?|open)(?:[./?]|$| )"
    r"|emoji|smiley|avatar|/~(?:r|ff)/",
    re.I,
)


def addressed(links: Iterable[object], files: Iterable[object], guid: object, base: str) -> Entry | None:
    """An entry at the item's first usable link, or else at its media file."""
    for href, no_page in (*((link, None) for link in links), *((file, NoPage.MEDIA) for file in files)):
        if isinstance(href, str) and (url := fields.link(href, base)):
            link, file = urls.as_listed(href, base), url.partition("?")[0]
            return Entry(
                url=url,
                link=link if link != url else None,
                guid=one_line(str(guid)) if guid and urls.as_listed(str(guid), base) != link else None,
                # A recording's query counts or signs the download, and often changes.
                own_id=urls.identity(file) if no_page and RECORDING.search(file) else None,
                no_page=no_page,
            )
    return None


def summary_of(teaser: object, content: str, title: str | None) -> str | None:
    """A post or a search alert has only content. It stands for the summary if it is as short, or there is no title."""
    return fields.summary(teaser or (content if len(content) <= fields.MAX_SUMMARY_CHARS or not title else None))


def pictures(markup: object) -> Iterator[str]:
    """The images in a field of HTML, apart from tracking pixels, icons and buttons."""
    tree = fields.tree_of(markup) if isinstance(markup, str) and "<img" in markup.lower() else None
    for image in () if tree is None else tree.iter("img"):
        source = image.get("data-src") or image.get("src", "")
        looks = " ".join(f"{name}={image.get(name, '')}" for name in ("width", "height", "style"))
        if not _TINY.search(looks) and not _NO_PICTURE.search(f"{source} {image.get('class', '')}"):
            yield source
