"""A cursor's reader, a SQLite copy and a digest. Each runs at random moments during the passes, and may be killed."""

import json
import re
import shutil
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing
from urllib.parse import unquote

from tests.soak.process import Command

RUN_CHANCE, KILL_CHANCE, OUTAGE_CHANCE = 0.4, 0.3, 0.15
KINDS = ("export", "sync", "send")
_TIMES = ("fetched_at", "revised_at", "reason")  # Runs that race differ in these, and the first to arrive counts.


class Consumers:
    def __init__(self, new_runner, inbox, folder, draw):
        self._new_runner, self._inbox, self._draw = new_runner, inbox, draw
        self._database = folder / "news.db"
        self._arguments = {
            "export": ("--format", "jsonl", "--cursor", str(folder / "cursor")),
            "sync": (str(self._database),),
            "send": (),
        }
        self._took_s = dict.fromkeys(KINDS, 0.2)
        self._table, self._may_repeat = {}, set()
        self._told, self._told_by_killed = Counter(), Counter()
        self._repeats, self._failures, self.runs = [], [], []

    def run_some(self, hours, event, has_results):
        for kind in self._draw.sample(KINDS, len(KINDS)) if has_results else ():
            if self._draw.random() < RUN_CHANCE:
                time.sleep(self._draw.uniform(0, 0.3))
                is_killed, is_down = self._draw.random() < KILL_CHANCE, self._draw.random() < OUTAGE_CHANCE
                self._run(kind, hours, is_killed, is_down, may_fail=kind == "send" and (is_down or event == "refusal"))

    def run_all(self, hours):
        for kind in KINDS:
            self._run(kind, hours)

    def judge(self, versions):
        """For each promise, the cases that break it. `versions` is the export of every version, oldest first."""
        latest, first = ({one["id"]: one for one in order} for order in (versions, reversed(versions)))
        moved = {unquote(one["url"]): unquote(first[one["id"]]["url"]) for one in versions}
        owed = Counter(moved[unquote(one["url"])] for one in first.values())
        told, by_killed = (Counter(map(moved.get, urls.elements())) for urls in (self._told, self._told_by_killed))
        return {
            "that differ for the cursor's reader": _differences(self._table, latest),
            "that differ in the SQLite copy": _differences(self._copy(), latest),
            "given twice by the cursor": self._repeats,
            "missed by the digests": list((owed - told - by_killed).elements()),
            "in two digests, though neither run was killed": list((told - owed).elements()),
            "consumers that failed": self._failures,
        }

    def _run(self, kind, hours, is_killed=False, is_down=False, may_fail=False):
        self._inbox.down = {"box"} if is_down else set()
        runner, began = self._new_runner(kind, digest_to=self._inbox.address("box")), time.monotonic()
        command = Command(runner, hours, kind, *self._arguments[kind])
        if is_killed:
            time.sleep(self._draw.uniform(0.2, 1) * self._took_s[kind])
            command.process.kill()
        code, output, errors = command.wait()
        is_killed = code == -signal.SIGKILL
        self._took_s[kind] = self._took_s[kind] if is_killed else time.monotonic() - began
        self.runs.append(kind + (" killed" if is_killed else " failed" if code else ""))
        if "Traceback" in errors or not (code == 0 or is_killed or (may_fail and code == 1)):
            self._failures.append(f"{kind} at {hours:.0f} h, exit {code}: {errors}")
        if kind == "export":
            self._load(output, is_killed)
        urls = re.findall(r"http://\S+", "\n".join(self._inbox.messages.pop("box", ())))
        (self._told_by_killed if is_killed else self._told).update(map(unquote, urls))
        shutil.rmtree(runner.folder, ignore_errors=True)

    def _load(self, output, is_killed):
        """As the manual says: whatever the exit code, and by id."""
        records = [json.loads(line) for line in output.split("\n")[:-1]]
        for record in records:
            if _content(self._table.get(record["id"], {})) == _content(record) and record["id"] not in self._may_repeat:
                self._repeats.append(record["url"])
            self._table[record["id"]] = record
        self._may_repeat = self._may_repeat | {record["id"] for record in records} if is_killed else set()

    def _copy(self):
        with closing(sqlite3.connect(self._database)) as database:
            database.row_factory = sqlite3.Row
            database.execute("INSERT INTO articles_fts (articles_fts, rank) VALUES ('integrity-check', 1)")
            rows = map(dict, database.execute("SELECT * FROM articles"))
            return {row["id"]: row | {name: json.loads(row[name]) for name in ("authors", "tags")} for row in rows}


def _differences(got, expected):
    return [key for key in got | expected if _content(got.get(key, {})) != _content(expected.get(key, {}))]


def _content(record):
    return {name: value for name, value in record.items() if name not in _TIMES}
