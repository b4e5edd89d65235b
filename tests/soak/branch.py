"""Where the soak's results are kept: a git branch. Another kind of store needs the same four members."""

from collections import Counter

from tests.support import BareRemote


class Branch:
    def __init__(self, folder):
        self._remote = BareRemote(folder / "remote.git")
        self.settings = {"results_remote": self._remote.url}

    def refuse_pushes(self, refuse):
        self._remote.before_receiving(f"exit {int(refuse)}")

    def state_sizes(self):
        """The number of state files, and their bytes by what lies directly in `state/`."""
        rows, by_kind = self._remote.git("ls-tree", "-r", "-l", "results", "state").splitlines(), Counter()
        for *_, size, path in map(str.split, rows):
            by_kind[path.split("/")[1]] += int(size)
        return len(rows), by_kind

    def articles(self):
        """Every line as it was stored. `export` would hide a story that was stored twice."""
        return self._remote.articles()
