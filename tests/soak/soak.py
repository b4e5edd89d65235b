"""A month of passes, each on a fresh runner, through faults, kills, cancellations and races.

Run it with `python -m tests.soak.soak`. It takes several minutes, so pytest does not collect it.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from job.simulated.papers import LISTINGS
from job.simulated.web import SimulatedWeb, Site, hang, reply
from tests.soak import clock
from tests.support import BareRemote, Runner, published_by

PASSES = 210
HOURS_APART = 24 / 7
WINDOW = 8  # Short, so that a story which has to wait soon leaves its listing.
EVENTS = {"calm": 20, "faults": 46, "kill": 12, "cancel": 8, "race": 8, "refusal": 6}
SETTINGS = {"retries": 0, "request_timeout_s": 0.5, "max_articles": 4, "max_failed_share": 1, "alert_after_hours": 0}


@dataclass
class Pass:
    event: str
    wall_s: float
    cpu_s: float
    state_files: int
    state_bytes: Counter
    """By what lies directly in `state/`."""


async def reset(request):
    request.transport.abort()
    await hang(request)


class Soak:
    def __init__(self, web, folder, seed):
        self.web, self.folder, self.draw = web, folder, random.Random(seed)
        self.remote = BareRemote(folder / "remote.git")
        self.sites = {f"site-{n}": (web.add(window=WINDOW), path) for n, path in enumerate(LISTINGS)}
        self.passes, self.run_files = [], set()
        self.owed = set()
        """What was listed while a run that reached the branch read the listing."""
        self.cursed = set()
        """Pages that fail until the month is over."""

    def step(self, event, *, healed=False):
        hours = len(self.passes) * HOURS_APART
        clock.put_forward(hours)
        for site, listing in self.sites.values():
            site.overrides.clear()
            if not healed:
                self._publish_and_break(site, listing, faulty=event != "calm")
        self.remote.before_receiving("exit 1" if event == "refusal" else "exit 0")
        self.web.hits.clear()
        began, cpu_before = time.monotonic(), _children_cpu_s()
        self._run(event, hours)
        self.passes.append(Pass(event, time.monotonic() - began, _children_cpu_s() - cpu_before, *self._take_stock()))

    def _publish_and_break(self, site: Site, listing, *, faulty):
        draw, faults = self.draw, [reply(500), reply(503), reply(429), reset]
        self.cursed.update(story.path for story in site.paper.publish(draw.randint(0, 4)) if draw.random() < 0.02)
        site.overrides |= dict.fromkeys(self.cursed, reply(500))
        if faulty:
            recent = [story.path for story in site.paper.stories[-2 * WINDOW :]]
            for path in (listing, "/robots.txt", *recent):
                if draw.random() < 0.2:
                    site.overrides[path] = hang if draw.random() < 0.05 else draw.choice(faults)

    def _run(self, event, hours):
        runners = self.folder / "runners"
        processes = [self._start(runners / str(n), hours, event) for n in range(2 if event == "race" else 1)]
        if event in ("kill", "cancel"):
            # Counted in requests, so that the blow falls within the pass on a machine of any speed.
            requests, delay_s = self.draw.randint(1, 16), self.draw.uniform(0, 0.15)
            while len(self.web.hits) < requests and processes[0].poll() is None:
                time.sleep(0.005)
            time.sleep(delay_s)
            processes[0].send_signal(signal.SIGKILL if event == "kill" else signal.SIGTERM)
        expected = {"kill": (0, -signal.SIGKILL), "cancel": (0, 143, -signal.SIGTERM), "refusal": (1,)}
        for process in processes:
            output, _ = process.communicate(timeout=120)
            assert process.returncode in expected.get(event, (0,)), output
            assert not any(sign in output for sign in ("Traceback", "Damaged state", "a bug")), output
        shutil.rmtree(runners, ignore_errors=True)

    def _start(self, folder, hours, event):
        sources = ({"id": name, "url": site.url(listing)} for name, (site, listing) in self.sites.items())
        checkpoint_s = 0.1 if event in ("kill", "cancel", "race") else 120
        runner = Runner(folder).follow(*sources, results_remote=self.remote.url, checkpoint_s=checkpoint_s, **SETTINGS)
        settings = {f"JOB_{name.upper()}": str(value) for name, value in runner.settings.items()}
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("JOB_", "GITHUB_"))}
        return subprocess.Popen(
            [sys.executable, "-m", "tests.soak.clock", str(hours)],
            env=environment | settings | {"TMPDIR": str(folder)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def _take_stock(self):
        """Note what the new runs have seen, and give the number and the size of the state files."""
        rows = map(str.split, self.remote.git("ls-tree", "-r", "-l", "results").splitlines())
        sizes = {path: int(size) for *_, size, path in rows}
        for path in {path for path in sizes if path.startswith("runs/")} - self.run_files:
            self.run_files.add(path)
            for source in json.loads(self.remote.read(path))["sources"]:
                if source["status"] in ("ok", "unchanged", "partial"):
                    site, _ = self.sites[source["id"]]
                    self.owed.update(site.url(story.path) for story in site.paper.stories[-WINDOW:])
        state, by_kind = [path for path in sizes if path.startswith("state/")], Counter()
        for path in state:
            by_kind[path.split("/")[1]] += sizes[path]
        return len(state), by_kind


def _children_cpu_s():
    return os.times().children_user + os.times().children_system


def judge(soak):
    articles, passes = soak.remote.articles(), soak.passes[:PASSES]
    fetched = defaultdict(list)
    for article in articles:
        fetched[article["url"]].append(datetime.fromisoformat(article["fetched_at"]))
    lost = soak.owed - fetched.keys()
    # Only the two runs of one race may each store a story.
    repeated = [url for url, times in fetched.items() if max(times) - min(times) > timedelta(hours=1)]
    print("Passes:", ", ".join(f"{n} {event}" for event, n in Counter(p.event for p in passes).most_common()))
    print(
        f"Stories: {len(published_by(*soak.web.sites))} published, {len(soak.owed)} seen, {len(fetched)} stored "
        f"({sum('given up' in (article['note'] or '') for article in articles)} given up), {len(lost)} lost, "
        f"{len(repeated)} repeated, {len(articles) - len(fetched)} stored by both runs of a race"
    )
    for number in (10, len(passes) // 2, len(passes) * 3 // 4, len(passes)):
        then = passes[number - 1]
        parts = ", ".join(f"{kind} {size / 1000:.0f}" for kind, size in then.state_bytes.items() if size > 500)
        print(f"state/ at pass {number}: {then.state_files} files, {then.state_bytes.total() / 1000:.0f} kB ({parts})")
    calm = [p for p in passes[9:] if p.event == "calm"]
    early_s, late_s = (median(p.cpu_s for p in some) for some in (calm[:7], calm[-7:]))
    early_wall_s, late_wall_s = (median(p.wall_s for p in some) for some in (calm[:7], calm[-7:]))
    print(f"Seven calm passes from the tenth, median: {early_wall_s:.2f} s, {early_s:.2f} s of processor time")
    print(f"The last seven calm passes, median: {late_wall_s:.2f} s, {late_s:.2f} s of processor time")

    assert not lost, sorted(lost)
    assert not repeated, repeated
    # Each is a median over three days. The history keeps five weeks of runs, so it alone still grows after a month.
    for size in (lambda p: p.state_files, lambda p: p.state_bytes.total() - p.state_bytes["history.json"]):
        assert median(map(size, passes[-21:])) <= 1.1 * median(map(size, passes[-70:-49]))
    assert passes[-1].state_bytes["history.json"] <= 250 * PASSES
    assert late_s <= 1.25 * early_s  # Processor time, which other work on the machine disturbs least.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with SimulatedWeb() as web, tempfile.TemporaryDirectory(prefix="newspool-soak-") as folder:
        soak = Soak(web, Path(folder), options.seed)
        events = ["calm", *soak.draw.choices(list(EVENTS), list(EVENTS.values()), k=PASSES - 1)]
        for number, event in enumerate(events, 1):
            soak.step(event)
            if number % 10 == 0:
                print(f"{number} of {PASSES} passes", file=sys.stderr, flush=True)
        for _ in range(8):  # A day without news or faults, to outlast any back-off and empty the waiting lists.
            soak.step("healing", healed=True)
        judge(soak)


if __name__ == "__main__":
    main()
