"""The repository and commit that this copy of newspool came from, to which a workflow pins the action."""

import json
import re
import subprocess
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from job.config.settings import github_repository
from job.errors import ConfigError

_INSTALLED_IN = Path(__file__).parents[2]
_HINT = (
    "Give --action OWNER/REPO@SHA: a public copy of newspool on GitHub, and all 40 characters of a commit in it. "
    "Nothing was written."
)


class Pin(NamedTuple):
    repository: str
    commit: str


def typed_pin(typed: str) -> Pin:
    """A tag or a branch is refused, since whoever owns it could later move it to other code."""
    if not (found := re.fullmatch(r"([\w-]+/[\w.-]+)@([0-9a-fA-F]{40})", typed.strip(), re.ASCII)):
        raise ConfigError(f"--action {typed!r} is not a repository and a whole commit id", hint=_HINT)
    return Pin(found[1], found[2].lower())


def installed_pin() -> Pin:
    """Installers record where a package came from in `direct_url.json` (PEP 610)."""
    try:
        origin = json.loads(metadata.distribution("newspool").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        origin = {}
    url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id", "")
    if url.startswith("file:"):
        url, commit = _upstream(unquote(urlsplit(url).path), commit or "HEAD")
    if not (commit and (repository := github_repository(url))):
        title = "This copy of newspool cannot be traced to a commit on GitHub, so the action cannot be pinned"
        raise ConfigError(title, hint=_HINT)
    return Pin(repository, commit)


def _upstream(clone: str, revision: str) -> tuple[str, str]:
    """A clone stands for its origin, if that has the commit and the commit has the code that is running.

    No commit is recorded for a folder, and the clone may have moved on since.
    """

    def git(*arguments: str) -> str:
        try:
            return subprocess.check_output(["git", "-C", clone, *arguments], stderr=subprocess.DEVNULL, text=True)
        except (OSError, subprocess.CalledProcessError):
            return ""

    is_inside_another = git("rev-parse", "--show-prefix").strip()
    if is_inside_another or not git("branch", "--remotes", "--list", "origin/*", "--contains", revision):
        return "", ""
    if git(f"--work-tree={_INSTALLED_IN}", "diff", "--numstat", revision, "--", "job"):
        return "", ""
    return git("config", "remote.origin.url").strip(), git("rev-parse", revision).strip()
