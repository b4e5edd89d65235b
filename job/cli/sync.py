"""`newspool sync`: bring a SQLite copy of the archive up to date."""

from collections import Counter
from pathlib import Path

from job.archive.arrivals import Arrivals
from job.archive.database import transaction
from job.archive.filter import Filter
from job.archive.opening import open_store, read_failures, with_assets
from job.cli import console
from job.cli.configure import configure
from job.text import count


def sync(path: Path) -> int:
    settings, by_newness = configure(), Counter[bool]()
    with (
        read_failures(),
        open_store(settings, console.notify) as store,
        transaction(path) as database,
        with_assets(store, settings) as place,  # It ends first, so that a missing asset undoes the transaction.
    ):
        arrivals = Arrivals(place, database.cursor)
        for arrival in arrivals.read(Filter(), console.warn_of_damage):
            database.put(arrival.latest)
            by_newness[arrival.is_new] += not arrival.is_repeat
        database.move_to(arrivals.cursor)
    console.say(
        f"{path} is up to date, with {count(by_newness[True], 'new article')} and {by_newness[False]:,} revised."
    )
    return 0
