"""The benchmarks. Unless it says otherwise, each runs at 20 times the speed of life."""

import json
import random
import re
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib.util import find_spec

from job.rules.marks import Mark
from job.simulated.web import hang
from job.state import History, Index, SourceState
from job.storage import layout
from tests.benchmarks.measure import measure, open_web, show
from tests.support import BareRemote, Runner, git, published_by, urls_of

RESPONSE_S, PAUSE_S = 0.1, 0.05


def newsstand(web, sources, seed, response_s=RESPONSE_S, page_bytes=0):
    sites = web.add_newsstand(sources, response_s, random.Random(seed), page_bytes)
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


def life(folder, seed):
    """The second of two usual passes at the speed of life: 2 s responses, 1 s pauses, 200 kB pages, 600 stories."""
    show("In flight", "Floor", "Wall time", "Over the floor", "Billed, with 15 s of set-up", "CPU", "Memory")
    with open_web() as web:
        sites, before = newsstand(web, 100, seed, 2, 200_000), BareRemote(folder / "before.git")

        def on_a_fresh_runner(remote, in_flight):
            runner = Runner(folder / str(in_flight)).follow(*sites, host_delay_s=1, request_timeout_s="")
            settings = {"results_remote": remote.url, "max_in_flight": in_flight, "started_at": time.time() - 15}
            return measure(web, partial(runner.start, **settings))

        web.break_news(500, random.Random(seed + 1))  # Who is busy now says nothing of who will be next.
        on_a_fresh_runner(before, 100)
        web.break_news(600, random.Random(seed))
        for in_flight in (8, 16, 32):
            remote = BareRemote(folder / f"{in_flight}.git")
            before.git("push", remote.path, "results")
            done = on_a_fresh_runner(remote, in_flight)
            assert urls_of(remote.articles()) == published_by(*sites)
            floor_s, billed = done.floor_s(in_flight, 1), re.search(r"Billed: (\d+ min)", done.output)[1]
            usage = f"{done.cpu_s:.0f} s", f"{done.peak_mb:.0f} MB"
            show(in_flight, f"{floor_s:.1f} s", f"{done.wall_s:.1f} s", f"{done.wall_s / floor_s:.3f}", billed, *usage)


def scale(folder, seed):
    """100 sources against 1,000, and then 1,000 with a month of history at six stories a source and pass."""
    show("Sources", "Wall time", "Memory", "First request after")
    for sources in (100, 1000):
        with open_web() as web:
            sites = [web.add(3, RESPONSE_S) for _ in range(sources)]
            remote = BareRemote(folder / f"{sources}.git")

            def fresh_runner(name, sites=sites, remote=remote):
                runner = Runner(folder / name).follow(*sites, host_delay_s=PAUSE_S, results_remote=remote.url)
                done = measure(web, runner.start)
                show(name, f"{done.wall_s:.1f} s", f"{done.peak_mb:.0f} MB", f"{done.first_request_s:.1f} s")

            fresh_runner(f"{sources:,}")
            if sources == 1000:
                _add_a_month(remote, folder / "month", random.Random(seed))
                fresh_runner("1,000, quiet, after a month")


def advice(folder, seed):
    """Three webs with different bottlenecks. Each pass is made again with the change that its summary advised."""
    show("Bottleneck", "Advice", "Promised", "Saved")
    for bottleneck in ("requests in flight", "one slow host", "a source that hangs"):
        with open_web() as web:
            sites = [web.add(6, RESPONSE_S * 3) for _ in range(100 if bottleneck == "requests in flight" else 20)]
            odd, limits = {}, {"host_delay_s": PAUSE_S, "request_timeout_s": 10}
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


def _add_a_month(remote, clone, draw):
    """The state that 210 passes leave: two weeks of indexes, full lists of shown stories, and a month of runs."""

    def new_id():
        return draw.randbytes(8).hex()

    def new_mark():
        return str(Mark(new_id()[:6], new_id()[:8], new_id()[:6], draw.getrandbits(64)))

    def rewrite(path, kind, change):
        path.write_bytes(layout.encode(change(layout.decode(kind, path.read_bytes()))))

    git("clone", "--branch=results", remote.path, clone)
    starts = [datetime.now(UTC) - timedelta(days=n / 7) for n in range(210, 0, -1)]
    for number, started_at in enumerate(starts[-7 * 14 :]):
        path = clone / layout.index_file(layout.record_file(layout.ARTICLES, started_at, f"run-{number}"))
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(layout.encode(Index(0, {new_id(): new_mark() for _ in range(6000)})))
    for path in (clone / layout.SOURCES).iterdir():
        rewrite(path, SourceState, lambda state: replace(state, shown=(*(new_id() for _ in range(227)), *state.shown)))
    rewrite(
        clone / layout.HISTORY_FILE,
        History,
        lambda history: replace(
            history, runs=tuple(replace(history.runs[0], run_id=new_id(), started_at=at) for at in starts)
        ),
    )
    git("-C", clone, "add", "--all")
    git("-C", clone, "commit", "--message=Add a month")
    git("-C", clone, "push")
