"""The `newspool` command. Each subcommand is imported only when it is asked for, since start-up is billed."""

import argparse
import os
import re
import signal
import sys
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from job import __version__, clock
from job.archive.filter import Filter
from job.cli import console
from job.errors import ConfigError, FatalError

_ABOUT = "Collect new articles from a list of news sources: quickly, politely, and with the bill in view."
_EPILOG = """\
Without a command, newspool makes one pass. Its settings are environment variables, such as:
  JOB_SOURCES          the source list (config/sources.toml)
  JOB_DATA_DIR         where results go (data)
  JOB_RESULTS_REMOTE   the git URL whose results branch holds them
`newspool check` shows the values in force.

Exit 0: the results are safe. 1: they are not, too many sources failed, or an alert is due. 2: bad input."""


def main() -> int:
    started_at, options = clock.now(), _parser().parse_args()
    console.set_up()
    try:
        return _dispatch(options, started_at)
    except FatalError as error:
        console.warn(f"Error: {error.title}.", *(f"  {line}" for line in (*error.details, error.hint) if line))
        return error.exit_code
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # As in `newspool export | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE


def _dispatch(options: argparse.Namespace, started_at: datetime) -> int:
    match options.command:
        case "demo":
            from job.cli.demo import demo

            return demo()
        case "check":
            from job.cli.check import check

            return check(options.target)
        case "export":
            from job.cli.export import export

            return export(_wanted(options), options.format, all_versions=options.versions == "all")
        case "prune":
            from job.cli.prune import prune

            return prune(_wanted(options), options.output, confirmed=options.yes)
    from job.cli.launch import launch

    return launch(started_at, _to_refetch(options) if options.command == "refetch" else None)


def _to_refetch(options: argparse.Namespace) -> Filter:
    wanted = replace(_wanted(options), match=options.match or None, without_text=options.without_text)
    if wanted == Filter():
        hint = "Give at least one of --since, --until, --source, --match and --without-text."
        raise ConfigError("refetch needs a filter", hint=hint)
    return wanted


def _wanted(options: argparse.Namespace) -> Filter:
    if options.since and options.until and options.since > options.until:
        raise ConfigError("--since is later than --until")
    names = frozenset(name for given in options.source for name in re.split(r"[,\s]+", given))
    sources = names - {""} or names  # An empty --source matches nothing, where no --source matches everything.
    return Filter(since=options.since, until=options.until, sources=sources, match=options.match)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "newspool", description=_ABOUT, epilog=_EPILOG, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"newspool {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="[COMMAND]")

    def command(name: str, does: str, more: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=does, description=f"{does.capitalize()}. {more}")

    command("demo", "make two passes over 100 simulated sites", "It needs no network and no set-up.")
    check = command("check", "validate the settings and sources, or preview one source", "It stores nothing.")
    check.add_argument("target", nargs="?", metavar="URL|ID", help="show what a pass would find there")
    where = "They come from JOB_RESULTS_REMOTE if that is set, and otherwise from JOB_DATA_DIR."
    export = command("export", "write stored articles to standard output", where)
    export.add_argument("--format", choices=("csv", "jsonl", "markdown"), default="csv", help="default: csv")
    export.add_argument(
        "--versions", choices=("latest", "all"), default="latest", help="of each article; default: latest"
    )
    refetch = command("refetch", "fetch stored articles again, as a pass", "It needs a filter. A change is a revision.")
    prune = command("prune", "move articles out of the results branch", "They are saved first, and not fetched again.")
    prune.add_argument("--output", type=Path, metavar="FILE", help="where to save them (pruned-TIME.jsonl)")
    prune.add_argument("--yes", action="store_true", help="then replace the branch by one commit without them")
    for filtered in (export, refetch, prune):
        add = filtered.add_argument_group("filters").add_argument
        add(
            "--since", type=_since, metavar="WHEN", help="fetched at or after: 2026-01-31, 2026-01-31T09:30 or 7d (ago)"
        )
        add("--until", type=_until, metavar="WHEN", help="fetched at or before; a date includes that whole day (UTC)")
        add("--source", action="append", default=[], metavar="ID", help="from this source; repeat it, or use commas")
        add("--match", metavar="TEXT", help="with this in the title, summary or text, in any letter case")
        if filtered is refetch:
            add("--without-text", action="store_true", help="whose latest version has no text")
    return parser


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


if __name__ == "__main__":
    sys.exit(main())
