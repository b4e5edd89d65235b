"""`newspool send`, and the same at the end of a pass with `JOB_DIGEST_AT`."""

import sys
from collections.abc import Callable
from datetime import time

from job import clock
from job.archive.filter import Filter
from job.cli import console
from job.cli.configure import check_zone, configure
from job.config.settings import Settings
from job.config.sources import source_names
from job.config.topics import digest_topics
from job.deadline import Deadline
from job.delivery.addresses import load_addresses
from job.delivery.draft import USUAL_NAME, Request
from job.delivery.ledger import day_due
from job.delivery.sending import Sender
from job.errors import FatalError, Warn
from job.outcomes import Run


def send(wanted: Filter, top: int | None, name: str | None) -> int:
    settings, name = configure(), name or USUAL_NAME
    check_zone(console.notify)
    is_preview = settings.dry_run and not settings.digest_to
    addresses = {} if is_preview else load_addresses(settings, name, console.notify)
    sender = Sender(settings, _request(settings, wanted, top, name, console.notify), console.notify)
    try:
        if settings.dry_run:
            return _preview(sender)
        report = sender.send(addresses)
    except BrokenPipeError:
        raise
    except OSError as error:
        hint = "Check JOB_DATA_DIR, and that TMPDIR has room."
        raise FatalError("The results could not be read", f"{error}.", hint=hint) from None
    if report.sent or not report.failed:
        console.say(*report.sent or ["There is nothing new, so no digest was sent."])
    report.raise_failures()
    return 0


def timed(run: Run, at: time, deadline: Deadline) -> Callable[[], None]:
    """Checks the addresses now, like any other setting, and gives what to call after the push."""
    settings, warn = run.settings, run.warnings.append
    check_zone(warn)
    addresses = load_addresses(settings, USUAL_NAME, warn)

    def send_if_due() -> None:
        request = _request(settings, Filter(), None, USUAL_NAME, lambda notice: None)  # The pass has warned already.
        sender = Sender(settings, request, warn, give_up=lambda: deadline.signal is not None)
        report = sender.send(addresses, day_due(at, clock.now().astimezone()))
        run.digests_sent = report.sent
        report.raise_failures()

    return send_if_due


def _request(settings: Settings, wanted: Filter, top: int | None, name: str, warn: Warn) -> Request:
    outlets, topics = source_names(settings, warn), digest_topics(settings, wanted.topics, warn)
    return Request(name=name, wanted=wanted, top=top, outlets=outlets, topics=topics)


def _preview(sender: Sender) -> int:
    if (made := sender.preview()).articles:
        sys.stdout.buffer.write(made.message("markdown").body.encode(errors="replace"))
        sys.stdout.flush()
    console.warn("This was a dry run: nothing was sent." if made.articles else "There is nothing new to send.")
    return 0
