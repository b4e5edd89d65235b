"""`newspool send`, which a pass also does at its end with `JOB_DIGEST_AT`."""

import sys
from datetime import time

from job import clock
from job.archive.filter import Filter
from job.cli import console
from job.cli.configure import check_zone, configure
from job.config.sources import warn_of_unlisted
from job.deadline import Deadline
from job.delivery.addresses import load_addresses
from job.delivery.draft import USUAL_NAME, Edition
from job.delivery.ledger import day_due
from job.delivery.sending import Sender, preview
from job.outcomes import Run


def send(wanted: Filter, top: int | None, name: str | None) -> int:
    settings, name, warn = configure(), name or USUAL_NAME, console.notify
    check_zone(warn)
    addresses = load_addresses(settings, name, warn) if settings.digest_to or not settings.dry_run else {}
    warn_of_unlisted(wanted.sources, settings, warn)
    edition = Edition(settings, name, wanted, top, warn)
    if not settings.dry_run:
        if not Sender(settings, edition, warn, console.say, give_up=lambda: False).send(addresses):
            console.say("There is nothing new, so no digest was sent.")
    elif (draft := preview(settings, edition, warn)).articles:
        sys.stdout.buffer.write(draft.message("markdown").body.encode(errors="replace"))
        sys.stdout.flush()
        console.warn("This was a dry run: nothing was sent.")
    else:
        console.warn("There is nothing new to send.")
    return 0


def send_if_due(run: Run, at: time, deadline: Deadline) -> None:
    settings, warn = run.settings, run.warnings.append
    check_zone(warn)
    addresses = load_addresses(settings, USUAL_NAME, warn)
    edition = Edition(settings, USUAL_NAME, Filter(), None, lambda notice: None)  # The pass has warned already.
    sender = Sender(settings, edition, warn, run.digests_sent.append, give_up=lambda: deadline.grace_over)
    sender.send(addresses, day_due(at, clock.now().astimezone()))
