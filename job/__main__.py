"""The `newspool` command. Each subcommand is imported only when it is asked for, since start-up is billed."""

import argparse
import os
import re
import signal
import sys
import textwrap
from datetime import datetime
from pathlib import Path

from job import __version__, clock
from job.cli import console, filters
from job.errors import FatalError

_ABOUT = "Collect new articles from a list of news sources: quickly, politely, and with the bill in view."
_EPILOG = """\
To start, run `newspool init` with a few addresses in an empty folder.

Without a command, newspool makes one pass over config/sources.toml, into data/.
Its settings are environment variables, whose values `newspool check --all` shows:
{settings}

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
        case "init":
            from job.cli.init import init

            return init(options.sources, options.action)
        case "add":
            from job.cli.add import add

            return add(options.sources)
        case "check":
            from job.cli.check import check

            return check(options.target, all_settings=options.all)
        case "export":
            from job.cli.export import export

            wanted, all_versions = filters.from_flags(options), options.versions == "all"
            return export(
                wanted,
                options.format,
                all_versions=all_versions,
                group=options.group,
                top=options.top,
                feed_url=options.feed_url,
                cursor=options.cursor,
            )
        case "sync":
            from job.cli.sync import sync

            return sync(options.file)
        case "send":
            from job.cli.send import send

            return send(filters.from_flags(options), options.top, options.name)
        case "status":
            from job.cli.status import status

            return status(as_json=options.json)
        case "prune":
            from job.cli.prune import prune

            return prune(filters.from_flags(options), options.output, confirmed=options.yes)
    from job.cli.launch import launch

    return launch(started_at, filters.to_refetch(options) if options.command == "refetch" else None)


class _MainParser(argparse.ArgumentParser):
    def format_help(self) -> str:
        from job.config.settings import NAMES  # Slow to load, and so only for the help.

        self.epilog = _EPILOG.format(settings=textwrap.indent(textwrap.fill(" ".join(NAMES), 78), "  "))
        return super().format_help()


def _parser() -> argparse.ArgumentParser:
    parser = _MainParser("newspool", description=_ABOUT, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", action="version", version=f"newspool {__version__}")
    commands = parser.add_subparsers(
        dest="command", title="commands", metavar="[COMMAND]", parser_class=argparse.ArgumentParser
    )

    def command(name: str, does: str, more: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}. {more}")

    command("demo", "make two passes over 100 simulated sites, and a digest", "It needs no network and no set-up.")
    given = "a feed, a sitemap or a home page, or a file of them in OPML, CSV, TOML or plain text"
    init = command("init", "write a source list, topics and a workflow in this folder", "It overwrites no file.")
    init.add_argument("sources", nargs="*", metavar="URL|LIST", help=given)
    init.add_argument("--action", metavar="OWNER/REPO@SHA", help="the newspool to run; default: where this one is from")
    add = command("add", "try sources, and append those that work to the list", "If any fails, the exit code is 1.")
    add.add_argument("sources", nargs="+", metavar="URL|LIST", help=given)
    check = command("check", "validate the settings, sources and topics, or preview one source", "It stores nothing.")
    check.add_argument("target", nargs="?", metavar="URL|ID", help="show what a pass would find there")
    check.add_argument("--all", action="store_true", help="list every setting, and not only those that were changed")
    where = "They come from JOB_RESULTS_REMOTE if that is set, and otherwise from JOB_DATA_DIR."
    status = command("status", "show how each source is doing, the worst first, from the results alone", where)
    status.add_argument("--json", action="store_true", help="as a list of objects, for a program")
    export = command("export", "write stored articles, or a digest of them, to standard output", where)
    export.add_argument(
        "--format",
        choices=("csv", "jsonl", "parquet", "html", "markdown", "atom"),
        default="csv",
        help="the first three give whole records, html and markdown a digest, and atom a feed; default: csv",
    )
    export.add_argument("--top", type=_positive, metavar="N", help="stories under each heading, or entries of a feed")
    export.add_argument("--feed-url", type=filters.address, metavar="URL", help="where an atom feed will be published")
    export.add_argument("--group", action="store_true", help="add `story`, which the records about one event share")
    export.add_argument(
        "--versions", choices=("latest", "all"), default="latest", help="of each article; default: latest"
    )
    export.add_argument(
        "--cursor", type=_file, metavar="FILE", help="only what was stored or revised since the last export with FILE"
    )
    sync = command("sync", "bring a searchable SQLite copy of the stored articles up to date", where)
    sync.add_argument("file", type=_file, metavar="FILE.db", help="it is created if it is missing")
    to = "It goes to JOB_DIGEST_TO, and the first covers 24 hours. With JOB_DRY_RUN=true it is printed instead."
    send = command("send", "send a digest of the articles that are new since the last one", to)
    send.add_argument(
        "--top", type=_positive, metavar="N", help="stories under each heading; default: five minutes' worth"
    )
    send.add_argument("--name", type=_name, help="of a second digest, which keeps its own place")
    refetch = command("refetch", "fetch stored articles again, as a pass", "It needs a filter. A change is a revision.")
    prune = command("prune", "move articles out of the results", "They are saved first, and not fetched again.")
    prune.add_argument("--output", type=Path, metavar="FILE", help="where to save them (pruned-TIME.jsonl)")
    prune.add_argument("--yes", action="store_true", help="then delete them, and erase a branch's history")
    for filtered in (export, send, refetch, prune):
        filters.add_flags(filtered, without_text=filtered is refetch)
    return parser


def _file(given: str) -> Path:
    if not given.strip():
        raise argparse.ArgumentTypeError("the file's name is empty")
    return Path(given)


def _name(given: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}", given):
        raise argparse.ArgumentTypeError(f"{given!r} is not up to 50 ASCII letters, digits, hyphens or underscores")
    return given.lower()


def _positive(given: str) -> int:
    if not given.isdecimal() or not int(given):
        raise argparse.ArgumentTypeError(f"{given!r} is not a whole number above 0")
    return int(given)


if __name__ == "__main__":
    sys.exit(main())
