"""`newspool sync`: bring a SQLite copy of the archive up to date."""

from collections import Counter
from pathlib import Path

from job.archive.arrivals import Arrivals
from job.archive.database import transaction
from job.archive.filter import Filter
from job.archive.opening import open_store, with_assets
from job.cli import console
from job.cli.configure import configure
from job.errors import FatalError
from job.text import count


def sync(path: Path) -> int:
    settings, by_newness = configure(), Counter[bool]()
    try:
        with (
            open_store(settings, console.notify) as store,
            transaction(path) as database,
            with_assets(store, settings) as place,  # It ends first, so that a missing asset undoes the transaction.
        ):
            arrivals = Arrivals(place, database.cursor)
            for arrival in arrivals.read(Filter(), console.warn_of_damage):
                database.put(arrival.latest)
                by_newness[arrival.is_new] += not arrival.is_repeat
            database.move_to(arrivals.cursor)
    except OSError as error:
        hint = f"{path} is as it was. Check JOB_DATA_DIR, and that TMPDIR has room."
        raise FatalError("The results could not be read", f"{error}.", hint=hint) from None
    console.say(
        f"{path} is up to date, with {count(by_newness[True], 'new article')} and {by_newness[False]:,} revised."
    )
    return 0
