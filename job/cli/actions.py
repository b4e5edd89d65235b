"""What GitHub Actions tells a job, and how a job answers it."""

import json
import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from job.text import one_line, shorten

MOST_ANNOTATIONS = 10  # Of each level. GitHub drops the rest without a word.


def is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def is_hosted() -> bool:
    return is_running() and os.environ.get("RUNNER_ENVIRONMENT") != "self-hosted"


def has_run_before() -> bool:
    return os.environ.get("GITHUB_RUN_NUMBER", "1") != "1"


def is_debugging() -> bool:
    return os.environ.get("RUNNER_DEBUG") == "1"


def is_public() -> bool:
    """A repository counts as private, and so as paying, unless the event says otherwise."""
    return _of_repository("private") is False


def public_url() -> str | None:
    """The repository's address, if it is known to be public. The action guesses so when GitHub does not say."""
    repository = os.environ.get("GITHUB_REPOSITORY")
    if not repository or not is_public() or _of_repository("is_guessed"):
        return None
    return f"{os.environ.get('GITHUB_SERVER_URL') or 'https://github.com'}/{repository}"


def _of_repository(key: str) -> object:
    with suppress(KeyError, OSError, TypeError, ValueError):
        return json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["repository"][key]
    return None


def run_id(now: datetime, shard: str) -> str:
    attempt = "".join(filter(str.isdigit, os.environ.get("GITHUB_RUN_ATTEMPT", ""))) or "1"
    return f"{now:%Y%m%dT%H%M%SZ}-a{attempt}-s{shard.replace('/', 'of')}-{secrets.token_hex(3)}"


def annotation(level: str, title: str, message: str) -> str:
    def data(text: str) -> str:
        return one_line(text).replace("%", "%25").replace("##[", "## [")

    lines = "%0A".join(map(data, shorten(message, 3000).splitlines()))
    return f"::{level} title={data(title).replace(':', '%3A').replace(',', '%2C')}::{lines}"


def append_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def set_outputs(outputs: Mapping[str, object]) -> None:
    _append("GITHUB_OUTPUT", "".join(f"{name}={' '.join(str(v).splitlines())}\n" for name, v in outputs.items()))


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
