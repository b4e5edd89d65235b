"""`newspool demo`: two real passes over simulated sites, each on a fresh runner, then their status and a digest."""

import os
import random
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from typing import IO

from job import clock
from job.cli import console
from job.cost.bill import SLIM_USD_PER_MINUTE
from job.errors import FatalError
from job.simulated import past
from job.simulated.agency import REPORTS
from job.simulated.papers import API, LISTINGS
from job.simulated.web import SimulatedWeb, hang, reply
from job.storage import layout
from job.storage.folder import Folder

SITES = 100
STATUS_LINES = 20
PASSES = ((300, "everything is new"), (125, "only what is new"))
# Twenty times faster than real sites, where a reply takes 2 s and a pause 1 s.
RESPONSE_S = 0.1
SETTINGS = {"HOST_DELAY_S": "0.05", "REQUEST_TIMEOUT_S": "2", "RETRIES": "1", "ALLOW_PRIVATE_HOSTS": "true"}
TOPICS = """\
[[topic]]
name = "Clean energy"
query = '"tidal turbine*" OR solar'
"""
PARSER = """\
def stories(page):
    return [{"url": link["href"], "title": link} for link in page.soup.select("h2 a")]


def article(page):
    return {"title": page.soup.h1, "text": page.soup.select("article p")}
"""


def demo() -> int:
    folder, draw = Path(tempfile.mkdtemp(prefix="newspool-demo-")), random.Random(1)
    remote = folder / "remote.git"
    _git("init", "--bare", "--initial-branch=results", remote)
    _git("-C", remote, "config", "uploadpack.allowFilter", "true")
    console.say(f"{SITES} simulated news sites on 127.0.0.1, at 20 times the speed of life. A few are slow or broken.")
    console.say("Each is given a made-up month of history, so that one can be seen going bad.")
    with SimulatedWeb() as web:
        (folder / "sources.toml").write_text(_open_sites(web, draw), encoding="utf-8")
        (folder / "parser.py").write_text(PARSER, encoding="utf-8")
        (folder / "topics.toml").write_text(TOPICS, encoding="utf-8")
        month = past.made_up([site.paper for site in web.sites], clock.now(), random.Random(1))
        Folder(folder / "runner-1").write(layout.HISTORY_FILE, layout.encode(month))
        for number, (stories, about) in enumerate(PASSES, 1):
            web.break_news(stories, draw)
            if number == len(PASSES):
                web.sites[40].overrides["/feed.xml"] = reply(404)
                _spread_reports(web, draw)
            console.say("", f"Pass {number}, on a fresh runner: {about}", "")
            if code := _newspool(folder, number):
                return code
    with (folder / "status.txt").open("wb") as status:
        if code := _newspool(folder, len(PASSES), "status", out=status):
            return code
    console.say("", "The top of: newspool status", "")
    console.say_in_columns((folder / "status.txt").read_text(errors="replace").splitlines()[:STATUS_LINES])
    console.say("", "Making a digest with: newspool export --format html --top 4")
    with (folder / "digest.html").open("wb") as digest:
        if code := _newspool(folder, len(PASSES), "export", "--format", "html", "--top", "4", out=digest):
            return code
    _git("clone", remote, folder / "results")
    console.say(
        "",
        f"The results branch: {folder / 'results'}",
        f"The summary, as Actions would show it: {folder / 'summary-2.md'}",
        f"The status of every source: {folder / 'status.txt'}",
        f"For a spreadsheet: JOB_DATA_DIR={folder / 'results'} {sys.executable} -m job export > articles.csv",
        f"The digest, to open in a browser: {(folder / 'digest.html').as_uri()}",
    )
    return 0


def _open_sites(web: SimulatedWeb, draw: random.Random) -> str:
    """Starts the sites, and returns their source list."""
    sites = web.add_newsstand(SITES, RESPONSE_S, draw)
    for site in sites:
        site.paper.publish(2)
    sites[15].overrides["/feed.xml"] = hang
    sites[27].paper.teasers = True
    sites[65].overrides["/stories/*"] = reply(403)
    sites[65].paper.publish(3)
    sites[90].overrides["/feed.xml"] = reply(301, headers={"Location": "/atom.xml"})
    entries = [f'url = "{site.url(path)}"' for site, path in zip(sites, cycle(LISTINGS))]
    entries[2] = f'url = "{sites[2].url(API)}"\njson = "posts[].{{url: link, title: headline, published: time}}"'
    entries[4] += '\nparser = "parser.py"'
    return "\n".join(
        f'[[source]]\n{keys}\nid = "{site.paper.id}"\nname = "{site.paper.name}"\n'
        for site, keys in zip(sites, entries, strict=True)
    )


def _spread_reports(web: SimulatedWeb, draw: random.Random) -> None:
    working = [site.paper for site in web.sites if not site.overrides]
    for report in REPORTS:
        for paper, headline in zip(draw.sample(working, report.papers), cycle(report.headlines)):
            paper.add_story(headline, draw.randrange(180), report.lead)


def _newspool(folder: Path, number: int, *arguments: str, out: IO[bytes] | None = None) -> int:
    own = SETTINGS | {
        "SOURCES": str(folder / "sources.toml"),
        "TOPICS": str(folder / "topics.toml"),
        "DATA_DIR": str(folder / f"runner-{number}"),
        "RESULTS_REMOTE": (folder / "remote.git").as_uri(),
        "USD_PER_MINUTE": str(SLIM_USD_PER_MINUTE),  # Away from Actions, a summary shows a cost only with a price.
    }
    # None of the user's own settings: the demo must not touch their results, their proxy or their job's summary.
    environment = {k: v for k, v in os.environ.items() if not k.upper().startswith(("JOB_", "GITHUB_"))}
    environment |= {f"JOB_{name}": value for name, value in own.items()}
    environment |= {
        "GITHUB_STEP_SUMMARY": str(folder / f"summary-{number}.md"),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [sys.executable, "-P", "-m", "job", *arguments]
    return subprocess.run(command, env=environment, stdout=out, check=False).returncode


def _git(*arguments: str | Path) -> None:
    try:
        subprocess.run(["git", *arguments], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise FatalError("The demo needs a working git", f"{error}") from None
