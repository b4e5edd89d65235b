"""Runs passes over simulated sites: in this process for speed, or as the command when the process itself matters."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from job import clock
from job.archive.filter import Filter
from job.cli import actions
from job.cli.refetch import choose
from job.config.settings import Settings
from job.config.sources import load_sources, source_at
from job.deadline import Deadline
from job.outcomes import Run
from job.run.stages import run_pass
from job.simulated.web import Site

QUICK = {"allow_private_hosts": True, "host_delay_s": 0, "request_timeout_s": 10}


def source(url="https://paper.example/feed.xml", **changes):
    """A source on the default settings."""
    return replace(source_at(url, Settings.model_construct()), **{"id": "paper"} | changes)


def git(*arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *who, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


class BareRemote:
    def __init__(self, path):
        self.path, self.url = path, path.as_uri()
        git("init", "--bare", path)
        git("-C", path, "config", "uploadpack.allowFilter", "true")

    def git(self, *arguments):
        return git("-C", self.path, *arguments)

    def files(self):
        return self.git("ls-tree", "-r", "--name-only", "results").split()

    def read(self, path):
        return self.git("show", f"results:{path}")

    def articles(self):
        texts = (self.read(path) for path in self.files() if path.startswith("articles/"))
        return [json.loads(line) for text in texts for line in text.splitlines()]

    def before_receiving(self, script):
        hook = self.path / "hooks" / "pre-receive"
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n{script}\n")
        hook.chmod(0o755)


class Runner:
    """One machine: a source list, a results folder and settings."""

    def __init__(self, folder, parsers=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data, self._parsers = folder, folder / "data", parsers
        self.prefix, self.headlines = [], None
        self.settings = QUICK | {"sources": folder / "sources.toml", "data_dir": self.data}

    def follow(self, *sources, **settings):
        """Each source is a site, a URL or a table. Their ids are a, b, c and so on."""
        tables = []
        for number, source in enumerate(sources):
            keys = source if isinstance(source, dict) else {"url": source.url() if isinstance(source, Site) else source}
            keys = {"id": chr(ord("a") + number) if number < 26 else f"s{number}"} | keys
            tables.append("[[source]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
        self.settings["sources"].write_text("\n".join(tables))
        self.settings |= settings
        return self

    def run(self, deadline=None, refetch=None, **changes):
        """One pass. With source ids in `refetch`, it is `newspool refetch --source` for those."""
        settings, now, deadline = Settings(**self.settings | changes), clock.now(), deadline or Deadline()
        run = Run(id=actions.run_id(now, settings.shard), started_at=now, settings=settings)
        deadline.set_budget(settings.time_budget_s, spent_s=0)
        with run.collecting_errors():
            sources = load_sources(settings, run.warnings)
            chosen = choose(run, Filter(sources=frozenset(refetch)), sources, deadline) if refetch else None
            self.headlines = run_pass(run, sources, self._parsers, deadline, lambda *_: None, chosen)
        return run

    def start(self, *arguments, env=(), **changes):
        own = {f"JOB_{name.upper()}": str(value) for name, value in (self.settings | changes).items()}
        on_actions = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary.md"),
            "GITHUB_OUTPUT": str(self.folder / "outputs.txt"),
        }
        return subprocess.Popen(
            [*self.prefix, sys.executable, "-m", "job", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | on_actions | own | dict(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def command(self, *arguments, env=(), **changes):
        """The exit code, and all that was printed."""
        process = self.start(*arguments, env=env, **changes)
        output, _ = process.communicate(timeout=60)
        return process.returncode, output

    def summary(self):
        return (self.folder / "summary.md").read_text(encoding="utf-8")

    def articles(self):
        files = sorted(Path(self.data).glob("articles/**/*.jsonl"))
        return [json.loads(line) for path in files for line in path.read_bytes().splitlines()]

    def revisions(self):
        """In the order in which they were made."""
        files = Path(self.data).glob("revisions/**/*.jsonl")
        records = (json.loads(line) for path in files for line in path.read_bytes().splitlines())
        return sorted(records, key=lambda record: record["revised_at"])

    def latest(self):
        return list({record["id"]: record for record in (*self.articles(), *self.revisions())}.values())

    def rolled_over(self):
        """The ids of the sources that rolled over, by the record of the latest run."""
        record = json.loads(max(Path(self.data).glob("runs/**/*.json")).read_bytes())
        return {source["id"] for source in record["sources"] if source["rolled_over"]}


def urls_of(articles):
    return sorted(article["url"] for article in articles)


def published_by(*sites):
    return sorted(site.url(story.path) for site in sites for story in site.paper.stories)


def texts_of(articles):
    return sorted(article["text"] or "" for article in articles)


def written_by(*sites):
    return sorted("\n".join(story.paragraphs) for site in sites for story in site.paper.stories)


def statuses(run):
    return {outcome.source.id: outcome.status.value for outcome in run.outcomes}
