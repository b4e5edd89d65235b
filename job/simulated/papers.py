"""Made-up newspapers: their stories, and the pages and listings that they serve."""

import json
import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from email.utils import format_datetime
from html import escape

from job import clock
from job.text import words

_PLACES = ["Alder", "Brine", "Cinder", "Dune", "Elm", "Fen", "Garnet", "Heron", "Inlet", "Juniper"]
_MASTHEADS = ["Argus", "Beacon", "Courier", "Dispatch", "Echo", "Herald", "Ledger", "Mercury", "Post", "Sentinel"]
_SUBJECTS = ["Ferry crews", "Beekeepers", "Night nurses", "Town planners", "Orchard owners", "Bus drivers", "Students"]
_VERBS = ["welcome", "question", "raise money for", "campaign against", "wait for news of", "take a second look at"]
_OBJECTS = ["the new footbridge", "a winter market", "the old mill", "longer opening hours", "the wind farm", "a toll"]
_CLAUSES = ["as the autumn rain sets in", "ahead of the vote", "for the third year running", "while repairs drag on"]
_SYLLABLES = ("bcdfghlmnprstw", "aeiou", "lmnrs", ("by", "ton", "wick", "ford", "ham", "ley"))

LISTINGS = {
    "/feed.xml": "application/rss+xml",
    "/atom.xml": "application/atom+xml",
    "/feed.json": "application/feed+json",
    "/news-sitemap.xml": "application/xml",
    "/": "text/html",
}
API = "/api/posts"
"""A listing in a format of its own, which needs a `json` expression."""


@dataclass(frozen=True)
class Story:
    title: str
    path: str
    published: datetime
    lead: str = ""
    """An agency's words, which open the story and are its summary."""

    @property
    def paragraphs(self) -> list[str]:
        draw = random.Random(self.path)
        own = [" ".join(f"In {_villages(draw)}, {_sentence(draw).lower()}." for _ in range(4)) for _ in range(8)]
        return [self.lead, *own] if self.lead else own


@dataclass
class Paper:
    """It lists its newest `window` stories, in every format of `LISTINGS`."""

    number: int
    window: int = 30
    page_bytes: int = 0
    """Pages are padded to this size with menus and scripts, as real ones are."""
    teasers: bool = False
    """Whether a page shows only its first paragraph."""
    origin: str = ""
    stories: list[Story] = field(default_factory=list)

    @property
    def town(self) -> str:
        return _PLACES[self.number % 10]

    @property
    def name(self) -> str:
        edition = f" {self.number // 100 + 1}" if self.number >= 100 else ""
        return f"{self.town} {_MASTHEADS[self.number // 10 % 10]}{edition}"

    @property
    def id(self) -> str:
        return self.name.lower().replace(" ", "-")

    def publish(self, count: int) -> list[Story]:
        for minutes_ago in range(count, 0, -1):
            # Without the town, papers would often run one headline by chance, and that makes an event.
            self.add_story(f"{self.town}: {_sentence(random.Random(self._next_serial))}", minutes_ago)
        return self.stories[len(self.stories) - count :]

    def add_story(self, title: str, minutes_ago: int, lead: str = "") -> None:
        path = f"/stories/{'-'.join(words(title)[:6])}-{self._next_serial}"
        self.stories.append(
            Story(title, path, clock.now().replace(microsecond=0) - timedelta(minutes=minutes_ago), lead)
        )

    @property
    def _next_serial(self) -> str:
        return f"{self.number}-{len(self.stories) + 1000}"

    def listing(self, path: str) -> str:
        listed = [(story, self.origin + story.path) for story in reversed(self.stories[-self.window :])]
        if path == API:
            posts = [{"link": s.path, "headline": s.title, "time": int(s.published.timestamp())} for s, _ in listed]
            return json.dumps({"posts": posts})
        if path == "/feed.json":
            items = [
                {"id": u, "url": u, "title": s.title, "date_published": s.published.isoformat()} for s, u in listed
            ]
            return json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": self.name, "items": items})
        frame, item = _TEMPLATES[path]
        rows = (
            item.format(url=url, title=escape(s.title), iso=s.published.isoformat(), rfc=format_datetime(s.published))
            for s, url in listed
        )
        return frame.format(name=self.name, items="".join(rows))

    def page(self, story: Story) -> str:
        facts = {
            "@type": "NewsArticle",
            "headline": story.title,
            **({"description": story.lead} if story.lead else {}),
            "datePublished": story.published.isoformat(),
            "author": {"@type": "Organization", "name": f"{self.name} newsdesk"},
        }
        menu = "".join(f'<li><a href="/section/{n}">Section {n}</a></li>' for n in range(5 + self.page_bytes // 500))
        script = "window.slots.push({id: 1, lazy: true});" * (self.page_bytes * 9 // 10 // 39)
        return _PAGE.format(
            title=escape(story.title),
            name=self.name,
            facts=json.dumps(facts).replace("<", "\\u003c"),
            menu=menu,
            body="".join(f"<p>{paragraph}</p>" for paragraph in story.paragraphs[: 1 if self.teasers else None]),
            script=script,
        )


def _villages(draw: random.Random) -> str:
    """Stories that had only the few phrases above would be so alike that they made one event."""
    *others, last = ("".join(map(draw.choice, _SYLLABLES)).capitalize() for _ in range(4))
    return f"{', '.join(others)} and {last}"


def _sentence(draw: random.Random) -> str:
    return " ".join(map(draw.choice, (_SUBJECTS, _VERBS, _OBJECTS, _CLAUSES)))


_PAGE = (
    '<!doctype html><html lang="en"><head><title>{title} - {name}</title>'
    '<script type="application/ld+json">{facts}</script></head><body><nav><ul>{menu}</ul></nav>'
    "<article><h1>{title}</h1>{body}</article><footer>{name} is made up.</footer>"
    "<script>{script}</script></body></html>"
)
_TEMPLATES = {
    "/feed.xml": (
        '<rss version="2.0"><channel><title>{name}</title>{items}</channel></rss>',
        "<item><title>{title}</title><link>{url}</link><pubDate>{rfc}</pubDate></item>",
    ),
    "/atom.xml": (
        '<feed xmlns="http://www.w3.org/2005/Atom"><title>{name}</title>{items}</feed>',
        '<entry><title>{title}</title><link href="{url}"/><published>{iso}</published></entry>',
    ),
    "/news-sitemap.xml": (
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
        ' xmlns:n="http://www.google.com/schemas/sitemap-news/0.9">{items}</urlset>',
        "<url><loc>{url}</loc><n:news><n:title>{title}</n:title>"
        "<n:publication_date>{iso}</n:publication_date></n:news></url>",
    ),
    "/": (
        '<html><head><title>{name}</title></head><body><a href="/about">About us</a>{items}</body></html>',
        '<h2><a href="{url}">{title}</a></h2>',
    ),
}
