"""`newspool send`, which a pass also does at its end with `JOB_DIGEST_AT`."""

import sys
from datetime import time

from job import clock
from job.archive.filter import Filter
from job.cli import console
from job.cli.configure import check_zone, configure
from job.config.settings import Settings
from job.config.sources import source_names, warn_of_unlisted
from job.config.topics import digest_topics
from job.deadline import Deadline
from job.delivery.addresses import load_addresses
from job.delivery.draft import USUAL_NAME, Draft, Edition
from job.delivery.ledger import day_due
from job.delivery.sending import Sender, preview
from job.errors import Warn
from job.outcomes import Run


def send(wanted: Filter, top: int | None, name: str | None) -> int:
    settings, name, warn = configure(), name or USUAL_NAME, console.notify
    check_zone(warn)
    addresses = load_addresses(settings, name, warn) if settings.digest_to or not settings.dry_run else {}
    warn_of_unlisted(wanted.sources, settings, warn)
    edition = _edition(settings, wanted, top, name, warn)
    if settings.dry_run:
        _print(preview(settings, edition, warn))
    elif not Sender(settings, edition, warn, console.say, give_up=lambda: False).send(addresses):
        console.say("There is nothing new, so no digest was sent.")
    return 0


def send_if_due(run: Run, at: time, deadline: Deadline) -> None:
    settings, warn = run.settings, run.warnings.append
    check_zone(warn)
    addresses = load_addresses(settings, USUAL_NAME, warn)
    edition = _edition(settings, Filter(), None, USUAL_NAME, lambda notice: None)  # The pass has warned already.
    sender = Sender(settings, edition, warn, run.digests_sent.append, give_up=lambda: deadline.grace_over)
    sender.send(addresses, day_due(at, clock.now().astimezone()))


def _edition(settings: Settings, wanted: Filter, top: int | None, name: str, warn: Warn) -> Edition:
    outlets, topics = source_names(settings, warn), digest_topics(settings, wanted.topics, warn)
    return Edition(name=name, wanted=wanted, top=top, outlets=outlets, topics=topics)


def _print(made: Draft) -> None:
    if made.articles:
        sys.stdout.buffer.write(made.message("markdown").body.encode(errors="replace"))
        sys.stdout.flush()
    console.warn("This was a dry run: nothing was sent." if made.articles else "There is nothing new to send.")
