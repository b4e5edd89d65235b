"""Benchmarks that run at 20 times the speed of life."""

import json
import random
import re
import subprocess
import sys
import time
from functools import partial
from importlib.util import find_spec

from job.simulated.web import hang
from tests.benchmarks.measure import measure, open_web, show
from tests.support import Runner, published_by, urls_of

RESPONSE_S, PAUSE_S = 0.1, 0.05


def newsstand(web, sources, seed):
    sites = web.add_newsstand(sources, RESPONSE_S, random.Random(seed))
    for site in sites:
        site.paper.publish(1)
    return sites


def compare(folder, seed):
    """A first pass over 100 sources and 600 stories, by newspool and by its rivals."""
    with open_web() as web:
        sites = newsstand(web, 100, seed)
        web.break_news(500, random.Random(seed))

        def report(name, in_flight, done, stored):
            assert urls_of(stored) == published_by(*sites)
            ratio = done.wall_s / done.floor_s(in_flight, PAUSE_S)
            usage = f"{done.cpu_s:.1f} s", f"{done.peak_mb:.0f} MB", f"{done.shortest_pause_s * 1000:.0f} ms"
            show(name, in_flight, f"{done.wall_s:.1f} s", f"{ratio:.2f}", len(done.hits), *usage)

        def rival(name, at_once):
            command = [sys.executable, "-m", "tests.benchmarks.rivals", name, at_once, PAUSE_S, folder / "rival.jsonl"]
            command = [*map(str, command), *(site.url() for site in sites)]
            done = measure(web, partial(subprocess.Popen, command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
            return done, list(map(json.loads, (folder / "rival.jsonl").read_bytes().splitlines()))

        show("", "Allowed in flight", "Wall time", "Over the floor", "Requests", "CPU", "Memory", "Shortest pause")
        report("One source at a time", 8, *rival("pool", 1))
        report("Four workers", 8, *rival("pool", 4))
        for in_flight in (8, 32):
            if find_spec("scrapy"):
                report("Scrapy", in_flight, *rival("scrapy", in_flight))
            runner = Runner(folder / str(in_flight)).follow(*sites, max_in_flight=in_flight, host_delay_s=PAUSE_S)
            report("newspool", in_flight, measure(web, runner.start), runner.articles())


def advice(folder, seed):
    """Three webs with different bottlenecks. Each pass is made again with the change that its summary advised."""
    show("Bottleneck", "Advice", "Promised", "Saved")
    for bottleneck in ("requests in flight", "one slow host", "a source that hangs"):
        with open_web() as web:
            sites = [web.add(6, RESPONSE_S * 3) for _ in range(100 if bottleneck == "requests in flight" else 20)]
            odd, limits = {}, {"host_delay_s": PAUSE_S, "request_timeout_s": 10, "max_in_flight": 8}
            if bottleneck == "one slow host":
                odd = {"url": web.add(29, 1).url(), "id": "odd"}
            elif bottleneck == "a source that hangs":
                odd = {"url": web.add(1).url(), "id": "odd"}
                web.sites[-1].overrides["/feed.xml"] = hang
            runner = Runner(folder / f"{bottleneck}-1").follow(*sites, *filter(None, [odd]), **limits)
            # Set-up time that leaves about half of the pass in the second billed minute.
            before = measure(web, partial(runner.start, started_at=time.time() - 44))
            change, promised = re.search(r"To save time: (.*?)\. .* saves about ([\d.]+) s", before.output).groups()
            if raised := re.search(r"JOB_(\w+)` to (\d+)", change):
                limits[raised[1].lower()] = raised[2]
            else:
                key, value = re.search(r"`(\w+) = (\w+)` on `odd`", change).groups()
                odd[key] = json.loads(value)
            after = measure(
                web, Runner(folder / f"{bottleneck}-2").follow(*sites, *filter(None, [odd]), **limits).start
            )
            show(bottleneck, change, f"{promised} s", f"{before.wall_s - after.wall_s:.1f} s")
