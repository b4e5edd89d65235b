"""The flags that `export`, `send`, `prune` and `refetch` share, and the `Filter` that they make."""

import argparse
import re
import unicodedata
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from functools import partial

from job import clock, urls
from job.archive.filter import Filter
from job.cli import console
from job.errors import ConfigError
from job.text import distinct_tags


def add_flags(command: argparse.ArgumentParser, *, without_text: bool = False) -> None:
    add = command.add_argument_group("filters", "An article must pass every kind that is given.").add_argument
    add("--since", type=_since, metavar="WHEN", help="at or after: 2026-01-31, 2026-01-31T09:30, 24h or 7d (ago)")
    add("--until", type=_until, metavar="WHEN", help="at or before; a date includes that whole day (UTC)")
    add("--date", choices=("fetched", "published"), default="fetched", help="what those two go by; default: fetched")
    add_many = partial(add, type=_filled, action="append", default=[])
    add_many("--id", help="with this id; repeat it, or use commas")
    add_many("--url", type=address, help="at this address, as it was listed or stored; repeat it for any of several")
    add_many("--source", metavar="ID", help="from this source; repeat it, or use commas")
    add_many("--tag", help="with this tag of its source; repeat it for any of several")
    add_many("--topic", metavar="NAME", help="on this topic; repeat it for any of several")
    add_many("--query", help="""with these words: '("wind farm*" OR turbine) NOT golf'""")
    add("--match", type=_filled, metavar="TEXT", help="with this in the title, summary or text, even inside a word")
    if without_text:
        add("--without-text", action="store_true", help="whose latest version has no text")


def from_flags(flags: argparse.Namespace) -> Filter:
    if flags.since and flags.until and flags.since > flags.until:
        raise ConfigError("--since is later than --until")
    wanted = Filter(
        since=flags.since,
        until=flags.until,
        by_published=flags.date == "published" and bool(flags.since or flags.until),
        ids=_names(flags.id),
        addresses=frozenset(flags.url),
        sources=_names(flags.source),
        tags=frozenset(map(str.casefold, distinct_tags(flags.tag))),
        match=flags.match,
    )
    return _with_search(wanted, flags) if flags.query or flags.topic else wanted


def to_refetch(flags: argparse.Namespace) -> Filter:
    wanted = replace(from_flags(flags), without_text=flags.without_text)
    if wanted == Filter():
        hint = "Give at least one, such as --url, --source or --without-text. `newspool refetch --help` lists them."
        raise ConfigError("refetch needs a filter", hint=hint)
    return wanted


def _with_search(wanted: Filter, flags: argparse.Namespace) -> Filter:
    from job.config import topics  # Slow to load, and this module is loaded for every command.
    from job.config.settings import load_settings

    try:
        queries = [topics.read_query(typed, "--query", console.notify) for typed in flags.query]
    except ValueError as error:
        raise ConfigError("--query is not valid", f"Cause: {error}.") from None
    named = topics.named_topics(load_settings(), flags.topic, console.notify) if flags.topic else ()
    return replace(wanted, queries=queries, topics=named)


def address(given: str) -> str:
    if not (url := urls.as_listed(given, "")):
        raise argparse.ArgumentTypeError(f"{given!r} is not an http or https address")
    return url


def _names(lists: list[str]) -> frozenset[str]:
    return frozenset(name for given in lists for name in given.replace(",", " ").split())


def _filled(given: str) -> str:
    """An unset shell variable must not become a filter that every article passes. A sign such as € counts as a word."""
    if not any(char.isalnum() or (not char.isascii() and unicodedata.category(char)[0] == "S") for char in given):
        raise argparse.ArgumentTypeError(f"{given!r} is empty, or only punctuation. Give a word, or leave the flag out")
    return given


def _since(given: str) -> datetime:
    try:
        if ago := re.fullmatch(r"(\d+)([dh])", given):
            return clock.now() - timedelta(hours=int(ago[1]) * (24 if ago[2] == "d" else 1))
        moment = datetime.fromisoformat(given)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{given!r} is not like 2026-01-31, 2026-01-31T09:30 or 7d") from None


def _until(given: str) -> datetime:
    moment = _since(given)
    return datetime.combine(moment, time.max, UTC) if re.fullmatch(r"\d{4}-?\d\d-?\d\d", given) else moment
