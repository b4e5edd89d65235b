"""What a sitemap of a site's whole archive costs a pass, against lxml's time to parse it and do nothing else."""

import gzip
import json
import random
import time
from datetime import timedelta

from lxml import etree

from job import clock
from job.simulated.web import reply
from tests.benchmarks.measure import measure, open_web, show
from tests.benchmarks.wordy import words
from tests.support import Runner

ENTRIES, ROUNDS = 50_000, 5
ROOT = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    ' xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"'
    ' xmlns:news="http://www.google.com/schemas/sitemap-news/0.9">\n'
)
SHAPES = {
    "Days": "<lastmod>{date:%Y-%m-%d}</lastmod>",
    "Times, gzipped": "<lastmod>{date:%Y-%m-%dT%H:%M:%S}.000Z</lastmod>",
    "Times and priorities": (
        "\n <lastmod>{date:%Y-%m-%dT%H:%M:%S}+02:00</lastmod>\n <changefreq>never</changefreq><priority>1</priority>"
    ),
    "Pictures": (
        "<lastmod>{date:%Y-%m-%dT%H:%M:%S}Z</lastmod><image:image>"
        "<image:loc>https://example.org/pictures/{date:%Y/%m/%d-%H%M}.jpg</image:loc></image:image>"
    ),
    "News": (
        "<news:news><news:publication><news:name>The Example</news:name><news:language>en</news:language>"
        "</news:publication><news:publication_date>{date:%Y-%m-%dT%H:%M:%S}Z</news:publication_date>"
        "<news:title>{title}</news:title></news:news>"
    ),
}


def sitemap(folder, seed):
    """A pass's cost is its CPU in all processes, less that of a pass over one entry. The best round counts."""
    show("Sitemap", "lxml", "Pass", "CPU", "Cost", "Cost over lxml", "Memory")
    with open_web() as web:
        site = web.add()

        def passes(name, body, entries):
            """The first pass and the second. The server has no validators, so both read it all."""
            site.overrides["/archive.xml"] = reply(body=gzip.compress(body) if "gzip" in name else body)
            rounds = []
            for number in range(ROUNDS):
                runner = Runner(folder / f"{name} {number}").follow(site.url("/archive.xml"))
                rounds.append([measure(web, runner.start), measure(web, runner.start)])
                records = [json.loads(path.read_bytes()) for path in runner.data.glob("runs/**/*.json")]
                assert {record["sources"][0]["found"] for record in records} == {entries}
            return [min(each, key=lambda done: done.cpu_s) for each in zip(*rounds, strict=True)]

        tiny = passes("Tiny", _archive(site, SHAPES["Days"], 1, random.Random(seed)), 1)
        for name, shape in SHAPES.items():
            body = _archive(site, shape, ENTRIES, random.Random(seed))
            lxml_s = min(_lxml_s(body) for _ in range(ROUNDS))
            for which, done, base in zip(("First", "Second"), passes(name, body, ENTRIES), tiny, strict=True):
                cost_s = done.cpu_s - base.cpu_s
                figures = f"{done.cpu_s:.2f} s", f"{cost_s:.2f} s", f"{cost_s / lxml_s:.1f}", f"{done.peak_mb:.0f} MB"
                show(name, f"{lxml_s:.2f} s", which, *figures)


def _archive(site, shape, entries, draw):
    lines, newest = [], clock.now() - timedelta(days=30)
    for number in range(entries):
        title, date = words(draw, 7), newest - timedelta(seconds=4321 * number)
        url = site.url(f"/news/{title.lower().replace(' ', '-')}-{number}")
        lines.append(f"<url><loc>{url}</loc>{shape.format(title=title, date=date)}</url>\n")
    return f"{ROOT}{''.join(lines)}</urlset>".encode()


def _lxml_s(body):
    began = time.process_time()
    tree = etree.fromstring(body)
    seconds = time.process_time() - began
    del tree  # Only here, so that freeing it is not timed.
    return seconds
