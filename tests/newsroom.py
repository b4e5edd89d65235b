"""A site that does what real newsrooms do to their feeds and pages, and keeps an account of what it served.

`Newsroom.judge` compares exported records with that account. It shares no rule or constant with the job. Each story
has a summary that no other has and that never changes, by which the judge knows its records.
"""

import json
import random
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from email.utils import format_datetime
from html import escape
from itertools import count, pairwise

from aiohttp import web

from job import clock

GUIDS = ("none", "steady", "positional", "one for all")
FEED_TEXTS = ("none", "whole", "cut")
SPOILT_PAGES = ("teaser", "wall", "expiry notice", "403", "error page", "redirect home", "redirect to a round-up")
AUTHOR = "Ada Quill"
"""Only the pages name her."""
WARNING = (
    "A flood warning is in force for the whole valley. People who live near the river should move upstairs, "
    "keep away from the bridges, and call the emergency line if they are cut off."
)
MOST_FAILED_PAGES = 5
"""After so many, a pass may leave a site's other pages alone."""
_CUT_AFTER, _TEASER = 4, 2  # In paragraphs.
_BRIEFING, _ROUND_UP = "/briefing/today", "/magazine/the-week-in-review-2041"

# Their lengths have no common factor, so a thousand headlines in a row all differ.
_WHO = ["Ferry crews", "Beekeepers", "Night nurses", "Town planners", "Orchard owners", "Bus drivers", "Students"]
_DO = "welcome question oppose inspect celebrate defend finance survey abandon rebuild debate".split()  # noqa: SIM905
_WHAT = (  # noqa: SIM905
    "the footbridge,a winter market,the windmill,longer opening hours,the solar park,a road toll,the harbour wall,"
    "a reading room,the cattle show,cheaper tickets,the canal path,a music festival,the railway halt"
).split(",")
_WHEN = ["as the rain sets in", "ahead of the vote", "for the third year running", "while repairs drag on"]


@dataclass(eq=False)
class Story:
    serial: int
    headline: str
    summary: str
    paragraphs: list
    published: datetime
    slug: str | None
    """None for a briefing, which has the address of every briefing."""
    canonical: str | None = None
    modified: datetime | None = None
    page: str = "whole"
    """Or one of `SPOILT_PAGES`."""
    has_twin: bool = False
    """Whether another story has the same headline and date."""

    # The account.
    earlier_headlines: set = field(default_factory=set)
    last_listed: tuple | None = None
    was_spoilt: bool = False
    """Whether its page was spoilt in any pass that listed it."""
    doubts: int = 0
    """How often it changed so much between two listings that it may have been taken for a new story."""
    is_owed: bool = False
    owed_paragraphs: int = 0

    def paragraphs_in(self, record):
        return sum(paragraph in (record["text"] or "") for paragraph in self.paragraphs)

    def __str__(self):
        return f"story {self.serial} ({self.headline})"


class Newsroom:
    """Its feed lists the newest `window` stories, and of the briefings only the latest."""

    def __init__(self, site, *, guids="none", feed_text="none", window=8):
        self.site, self.guids, self.feed_text, self.window = site, guids, feed_text, window
        self.stories, self.false_roll_overs = [], []
        self._folders, self._request_ids = ["stories"], count(0x7A3F_0000_0000, 7919)
        self._listed, self._listed_before, self._served, self._failures = [], [], [], 0
        site.overrides = {"/feed.xml": self._feed, "/": self._home, _ROUND_UP: self._round_up}
        site.overrides |= {_BRIEFING: self._page, "/stories/*": self._page}

    # What the newsroom does.

    def publish(self, number=1, *, warning=False):
        for serial in range(len(self.stories), len(self.stories) + number):
            headline = f"{_WHO[serial % 7]} {_DO[serial % 11]} {_WHAT[serial % 13]}"
            paragraphs = self._prose(f"{headline}, it emerged today.", 3 + serial * 5 % 6)
            self._add(
                headline, f"{headline}, says report {serial}.", paragraphs[:2] + [WARNING] * warning + paragraphs[2:]
            )

    def publish_at_the_same_time(self):
        """A story with the very date of the one before."""
        self.publish(2)
        self.stories[-1].published = self.stories[-2].published

    def publish_notice(self):
        """All have one headline and one canonical link, and their texts differ in one figure."""
        bought = f"The company bought {41_200 + 37 * len(self.stories):,} of its own shares in this transaction."
        story = self._add("Transaction in own shares", bought, [bought, *_prose("notice", 8)])
        story.canonical = "/announcements"

    def publish_twin_notices(self):
        """Side by side, under one headline and one date."""
        self.publish_notice()
        self.publish_notice()
        first, second = self.stories[-2:]
        second.published, first.has_twin, second.has_twin = first.published, True, True

    def publish_advisories(self, number=4):
        """They come from one template, and differ in their number and in a version."""
        for serial in range(len(self.stories), len(self.stories) + number):
            name, version = f"ADV-2041-{1000 + serial}", f"4.{serial}.7"
            paragraphs = [
                f"This security advisory, {name}, concerns a flaw in the gateway firmware before version {version}.",
                f"Owners should update the firmware to {version} as soon as they can, and then restart the gateway.",
                *_prose("advisory", 2),
            ]
            self._add(f"Security advisory {name}: update gateway firmware", f"Fixed in {version}.", paragraphs)

    def publish_briefing(self, *, dated=True):
        """It takes the address of the one before, which is then nowhere to be had."""
        serial = len(self.stories)
        headline = f"Morning briefing for {clock.now():%A %d %B}" if dated else "Your morning news briefing"
        summary = f"Edition {serial} leads on {_WHAT[serial % 13]} and on {_WHO[serial % 7].lower()}."
        self._add(headline, summary, self._prose(f"{headline}. {summary}", 5)).slug = None

    def update(self, which, *, headline=False, date=False):
        """A story gains a paragraph, and perhaps a word in its headline or a later date."""
        story = self._pick(which)
        story.paragraphs.append(f"Update {len(story.paragraphs)}: {_prose(f'{story.serial} {story.modified}', 1)[0]}")
        latest = max(clock.now().replace(microsecond=0), story.modified or story.published)
        story.modified = latest + timedelta(seconds=1 + story.serial)  # No two stories come to share a date.
        story.earlier_headlines.add(story.headline)
        story.headline += " again" * headline
        story.published = story.modified if date else story.published

    def turn_page(self, which, into):
        self._pick(which).page = into

    def turn_pages(self, into):
        for story in self.stories:
            story.page = into

    def carry_in_feed(self, text):
        self.feed_text = text

    def move_permalinks(self):
        """The old addresses redirect to the new."""
        self._folders.append(f"news{len(self._folders)}")
        self.site.overrides[f"/{self._folders[-1]}/*"] = self._page

    def _add(self, headline, summary, paragraphs):
        serial, now = len(self.stories), clock.now().replace(microsecond=0)
        published = max([now - timedelta(hours=1), *(s.published + timedelta(minutes=1) for s in self.stories[-1:])])
        slug = "-".join([*headline.lower().replace(":", "").split()[:5], str(1000 + serial)])
        self.stories.append(Story(serial, headline, summary, paragraphs, published, slug))
        return self.stories[-1]

    def _prose(self, opening, number):
        first, *rest = _prose(f"{self.site.paper.number} {len(self.stories)}", number)
        return [f"{opening} {first}", *rest]

    def _pick(self, which):
        """Counted back from the newest of those in the feed."""
        shown = self._shown()
        return shown[which % len(shown)]

    # What it serves.

    def _shown(self):
        briefing = self._at(_BRIEFING)
        return [story for story in reversed(self.stories) if story.slug or story is briefing][: self.window]

    def _path(self, story):
        return f"/{self._folders[-1]}/{story.slug}" if story.slug else _BRIEFING

    def _at(self, path):
        slug = None if path == _BRIEFING else path.rpartition("/")[2]
        return next((story for story in reversed(self.stories) if story.slug == slug), None)

    async def _feed(self, request):
        self._listed = self._shown()
        for story in self._listed:
            self._note_listed(story)
        text = (
            '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/" '
            'xmlns:atom="http://www.w3.org/2005/Atom"><channel><title>The Valley Voice</title>'
            f"{''.join(self._item(story, place) for place, story in enumerate(self._listed))}</channel></rss>"
        )
        headers = {"ETag": f'"{zlib.crc32(text.encode())}"'}
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        return web.Response(text=text, content_type="application/rss+xml", headers=headers)

    def _item(self, story, place):
        guid = {"steady": f"post-{story.serial}", "positional": f"item-{place}", "one for all": "valley-voice"}
        carried = {"whole": story.paragraphs, "cut": story.paragraphs[:_CUT_AFTER]}
        fields = {
            "title": story.headline,
            "link": self.site.url(self._path(story)),
            "guid": guid.get(self.guids),
            "pubDate": format_datetime(story.published),
            "atom:updated": story.modified and story.modified.isoformat(),
            "description": story.summary,
            "content:encoded": _markup(carried.get(self.feed_text, ())),
        }
        item = "".join(f"<{name}>{escape(value)}</{name}>" for name, value in fields.items() if value)
        return "<item>" + item.replace("<guid>", '<guid isPermaLink="false">') + "</item>"

    async def _page(self, request):
        story = self._at(request.path)
        if request.path != self._path(story):
            return web.Response(status=301, headers={"Location": self._path(story)})
        if story.page == "whole":
            self._served.append(story)
            return self._article(story, story.paragraphs)
        self._failures += 1
        match story.page:
            case "teaser":  # Nothing but its length gives it away.
                return self._article(story, story.paragraphs[:_TEASER])
            case "wall":
                offer = "Subscribe to continue reading this article. Already a subscriber? Log in."
                return self._article(story, [story.paragraphs[0], offer], isAccessibleForFree=False)
            case "expiry notice":
                notice = (
                    f"Our licence to show “{story.headline}” has run out. We may keep agency material on this site "
                    "for a limited time only. You can look for other coverage in our archive, or write to the desk."
                )
                return self._article(story, [notice])
            case "error page":
                sorry = "Something went wrong on our side. Our engineers have been told, so please come back later."
                return _html("Sorry", _markup([sorry, f"ID: {next(self._request_ids):x}"]))
            case "403":
                return web.Response(status=403)
        return web.Response(status=302, headers={"Location": "/" if story.page == "redirect home" else _ROUND_UP})

    def _article(self, story, paragraphs, **more):
        facts = {"datePublished": story.published.isoformat(), "author": {"@type": "Person", "name": AUTHOR}} | more
        canonical = f'<link rel="canonical" href="{self.site.url(story.canonical or self._path(story))}">'
        return _html(story.headline, _markup(paragraphs), canonical + _facts(story.headline, **facts))

    async def _round_up(self, _):
        title = "Looking back over seven eventful days"
        text = f"{title}, our editors choose what mattered most, and explain why they think it will matter next year."
        return _html(title, _markup(f"{text} That is the view from desk {n}." for n in range(9)), _facts(title))

    async def _home(self, _):
        links = (f'<h2><a href="{self._path(story)}">{story.headline}</a></h2>' for story in self._shown())
        return _html("The Valley Voice", "".join(links))

    # Its account.

    def _note_listed(self, story):
        now = (self._path(story), story.headline, story.published)
        moved, retitled, redated = (a != b for a, b in zip(story.last_listed or now, now, strict=True))
        has_id = self.guids == "steady"
        if moved:  # It is known by its date, with its headline or with its id and nearly that headline.
            story.doubts += redated or (retitled and not has_id) or story.has_twin
        else:  # With a new date, it may look just like the next edition of a briefing.
            story.doubts += redated and (retitled or not has_id)
        story.last_listed = now
        story.was_spoilt |= story.page != "whole"

    def close_pass(self, *, whole=True, rolled_over=False):
        """Only a pass that ran to its end, and saved its results, answers for what it was served."""
        if whole:
            for story in self._listed:
                if not story.is_owed and not story.was_spoilt and self._failures < MOST_FAILED_PAGES:
                    story.owed_paragraphs = len(story.paragraphs)
                story.is_owed = True
            for story in self._served:
                if story.slug:  # The briefing may have been asked for on behalf of an earlier one.
                    story.owed_paragraphs = len(story.paragraphs)
            # One or two could be taken for pinned items.
            kept = [story for story in self._listed if story in self._listed_before and not story.doubts]
            if rolled_over and len(kept) > 2:
                self.false_roll_overs.append(f"{len(kept)} stories were still listed, such as {kept[0]}")
            self._listed_before = self._listed or self._listed_before
        self._listed, self._served, self._failures = [], [], 0

    def judge(self, versions):
        """For each promise, the cases that break it. `versions` has every version of this site's records, in order."""
        by_id, by_summary = defaultdict(list), defaultdict(list)
        for record in versions:
            by_id[record["id"]].append(record)
        for history in by_id.values():
            by_summary[history[0]["summary"]].append(history)
        broken = {promise: [] for promise in ("lost", "repeated", "worsened", "stored with less than was served")}
        for story in self.stories:
            for promise, detail in _breaches(story, by_summary.pop(story.summary, [])):
                broken[promise].append(f"{story} {detail}")
        strangers = [f"{summary!r} is no story's summary" for summary in by_summary]
        return broken | {"with wrong text": strangers, "false roll-overs": self.false_roll_overs}


def _breaches(story, histories):
    latest = [history[-1] for history in histories]
    headlines = {story.headline, *story.earlier_headlines}
    own = [record for record in latest if record["title"] in headlines and record["summary"] == story.summary]
    if story.is_owed and not own:
        yield "lost", f"has become {latest[0]['title']!r}" if latest else "has no record"
    if len(latest) > 1 + story.doubts:
        yield "repeated", f"is at {[record['url'] for record in latest]}"
    for before, after in (pair for history in histories for pair in pairwise(history)):
        had, has = story.paragraphs_in(before), story.paragraphs_in(after)
        if has < had:
            yield "worsened", f"went from {had} paragraphs to {has} ({after['reason']}): {after['text']!r:.70}"
        elif had and before["authors"] and not after["authors"]:
            yield "worsened", f"lost its author ({after['reason']})"
    if own and story.owed_paragraphs:
        most = max(story.paragraphs_in(record) for history in histories for record in history)
        if most < story.owed_paragraphs:
            detail = f"has {most} of {story.owed_paragraphs} paragraphs, and the note {own[0]['note']!r}"
            yield "stored with less than was served", detail
        elif not any(record["authors"] == [AUTHOR] for history in histories for record in history):
            yield "stored with less than was served", "has no author"


def _prose(seed, paragraphs):
    draw = random.Random(seed)
    sentences = iter(lambda: " ".join(map(draw.choice, (_WHO, _DO, _WHAT, _WHEN))) + ".", None)
    return [" ".join(next(sentences) for _ in range(5)) for _ in range(paragraphs)]


def _markup(paragraphs):
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)


def _facts(headline, **more):
    facts = json.dumps({"@type": "NewsArticle", "headline": headline} | more)
    return f'<script type="application/ld+json">{facts}</script>'


def _html(title, body, head=""):
    return web.Response(
        text=f'<!doctype html><html lang="en"><head><title>{title}</title>{head}</head>'
        f"<body><article><h1>{title}</h1>{body}</article></body></html>",
        content_type="text/html",
    )
