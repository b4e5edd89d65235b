"""A month of passes, each on a fresh runner, through outages, faults, renames, kills, cancellations and races.

The sites of `world.py` fail in many ways. Those of `desks.py` work, but their news is easy to mistake.
The programs of `consumers.py` read the results meanwhile.

Run it with `python -m tests.soak.soak`. It takes minutes, so pytest does not collect it.
"""

import argparse
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from job.simulated.web import SimulatedWeb
from tests.inbox import Inbox
from tests.soak import judge
from tests.soak.consumers import Consumers
from tests.soak.desks import REFETCHED, open_desks
from tests.soak.process import Command, put_forward
from tests.soak.stores import open_store
from tests.soak.world import open_outlets
from tests.support import Runner

MONTH = 210
HOURS_APART = 24 / 7
REFETCH_EVERY = 10
EVENTS = {"calm": 20, "faults": 46, "kill": 12, "cancel": 8, "race": 8, "refusal": 6}
SIGNALS = {"kill": signal.SIGKILL, "cancel": signal.SIGTERM}
EXIT_CODES = {"kill": (0, -signal.SIGKILL), "cancel": (0, 143, -signal.SIGTERM), "refusal": (1,)}
SETTINGS = {"retries": 0, "request_timeout_s": 2, "max_articles": 6, "max_failed_share": 1, "alert_after_hours": 0}


@dataclass
class Pass:
    event: str
    cpu_s: float
    state_files: int
    state_bytes: Counter


class Soak:
    def __init__(self, web, store, inbox, folder, seed, *, plain=False):
        self.web, self.store, self.folder = web, store, folder
        self.draw, self.hours, self.passes = random.Random(seed), 0, []
        self.outlets = open_outlets(web, self.draw)
        self.desks = open_desks(web, random.Random(seed), plain=plain)
        self.consumers = Consumers(self._runner, inbox, folder, random.Random(seed))

    def live(self, event):
        self._wait(HOURS_APART)
        for outlet in self.outlets:
            outlet.live(self.hours, calm=event == "calm")
        for desk in self.desks:
            desk.live(len(self.passes))
        self.passes.append(Pass(event, self._run(event), *self.store.state_sizes()))
        if len(self.passes) == 1:  # The first digest reaches back only a day.
            self.consumers.run_all(self.hours)
        if len(self.passes) % REFETCH_EVERY == 0:
            self._refetch()

    def heal(self):
        """Over three days without news or faults, to outlast any back-off and reach every last try."""
        for _ in range(8):
            self._wait(3 * HOURS_APART)
            for outlet in self.outlets:
                outlet.heal(self.hours)
            self._run("calm")
        self._wait(1)
        self.consumers.run_all(self.hours)

    def export(self):
        """Every version of every record."""
        arguments = ("export", "--format", "jsonl", "--versions", "all")
        code, lines, errors = Command(self._runner("export"), self.hours, *arguments).wait()
        assert code == 0, errors
        return list(map(json.loads, lines.splitlines()))

    def _wait(self, hours):
        self.hours += hours
        put_forward(self.hours)

    def _runner(self, name, **settings):
        sources = (site.source for site in (*self.outlets, *self.desks))
        return Runner(self.folder / name).follow(*sources, **SETTINGS, **self.store.settings, **settings)

    def _run(self, event):
        """Make one pass, or two that race, and give the processor time of the first."""
        self.store.prepare(event)
        self.web.hits.clear()
        checkpoint_s = 0.1 if event in ("kill", "cancel", "race") else 120
        runners = [self._runner(str(n), checkpoint_s=checkpoint_s) for n in range(2 if event == "race" else 1)]
        commands = [Command(runner, self.hours) for runner in runners]
        beside = threading.Thread(target=self.consumers.run_some, args=(self.hours, event, bool(self.passes)))
        beside.start()
        if event in SIGNALS:
            self._interrupt(commands[0].process, SIGNALS[event])
        rolled_over = set()
        for command, runner in zip(commands, runners, strict=True):
            code = self._finish(command, event)
            rolled_over |= runner.rolled_over() if code == 0 else set()
            shutil.rmtree(runner.folder, ignore_errors=True)
        beside.join()
        for outlet in self.outlets:
            outlet.visits[-1].pushed, outlet.visits[-1].raced = code == 0, event == "race"
        for desk in self.desks:
            desk.room.close_pass(whole=code == 0, rolled_over=desk.name in rolled_over)
        return commands[0].cpu_s

    def _refetch(self):
        self.store.prepare("calm")
        runner, arguments = self._runner("refetch"), ("refetch", "--source", ",".join(REFETCHED), "--since", "2d")
        self._finish(Command(runner, self.hours, *arguments), "refetch")
        shutil.rmtree(runner.folder)
        for desk in self.desks:
            desk.room.close_pass()

    def _finish(self, command, event):
        code, *printed = command.wait()
        output = f"{event} at {self.hours:.0f} h, exit {code}:\n{''.join(printed)}"
        assert code in EXIT_CODES.get(event, (0,)), output
        assert not any(sign in output for sign in ("Traceback", "Damaged state", "a bug")), output
        return code

    def _interrupt(self, process, signal_number):
        # Counted in requests, so that the blow falls within the pass on a machine of any speed.
        requests, delay_s = self.draw.randint(1, 40), self.draw.uniform(0, 0.15)
        while len(self.web.hits) < requests and process.is_alive():
            time.sleep(0.005)
        time.sleep(delay_s)
        if process.is_alive():
            os.kill(process.pid, signal_number)


def report(soak):
    """Print the figures, and say whether every promise was kept."""
    passes, outlets, versions = soak.passes, soak.outlets, soak.export()
    exported = {record["id"]: record for record in versions}.values()
    from_desks = [story for desk in soak.desks for story in desk.room.stories]
    visits = [visit for outlet in outlets for visit in outlet.visits]
    print("Passes:", _tally(p.event for p in passes))
    print("Passes whose uploads were to fail:", _tally(soak.store.faults) or "none")
    print("Passes that a site spent in an outage:", _tally(v.faults.outage for v in visits if v.faults.outage))
    print(
        f"Other faults: {sum(len(v.faults.canonicals.keys() & v.asked) for v in visits)} wrong canonicals, "
        f"{sum(v.faults.short for v in visits if v.listed)} short listings, "
        f"{sum(outlet.renames for outlet in outlets)} renames"
    )
    print(
        f"Stories: {sum(len(outlet.paper.stories) for outlet in outlets) + len(from_desks)} published, "
        f"{sum(len(outlet.owed()) for outlet in outlets) + sum(story.is_owed for story in from_desks)} "
        f"listed to a whole pass, {len(exported)} exported, "
        f"{sum(bool(record.get('revised_at')) for record in exported)} revised, "
        f"{sum(not record['text'] for record in exported)} without text"
    )
    broken = judge.judge_stories(outlets, soak.desks, versions, soak.store.articles())
    print("Consumers' runs:", _tally(soak.consumers.runs))
    broken |= soak.consumers.judge(versions)
    if len(passes) >= MONTH:  # In a shorter run, the state has not stopped growing.
        ids = len(soak.desks) + sum(1 + outlet.renames for outlet in outlets)
        broken["measures that still grow"] = judge.judge_growth(passes, ids)
        for number in (10, len(passes) // 2, len(passes) * 3 // 4, len(passes)):
            then = passes[number - 1]
            parts = ", ".join(f"{kind} {size / 1000:.0f} kB" for kind, size in then.state_bytes.items() if size > 500)
            print(f"state/ at pass {number}: {then.state_files} files; {parts}")
        print("Processor time of a calm pass: {:.2f} s early, {:.2f} s late".format(*judge.calm_cpu_s(passes)))
    for promise, cases in broken.items():
        print(len(cases), promise, *(f"\n  {case}" for case in cases[:: len(cases) // 10 + 1]))
    return not any(broken.values())


def _tally(names):
    return ", ".join(f"{n} {name}" for name, n in Counter(names).most_common())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=MONTH, metavar="N", help=f"default: {MONTH}, which is a month")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--archive", choices=("branch", "releases"), default="branch")
    parser.add_argument("--plain", action="store_true", help="the desks drop their habits, and publish plain news")
    options = parser.parse_args()
    if options.passes < 1:
        parser.error("--passes must be at least 1")
    with (
        SimulatedWeb() as web,
        Inbox() as inbox,
        tempfile.TemporaryDirectory(prefix="newspool-soak-") as folder,
        open_store(options.archive, Path(folder), options.seed) as store,
    ):
        soak = Soak(web, store, inbox, Path(folder), options.seed, plain=options.plain)
        events = ["calm", *soak.draw.choices(list(EVENTS), list(EVENTS.values()), k=options.passes - 1)]
        for number, event in enumerate(events, 1):
            soak.live(event)
            if number % 10 == 0:
                print(f"{number} of {options.passes} passes", file=sys.stderr, flush=True)
        soak.heal()
        return 0 if report(soak) else 1


if __name__ == "__main__":
    sys.exit(main())
