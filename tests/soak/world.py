"""The sites of the soak. Each keeps its own account of what it listed and served, which is what the judge goes by."""

import zlib
from dataclasses import dataclass, field, replace

from aiohttp import web

from job.simulated.papers import LISTINGS
from job.simulated.web import reply
from tests.soak.faults import Faults, next_faults, outage_reply, with_canonical

WINDOW = 8  # Short, so that a story which has to wait soon leaves its listing.
ARCHIVE = "/sitemap.xml"
ARCHIVE_WINDOW = 300  # It has no dates or titles, and its stories stay for longer than the seen index lasts.


@dataclass
class Visit:
    """What one site saw of one pass."""

    hours: float
    faults: Faults
    listed: set = field(default_factory=set)
    asked: list = field(default_factory=list)
    """The paths of the pages that were requested."""
    turned_away: bool = False
    """Whether it asked the crawler to stay away for a while."""
    pushed: bool = False
    """Whether the pass ran to its end and pushed. Only such a pass answers for what it was shown."""
    raced: bool = False


class Outlet:
    """A site, the source that follows it, and its visits."""

    def __init__(self, site, listing, draw):
        self.site, self.paper, self.listing, self._draw = site, site.paper, listing, draw
        self.visits, self.renames = [], 0
        self._cursed, self._shown = set(), []

    @property
    def source(self):
        keys = {"id": f"site-{self.paper.number}-{self.renames}", "url": self.site.url(self.listing)}
        return keys | ({"max_articles": 50} if self.listing == ARCHIVE else {})

    def live(self, hours, *, calm):
        """Publish, and draw the faults of the next pass."""
        draw = self._draw
        news = self.paper.publish(draw.randint(0, 2 if self.listing == ARCHIVE else 4))
        self._cursed.update(story.path for story in news if draw.random() < 0.01)
        self.renames += not calm and draw.random() < 0.02
        before = self.visits[-1].faults if self.visits else Faults()
        faults = next_faults(before, self.paper, self.listing, draw, calm=calm)
        faults.broken |= dict.fromkeys(self._cursed, reply(500))
        self._open(Visit(hours, faults))

    def heal(self, hours):
        self._open(Visit(hours, Faults()))

    def _open(self, visit):
        self._shown = self.paper.stories[-(2 if visit.faults.short else self.paper.window) :]
        if visit.faults.comeback:
            owed = self.owed()
            if gone := [story for story in self.paper.stories[: -self.paper.window] if story.path in owed]:
                self._shown.insert(0, self._draw.choice(gone))
        self.visits.append(visit)
        self.site.overrides = {self.listing: self._list, "/stories/*": self._page}
        if "/robots.txt" in visit.faults.broken:
            self.site.overrides["/robots.txt"] = self._fail

    def owed(self):
        return set().union(*(visit.listed for visit in self.visits if visit.pushed))

    async def _fail(self, request):
        visit = self.visits[-1]
        response = await visit.faults.broken[request.path](request)
        visit.turned_away |= response.status in (429, 503)
        return response

    async def _list(self, request):
        visit = self.visits[-1]
        if self.listing in visit.faults.broken:
            return await self._fail(request)
        visit.listed.update(story.path for story in self._shown)
        if self.listing == ARCHIVE:
            rows = "".join(f"<url><loc>{self.site.url(story.path)}</loc></url>" for story in reversed(self._shown))
            text = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</urlset>'
        else:
            text = replace(self.paper, stories=self._shown, window=len(self._shown)).listing(self.listing)
        headers = {"ETag": f'"{zlib.crc32(text.encode())}"'}
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(text=text, content_type=LISTINGS.get(self.listing, "application/xml"), headers=headers)

    async def _page(self, request):
        visit, path = self.visits[-1], request.path
        visit.asked.append(path)
        if visit.faults.outage:
            return outage_reply(visit.faults.outage, self.paper)
        if path in visit.faults.broken:
            return await self._fail(request)
        page = self.paper.page(next(story for story in reversed(self.paper.stories) if story.path == path))
        if other := visit.faults.canonicals.get(path):
            page = with_canonical(page, self.site.url(other))
        return web.Response(text=page, content_type="text/html")


def open_outlets(simulated, draw):
    """One for each format of listing, and an archive."""
    outlets = [Outlet(simulated.add(3, window=WINDOW), listing, draw) for listing in LISTINGS]
    return [*outlets, Outlet(simulated.add(ARCHIVE_WINDOW, window=ARCHIVE_WINDOW), ARCHIVE, draw)]
