"""The monthly bill, at the speed of life and on one core: 2 s responses, 1 s pauses and 15 s of set-up."""

import math
import os
import random
import re
import time
from email.utils import format_datetime
from itertools import count

from job.simulated.web import reply
from tests.benchmarks.measure import measure, open_web, show
from tests.support import BareRemote, Runner, published_by, urls_of

SET_UP_S, SLIM_USD = 15, 0.002
DAY = (0.06, 0.08, 0.17, 0.21, 0.21, 0.17, 0.10)
# With these, a page has the size of an average real one, and takes at least as long to read.
PAGE_BYTES, TEASERS = 170_000, 280
TEASER = (
    '<div class="card card--{n}"><a href="/more/{n}"><img src="/{n}.jpg" alt=""><h3>Also read story number {n}</h3></a>'
    '<p class="card-text"><span>A line or two about something else that happened today.</span></p></div>'
)


def day(folder, seed):
    """100 sources and 4,200 stories in seven passes."""
    with open_web() as web:
        job = Job(folder, web, 100, seed)
        job.publish(600)
        job.run("The day before")
        minutes = 0
        for number, share in enumerate(DAY, 1):
            job.publish(round(4200 * share))
            minutes += job.run(f"Pass {number}")
        print(f"\nThe day: {minutes} minutes, or ${minutes * 30 * SLIM_USD:.2f} a month. {job.coverage()}")


def thousand(folder, seed):
    """1,000 sources and 6,000 stories in one pass. Another then takes any that were left waiting."""
    with open_web() as web:
        job = Job(folder, web, 1000, seed)
        job.publish(6000)
        minutes = job.run("6,000 stories")
        print(f"\nSeven a day: ${minutes * 210 * SLIM_USD:.2f} a month. {job.coverage()}\n")
        job.run("The next, with no news")
        print(f"\n{job.coverage()}")


class Job:
    """A user's job over a web where busy sources stay busy, and every fourth feed carries its whole text."""

    def __init__(self, folder, web, sources, seed):
        self.web, self.draw = web, random.Random(seed)
        self.remote, self.folders = BareRemote(folder / "remote.git"), (folder / str(n) for n in count())
        self.sites = web.add_newsstand(sources, 2, self.draw, PAGE_BYTES)
        self.appetites = [self.draw.expovariate(1) for _ in self.sites]
        for number, site in enumerate(self.sites):
            site.paper.window = 100
            site.paper.publish(1 if number % 4 else 5)
            site.overrides["/stories/*"] = heavy_pages(site.paper)
            if number % 4 == 0:
                site.overrides["/feed.xml"] = whole_feed(site.paper)
        show("", "In flight", "Requests", "Floor", "Wall time", "Billed", "CPU", "Memory")
        self.run("The first ever")

    def publish(self, stories):
        for site in self.draw.choices(self.sites, self.appetites, k=stories):
            site.paper.publish(1)

    def run(self, name):
        """One pass on a fresh runner. Returns its billed minutes. A blank setting takes its default."""
        runner = Runner(next(self.folders)).follow(*self.sites, host_delay_s="", request_timeout_s="")
        runner.settings |= {"results_remote": self.remote.url, "usd_per_minute": SLIM_USD}
        runner.prefix = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
        done = measure(self.web, lambda: runner.start(started_at=time.time() - SET_UP_S))
        minutes = math.ceil((done.wall_s + SET_UP_S) / 60)
        in_flight = int(re.search(r"\| `JOB_MAX_IN_FLIGHT` \| (\d+)", runner.summary())[1])
        times = (f"{seconds:.0f} s" for seconds in (done.floor_s(in_flight, 1), done.wall_s))
        usage = f"{minutes} min", f"{done.cpu_s:.0f} s", f"{done.peak_mb:.0f} MB"
        show(name, in_flight, f"{len(done.hits):,}", *times, *usage)
        return minutes

    def coverage(self):
        stored = set(urls_of(article for article in self.remote.articles() if article["text"]))
        each = (set(published_by(site)) for site in self.sites)
        short = [f"{len(its - stored)} of one site's {len(its)}" for its in each if its - stored]
        said = f"{len(stored):,} of {len(published_by(*self.sites)):,} stories are stored with their text."
        return f"{said} Missing: {', '.join(short) or 'none'}."


def heavy_pages(paper):
    teasers = "".join(TEASER.format(n=n) for n in range(TEASERS))

    def answer(request):
        story = next(story for story in reversed(paper.stories) if story.path == request.path)
        page = paper.page(story).replace("</article>", f"</article><section>{teasers}</section>")
        return reply(200, page, {"Content-Type": "text/html"})(request)

    return answer


def whole_feed(paper):
    def item(story):
        text = "".join(f"<p>{paragraph}</p>" for paragraph in story.paragraphs)
        date = format_datetime(story.published)
        facts = f"<title>{story.title}</title><link>{story.path}</link><pubDate>{date}</pubDate>"
        return f"<item>{facts}<content:encoded><![CDATA[{text}]]></content:encoded></item>"

    def answer(request):
        items = "".join(map(item, reversed(paper.stories[-paper.window :])))
        feed = f'<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>{items}</channel></rss>'
        return reply(200, feed)(request)

    return answer
