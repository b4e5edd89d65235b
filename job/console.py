"""Everything that is printed passes through here, where it loses its secrets and its power to command a runner."""

import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from job.text import one_line

_secrets: list[str] = []


def hide(secrets: Iterable[str]) -> None:
    _secrets.extend(secrets)


def redact(text: str) -> str:
    for secret in _secrets:
        # Markdown may have put backslashes into it. A very short one would blank out parts of ordinary words.
        spelt = r"\\?".join(map(re.escape, secret))
        text = re.sub(spelt if len(secret) > 5 else rf"(?<=:){spelt}(?=\\?@)", "***", text)
    return text


def defuse(line: str) -> str:
    """Actions obeys `::` at the start of a line and `##[` anywhere in it, and a terminal obeys control characters."""
    text = one_line(redact(line)).replace("##[", "## [")
    return " " * (len(line) - len(line.lstrip(" "))) + re.sub("^::", ": :", text)


def say(*lines: str, file: TextIO | None = None) -> None:
    print(*map(defuse, lines), sep="\n", file=file, flush=True)


def warn(*lines: str) -> None:
    say(*lines, file=sys.stderr)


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
def progress(total: int) -> Iterator[Callable[[int], object]]:
    """Yields what to call, with its new articles, when a source is done: a bar on a terminal, a few lines in a log."""
    done = articles = 0
    bar = None
    if sys.stderr.isatty():
        from tqdm import tqdm

        bar = tqdm(total=total, unit=" sources", leave=False, dynamic_ncols=True)

    def advance(new_articles: int) -> None:
        nonlocal done, articles
        done, articles = done + 1, articles + new_articles
        if bar is not None:
            bar.set_postfix_str(f"{articles:,} new", refresh=False)
            bar.update()
        elif total >= 20 and done % (total // 4) == 0:
            warn(f"{done:,} of {total:,} sources done, {articles:,} new articles")

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()
