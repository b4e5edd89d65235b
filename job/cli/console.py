"""All that is printed passes through here, which hides secrets and disarms workflow commands in scraped text."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from job.errors import Notice
from job.text import count, one_line

LOG_PROGRESS_EVERY_S = 15
_secrets: list[str] = []


def hide(secrets: Iterable[str]) -> None:
    _secrets.extend(secrets)


def redact(text: str) -> str:
    for secret in _secrets:
        # Markdown escaping may have added backslashes. A short secret could be part of an ordinary word, so it is
        # hidden only where it stands as the password in a URL.
        spelt = r"\\?".join(map(re.escape, secret))
        text = re.sub(spelt if len(secret) > 5 else rf"(?<=:){spelt}(?=\\?@)", "***", text)
    return text


def defuse(line: str) -> str:
    """Actions obeys `::` at the start of a line and `##[` anywhere in it, and a terminal obeys control characters."""
    text = one_line(redact(line)).replace("##[", "## [")
    return " " * (len(line) - len(line.lstrip(" "))) + re.sub("^::", ": :", text)


def say(*lines: str, file: TextIO | None = None) -> None:
    print(*map(defuse, lines), sep="\n", file=file, flush=True)


def say_in_columns(lines: Iterable[str]) -> None:
    """Like `say`, but runs of spaces stay."""
    print(*("  ".join(map(defuse, redact(line).split("  "))) for line in lines), sep="\n", flush=True)


def is_quiet() -> bool:
    """Whether only errors are wanted. Cron mails whatever a job prints."""
    return logging.getLogger("job").level >= logging.ERROR


def warn(*lines: str) -> None:
    say(*lines, file=sys.stderr)


def notify(warning: Notice) -> None:
    warn(f"Warning: {warning}")


def warn_of_damage(path: str, line_number: int) -> None:
    warn(f"Warning: {path}, line {line_number} is damaged: left out.")


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(*self.format(record).splitlines())


def set_up() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    logging.basicConfig(handlers=[_Handler()], format="%(message)s")
    logging.getLogger("aiohttp").setLevel(logging.ERROR)  # It remarks on every odd cookie.


@contextmanager
def progress() -> Iterator[Callable[[int, int, int | None], None]]:
    """Yields what to call, often, with how far a pass has come: a bar on a terminal, a line now and then in a log."""
    logged_at = time.monotonic()

    def log(done: int, total: int, articles: int | None) -> None:
        nonlocal logged_at
        if time.monotonic() - logged_at >= LOG_PROGRESS_EVERY_S:
            logged_at = time.monotonic()
            logging.getLogger(__name__).info(_how_far(done, total, articles))

    if not sys.stderr.isatty() or is_quiet():
        yield log
        return
    from tqdm import tqdm

    # No time left is shown: the last source may take as long as all the others.
    with tqdm(bar_format="{bar:30} {desc} [{elapsed}]", total=1, leave=False) as bar:

        def show(done: int, total: int, articles: int | None) -> None:
            bar.n, bar.total = done, total
            bar.set_description_str(_how_far(done, total, articles))

        yield show


def _how_far(done: int, total: int, articles: int | None) -> str:
    new = "" if articles is None else f", {count(articles, 'new article')}"
    return f"{done:,} of {count(total, 'source')} done{new}"
