"""Where the soak's results are kept, and what goes wrong there."""

import json
import random
from collections import Counter
from contextlib import contextmanager

from job.storage.releases import zstd
from tests.storage.github import GitHub
from tests.support import BareRemote

UPLOAD_FAULTS = {None: 12, "refuse": 2, "half": 2, "half once": 2, "lost reply": 2}  # With their weights.


class Branch:
    def __init__(self, folder):
        self._remote = BareRemote(folder / "remote.git")
        self.settings = {"results_remote": self._remote.url}
        self.faults = []

    def prepare(self, event):
        self._remote.before_receiving(f"exit {int(event == 'refusal')}")

    def state_sizes(self):
        """The number of state files, and their bytes by what lies directly in `state/`."""
        rows, by_kind = self._remote.git("ls-tree", "-r", "-l", "results", "state").splitlines(), Counter()
        for *_, size, path in map(str.split, rows):
            by_kind[path.split("/")[1]] += int(size)
        return len(rows), by_kind

    def articles(self):
        """Every line as it was stored. `export` would hide a story that was stored twice."""
        return self._remote.articles()


class Releases(Branch):
    def __init__(self, folder, github, seed):
        super().__init__(folder)
        self.settings |= {"archive": "releases", "releases_api": github.api, "git_token": github.token}
        self._github, self._draw = github, random.Random(seed)

    def prepare(self, event):
        super().prepare(event)
        faults = UPLOAD_FAULTS | {"stall": 4 * (event in ("kill", "cancel"))}  # Otherwise it would be waited out.
        (fault,) = [None] if event == "calm" else self._draw.choices(list(faults), list(faults.values()))
        self._github.fail_uploads(fault)
        self.faults += filter(None, [fault])

    def articles(self):
        pointers = (self._remote.read(path) for path in self._remote.files() if path.startswith("assets/articles/"))
        assets = self._github.assets
        files = (zstd.decompress(assets[json.loads(pointer)["name"]]) for pointer in pointers)
        return super().articles() + [json.loads(line) for file in files for line in file.splitlines()]


@contextmanager
def open_store(archive, folder, seed):
    with GitHub() as github:
        yield Releases(folder, github, seed) if archive == "releases" else Branch(folder)
