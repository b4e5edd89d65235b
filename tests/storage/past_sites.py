"""The sites that `fixtures/release-1` and `fixtures/release-2` were collected from, and what they serve afterwards.

They have made-up host names and are reached through a proxy on loopback, since a story's id depends on its host and
port. Each release made the passes 1 to 3. What is served in those must stay as it is, or the fixtures no longer fit.
"""

import json
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape

from aiohttp import web

DAWN = datetime(2026, 12, 29, 21, tzinfo=UTC)
UPGRADE = 4
"""The first pass after the fixtures' last."""
AUTHOR = "Ada Quill"
APOLOGY = (
    "We are moving our archive to new servers this week, and some things cannot be shown until that is done. "
    "Thank you for bearing with us, and do come back in a little while."
)
SOURCES = {
    "release-1": {"busy": {"max_articles": 2}, "session": {}, "down": {}},
    "release-2": {
        "busy": {"max_articles": 2},
        "whole": {},
        "refusing": {},
        "odd": {},
        "tracked": {"track_edits": True},
        "live": {},
        "down": {},
    },
}


@dataclass(frozen=True)
class Item:
    title: str
    minute: int
    """When it was published, after `DAWN`."""
    paragraph_count: int = 2
    in_feed: int = 0
    """How many of its paragraphs the feed carries."""
    link: str = ""
    """What the feed links to, if that is not just its `path`."""
    page: str = "story"
    """Or "403", or "apology", which has the right headline above `APOLOGY`."""
    listed: bool = True
    edited: bool = False

    @property
    def path(self):
        return "/stories/" + self.title.lower().replace(" ", "-")

    @property
    def paragraphs(self):
        title, topic = self.title, self.title.lower()
        return [
            f"{title}, it was announced this morning, after a meeting that went on for most of the night before.",
            f"Few who heard that {topic} were surprised, although several said that they had hoped for more notice.",
            f"The minutes, which record how {topic}, can be read at the town hall until the end of next month.",
        ][: self.paragraph_count] + [f"Correction: {topic} on Friday, and not as we first reported."] * self.edited

    @property
    def text(self):
        return "\n".join(self.paragraphs)


def items(number):
    """By site, the stories that exist in this pass, oldest first. The site `down` has none, and answers 404."""
    upgraded = number >= UPGRADE

    def since(first, *news):
        return news if number >= first else ()

    return {
        # The two that have to wait then leave the feed, so that only the state knows of them.
        "busy": (
            Item("Tram depot plans unveiled", 0),
            *since(
                3,
                Item("Harbour dredging begins early", 1, listed=not upgraded),
                Item("Library roof repairs approved", 2, listed=not upgraded),
                Item("Orchard harvest breaks records", 3),
                Item("Cycle lanes reach the station", 4),
            ),
        ),
        "session": (
            Item("Market traders elect chairman", 1, link="{path};jsessionid=0A1B2C3D4E5F60718293A4B5C6D7E8F9"),
            Item("Swimming baths reopen today", 2, link=f"{{path}};jsessionid={'D' if upgraded else 'C'}{'5F' * 15}0"),
            *since(UPGRADE, Item("Chapel organ finds buyer", 3)),
        ),
        # Four whole texts earned the feed release 2's trust. Of the next three, which it spared, two are cut.
        "whole": (
            Item("Ferry timetable changes again", 1, in_feed=2),
            Item("Beekeepers count winter losses", 2, in_feed=2),
            Item("School kitchens serve suppers", 3, in_feed=2),
            Item("Quarry owners promise quiet", 4, in_feed=2),
            *since(
                2,
                Item("Lifeboat crew gains recruits", 5, paragraph_count=3, in_feed=2, listed=number == 2),
                Item("Windmill sails return home", 6, paragraph_count=3, in_feed=2),
                Item("Allotment rents stay frozen", 7, in_feed=2),
            ),
        ),
        "refusing": (
            Item("Bakery wins county prize", 1),
            *since(3, Item("Footbridge closes for painting", 2, page="story" if upgraded else "403")),
        ),
        "odd": (
            Item("Museum buys Roman coins", 1),
            *since(3, Item("Cricket pavilion needs thatch", 2, page="apology")),
            *since(
                UPGRADE + 1,
                Item("Canal lock gates replaced", 3, page="apology"),
                Item("Village choir tours Norway", 4, page="apology"),
            ),
        ),
        "tracked": (Item("Council votes on parking", 1, edited=upgraded), Item("Night buses start running", 2)),
        "live": (
            Item("Polling stations have opened", 1, in_feed=1, link="/live"),
            Item("Turnout passes forty percent", 2, in_feed=1, link="/live"),
            *since(UPGRADE, Item("First ballot boxes arrive", 3, in_feed=1, link="/live")),
        ),
    }


class PastSites:
    def __init__(self, simulated, release):
        self.release, self.number = release, 1
        self.requests = []
        """The site, the path and the status of each, apart from those for robots.txt."""
        proxy = simulated.add()
        proxy.overrides = {"/*": self._answer, "/stories/*": self._answer}
        self.proxy = proxy.url("")

    @property
    def sources(self):
        return [
            {"id": name, "url": f"http://{name}.example/feed.xml"} | keys
            for name, keys in SOURCES[self.release].items()
        ]

    async def _answer(self, request):
        site, path = request.host.removesuffix(".example"), request.path.partition(";")[0]
        if path == "/robots.txt":
            return web.Response(text="User-agent: *\nDisallow:\n")
        stories = items(self.number).get(site, ())
        if stories and path == "/feed.xml":
            response = _feed(site, stories, request.headers.get("If-None-Match"))
        else:
            response = _page(next((item for item in stories if item.path == path), None))
        self.requests.append((site, path, response.status))
        return response


def _feed(site, stories, known_etag):
    rows = "".join(_row(site, item) for item in reversed(stories) if item.listed)
    text = (
        '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" '
        f'xmlns:atom="http://www.w3.org/2005/Atom"><channel><title>{site}</title>{rows}</channel></rss>'
    )
    headers = {"ETag": f'"{zlib.crc32(text.encode())}"'}
    if known_etag == headers["ETag"]:
        return web.Response(status=304, headers=headers)
    return web.Response(text=text, content_type="application/rss+xml", headers=headers)


def _row(site, item):
    published = DAWN + timedelta(minutes=item.minute)
    text = escape(_markup(item.paragraphs[: item.in_feed]))
    return (
        f"<item><title>{item.title}</title>"
        f"<link>http://{site}.example{item.link.format(path=item.path) or item.path}</link>"
        f'<guid isPermaLink="false">{site}-{item.minute}</guid><pubDate>{format_datetime(published)}</pubDate>'
        f"<atom:updated>{(published + timedelta(minutes=30 * item.edited)).isoformat()}</atom:updated>"
        + (f"<description>In brief: {item.title}.</description><content:encoded>{text}</content:encoded>" * bool(text))
        + "</item>"
    )


def _page(item):
    if item is None or item.page == "403":
        return web.Response(status=403 if item else 404)
    facts = {"@type": "NewsArticle", "headline": item.title, "author": {"@type": "Person", "name": AUTHOR}}
    body = _markup([APOLOGY] if item.page == "apology" else item.paragraphs)
    return web.Response(
        text=f'<html lang="en"><head><title>{item.title}</title><script type="application/ld+json">{json.dumps(facts)}'
        f"</script></head><body><article><h1>{item.title}</h1>{body}</article></body></html>",
        content_type="text/html",
    )


def _markup(paragraphs):
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
